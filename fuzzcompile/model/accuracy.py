"""An output in; out, how close emitted code in double precision comes to its true value.

Also how many digits of a variable's value are worth showing.
"""

import math

from fuzzcompile.model.nodes import Model, Output, Variable
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.terms import corners, has_only_singletons

EXACT, _INTEGRATED = 1e-9, 1e-5


def digits_of(variable: Variable, wanted: int) -> int:
    """`wanted`, and as many more as all values in the range share, such as in 1e9..1e9+1."""
    low, high = variable.range or (0.0, 1.0)
    shared = int(math.log10(max(-low, high) / (high - low)))
    return min(wanted + shared, 16) if shared > 1 else wanted


def significant(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}") + 0.0  # adding 0 turns -0 into 0


def shortened(value: float, variable: Variable, wanted: int) -> float:
    """A variable's value, rounded to `digits_of`."""
    return significant(value, digits_of(variable, wanted))


def promised_share(model: Model, output: Output) -> float:
    """Of the range: 1e-9 where there is a closed form, and else 1e-5."""
    if output.defuzzifier not in SET_DEFUZZIFIERS or output.sampling or has_only_singletons(output):
        return EXACT
    straight = {term.name for term in output.terms if corners(term.definition)}
    closed = output.aggregation in ("max", "sum") and all(
        block.operators.implication in ("min", "product")
        and conclusion.term in straight
        and set(conclusion.hedges) <= {"not"}
        for block, _, conclusion in model.concluding[output.name]
    )
    return EXACT if closed else _INTEGRATED

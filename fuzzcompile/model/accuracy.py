"""An output in; out, how close emitted code in double precision comes to its true value."""

from fuzzcompile.model.nodes import Model, Output
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.terms import corners, has_only_singletons

EXACT, _INTEGRATED = 1e-9, 1e-5


def promised_share(model: Model, output: Output) -> float:
    """Of the range: 1e-9 where there is a closed form, and else 1e-5."""
    if output.defuzzifier not in SET_DEFUZZIFIERS or output.sampling or has_only_singletons(output):
        return EXACT
    straight = {term.name for term in output.terms if corners(term.definition)}
    closed = output.aggregation in ("max", "sum") and all(
        block.operators.implication in ("min", "product")
        and conclusion.term in straight
        and set(conclusion.hedges) <= {"not"}
        for block in model.blocks
        for rule in block.rules
        for conclusion in rule.conclusions
        if conclusion.variable == output.name
    )
    return EXACT if closed else _INTEGRATED

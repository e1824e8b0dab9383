"""Rules in; out, whether a strength above zero can be too small for a float, and needs logarithms.

Each function gives the logarithm of the faintest positive value that something can take.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from fuzzcompile.lower.scale import POWERS_NEAR_ZERO
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.model import And, Condition, Definition, Hedge, Input, Is, Not, Or, Shape
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import corners, curve

_FOOT = 0.08
"""One float from a term's foot its degree is 1e-16, which is `Precision.faint` to this power."""


def may_underflow(scene: Scene, firings: Sequence[Firing]) -> bool:
    """The tails of curves can, and so can any term under high powers or in a long product."""
    faint = math.log(scene.b.precision.faint)
    foot = _FOOT * faint

    def hedged(hedges: Sequence[Hedge], least: float) -> float:
        for hedge in reversed(hedges):
            if hedge == "not":
                least = foot
            else:
                least *= POWERS_NEAR_ZERO[hedge] if isinstance(hedge, str) else hedge
        return least

    @cache
    def of_test(name: str, term: str | None, by_activation: bool) -> float:
        if by_activation:
            return -math.inf if name in scene.faint else foot
        if term is None or (name, term) not in scene.definitions:
            return 0.0
        variable = scene.variables[name]
        low, high = variable.range or (-1e6, 1e6)
        spare = 1e3 * (high - low) * (isinstance(variable, Input) and not variable.clamped)
        return _of_term(scene.definitions[name, term], low - spare, high + spare, foot)

    def of_condition(condition: Condition | None, conjunction: str) -> float:
        match condition:
            case Is(name, term, hedges, by_activation):
                return hedged(hedges, of_test(name, term, by_activation))
            case Not():
                return foot
            case And(operands) | Or(operands):
                parts = [of_condition(operand, conjunction) for operand in operands]
                multiplied = isinstance(condition, And) and conjunction != "min"
                return sum(parts) if multiplied else min(parts)
        return 0.0

    def of_firing(firing: Firing) -> float:
        truth = of_condition(firing.rule.condition, firing.operators.conjunction)
        return hedged(firing.conclusion.degree_hedges, truth + math.log(firing.rule.weight or 1))

    return any(of_firing(firing) < 1.3 * faint for firing in firings)


@cache
def _of_term(definition: Definition, low: float, high: float, foot: float) -> float:
    kind = curve(definition)
    if not kind or not isinstance(definition, Shape):
        heights = (y for _, y in corners(definition) or () if y > 0)
        return foot + math.log(min(heights, default=1.0))
    ends = np.array([low, high])
    with np.errstate(all="ignore"):
        if kind.log_degree:
            least = np.min(kind.log_degree(ARRAYS, ends, *definition.parameters))
        else:
            logs = np.log(kind.degree(ARRAYS, ends, *definition.parameters))
            least = min([2 * foot, *logs[np.isfinite(logs)]])  # a foot may be a parabola
    return float(least) + math.log(definition.height)

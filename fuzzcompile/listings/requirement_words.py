"""A `require` line in, a plain sentence out."""

import math
from collections.abc import Callable

from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.words import number
from fuzzcompile.model import Model
from fuzzcompile.model.nodes import Among, Constraint, Requirement, Trend
from fuzzcompile.model.requirements import tolerance_of


def describe_requirement(requirement: Requirement, model: Model) -> str:
    claim = requirement.claim
    conditions = [f"{name_text(c.variable)} is {describe_limits(c)}" for c in requirement.when]
    opening = f"Whenever {series(conditions)}" if conditions else "For all inputs"
    if isinstance(claim, Trend):
        others = " and the other inputs stay the same" if len(model.inputs) > 1 else ""
        demand = (
            f"never {'fall' if claim.rising else 'rise'} as {name_text(claim.input)} rises{others}"
        )
    else:
        demand = f"be {describe_limits(claim)}"
    tolerance = tolerance_of(model, requirement)
    margin = f", with a tolerance of {number(tolerance)}" if tolerance else ""
    return f"{opening}, {name_text(claim.variable)} must {demand}{margin}."


def describe_limits(constraint: Constraint, shown: Callable[[float], str] = number) -> str:
    """To follow "is", such as "at least 2 but below 5"."""
    if isinstance(constraint, Among):
        names = [name_text(category) for category in constraint.categories]
        return f"other than {series(names)}" if constraint.negated else series(names, "or")
    low, high = constraint.low, constraint.high
    if low == high:
        return shown(low)
    ends = []
    if low > -math.inf:
        ends.append(f"{'above' if constraint.low_open else 'at least'} {shown(low)}")
    if high < math.inf:
        ends.append(f"{'below' if constraint.high_open else 'at most'} {shown(high)}")
    if len(ends) == 2 and not (constraint.low_open or constraint.high_open):
        return f"from {shown(low)} to {shown(high)}"
    return " but ".join(ends) or "any number"

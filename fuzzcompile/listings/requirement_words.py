"""A `require` line in, a plain sentence out."""

import math

from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.words import number, series
from fuzzcompile.model import Model
from fuzzcompile.model.nodes import Among, Constraint, Requirement, Trend
from fuzzcompile.model.requirements import tolerance_of


def describe_requirement(requirement: Requirement, model: Model) -> str:
    claim = requirement.claim
    conditions = [f"{name_text(c.variable)} is {_values(c)}" for c in requirement.when]
    opening = f"Whenever {series(conditions)}" if conditions else "For all inputs"
    if isinstance(claim, Trend):
        others = " and the other inputs stay the same" if len(model.inputs) > 1 else ""
        demand = (
            f"never {'fall' if claim.rising else 'rise'} as {name_text(claim.input)} rises{others}"
        )
    else:
        demand = f"be {_values(claim)}"
    tolerance = tolerance_of(model, requirement)
    margin = f", with a tolerance of {number(tolerance)}" if tolerance else ""
    return f"{opening}, {name_text(claim.variable)} must {demand}{margin}."


def _values(constraint: Constraint) -> str:
    if isinstance(constraint, Among):
        names = [name_text(category) for category in constraint.categories]
        return f"other than {series(names)}" if constraint.negated else series(names, "or")
    low, high = constraint.low, constraint.high
    if low == high:
        return number(low)
    ends = []
    if low > -math.inf:
        ends.append(f"{'above' if constraint.low_open else 'at least'} {number(low)}")
    if high < math.inf:
        ends.append(f"{'below' if constraint.high_open else 'at most'} {number(high)}")
    if len(ends) == 2 and not (constraint.low_open or constraint.high_open):
        return f"from {number(low)} to {number(high)}"
    return " but ".join(ends) or "any number"

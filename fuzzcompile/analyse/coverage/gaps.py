"""A place where an output's rules give no answer, and the words for it."""

import math
from dataclasses import dataclass

from fuzzcompile.analyse.coverage.running import Cause
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.formats.dsl import name_text, number_text
from fuzzcompile.listings.words import series
from fuzzcompile.model import Rule
from fuzzcompile.model.nodes import Among, Constraint

_OPENINGS = {
    "unfired": "no rule fires",
    "weightless": "no rule gives the output's set any area",
    "upstream": "an output that it reads has no answer",
}


@dataclass(frozen=True, slots=True)
class Gap:
    """All of the `region` is a gap, and running the model at the `witness` confirmed it.

    The region may constrain outputs that the rules read, as well as inputs. Adding the `remedy`
    to the model closes it.
    """

    output: str
    region: tuple[Constraint, ...]
    witness: Point
    cause: Cause = "unfired"
    remedy: Rule | None = None

    @property
    def where(self) -> str:
        clauses = [_clause(constraint) for constraint in self.region]
        return f"when {series(clauses)}" if clauses else "for any input"

    def __str__(self) -> str:
        return f"{_OPENINGS[self.cause]} {self.where}"


def _clause(constraint: Constraint) -> str:
    name = name_text(constraint.variable)
    if isinstance(constraint, Among):
        return f"{name} is {series([name_text(each) for each in constraint.categories], 'or')}"
    low, high = number_text(constraint.low), number_text(constraint.high)
    if low == high:
        return f"{name} is {low}"
    # A threshold allows for rounding, which would show here as 5.999999999994 for 6.
    if len(set(short := [_shortened(constraint.low), _shortened(constraint.high)])) > 1:
        low, high = map(number_text, short)
    start = f"above {low}" if constraint.low_open else f"at least {low}"
    end = f"below {high}" if constraint.high_open else f"at most {high}"
    if math.isinf(constraint.low) or math.isinf(constraint.high):
        return f"{name} is {end if math.isinf(constraint.low) else start}"
    if constraint.low_open or constraint.high_open:
        return f"{name} is {start} but {end}"
    return f"{name} is from {low} to {high}"


def _shortened(end: float) -> float:
    short = float(f"{end:.6g}")
    return short if math.isclose(short, end, rel_tol=1e-11) else end

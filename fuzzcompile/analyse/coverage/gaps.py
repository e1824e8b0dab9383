"""A place where an output's rules give no answer in, the words for it out."""

import math
from dataclasses import dataclass, replace

from fuzzcompile.analyse.coverage.running import Cause
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text, number_text
from fuzzcompile.listings.requirement_words import describe_limits
from fuzzcompile.model import Rule
from fuzzcompile.model.accuracy import significant
from fuzzcompile.model.nodes import Constraint, Within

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
    # A threshold allows for rounding, which would show here as 5.999999999994 for 6.
    if isinstance(constraint, Within):
        low, high = _shortened(constraint.low), _shortened(constraint.high)
        if low != high:
            constraint = replace(constraint, low=low, high=high)
    return f"{name_text(constraint.variable)} is {describe_limits(constraint, number_text)}"


def _shortened(end: float) -> float:
    short = significant(end, 6)
    return short if math.isclose(short, end, rel_tol=1e-11) else end

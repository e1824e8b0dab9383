"""A variable in; out, the degrees of its sets at points that are dense where any of them bends."""

from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import Diagnostic, FuzzError, quoted
from fuzzcompile.model import Formula, Term, Variable
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import degree, landmarks_of

MOST_SETS = 1_000  # every pair is compared
_EVEN_KNOTS = 65
_POINTS = 2_048


class Profiles(NamedTuple):
    """A midpoint rule, so that no point falls on a vertical edge."""

    sets: list[Term]
    places: Floats  # from 0 at the low end of the range to 1 at the high end
    widths: Floats  # they sum to 1
    degrees: Floats  # for each set and place


def sets_of(variable: Variable) -> list[Term]:
    return [term for term in variable.terms if not isinstance(term.definition, Formula)]


def profiles(variable: Variable) -> Profiles:
    """Over the variable's range or, if it has none, the stretch where its shapes vary."""
    sets = sets_of(variable)
    if len(sets) > MOST_SETS:
        message = f"{quoted(variable.name)} has {len(sets):,} sets"
        raise FuzzError([Diagnostic(f"{message}, but at most {MOST_SETS:,} can be compared")])
    marks = np.array(landmarks_of(sets), float)
    marks = marks[np.isfinite(marks)]
    low, high = variable.range or ((marks.min(), marks.max()) if len(marks) else (0.0, 0.0))
    if not 0 < high - low < np.inf:
        return Profiles(sets, np.array([0.5]), np.ones(1), np.zeros((len(sets), 1)))
    knots = np.union1d(np.linspace(0, 1, _EVEN_KNOTS), np.clip((marks - low) / (high - low), 0, 1))
    cuts = max(2, _POINTS // len(knots))
    widths = np.repeat(np.diff(knots) / cuts, cuts)
    places = np.cumsum(widths) - widths / 2
    degrees = np.empty((len(sets), len(places)))
    with np.errstate(all="ignore"):
        for row, term in zip(degrees, sets, strict=True):
            row[:] = degree(ARRAYS, term.definition, low + places * (high - low))
    return Profiles(sets, places, widths, degrees)

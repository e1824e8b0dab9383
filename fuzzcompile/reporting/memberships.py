"""A variable in, the plot of its sets out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.model import Formula, Term, Variable
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import corners, degree, landmarks_of
from fuzzcompile.reporting import axes
from fuzzcompile.reporting.axes import LINE, WIDTH, Axis, Key
from fuzzcompile.reporting.rendering import Figure, figure, text_width

_HEIGHT = 120
_EVEN_PLACES = 181
_MOST_DRAWN = 200
_MOST_NAMED_IN_PLACE = 12


class Curve(NamedTuple):
    name: str
    place: int  # picks the colour
    path: str
    peak: float


def shaped(variable: Variable) -> list[Term]:
    return [term for term in variable.terms if not isinstance(term.definition, Formula)]


def places(variable: Variable, terms: Sequence[Term]) -> Floats:
    """Where to read these terms: on each corner, and on either side so that an edge is upright."""
    low, high = axes.extent(variable)
    marks = np.array(landmarks_of(terms), float)
    straight = all(corners(term.definition) for term in terms)
    even = np.linspace(low, high, 2 if straight and len(terms) == 1 else _EVEN_PLACES)
    beside = (np.nextafter(marks, side) for side in (-np.inf, np.inf))
    return np.unique(np.clip(np.concatenate([even, marks, *beside]), low, high))


def set_places(output: Variable) -> Floats:
    """Where to read an output's joined set."""
    terms = shaped(output)
    return np.union1d(places(output, terms[:_MOST_DRAWN]), np.linspace(*axes.extent(output), 359))


def origins(before: Sequence[Term], after: Sequence[Term]) -> dict[str, int]:
    """The place that each set of `after` had, or a place beyond them all if it is new.

    Simplifying renames sets and tuning moves them, so either the shape or the name may tell.
    """
    same = {term: place for place, term in enumerate(before)}
    by_shape = {term.definition: place for term, place in reversed(same.items())}
    by_name = {term.name: place for term, place in same.items()}
    return {
        term.name: same.get(term, by_shape.get(term.definition, by_name.get(term.name, new)))
        for new, term in enumerate(after, len(before))
    }


def membership_plot(
    variable: Variable, name: str, *, like: Variable | None = None, joined: bool = False
) -> Figure:
    """Colours and scale are those of `like`. With `joined`, a page can fill in an output's set."""
    terms, across = shaped(variable), axes.axis_of(like or variable)
    colours = origins(shaped(like or variable), terms)
    top = 2.0 * LINE + 8
    up = Axis("degree", 0.0, 1.0, top + _HEIGHT, top)
    curves = [_curve(variable, t, colours[t.name], across, up) for t in terms[:_MOST_DRAWN]]
    labels = _above_peaks(curves, top - 9)
    is_backdrop = joined and len(terms) > _MOST_NAMED_IN_PLACE  # colours would hide the set
    keys = (
        [] if labels or is_backdrop else axes.legend([term.name for term in terms], up.start + 62)
    )
    return figure(
        "memberships",
        name,
        title=f"The sets of {variable.name}",
        height=keys[-1].y + 10 if keys else up.start + 46,
        across=across,
        up=up,
        curves=curves,
        labels=labels,
        keys=keys,
        joined=joined,
        is_backdrop=is_backdrop,
    )


def _curve(variable: Variable, term: Term, place: int, across: Axis, up: Axis) -> Curve:
    x = places(variable, [term])
    with np.errstate(all="ignore"):
        y = degree(ARRAYS, term.definition, x) + np.zeros_like(x)
    tops = x[y >= y.max() - 1e-9]
    middle = (tops[0] + tops[-1]) / 2
    peak = middle if np.interp(middle, x, y) >= y.max() - 1e-9 else tops[0]
    return Curve(term.name, place, axes.line_path(across.at(x), up.at(y)), float(across.at(peak)))


def _above_peaks(curves: Sequence[Curve], bottom: float) -> list[Key]:
    """Each name over its own curve, on two lines at most; nothing if they do not all fit."""
    if len(curves) > _MOST_NAMED_IN_PLACE:
        return []
    labels, ends = [], [0.0, 0.0]
    for curve in sorted(curves, key=lambda curve: curve.peak):
        half = text_width(curve.name) / 2
        x = min(max(curve.peak, half + 4), WIDTH - half - 2)
        line = next((n for n, end in enumerate(ends) if x - half > end), None)
        if line is None:
            return []
        ends[line] = x + half + 6
        labels.append(Key(curve.place, curve.name, x, bottom - line * LINE))
    return labels

"""Inputs, and constraints on them, in; out, the box that a search covers and how to divide it.

Points and boxes have a row for each input and a column for each of them. A category is its index.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.degrees import jumps
from fuzzcompile.bounding.intervals import Interval
from fuzzcompile.limits import NARROWEST_WIDTH
from fuzzcompile.model import Among, Constraint, Input, Variable, Within
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.terms import corners, landmarks_of

_ASSUMED_RANGE = -1.0, 1.0


class Domain:
    def __init__(self, inputs: Iterable[Input], when: Sequence[Constraint] = ()) -> None:
        self.inputs = tuple(_narrowed(v, [c for c in when if c.variable == v.name]) for v in inputs)
        self.places = {variable.name: place for place, variable in enumerate(self.inputs)}
        self.is_category = np.array([[bool(v.categories)] for v in self.inputs])
        ends = np.array([extent(variable) for variable in self.inputs], float).reshape(-1, 2)
        self.box = Interval(ends[:, :1], ends[:, 1:])
        self.widths = self.box.high - self.box.low
        self._jumps = [_jumps(variable) for variable in self.inputs]
        self._cuts = [
            np.union1d(self._jumps[place], _corners(variable))
            for place, variable in enumerate(self.inputs)
        ]

    def shares(self, boxes: Interval) -> Floats:
        """The boxes' widths, as shares of the whole."""
        shares: Floats = (boxes.high - boxes.low) / np.where(self.widths > 0, self.widths, 1.0)
        return shares

    def centres(self, boxes: Interval) -> Floats:
        return self.held(np.clip(boxes.middle, boxes.low, boxes.high))

    def has_jump(self, boxes: Interval) -> Num:
        return np.array(
            [
                np.searchsorted(places, high) > np.searchsorted(places, low)
                for places, low, high in zip(self._jumps, boxes.low, boxes.high, strict=True)
            ]
        )

    def halves(self, boxes: Interval, along: Num) -> Interval:
        """All the lower parts and then the upper ones, cut at a term's corner if there is one."""
        starts, ends = boxes.low.copy(), boxes.high.copy()
        for place in np.unique(along):
            cut = along == place
            low, high = boxes.low[place, cut], boxes.high[place, cut]
            middle = np.minimum(0.5 * low + 0.5 * high, np.nextafter(high, low))
            if self.is_category[place, 0]:
                ends[place, cut], starts[place, cut] = np.floor(middle), np.floor(middle) + 1
                continue
            cuts = self._cuts[place]
            first, last = np.searchsorted(cuts, low), np.searchsorted(cuts, high)
            middle[first < last] = cuts[((first + last) // 2)[first < last]]
            ends[place, cut], starts[place, cut] = middle, np.nextafter(middle, high)
        return Interval(np.hstack([boxes.low, starts]), np.hstack([ends, boxes.high]))

    def points(self, count: int, random: np.random.Generator) -> Floats:
        """Random points, some with inputs at the ends of their range or at their terms' marks."""
        low, high = self.box.low, self.box.high
        points = low + random.random((len(low), count)) * (self.widths + self.is_category)
        snapped = random.random(points.shape) < random.choice([0.0, 0.5, 1.0], count)
        for place, variable in enumerate(self.inputs):
            if not variable.categories:
                marks = landmarks_of(variable.terms)
                picks = random.choice([low[place, 0], high[place, 0], *marks], count)
                points[place] = np.where(snapped[place], picks, points[place])
        return self.held(points)

    def held(self, points: Floats) -> Floats:
        points = np.clip(points, self.box.low, self.box.high)
        return np.where(self.is_category, np.floor(points), points)

    def named(self, point: Floats) -> dict[str, float | str]:
        return named(self.inputs, point)


def named(inputs: Sequence[Input], point: Floats) -> dict[str, float | str]:
    return {
        variable.name: variable.categories[int(value)] if variable.categories else value
        for variable, value in zip(inputs, point.tolist(), strict=True)
    }


def finite_range(variable: Variable) -> tuple[float, float] | None:
    return variable.range if variable.range and all(map(math.isfinite, variable.range)) else None


def extent(variable: Variable) -> tuple[float, float]:
    """A variable's range or, if it declares none, the stretch on which its terms lie."""
    if variable.categories:
        return 0, len(variable.categories) - 1
    marks = set(filter(math.isfinite, landmarks_of(variable.terms)))
    return finite_range(variable) or (
        (min(marks), max(marks)) if len(marks) > 1 else _ASSUMED_RANGE
    )


def is_endless(variable: Input, when: Sequence[Constraint] = ()) -> bool:
    """Whether the model acts on values of this input that lie outside the domain."""
    if variable.categories or _is_clamped(variable):
        return False
    return not all(map(math.isfinite, _limits(c for c in when if c.variable == variable.name)))


def recoded(values: Floats, old: Sequence[str], new: Sequence[str]) -> Floats:
    """Indexes among some categories as indexes among others. One that is not there is NaN."""
    if old == new:
        return values
    table = np.array([*(new.index(label) if label in new else np.nan for label in old), np.nan])
    return table[np.where(np.isnan(values), len(old), values).astype(np.intp)]


def _is_clamped(variable: Input) -> bool:
    return variable.clamped and finite_range(variable) is not None


def _limits(when: Iterable[Constraint]) -> tuple[float, float]:
    low, high = -math.inf, math.inf
    for each in when:
        assert isinstance(each, Within)
        low = max(low, _just_above(each.low) if each.low_open else each.low)
        high = min(high, -_just_above(-each.high) if each.high_open else each.high)
    return low, high


def _just_above(value: float) -> float:
    """The very next number after 0 would underflow in any term, and so seem to be 0."""
    return max(math.nextafter(value, math.inf), value + NARROWEST_WIDTH)


def _narrowed(variable: Input, when: Sequence[Constraint]) -> Input:
    if variable.categories:
        tests = [each for each in when if isinstance(each, Among)]
        kept = (
            c for c in variable.categories if all((c in t.categories) != t.negated for t in tests)
        )
        return replace(variable, categories=tuple(kept))
    (start, end), (low, high) = extent(variable), _limits(when)
    if _is_clamped(variable):
        return replace(variable, range=(min(max(start, low), high), min(max(end, low), high)))
    if math.isinf(low):
        low = start if start < high else high - (end - start)
    if math.isinf(high):
        high = end if end > low else low + (end - start)
    return replace(variable, range=(low, high))


def _jumps(variable: Input) -> Floats:
    """A cut falls just after its place, so two of them leave a jump in a box of its own."""
    places = np.array([at for term in variable.terms for at in jumps(term.definition)], float)
    return np.union1d(places, np.nextafter(places, -np.inf))


def _corners(variable: Input) -> list[float]:
    low, high = extent(variable)
    places = (x for term in variable.terms for x, _ in corners(term.definition) or ())
    return [x for x in places if low < x < high]

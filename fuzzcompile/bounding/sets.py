"""Bounds on the strengths of fired sets in; out, bounds on what their union defuzzifies to.

The output's range is cut into cells. Over each cell and box the union lies between a lower and an
upper height, and the answer is bounded over all sets between the two.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzcompile.bounding.averages import Defuzzified, mean_bounds, total
from fuzzcompile.bounding.degrees import degree, joined, with_hedges
from fuzzcompile.bounding.intervals import Interval, Truth, chosen, interval
from fuzzcompile.bounding.slopes import Sloped
from fuzzcompile.model import Hedge, Output, terms
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import MAXIMA, TIE
from fuzzcompile.model.sampling import sample_places, sample_weights, sampling_of

_MOST_LEADERS = 16
_FADED = 0.1  # the least area of a union over a box, as a share of the greatest
_NEARLY = 1 - 4 * TIE
_STRICT = ("product", "einstein_product", "hamacher_product")  # these keep a set's peaks


class Fired(NamedTuple):
    term: str
    hedges: tuple[Hedge, ...]
    implication: str
    strength: Sloped


class Cells:
    """About `count` stretches of an output's range, or the points at which it is read."""

    def __init__(self, output: Output, count: int) -> None:
        assert output.range
        self.output, (low, high) = output, output.range
        self._definitions = {term.name: term.definition for term in output.terms}
        self._shapes: dict[tuple[str, tuple[Hedge, ...]], Interval] = {}
        marks = [x for x in terms.landmarks_of(output.terms) if low <= x <= high]
        self.discrete = terms.has_only_singletons(output) or bool(sampling_of(output))
        if sampling := sampling_of(output):
            left = right = sample_places(sampling, low, high)
            widths = sample_weights(sampling, output.defuzzifier)
        elif self.discrete:
            left = right = np.unique(marks or [low])
            widths = np.full(len(left), float(bool(marks)))
        else:
            edges = _edges(np.unique([low, high, *marks]), count)
            # A peak may be a single point, so for maxima each edge is a cell as well.
            edges = np.repeat(edges, 2) if output.defuzzifier in MAXIMA else edges
            left, right, widths = edges[:-1], edges[1:], np.diff(edges)
        self.places, self.widths = Interval(left[:, None], right[:, None]), widths[:, None]

    def shape(self, fired: Fired) -> Interval:
        if (key := (fired.term, fired.hedges)) not in self._shapes:
            left, right = self.places.low, self.places.high
            ends = np.nextafter(left, right), np.nextafter(right, left)
            inside = Interval(np.minimum(*ends), np.maximum(*ends))
            plain = degree(self._definitions[fired.term], Sloped(inside))
            heights = with_hedges(fired.hedges, plain).value
            self._shapes[key] = heights.each(lambda end: np.broadcast_to(end, left.shape))
        return self._shapes[key]

    def is_straight(self, fired: Fired) -> bool:
        return terms.corners(self._definitions[fired.term]) is not None

    def hull(self, flags: Num) -> Interval:
        """From the first of the flagged cells to the last."""
        return self.places.hull_of(flags)


def _edges(marks: Num, count: int) -> Num:
    """Even the narrowest term gets its share of cells."""
    fewest = max(count // max(len(marks), 16), 2)
    parts = np.maximum(np.ceil(count * np.diff(marks) / np.ptp(marks)), fewest).astype(int)
    stretches = zip(pairwise(marks), parts, strict=True)
    return np.unique(np.concatenate([np.linspace(*ends, part + 1) for ends, part in stretches]))


def defuzzified(cells: Cells, sets: Sequence[Fired]) -> Defuzzified:
    """`sets` is not empty."""
    output = cells.output
    assert output.aggregation
    implied = (joined(s.implication, s.strength, Sloped(cells.shape(s))) for s in sets)
    union = reduce(partial(joined, output.aggregation), implied)
    if output.aggregation not in ("max", "sum") and len(sets) == 1:
        union = joined(output.aggregation, union, Sloped(interval(0.0)))
    counts = cells.widths > 0 if cells.discrete or output.defuzzifier not in MAXIMA else True
    height = union.value
    fires = Truth(*(((end > 0) & counts).any(axis=0) for end in (height.low, height.high)))
    if output.defuzzifier in MAXIMA:
        return Defuzzified(_maxima(cells, sets, height), fires)
    masses = height * cells.widths
    value = _balance(cells, masses)
    faint = masses.low.sum(axis=0) < _FADED * masses.high.sum(axis=0)
    if faint.any() and _scales(output, sets):
        tighter = value[faint].within(_fading(cells, sets, faint))
        value.low[faint], value.high[faint] = tighter.low, tighter.high
    if output.defuzzifier == "bisector":
        slope = partial(_bisector_slope, cells, union)
        return Defuzzified(value, fires) if cells.discrete else Defuzzified(value, fires, slope)
    pivot, area = value.middle, masses.sum(0)
    arms = (cells.places.middle - pivot) * cells.widths
    moment = total(union.slope, arms, cells.places.radius * cells.widths)
    growth = total(union.slope, cells.widths)
    return Defuzzified(value, fires, lambda mean: (moment + (pivot - mean) * growth) / area)


def _scales(output: Output, sets: Sequence[Fired]) -> bool:
    plain = all(fired.implication in ("min", "product") for fired in sets)
    return plain and output.aggregation in ("max", "sum") and len(sets) <= _MOST_LEADERS


def _fading(cells: Cells, sets: Sequence[Fired], boxes: Num) -> Interval:
    """Where all strengths may near 0 there is no lower set, but the union still has a shape.

    Divided by the greatest strength, it holds the whole of the set which has that strength.
    """
    lowers, uppers, strengths = [], [], [fired.strength.value.high[:, boxes] for fired in sets]
    for fired, strength in zip(sets, strengths, strict=True):
        shape, clipped = cells.shape(fired), fired.implication == "min"
        lowers.append(np.fmin(shape.low / strength, shape.low > 0) if clipped else shape.low)
        uppers.append((np.sign(shape.high) if clipped else shape.high) * (strength > 0))
    upper = reduce(np.maximum if cells.output.aggregation == "max" else np.add, uppers)
    bounds = Interval(np.inf, -np.inf)
    for lower, strength in zip(lowers, strengths, strict=True):
        own = _balance(cells, Interval(np.minimum(lower, upper), upper) * cells.widths)
        bounds = chosen(strength[0] > 0, bounds.hull(own), bounds)
    return bounds


def _balance(cells: Cells, masses: Interval) -> Interval:
    """The centroid or the bisector."""
    if cells.output.defuzzifier == "centroid":
        return mean_bounds(masses, cells.places, evenly=True)
    upto = masses.each(lambda end: end.cumsum(axis=0))
    onward = masses.each(lambda end: end[::-1].cumsum(axis=0)[::-1])
    margin = 1e-9 * upto.high[-1]
    not_before = (upto.high > 0) & (upto.high + margin >= onward.low - masses.low)
    not_after = (onward.high > 0) & (onward.high + margin >= upto.low - masses.low)
    value = cells.hull(not_before & not_after)
    places = cells.places
    if sampling_of(cells.output):
        # Some schemes settle on a neighbour, or anywhere among the empty samples up to it.
        solid = masses.low > margin
        low = np.where(solid & (places.low < value.low), places.low, places.low[0])
        high = np.where(solid & (places.high > value.high), places.high, places.high[-1])
        value = Interval(low.max(axis=0), high.min(axis=0))
    return value


def _bisector_slope(cells: Cells, union: Sloped, cut: Interval) -> Interval:
    """Area gained on one side moves the cut, the less so the higher the set stands there."""
    side = (cells.places.low > cut.high) * 1.0 - (cells.places.high < cut.low)
    near = side == 0
    height = Interval(
        np.where(near, union.value.low, np.inf).min(axis=0),
        np.where(near, union.value.high, 0.0).max(axis=0),
    )
    unsure = total(interval(union.slope.magnitude), near * cells.widths).high
    return total(union.slope, side * cells.widths).widened(unsure) / (height * 2.0)


def _maxima(cells: Cells, sets: Sequence[Fired], height: Interval) -> Interval:
    output, top = cells.output, height.low.max(axis=0) * _NEARLY
    possible = (height.high >= top) & (height.high > 0)
    anywhere, sampling = cells.hull(possible), sampling_of(output)
    by_magnitude = sampling and sampling.scheme == "matlab" and cells.places.low[0, 0] < 0
    plain = all(fired.implication in ("min", *_STRICT) for fired in sets)
    if output.aggregation != "max" or not plain or by_magnitude:
        return anywhere
    # The union's highest points are those of its highest sets, of which any may be the only one.
    certain, reached = possible, np.False_
    first, last = np.full_like(top, -np.inf), np.full_like(top, np.inf)
    for fired in sets:
        peak = Sloped(cells.shape(fired).each(np.max))
        tallest = joined(fired.implication, fired.strength, peak).value.high[0]
        rival = (tallest >= top) & (tallest > 0)
        own = _summit(cells, fired)
        reached, certain = reached | (own.possible & rival), certain & (own.certain | ~rival)
        sure, maybe = cells.hull(own.certain), cells.hull(own.possible)
        first = np.where(rival, np.maximum(first, np.minimum(sure.low, maybe.high)), first)
        last = np.where(rival, np.minimum(last, np.maximum(sure.high, maybe.low)), last)
    anywhere = cells.hull(possible := possible & reached)
    if output.defuzzifier == "smallest_of_maxima":
        return Interval(anywhere.low, np.minimum(first, anywhere.high))
    if output.defuzzifier == "largest_of_maxima":
        return Interval(np.maximum(last, anywhere.low), anywhere.high)
    lengths = Interval((certain & possible) * cells.widths, possible * cells.widths)
    mean = mean_bounds(lengths, cells.places, evenly=True)
    return chosen(lengths.low.any(axis=0), mean, anywhere)


def _summit(cells: Cells, fired: Fired) -> Truth:
    """The cells in which one implied set is at its own greatest height."""
    shape = cells.shape(fired)
    peak = shape.each(np.max)
    level = fired.strength.value
    if fired.implication != "min":
        level = level.each(lambda end: np.full_like(end, np.inf))
    certain = shape.low > level.high
    if cells.discrete:
        certain = certain | (shape.low >= peak.high * (1 - TIE / 2))
    elif cells.is_straight(fired):  # a curve's top may be flat by rounding alone
        certain = certain | (shape.low >= peak.high)
    return Truth(certain, shape.high >= np.minimum(level.low, peak.low) * _NEARLY)

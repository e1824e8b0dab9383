"""Bounds on a value in; out, bounds on its degree in a term, under hedges, or joined by a norm.

The formulas are the model layer's. What is added here is where they are monotone, since there the
ends of an interval give its exact image.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from fuzzcompile.bounding.intervals import INTERVALS, Interval, chosen, interval, outward
from fuzzcompile.bounding.slopes import CONTINUOUS, SLOPES, Sloped, sloped, stacked
from fuzzcompile.model import Definition, Hedge, Shape, terms
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import S_NORMS, T_NORMS, hedged

_NORMS = T_NORMS | S_NORMS
_TIGHT = ("min", "max", "product", "sum", "bounded_sum")  # each names its operands once
_JUMPING = ("drastic_product", "drastic_sum", "nilpotent_min", "nilpotent_max")
_STEPS = ("s_shape", "z_shape", "pi_shape")
_DEGREES = Interval(0.0, 1.0)


def jumps(definition: Definition) -> list[float]:
    """Where a shape has a vertical edge."""
    if isinstance(definition, Shape) and definition.kind in _STEPS:
        feet, tops = definition.parameters[::2], definition.parameters[1::2]
        return [a for a, b in zip(feet, tops, strict=True) if a == b]
    corners = terms.corners(definition) or ()
    return [a[0] for a, b in pairwise(corners) if a[0] == b[0] and a[1] != b[1]]


def degree(definition: Definition, x: Sloped) -> Sloped:
    if corners := terms.corners(definition):
        marks = [at for at, _ in corners]
        heights = _monotone_between(marks, partial(_on_lines, corners), x.value)
        result = Sloped(heights, x.slope * _steepness(corners, x.value))
    else:
        kind = terms.curve(definition)
        result = sloped(terms.degree(CONTINUOUS if kind else SLOPES, definition, x))
        if kind and kind.cut:  # it has one peak, which is among its landmarks
            heights = _monotone_between(
                terms.landmarks(definition),
                lambda at: terms.degree(INTERVALS, definition, interval(at)),
                x.value,
            )
            result = Sloped(heights, result.slope)
    smooth = ~x.value.unknown
    for at in jumps(definition):
        smooth = smooth & ((at < x.value.low) | (x.value.high < at))
    value = result.value.only(~x.value.unknown).within(_DEGREES)
    return Sloped(value, result.slope.only(smooth)).settled()


def _on_lines(corners: Sequence[tuple[float, float]], x: Num) -> Interval:
    """A line is measured from its lower end, so nothing cancels and the error is relative."""
    height = terms.polyline(ARRAYS, corners, x)
    return outward(height, height, ulps=4)


def _monotone_between(marks: Sequence[float], at: Callable[[Num], Num], x: Interval) -> Interval:
    bounds: Interval = at(x.low).hull(at(x.high))
    places = np.unique(marks)
    # Beside a vertical edge, the far end of it is approached but not reached.
    places = np.concatenate([places, np.nextafter(places, np.inf), np.nextafter(places, -np.inf)])
    places = places.reshape(-1, *[1] * np.ndim(x.low))
    inside, heights = (x.low <= places) & (places <= x.high), at(places.astype(x.low.dtype))
    return bounds.hull(heights.hull_of(inside))


def _steepness(corners: Sequence[tuple[float, float]], x: Interval) -> Interval:
    level = (x.low < corners[0][0]) | (x.high > corners[-1][0]) | (x.low == x.high)
    bounds = chosen(level, interval(0.0), Interval(np.inf, -np.inf))
    for (left, start), (right, end) in pairwise(corners):
        if left < right:
            wider = bounds.hull(interval((end - start) / (right - left)))
            bounds = chosen((x.low < right) & (x.high > left), wider, bounds)
    return outward(bounds.low, bounds.high, ulps=4)


def inverse(definition: Definition, level: Sloped, low: float, high: float) -> Sloped:
    """Where a Tsukamoto term reaches a level. It means nothing where the level is 0."""
    result = sloped(terms.inverse(SLOPES, definition, level, low, high))
    top = definition.height if isinstance(definition, Shape) else 1.0
    least, most = np.maximum(level.value.low, 1e-300), np.maximum(level.value.high, 1e-300)
    # A sigmoid's inverse grows without limit below its top, and comes back to the range there.
    below_top = np.clip(np.nextafter(top, 0), least, most)
    a, b, c = (
        interval(terms.inverse(INTERVALS, definition, interval(at), low, high))
        for at in (least, below_top, most)
    )
    return Sloped(result.value.within(a.hull(b).hull(c)), result.slope)


def with_hedges(hedges: Sequence[Hedge], degree: Sloped) -> Sloped:
    for hedge in reversed(hedges):
        ends = degree.value.low, degree.value.high
        first, last = (hedged(INTERVALS, [hedge], interval(end)) for end in ends)
        value = first.hull(last).within(Interval(0.0, np.inf))
        degree = Sloped(value, hedged(CONTINUOUS, [hedge], degree).slope).settled()
    return degree


def joined(norm: str, a: Sloped, b: Sloped) -> Sloped:
    formula = _NORMS[norm]
    result: Sloped = formula(SLOPES if norm in _JUMPING else CONTINUOUS, a, b)
    if norm in _TIGHT:
        return result
    least = formula(INTERVALS, interval(a.value.low), interval(b.value.low))
    most = formula(INTERVALS, interval(a.value.high), interval(b.value.high))
    return Sloped(Interval(least.low, most.high).within(_DEGREES), result.slope).settled()


def all_joined(norm: str, degrees: Sloped) -> Sloped:
    """One item from one or more, joined by an s-norm."""
    if norm not in _TIGHT or norm == "bounded_sum":
        degrees = CONTINUOUS.minimum(degrees, 1.0)  # as even a lone degree is, when joined with 0
    while (half := len(degrees) // 2) > 0:
        pairs = joined(norm, degrees[:half], degrees[half : 2 * half])
        degrees = stacked([pairs, degrees[2 * half :]])
    return degrees

"""Bounds on weights and on their places in; out, bounds on the weighted mean and on its slopes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzcompile.bounding.intervals import Interval, Truth, chosen, interval
from fuzzcompile.bounding.slopes import ROUGH, Sloped
from fuzzcompile.model.arithmetic import Num

_SUMMING = 1e-13  # the relative error allowed to a long sum, for each thousand addends


@dataclass(frozen=True, slots=True)
class Defuzzified:
    """An output's value wherever it fires, with an element for each box."""

    value: Interval
    fires: Truth
    slope: Callable[[Interval], Interval] = lambda value: ROUGH
    """From bounds on the value: the tighter those are, the tighter it is."""


def mean_bounds(weights: Interval, places: Interval, *, evenly: bool = False) -> Interval:
    """The extremes of the mean, after Karnik and Mendel.

    It is least with the highest weights up to some place and the lowest from there on, so every
    such switch is tried. With `evenly`, a weight's certain part is spread evenly over its place.
    """
    present = weights.high > 0
    places = chosen(present, places, interval(0.0)) if places.low.shape[1] > 1 else places
    least, most = (_least_mean(weights, each, evenly) for each in (places, -places))
    size = np.where(present, places.magnitude, 0.0).max(axis=0)
    margin = size * _SUMMING * (1 + len(present) / 1000)
    hull = places.hull_of(present)
    return Interval(least, -most).widened(margin).within(hull).only(np.isfinite(size))


def _least_mean(weights: Interval, places: Interval, evenly: bool) -> Num:
    mass = weights.low.sum(axis=0)
    moment = (weights.low * (places.middle if evenly else places.low)).sum(axis=0)
    order = np.argsort(places.low, axis=0)
    extra = weights.high - weights.low
    extra = extra[order[:, 0]] if order.shape[1] == 1 else np.take_along_axis(extra, order, 0)
    moments = moment + (extra * np.take_along_axis(places.low, order, 0)).cumsum(axis=0)
    return np.fmin(np.fmin.reduce(moments / (mass + extra.cumsum(axis=0))), moment / mass)


def total(slope: Interval, factor: Num, doubt: Num = 0.0) -> Interval:
    """The sum over items of `slope` times `factor`, with `doubt` added to what scales its width."""
    middle, radius = slope.middle, slope.radius
    error = radius * (abs(factor) + doubt) + abs(middle * factor) * _SUMMING
    return interval((middle * factor).sum(axis=1)).widened(error.sum(axis=1))


def weighted_average(weights: Sloped, places: Sloped) -> Defuzzified:
    value = mean_bounds(weights.value, places.value)
    pivot, mass = value.middle, weights.value.sum(0)
    moment = _weighted(weights, places - pivot).slope.sum(1)
    growth = weights.slope.sum(1)
    # Measured from a pivot near the mean, the doubt about the mean itself counts only once.
    return Defuzzified(value, _any(weights), lambda mean: (moment + (pivot - mean) * growth) / mass)


def weighted_sum(weights: Sloped, places: Sloped) -> Defuzzified:
    parts = _weighted(weights, places)
    return Defuzzified(parts.value.sum(0), _any(weights), lambda _: parts.slope.sum(1))


def _weighted(weights: Sloped, places: Sloped) -> Sloped:
    """A rule that does not fire adds nothing, even where its formula is undefined."""
    parts, present, nothing = weights * places, weights.value.high > 0, interval(0.0)
    return Sloped(chosen(present, parts.value, nothing), chosen(present, parts.slope, nothing))


def _any(weights: Sloped) -> Truth:
    return Truth((weights.value.low > 0).any(axis=0), (weights.value.high > 0).any(axis=0))

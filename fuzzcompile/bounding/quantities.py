"""Outputs in; out, the quantities whose greatest values answer questions about them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.domain import Domain
from fuzzcompile.bounding.intervals import Interval
from fuzzcompile.bounding.outputs import Bounder
from fuzzcompile.model.arithmetic import Num


class Excess:
    """How far an output lies outside `low..high`. Where it has no answer, that is `unanswered`."""

    def __init__(self, bounder: Bounder, low: float, high: float, unanswered: float) -> None:
        self._bounder, self.domain, self.reads = bounder, bounder.domain, bounder.reads
        self._low, self._high, self._unanswered = low, high, unanswered

    def at(self, points: Floats) -> Floats:
        values = self._bounder.at(points)
        return np.where(np.isnan(values), self._unanswered, self._excess(values, values))

    def over(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        found = self._bounder.over(boxes, budget)
        value = found.value
        bound = np.where(value.unknown, np.inf, self._excess(value.low, value.high))
        bound = np.where(found.answers.possible, bound, -np.inf)
        bound = np.where(found.answers.certain, bound, np.maximum(bound, self._unanswered))
        return bound, found.slope.magnitude * boxes.radius

    def _excess(self, least: Floats, most: Floats) -> Floats:
        return np.fmax(np.fmax(self._low - least, most - self._high), -np.inf)


class Stray:
    """1 where an output has one of the `classes`, given by their places, and else 0."""

    def __init__(self, bounder: Bounder, classes: Collection[int], unanswered: float) -> None:
        self._bounder, self.domain, self.reads = bounder, bounder.domain, bounder.reads
        self._classes, self._unanswered = list(classes), unanswered

    def at(self, points: Floats) -> Floats:
        values = self._bounder.at(points)
        return np.where(np.isnan(values), self._unanswered, np.isin(values, self._classes))

    def over(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        found = self._bounder.over(boxes, budget)
        bound = found.classes[self._classes].any(axis=0) & found.answers.possible
        unanswered = np.where(found.answers.certain, 0.0, self._unanswered)
        return np.maximum(bound, unanswered), found.slope.magnitude


class Gap:
    """The distance between the outputs of two models, where both answer."""

    def __init__(self, a: Bounder, b: Bounder) -> None:
        self._a, self._b, self.domain, self.reads = a, b, a.domain, a.reads | b.reads

    def at(self, points: Floats) -> Floats:
        return np.fmax(abs(self._a.at(points) - self._b.at(points)), -np.inf)

    def over(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        a, b = self._a.over(boxes, budget), self._b.over(boxes, budget)
        blame = (a.slope - b.slope).magnitude * _reach(boxes)
        around_centre = (a.centre - b.centre).magnitude + blame.sum(axis=0)
        bound = np.fmin(np.fmin((a.value - b.value).magnitude, around_centre), np.inf)
        return np.where(a.answers.possible & b.answers.possible, bound, -np.inf), blame


class Setback:
    """How far an output moves against its trend, as one input grows from a value to a later one.

    The later value is a further input, after the model's own. No answer is an infinite setback.
    """

    def __init__(self, bounder: Bounder, along: str, rising: bool) -> None:
        self._bounder, self._sign = bounder, 1.0 if rising else -1.0
        self.place = place = bounder.domain.places[along]
        inputs = bounder.domain.inputs
        self.domain = Domain([*inputs, inputs[place]])
        self.reads = np.vstack([bounder.reads, bounder.reads[place]])

    def ends(self, pairs: Floats) -> tuple[Floats, Floats]:
        """The points before and after, in whichever order their two values are given."""
        before, after = pairs[:-1].copy(), pairs[:-1].copy()
        before[self.place] = np.minimum(pairs[self.place], pairs[-1])
        after[self.place] = np.maximum(pairs[self.place], pairs[-1])
        return before, after

    def starts(self, count: int) -> Floats:
        """Pairs at all distances, since a dip may be narrow."""
        random = np.random.default_rng(0)
        pairs = self.domain.points(count, random)
        steps = random.choice([-1, 1], count) * 10 ** random.uniform(-3, 0, count)
        pairs[-1] = pairs[self.place] + steps * self.domain.widths[-1]
        return self.domain.held(pairs)

    def at(self, points: Floats) -> Floats:
        before, after = map(self._bounder.at, self.ends(points))
        return np.where(before == after, 0.0, np.fmin(self._sign * (before - after), np.inf))

    def over(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        ordered = boxes.low[self.place] <= boxes.high[-1]
        bound, blame = np.full(len(ordered), -np.inf), np.zeros(boxes.low.shape)
        if ordered.any():
            bound[ordered], blame[:, ordered] = self._ordered(boxes[:, ordered], budget)
        return bound, blame

    def _ordered(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        place, count = self.place, boxes.low.shape[1]
        start, end = boxes[place], boxes[-1]
        length = end.high - start.low
        # Between values that are near each other, the slope all the way bounds the setback.
        near = np.flatnonzero(end.low - start.high <= 2 * np.maximum(start.radius, end.radius))
        columns = np.concatenate([np.arange(count), np.arange(count), near])
        every = boxes[:-1, columns]
        every.low[place] = np.concatenate([start.low, end.low, start.low[near]])
        every.high[place] = np.concatenate([start.high, end.high, end.high[near]])
        found = self._signed(every, budget)
        a, b, across = found[:count], found[count : 2 * count], found[2 * count :]

        slopes = np.vstack([(a.slope - b.slope).magnitude, b.slope.magnitude[place]])
        slopes[place] = a.slope.magnitude[place]
        blame = slopes * _reach(boxes)
        bound = np.fmin((a.value - b.value).high, (a.centre - b.centre).high + blame.sum(axis=0))
        steepest = np.maximum(-across.slope.low[place], 0.0)
        bound[near] = np.fmin(bound[near], steepest * length[near] * (1 + 1e-12))
        if not self.reads[place, 0] or not self.domain.widths[place, 0]:
            bound = np.zeros(count)
        return np.where(a.answers & b.answers, np.fmin(bound, np.inf), np.inf), blame

    def _signed(self, boxes: Interval, budget: Budget) -> "_Trend":
        """Pairs share their boxes, so each is bounded once."""
        distinct, places = np.unique(
            np.vstack([boxes.low, boxes.high]), axis=1, return_inverse=True
        )
        found = self._bounder.over(Interval(*np.split(distinct, 2)), budget)
        value, slope, centre = (b * self._sign for b in (found.value, found.slope, found.centre))
        return _Trend(value, slope, centre, found.answers.certain)[places]


@dataclass(frozen=True, slots=True)
class _Trend:
    """Bounds on an output, negated if it should fall."""

    value: Interval
    slope: Interval
    centre: Interval
    answers: Num

    def __getitem__(self, boxes: Num) -> "_Trend":
        return _Trend(
            self.value[boxes], self.slope[:, boxes], self.centre[boxes], self.answers[boxes]
        )


def _reach(boxes: Interval) -> Floats:
    """From a box's centre to its sides, with room for rounding."""
    reach: Floats = boxes.radius * (1 + 1e-12) + 1e-15 * boxes.magnitude
    return reach

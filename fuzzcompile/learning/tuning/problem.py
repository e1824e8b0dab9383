"""Rows, their targets and a model's knobs in; out, how good any position of those knobs is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.consequents import spread
from fuzzcompile.learning.tuning.edits import merged
from fuzzcompile.learning.tuning.knobs import Knobs
from fuzzcompile.learning.tuning.network import Network, State
from fuzzcompile.model.operators import MAXIMA, TIE

_CHECK = 150_000  # the work of checking and building a group of knobs


class Loss(NamedTuple):
    """Compared in this order."""

    gaps: int  # rows that rules answered at the start, and no longer do
    errors: int  # rows of the wrong class, of no class, or with two classes on top
    squares: float

    def beats(self, other: "Loss", by: float = 1e-6) -> bool:
        return self < (other.gaps, other.errors, other.squares * (1 - by))


class Point(NamedTuple):
    values: tuple[Floats, ...]  # for each group of knobs
    state: State
    loss: Loss


class Problem:
    def __init__(self, network: Network, knobs: Sequence[Knobs], y: Floats) -> None:
        self.network, self.knobs, self.y = network, knobs, y
        self.unit = spread(y)
        self.jumps = any(o.categories or o.defuzzifier in MAXIMA for o in network.outputs)
        self._wanted = np.arange(len(network.target.categories))[:, None] == y
        # Giving no answer costs more than a plain guess would, so covering a row pays.
        self._unanswered = abs(y - y.mean()) / self.unit + 0.25
        state = network.start
        self.start = Point(tuple(each.start for each in knobs), state, self._loss(state))

    def allows(self, group: int, values: Floats) -> bool:
        self.network.work += _CHECK
        return self.knobs[group].allows(values)

    def moved(self, point: Point, changes: Mapping[int, Floats]) -> Point:
        edits = merged(self.knobs[group].edits(values) for group, values in changes.items())
        state = self.network.after(point.state, edits)
        values = tuple(changes.get(group, old) for group, old in enumerate(point.values))
        return Point(values, state, self._loss(state))

    def residuals(self, state: State) -> Floats:
        """For a numeric output."""
        off = (state.values[self.network.target.name] - self.y) / self.unit
        return np.where(np.isnan(off), self._unanswered, off)

    def _loss(self, state: State) -> Loss:
        target, before = self.network.target, self.network.start.answered
        gaps = sum(np.count_nonzero(before[name] > now) for name, now in state.answered.items())
        if not target.categories:
            residuals = self.residuals(state)
            return Loss(int(gaps), 0, float(residuals @ residuals))
        scores = np.nan_to_num(self.network.scores(state, target))
        tied = (scores >= scores.max(axis=0) * (1 - TIE)).sum(axis=0) > 1
        wrong = (state.values[target.name] != self.y) | (tied & state.answered[target.name])
        if target.defuzzifier == "vote":
            scores = scores / np.maximum(scores.sum(axis=0), 1e-300)
        return Loss(int(gaps), int(wrong.sum()), float(np.square(scores - self._wanted).sum()))

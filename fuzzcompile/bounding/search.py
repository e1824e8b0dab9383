"""A quantity that can be computed at points and bounded over boxes in; out, its greatest value.

Sampling and climbing find a value that is attained. Branch and bound then divides the boxes with
the highest bounds, until none may hold much more or the budget is spent.
"""

import contextlib
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.clock import OutOfTimeError
from fuzzcompile.bounding.domain import Domain
from fuzzcompile.bounding.intervals import Interval, concatenated
from fuzzcompile.model.arithmetic import Num

_FIRST_SAMPLES, _SAMPLES = 128, 2048  # the first are tried whatever the budget
_CLIMBERS, _TRIES, _ROUNDS = 8, 32, 12
_FEWEST_BOXES, _MOST_DIVIDED = 32, 1024  # in one round
_MOST_WAITING = 4_000_000  # boxes times inputs, which bounds the memory


class Quantity(Protocol):
    domain: Domain
    reads: Num  # a column that flags the inputs on which it depends

    def at(self, points: Floats) -> Floats:
        """Minus infinity where it does not apply."""

    def over(self, boxes: Interval, budget: Budget) -> tuple[Floats, Floats]:
        """An upper bound for each box, and how much of its slack may be due to each input."""


@dataclass(frozen=True, slots=True)
class Extreme:
    attained: float
    point: Floats
    bound: float  # proved, and infinite if nothing is


class Search:
    def __init__(self, quantity: Quantity, budget: Budget, starts: Floats | None = None) -> None:
        self._quantity, self._domain, self._budget = quantity, quantity.domain, budget
        self._random = np.random.default_rng(0)
        self._attained, self._point = -np.inf, self._domain.box.low[:, 0]
        self._climb(self._domain.points(_SAMPLES, self._random) if starts is None else starts)
        self._boxes, self._bounds = self._domain.box, np.array([np.inf])
        self._blame = np.full(self._boxes.low.shape, np.nan)
        self._settled = -np.inf  # the highest bound among the boxes that were put aside

    def below(self, limit: float) -> Extreme:
        """Goes on until the bound is at most `limit`, or a value above it is found."""
        with contextlib.suppress(OutOfTimeError):
            while self._attained <= limit and self._round(limit):
                pass
        return self._result()

    def within(self, gap: float, share: float = 0.0) -> Extreme:
        """Goes on until the bound is within `gap` of the attained value, or `share` of it."""
        with contextlib.suppress(OutOfTimeError):
            while self._attained < np.inf:
                if not self._round(self._attained + max(gap, share * max(self._attained, 0))):
                    break
        return self._result()

    def _result(self) -> Extreme:
        if not self._climbed and self._budget.left:
            self._climb(self._point[:, None])
        bound = max(self._bounds.max(initial=-np.inf), self._settled, self._attained)
        return Extreme(float(self._attained), self._point, float(bound))

    def _round(self, enough: float) -> bool:
        divisible = ((self._boxes.low < self._boxes.high) & self._quantity.reads).any(axis=0)
        waiting = (self._bounds > enough) & (divisible | (self._boxes is self._domain.box))
        self._settled = max(self._settled, self._bounds[~waiting].max(initial=-np.inf))
        order = np.flatnonzero(waiting)
        order = order[np.argsort(-self._bounds[order], kind="stable")]
        if not len(order) or len(order) * len(self._blame) > _MOST_WAITING:
            return False
        count = min(max(len(order) // 2, 4 * _FEWEST_BOXES), _MOST_DIVIDED)
        taken, kept = order[:count], order[count:]
        parts, ceilings = self._divided(taken)
        with np.errstate(all="ignore"):
            bounds, blame = self._quantity.over(parts, self._budget)
        self._try(self._domain.centres(parts))
        self._boxes = concatenated([self._boxes[:, kept], parts], 1)
        self._bounds = np.append(self._bounds[kept], np.fmin(bounds, ceilings))
        self._blame = np.hstack([self._blame[:, kept], blame])
        return True

    def _divided(self, taken: Num) -> tuple[Interval, Floats]:
        """The parts, with the bounds of their wholes. Few boxes are halved several times over."""
        domain, boxes = self._domain, self._boxes[:, taken]
        blame, bounds = self._blame[:, taken], self._bounds[taken]
        while True:
            shares = domain.shares(boxes)
            can = (boxes.low < boxes.high) & self._quantity.reads
            if not can.any(axis=0).all():
                return boxes, bounds
            rough = ~np.isfinite(blame).all(axis=0) | ~(blame * can).any(axis=0)
            merit = np.where(rough, shares + domain.has_jump(boxes), blame)
            along = np.where(can, merit, -1.0).argmax(axis=0)
            blame[along, np.arange(len(along))] /= 2
            boxes, blame, bounds = (
                domain.halves(boxes, along),
                np.tile(blame, 2),
                np.tile(bounds, 2),
            )
            if len(bounds) >= _FEWEST_BOXES:
                return boxes, bounds

    def _try(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = self._quantity.at(points)
        if values[best := values.argmax()] > self._attained:
            self._attained, self._point, self._climbed = values[best], points[:, best], False
        return values

    def _climb(self, points: Floats) -> None:
        values = self._try(points[:, :_FIRST_SAMPLES])
        # Doubling keeps a slow model from going far past its time.
        while (done := len(values)) < points.shape[1] and self._budget.left:
            values = np.append(values, self._try(points[:, done : 2 * done]))
        best = np.argsort(-values, kind="stable")[:_CLIMBERS]
        points, values = points[:, best], values[best]
        for reach in np.geomspace(0.1, 1e-5, _ROUNDS):
            if not (np.isfinite(self._attained) and self._budget.left):
                break
            tried = np.repeat(points, _TRIES, axis=1)
            steps = self._random.normal(size=tried.shape) * (self._random.random(tried.shape) < 0.7)
            steps *= reach * self._domain.widths * ~self._domain.is_category
            found = self._try(tried := self._domain.held(tried + steps))
            winners = np.arange(len(best)) * _TRIES + found.reshape(-1, _TRIES).argmax(axis=1)
            higher = found[winners] > values
            points[:, higher], values[higher] = tried[:, winners[higher]], found[winners[higher]]
        self._climbed = True

"""A group of numbers that move together: where they may go, and what they mean for the model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.edits import Edits
from fuzzcompile.learning.wording import rounded

NARROWEST = 0.02
"""Tuning squeezes nothing below this share of a variable's range."""


class Knobs(ABC):
    start: Floats
    stages: list[Floats]
    """From coarse to fine, directions as rows. A step of 1 is about as far as makes sense."""
    widening: Floats | None = None
    """The direction in which terms come to cover more."""

    @abstractmethod
    def allows(self, values: Floats) -> bool: ...

    @abstractmethod
    def edits(self, values: Floats) -> Edits: ...

    @abstractmethod
    def rounded(self, values: Floats, digits: int) -> Floats: ...


class Numbers(Knobs):
    """Independent numbers between bounds, each with the size of a large change as its unit."""

    def __init__(
        self,
        start: list[float],
        units: list[float],
        meaning: Callable[[list[float]], Edits],
        bounds: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        self.start, self.stages = np.array(start, float), [np.diag(np.array(units, float))]
        self._units, self._meaning, self._bounds = units, meaning, bounds

    def allows(self, values: Floats) -> bool:
        return bool(self._bounds[0] <= values.min() and values.max() <= self._bounds[1])

    def edits(self, values: Floats) -> Edits:
        return self._meaning(values.tolist())

    def rounded(self, values: Floats, digits: int) -> Floats:
        return np.array([to_digits(v, u, digits) for v, u in zip(values, self._units, strict=True)])


def to_digits(value: float, unit: float, digits: int) -> float:
    """Rounded at the last of the first `digits` digits of `unit`."""
    return rounded(value, unit * 9.99 / 10**digits)

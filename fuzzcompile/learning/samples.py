"""What every learner learns from: clean numbers, and the variables that they stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.model import Input, Output

Progress = Callable[[str, float], None]
"""Told what is being done, and the share of it that is finished."""


def silent(_stage: str, _done: float) -> None:
    """The progress of work that nobody watches."""


@dataclass(frozen=True, slots=True)
class Samples:
    """Finite values only: gaps are filled with their input's default, and a category is its index.

    The variables have their names, ranges, categories and defaults, but no terms yet.
    """

    inputs: tuple[Input, ...]
    output: Output
    x: Floats  # a column for each input
    y: Floats

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Indexes) -> "Samples":
        return replace(self, x=self.x[rows], y=self.y[rows])

    def with_columns(self, places: Sequence[int]) -> "Samples":
        inputs = tuple(self.inputs[place] for place in places)
        return replace(self, inputs=inputs, x=self.x[:, places])


def commonest(indexes: Floats) -> int:
    """Of categories or classes. The first wins a tie."""
    return int(np.bincount(indexes.astype(np.intp)).argmax())

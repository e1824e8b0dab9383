"""Samples in; out, their standardised columns, laid out for fast matrix products."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Input


@dataclass(frozen=True)
class Scaled:
    """Each array has a column for each sample. `means` and `scales` lead back to the units."""

    numbers: tuple[Input, ...]
    categoricals: tuple[Input, ...]
    x: Floats
    codes: Indexes
    y: Floats
    means: Floats
    scales: Floats
    y_mean: float
    y_scale: float
    lows: Floats  # the least and greatest of `x`, before any samples were left out
    highs: Floats

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Indexes) -> "Scaled":
        return replace(self, x=self.x.take(rows, 1), codes=self.codes[:, rows], y=self.y[rows])

    @cached_property
    def powers(self) -> Floats:
        """1, then each x, then each x squared."""
        return np.vstack([np.ones(len(self)), self.x, self.x**2])

    @property
    def basis(self) -> Floats:
        """What a consequent's coefficients multiply: 1, then each x."""
        return self.powers[: len(self.x) + 1]


def standardise(samples: Samples, columns: Indexes | None = None) -> Scaled:
    """All inputs, or those at `columns`, with numbers at mean 0 and deviation 1."""
    chosen = range(len(samples.inputs)) if columns is None else columns
    numeric = [j for j in chosen if not samples.inputs[j].categories]
    categorical = [j for j in chosen if samples.inputs[j].categories]
    values = np.ascontiguousarray(np.vstack([samples.x[:, numeric].T, samples.y]))
    # Dividing by the extent first keeps the squares of very large and very small numbers finite.
    lows, extents = values.min(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
    extents = np.where(extents > 0, extents, np.where(lows == 0, 1.0, np.abs(lows)))
    values = (values - lows) / extents
    middles, spreads = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    spreads[spreads == 0] = 1.0
    values = (values - middles) / spreads
    means, scales = (lows + middles * extents).ravel(), (spreads * extents).ravel()
    return Scaled(
        numbers=tuple(samples.inputs[j] for j in numeric),
        categoricals=tuple(samples.inputs[j] for j in categorical),
        x=values[:-1],
        codes=samples.x[:, categorical].T.astype(np.intp),
        y=values[-1],
        means=means[:-1],
        scales=scales[:-1],
        y_mean=float(means[-1]),
        y_scale=float(scales[-1]),
        lows=values[:-1].min(axis=1),
        highs=values[:-1].max(axis=1),
    )

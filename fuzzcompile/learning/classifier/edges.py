"""Samples in; out, standardised columns and the edges that rules may be built from.

An edge is a ramp from 0 to 1 between two knots. The edges that rules use on one input do not
overlap, so they cut it into terms that sum to one. A category is a column with one fixed edge.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.arrays import Flags, Floats, Indexes
from fuzzcompile.learning.samples import Samples

Singles = NDArray[np.float32]

NARROWEST = 0.05
"""The least width of an edge, in spreads of its column."""

_QUANTILES = ((0.02, 0.98), (0.02, 0.5), (0.25, 0.75), (0.5, 0.98), (0.0, 0.2), (0.8, 1.0))
_MOST_COLUMNS = 120
_FARTHEST = 1e4  # outliers are held here, so that single precision can square them


@dataclass(frozen=True, slots=True)
class Column:
    """An input as `(value - center) / spread`, or whether it is one `category` as -1 or 1."""

    input: int
    center: float = 0.5
    spread: float = 0.5
    category: int | None = None

    def read(self, x: Floats) -> Singles:
        values = x[:, self.input] if self.category is None else x[:, self.input] == self.category
        standard = (values - self.center) / self.spread
        return np.clip(standard, -_FARTHEST, _FARTHEST).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Edges:
    """All but `columns` have an entry for each edge."""

    columns: tuple[Column, ...]
    column: Indexes
    knots: Floats  # where tuning starts from
    limits: Floats  # the least and greatest value of the column
    movable: Flags  # not on a column of two values


@dataclass(frozen=True, slots=True)
class Rows:
    """Training rows. They run along the last axis, here and throughout the package."""

    values: Singles  # for each column
    truth: Singles  # for each class, 1 on its rows
    weights: Singles  # undo the drawing of extra rows from rare classes

    def __len__(self) -> int:
        return len(self.weights)


def read_rows(samples: Samples, edges: Edges, weights: Floats) -> Rows:
    values = np.array([column.read(samples.x) for column in edges.columns], np.float32)
    truth = samples.y == np.arange(len(samples.output.categories))[:, None]
    return Rows(
        values.reshape(-1, len(samples)), truth.astype(np.float32), weights.astype(np.float32)
    )


def ramps(values: Singles, knots: Floats) -> Singles:
    """The degree of each row of `values` on its own edge."""
    start, end = knots.astype(np.float32).T[:, :, None]
    degrees: Singles = (values - start) / (end - start)
    return degrees.clip(0, 1, out=degrees)


def candidate_edges(samples: Samples) -> Edges:
    columns = [c for place in range(len(samples.inputs)) for c in _columns(samples, place)]
    if len(columns) > _MOST_COLUMNS:
        relevance = np.array([_relevance(column.read(samples.x), samples.y) for column in columns])
        columns = [columns[c] for c in np.sort(np.argsort(-relevance)[:_MOST_COLUMNS])]
    owners, knots, limits, movable = [], [], [], []
    for place, column in enumerate(columns):
        values = column.read(samples.x).astype(np.float64)
        low, high = values.min(), values.max()
        between = bool(((low < values) & (values < high)).any())
        for pair in _starting_knots(values) if between else [(low, high)]:
            owners.append(place)
            knots.append(pair)
            limits.append((low, high))
            movable.append(between)
    return Edges(
        tuple(columns),
        np.array(owners, np.intp),
        np.reshape(knots, (-1, 2)),
        np.reshape(limits, (-1, 2)),
        np.array(movable, bool),
    )


def _columns(samples: Samples, place: int) -> list[Column]:
    values = samples.x[:, place]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return []
    if samples.inputs[place].categories:
        commonest = distinct[np.argsort(-counts, kind="stable")]
        kept = commonest[: 1 if len(distinct) == 2 else _MOST_COLUMNS]
        return [Column(place, category=int(category)) for category in kept]
    if len(distinct) == 2:
        return [Column(place, float(distinct.mean()), float(np.ptp(distinct)) / 2)]
    ordered, trimmed = np.sort(values), 1 + len(values) // 100
    low, center, high = ordered[[trimmed, len(values) // 2, -1 - trimmed]]
    deviations = np.abs((values.clip(low, high) if low < high else values) - center)
    return [Column(place, float(center), 1.25 * float(deviations.mean()))]


def _relevance(values: Singles, y: Floats) -> float:
    """The share of the variance, of the values or their distance from 0, between the classes."""
    classes = y.astype(np.intp)
    counts = np.bincount(classes).clip(1)
    return max(
        float((np.bincount(classes, v - v.mean()) ** 2 / counts).sum() / (v.var() + 1e-9))
        for v in (values, np.abs(values))
    )


def _starting_knots(values: Floats) -> list[tuple[float, float]]:
    pairs = np.quantile(values, _QUANTILES, method="nearest")
    # Where most rows share one value, quantiles of the distinct values tell the others apart.
    spare = np.quantile(np.unique(values), _QUANTILES, method="nearest")
    pairs = np.where(np.diff(pairs) < NARROWEST, spare, pairs)
    return list(dict.fromkeys((a, b) for a, b in pairs.tolist() if b - a >= NARROWEST))

"""Columns of numbers or text in; out, their categories, and the arrays that learners read."""

from collections.abc import Iterable, Sequence

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.tables.frames import Column, as_text, is_text, label_of


def categories_of(column: Column) -> tuple[str, ...]:
    if is_text(column):
        return tuple(sorted(set(column.tolist()) - {None}))
    return tuple(label_of(value + 0.0) for value in np.unique(column[~np.isnan(column)]).tolist())


def indexes(column: Column, categories: Iterable[str]) -> Floats:
    """Each value's place among the categories, or NaN."""
    places = {label: place for place, label in enumerate(categories)}
    return np.array([places.get(label, np.nan) for label in as_text(column).tolist()], float)


def matrix(columns: Sequence[Floats], rows: int) -> Floats:
    """Stored column by column, as learners read it."""
    return np.array(columns, float).reshape(len(columns), rows).T

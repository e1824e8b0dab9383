"""A data frame, a dict or a list of values in; out, columns that hold either numbers or text."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.diagnostics import quoted, refusal
from fuzzcompile.tables.names import distinct

Column = NDArray[Any]
"""Floats with NaN for a gap, or objects that are each a `str` or None."""


def is_text(column: Column) -> bool:
    return bool(column.dtype == object)


def columns_of(data: Any) -> dict[str, Column]:
    """The columns of a pandas or polars frame, or of a dict."""
    if not hasattr(data, "columns") and not isinstance(data, Mapping):
        kind = type(data).__name__
        raise TypeError(f"expected a path, a data frame or a dict of columns, not {kind}")
    keys = list(data.columns if hasattr(data, "columns") else data)
    for name, count in Counter(map(str, keys)).items():
        if count > 1:
            raise refusal(f"there are {count} columns called {quoted(name)}")
    names = distinct(map(str, keys))
    columns = {name: column_of(data[key]) for name, key in zip(names, keys, strict=True)}
    for name, column in columns.items():
        if column.ndim != 1 or len(column) != len(next(iter(columns.values()))):
            raise refusal(f"the column {quoted(name)} does not hold one value for each row")
    return columns


def column_of(values: Any) -> Column:
    kind = str(getattr(values, "dtype", ""))
    array = np.atleast_1d(np.asarray(values, object if kind in ("", "category") else None))
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    items = [None if _is_gap(item) else item for item in array.astype(object).tolist()]
    numeric = (Real, Decimal, np.bool_, type(None))
    if kind != "category" and all(issubclass(each, numeric) for each in set(map(type, items))):
        return np.array(items, float)
    return np.array([None if item is None else label_of(item) for item in items], object)


def label_of(value: object) -> str:
    """A value as the name of a category: 2.0 is `2`."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_text(column: Column) -> Column:
    if is_text(column):
        return column
    values, places = np.unique(column, return_inverse=True)
    labels = [None if np.isnan(value) else label_of(value + 0.0) for value in values.tolist()]
    return np.array(labels, object)[places]


def not_numbers(name: str, column: Column) -> Exception:
    texts = [(row, text) for row, text in enumerate(column.tolist(), 1) if text is not None]
    row, text = next((pair for pair in texts if not is_number(pair[1])), texts[0])
    return refusal(
        f"{quoted(name)} should hold numbers, but has the text {quoted(text)} in data row {row:,}",
        "make it a number, or leave it empty if the value is missing",
    )


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def _is_gap(item: Any) -> bool:
    if isinstance(item, str):
        return not item.strip()
    # NaN and NaT differ from themselves, and pandas' NA refuses to say.
    return item is None or type(item).__name__ == "NAType" or bool(item != item)

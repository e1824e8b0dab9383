"""Columns in; out, why a column would make a useless or misleading input.

No test here looks at the target, so leaving a column out cannot flatter a held-out score.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import listed, quoted
from fuzzcompile.limits import NARROWEST_WIDTH
from fuzzcompile.model import Input
from fuzzcompile.tables.frames import Column, is_text

MOST_CATEGORIES = 100

_ENOUGH_ROWS = 10  # with fewer, columns are distinct or alike by chance
_PROBED_ROWS = 20_000
_MOST_COMBINED = 200
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uid|key)|id[\W_].*|index|idx|row(\W?names?|\W?num\w*)?|nr?o?\.?|#"
    r"|unnamed.*)|.*[a-z]I[Dd]"
)
_DATE = re.compile(r"(\d{4}([-/])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T]\d.*)?")


def why_empty(column: Column) -> str | None:
    """Why a column tells no two rows apart, or None."""
    if is_text(column):
        distinct = len(set(column.tolist()) - {None})
    else:
        values = column[~np.isnan(column)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        if low < high < low + max(1e-12 * abs(low), 1e6 * NARROWEST_WIDTH):
            return "its values differ too little to place terms between them"
        distinct = len(values) and 1 + int(low < high)
    return {0: "it is empty", 1: "it has only one value"}.get(distinct)


def why_identifier(name: str, column: Column) -> str | None:
    """Why a column seems to name rows rather than describe them, or None."""
    if is_text(column):
        labels = [label for label in column.tolist() if label is not None]
        distinct = len(set(labels))
        if distinct > MOST_CATEGORIES or distinct > max(_ENOUGH_ROWS, len(labels) / 2):
            return f"it has {distinct:,} different texts, like a name or a date"
        if distinct > _ENOUGH_ROWS and all(map(_DATE.fullmatch, set(labels))):
            return "it holds dates, and later rows will have other ones"
        return None
    if len(column) < _ENOUGH_ROWS:
        return None
    if column[0] in (0, 1) and (np.diff(column) == 1).all():
        return "it counts the rows"
    if _IDENTIFIER.fullmatch(name[-100:]):
        values = column[np.isfinite(column)]
        if (values % 1 == 0).all() and len(np.unique(values)) > 0.9 * len(values):
            return "it looks like an identifier"
    return None


def repeats(inputs: Sequence[Input], x: Floats) -> dict[int, int]:
    """For each column that says the same as an earlier one, such as in another unit, that one."""
    if len(x) < _ENOUGH_ROWS:
        return {}
    found: dict[int, int] = {}
    alike = np.abs(_correlations(x)) > 0.999
    texts = np.array([bool(variable.categories) for variable in inputs])
    alike = np.where(texts | texts[:, None], texts & texts[:, None], alike)
    for later, earlier in np.argwhere(np.tril(alike, -1)).tolist():
        if later in found or earlier in found:
            continue
        same = _same_groups if texts[later] else _same_order
        if all(same(x[:rows, earlier], x[:rows, later]) for rows in (200, None)):
            found[later] = earlier
    return found


def combinations(inputs: Sequence[Input], x: Floats) -> Iterator[str]:
    """Notes on numbers that are weighted sums of others. A rule may still be shorter with them."""
    numbers = [place for place, variable in enumerate(inputs) if not variable.categories]
    if not 2 < len(numbers) <= min(len(x) / 3, _MOST_COMBINED):
        return
    correlations = _correlations(x)
    basis: list[int] = []
    for place in numbers:
        shared = correlations[basis, place]
        weights = np.linalg.solve(correlations[np.ix_(basis, basis)], shared)
        if correlations[place, place] - shared @ weights > 1e-10:
            basis.append(place)
        elif parts := [
            inputs[p].name for p, w in zip(basis, weights, strict=True) if abs(w) > 1e-6
        ]:
            yield (
                f"{quoted(inputs[place].name)} is a linear function of {listed(parts)},"
                " so a model cannot tell their effects apart"
            )


def strays(inputs: Sequence[Input], x: Floats) -> Iterator[str]:
    """Notes on categories that occur once beside common ones, as a slip of the keyboard does."""
    for variable, values in zip(inputs, x.T, strict=True):
        if variable.categories:
            counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
            once = [variable.categories[place] for place in np.flatnonzero(counts == 1)]
            if once and counts.mean() >= _ENOUGH_ROWS:
                yield f"{quoted(variable.name)} has {listed(once)} only once, which may be a slip"


def _correlations(x: Floats) -> Floats:
    probe = x[:: 1 + len(x) // _PROBED_ROWS]
    known = ~np.isnan(probe)
    means = np.nansum(probe, axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, probe - means, 0.0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return np.asarray(centred.T @ centred)


def _same_order(first: Floats, second: Floats) -> bool:
    gaps = np.isnan(first)
    if (gaps != np.isnan(second)).any():
        return False
    order = np.argsort(first[~gaps])
    steps, others = np.diff(first[~gaps][order]), np.diff(second[~gaps][order])
    return not others[steps == 0].any() and bool((others >= 0).all() or (others <= 0).all())


def _same_groups(first: Floats, second: Floats) -> bool:
    first, second = np.nan_to_num(first, nan=-1), np.nan_to_num(second, nan=-1)
    return len({len(np.unique(codes)) for codes in (first, second, first + 1j * second)}) == 1

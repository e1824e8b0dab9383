"""Columns of text in; out, with one spelling for each label, or as numbers if all share a unit."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.diagnostics import listed, quoted
from fuzzcompile.tables import cells
from fuzzcompile.tables.numerals import AmbiguousNumber, is_dash, is_gap, number, unit_apart
from fuzzcompile.tables.pieces import OpenTable, Piece

Note = Callable[[str], None]

_LONGEST_CODE = 2  # in so short a label, letter case may be the meaning: Aa and aa, mW and MW
_MOST_GRADES = 10  # as few values as `2 doors` and `4 doors` do well as categories
_PROBED_LABELS = 10_000


def text_columns(
    table: OpenTable, places: Sequence[int]
) -> tuple[dict[int, NDArray[Any]], dict[int, str]]:
    """The columns, and the units of those that turn out to be numbers."""
    # Equal cells share one string, so that a column of categories costs a pointer for each row.
    codes: dict[int, dict[str, int]] = {place: {} for place in places}
    parts: dict[int, list[NDArray[np.int32]]] = {place: [] for place in places}

    def encode(piece: Piece) -> None:
        for place in places:
            texts, known = cells.texts(piece, place), codes[place]
            for text in dict.fromkeys(texts):
                known.setdefault(text, len(known))
            parts[place].append(np.fromiter(map(known.__getitem__, texts), np.int32, len(texts)))

    if places:
        list(table.map(encode, serial=True))
    columns, units = {}, {}
    for place in places:
        coded, texts = np.concatenate(parts.pop(place)), list(codes.pop(place))
        name = quoted(table.header[place])
        ranked = [texts[code] for code in np.argsort(-np.bincount(coded), kind="stable").tolist()]
        if markers := [text.strip() for text in ranked if is_gap(text) and text.strip()]:
            table.note(f"in {name}, {listed(markers, 'or')} counts as a gap")
        filled = [text for text in ranked if not is_gap(text)]
        if measured := _measurements(table, place, texts, [t for t in filled if not is_dash(t)]):
            units[place], values = measured
            cells.note_gaps(table, place, map(str.strip, filter(is_dash, filled)))
        else:
            values = np.array(list(map(_labels(name, filled, table.note).get, texts)), object)
        columns[place] = values[coded]
    return columns, units


def respelled(name: str, column: NDArray[Any], note: Note) -> NDArray[Any]:
    """A data frame's column of text. It has gaps of its own, so no text is taken for one."""
    texts = column.tolist()
    ranked = [text for text, _ in Counter(texts).most_common() if text is not None]
    return np.array(list(map(_labels(quoted(name), ranked, note).get, texts)), object)


def _measurements(
    table: OpenTable, place: int, texts: list[str], filled: list[str]
) -> tuple[str, NDArray[Any]] | None:
    unit = unit_apart(filled[0])[1] if len(filled) > _MOST_GRADES else ""
    if not unit or any(unit_apart(text)[1] != unit for text in filled):
        return None
    name, mark = quoted(table.header[place]), table.marks[place]
    try:
        values = [number(text, mark, table.usual_mark, unit) for text in texts]
    except AmbiguousNumber as error:
        table.note(f"the decimal mark of {quoted(str(error))} in {name} is unclear; see --decimal")
        return None
    example = f"{quoted(filled[0].strip())} is {values[texts.index(filled[0])]:.12g}"
    table.note(f"{name} is read as numbers in {quoted(unit)}, so {example}")
    return unit, np.array(values)


def _labels(name: str, ranked: Iterable[str], note: Note) -> dict[str, str]:
    """The commonest spelling of each text's label. The texts come commonest first."""
    labels, spellings, changed = {}, dict[str, str](), {}
    for text in ranked:
        label = unicodedata.normalize("NFC", text.strip())
        key = unicodedata.normalize("NFKC", label).casefold()
        labels[text] = usual = spellings.setdefault(
            key if len(key) > _LONGEST_CODE or key == "no" else label, label
        )
        if usual != label:
            changed[label] = usual
    if changed:
        label, usual = next(iter(changed.items()))
        note(f"in {name} letter case is ignored, so {quoted(label)} is {quoted(usual)}")
    if advice := _advice_on_units([*islice(spellings.values(), _PROBED_LABELS)]):
        note(f"{name} is read as text; for numbers, {advice}")
    return labels


def _advice_on_units(labels: list[str]) -> str | None:
    units = [unit_apart(label)[1] for label in labels]
    counts = Counter(filter(None, units))
    if counts.total() <= len(labels) / 2:
        return None
    [(unit, count)] = counts.most_common(1)
    if _MOST_GRADES < count < len(labels):
        odd = next(label for label, own in zip(labels, units, strict=True) if own != unit)
        return f"write {quoted(odd)} in {quoted(unit)} like the others, or leave it empty"
    return f"take the unit off cells like {quoted(labels[units.index(unit)])}"

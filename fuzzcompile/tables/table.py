"""A path in, the whole table out as arrays: numbers where a column has numbers, else text."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import quoted
from fuzzcompile.files import StrPath
from fuzzcompile.tables import cells
from fuzzcompile.tables.labels import respelled, text_columns
from fuzzcompile.tables.names import distinct, matching, place_of
from fuzzcompile.tables.numerals import is_dash, readings
from fuzzcompile.tables.opening import open_table
from fuzzcompile.tables.pieces import OpenTable, Piece

_STRAY_SHARE = 0.05  # up to this much text among numbers is a mistake, not a kind of value
_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|somme|gesamt\w*)\b", re.I)


@dataclass(frozen=True, slots=True)
class Table:
    """Each column is float64 with NaN for gaps, or an object array of str with None for gaps."""

    columns: dict[str, NDArray[Any]]
    notes: list[str] = field(default_factory=list)  # what was inferred, for the user to see
    name: str = "the table"
    units: dict[str, str] = field(default_factory=dict)  # of columns whose cells name one

    def find(self, name: str) -> str:
        """The column of this name, or else the one that differs in letter case or spacing."""
        names = list(self.columns)
        return names[place_of(name, names, self.name)]


def read_table(
    path: StrPath,
    *,
    wanted: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    skip: Collection[str] = (),
    fractions: Collection[str] = (),
) -> Table:
    """`-` is standard input. `wanted` names help to find the header; `skip` ones are not read.

    A cell that is formatted to show 50% is 50, as in its CSV export, but 0.5 in the `fractions`.
    """
    with open_table(path, wanted=wanted, encoding=encoding, sheet=sheet, decimal=decimal) as table:
        header = table.header
        for name in wanted:
            if matching(name, header):
                place_of(name, header, table.name)  # refuses a name that two columns have
        skipped = {place_of(name, header, table.name) for name in skip}
        places = [place for place in range(len(header)) if place not in skipped]
        percent = table.percentages - {p for name in fractions for p in matching(name, header)}
        arrays = _numeric_columns(table, places, percent)
        percent = percent.intersection(arrays)
        others, units = text_columns(table, [place for place in places if place not in arrays])
        arrays |= others
        for place in sorted(percent):
            units[place] = "%"
            table.note(f"{quoted(header[place])} is formatted as a percentage, so 50% is 50")
        if all(map(readings, header)):
            table.note("the first row holds numbers, but was taken for the header")
        names, columns = distinct(header), {}
        for place in places:
            values = arrays[place]
            if header[place] or values.dtype == object or not np.isnan(values).all():
                columns[names[place]] = values
                if names[place] != header[place]:
                    cause = "repeats a name" if header[place] else "has no name"
                    table.note(f"column {place + 1} {cause}, and is called {quoted(names[place])}")
        named_units = {names[place]: unit for place, unit in units.items()}
        return Table(_without_totals(table, columns), table.notes, table.name, named_units)


def tidied(columns: Mapping[str, NDArray[Any]]) -> Table:
    """A data frame's columns, with one spelling for each label as a file's have."""
    table = Table(dict(columns))
    for name, column in columns.items():
        if column.dtype == object:
            table.columns[name] = respelled(name, column, table.notes.append)
    return table


def _numeric_columns(
    table: OpenTable, places: Sequence[int], percent: Collection[int]
) -> dict[int, NDArray[Any]]:
    """Those of the columns that hold numbers. In those of `percent`, a number may end in `%`."""
    parts: dict[int, list[Floats]] = {place: [] for place in places}
    strays: dict[int, Counter[str]] = {place: Counter() for place in places}
    markers: dict[int, list[str]] = {place: [] for place in places}
    first: dict[int, tuple[int, str]] = {}

    def convert(piece: Piece) -> tuple[Piece, dict[int, cells.Converted]]:
        units = {place: "%" if place in percent else "" for place in list(parts)}
        return piece, {at: cells.numbers(table, piece, at, unit) for at, unit in units.items()}

    for piece, converted in table.map(convert):
        for place in list(parts):
            column = converted[place]
            parts[place].append(column.values)
            strays[place] += column.rejected
            markers[place] += column.markers
            if not column.rejected or place in first:
                continue
            if _is_words(table, place, column):
                del parts[place]
            else:
                first[place] = column.first(piece)
    arrays = {}
    for place in list(parts):
        values = np.concatenate(parts.pop(place))
        if place in first:
            _judge_mixture(table, place, values, strays[place], *first[place])
        elif not (any(map(is_dash, markers[place])) and np.isnan(values).all()):
            arrays[place] = values
            cells.note_gaps(table, place, markers[place])
    return arrays


def _is_words(table: OpenTable, place: int, column: cells.Converted) -> bool:
    no_numbers = np.isnan(column.values).all() and column.rejected.total() > 1
    return bool(no_numbers) and not cells.is_ambiguous(table, place, next(iter(column.rejected)))


def _judge_mixture(
    table: OpenTable, place: int, values: Floats, strays: Counter[str], row: int, cell: str
) -> None:
    """Numbers beside text are refused if the text looks like a slip, and else pointed out."""
    good, bad = np.count_nonzero(~np.isnan(values)), strays.total()
    few = bad <= _STRAY_SHARE * (good + bad) or bad == 1 < good
    if few or all(cells.is_ambiguous(table, place, stray) for stray in strays):
        raise cells.bad_number(table, place, row, cell)
    if good:
        name = quoted(table.header[place])
        table.note(f"{name} has numbers but is read as text, since row {row} has {quoted(cell)}")


def _without_totals(table: OpenTable, columns: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    texts = [str(v[-1]) for v in columns.values() if v.dtype == object and len(v)]
    if ends_in_total(table, texts, [v for v in columns.values() if v.dtype != object]):
        return {name: values[:-1] for name, values in columns.items()}
    return columns


def ends_in_total(table: OpenTable, last_row: Sequence[str], numeric: Sequence[Floats]) -> bool:
    """A last row is to be left out if it both says that it is a total and adds up."""
    labels = [text.strip() for text in last_row if _TOTAL.match(text.strip())]
    filled = [v for v in numeric if len(v) > 2 and np.isfinite(v[-1]) and v[-1]]
    if not labels or not any(np.isclose(np.nansum(v[:-1]), v[-1], 1e-3, 0) for v in filled):
        return False
    table.note(f"the last row, {quoted(labels[0])}, adds up the others and was left out")
    return True

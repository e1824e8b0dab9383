"""A piece in, its columns out as numbers, category indexes or text.

SQL converts the cells that are plainly written. The rest go through Python, once for each spelling.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import FuzzError, quoted
from fuzzcompile.tables.names import fault, folded
from fuzzcompile.tables.numerals import (
    UNKNOWN,
    AmbiguousNumber,
    is_dash,
    is_error,
    is_gap,
    number,
    readings,
    unit_apart,
)
from fuzzcompile.tables.pieces import OpenTable, Piece, literal


@dataclass(frozen=True, slots=True)
class Converted:
    """A column of a piece. Gaps are NaN, as are the cells that could not be converted."""

    values: Floats
    rejected: Counter[str] = field(default_factory=Counter)  # in order of appearance
    first_rejected: int = 0  # its place in the piece
    markers: tuple[str, ...] = ()  # the errors and dashes that were taken for gaps

    def first(self, piece: Piece) -> tuple[int, str]:
        """The row and the text of the first cell that was rejected."""
        return piece.row_number(self.first_rejected), next(iter(self.rejected))


def numbers(table: OpenTable, piece: Piece, column: int, unit: str = "") -> Converted:
    if column in table.numeric:
        return Converted(piece.select([f"coalesce(c{column}::DOUBLE, 'nan')"])[0])
    cell, mark = text_of(column), table.marks[column]
    if mark == ",":  # a point must fail, as it may mark thousands
        plain = f"replace(replace({cell}, '.', '!'), ',', '.')"
    else:
        plain = cell if mark or table.usual_mark else f"replace({cell}, '.', '!')"

    def convert(text: str) -> float:
        if column in table.percentages and unit != "%" and unit_apart(text)[1] == "%":
            table.note(
                f"{quoted(table.header[column])} is formatted as a percentage, but the model does"
                ' not give it the `unit "%"`, so a cell that shows 50% is read as 0.5'
            )
            return float(Decimal(repr(number(text, mark, table.usual_mark, "%"))) / 100)
        value = number(text, mark, table.usual_mark, unit)
        if mark and len(set(readings(text).values())) > 1 and mark not in text:
            between = "points" if mark == "," else "commas"
            table.note(f"{between} in {quoted(table.header[column])} were read as thousands marks")
        return value

    odd = f"contains({cell}, '_') OR prefix({cell}, '+-')"  # DuckDB takes 2024_01 and +-1
    quick = f"CASE WHEN NOT ({odd}) THEN TRY_CAST({plain} AS DOUBLE) END"
    return _converted(piece, column, quick, convert)


def indexes(piece: Piece, column: int, categories: Sequence[str]) -> Converted:
    labels = ", ".join(map(literal, categories))
    quick = f"(list_position([{labels}], {text_of(column)}) - 1)::DOUBLE"
    return _converted(piece, column, quick, category_finder(categories))


def category_finder(categories: Sequence[str]) -> Callable[[str], float]:
    """A cell's place among the categories, whatever its letter case or way to write a number."""

    def key(text: str) -> str | float:
        found = readings(text)
        return found.get(".", found.get(",", 0.0)) if found else folded(text)

    spellings = Counter(map(key, categories))
    alike = {key(label): place for place, label in enumerate(categories)}
    exact = {label: place for place, label in enumerate(categories)}

    def convert(text: str) -> float:
        if text.strip() in exact:
            return exact[text.strip()]
        if spellings[key(text)] == 1:
            return alike[key(text)]
        if is_gap(text):
            return math.nan
        raise ValueError(text)

    return convert


def note_gaps(table: OpenTable, column: int, markers: Iterable[str]) -> None:
    for marker in markers:
        table.note(f"in {quoted(table.header[column])}, {quoted(marker)} counts as a gap")


def last_row(piece: Piece, columns: int) -> list[str]:
    texts = [f"coalesce({text_of(column)}, '')" for column in range(columns)]
    query = f"SELECT {', '.join(texts)} FROM piece OFFSET {piece.size - 1}"
    return list(piece.database.execute(query).fetchall()[0])


def texts(piece: Piece, column: int) -> list[str]:
    cells: list[str] = piece.select([f"coalesce({text_of(column)}, '')"])[0].tolist()
    return cells


def text_of(column: int) -> str:
    return f"c{column}::VARCHAR"


def is_ambiguous(table: OpenTable, column: int, cell: str, unit: str = "") -> bool:
    """Whether the cell would be a number if the decimal mark were known, or were the other one."""
    try:
        number(cell, table.marks[column], table.usual_mark, unit)
    except ValueError as error:
        return isinstance(error, AmbiguousNumber)
    return False


def bad_number(table: OpenTable, column: int, row: int, cell: str, unit: str = "") -> FuzzError:
    place = f"row {row}, column {quoted(table.header[column])}: {quoted(cell.strip())}"
    if not is_ambiguous(table, column, cell, unit):
        if unit and (other := unit_apart(cell)[1]):
            message = f"{place} is in {quoted(other)}, but the model's unit is {quoted(unit)}"
            return fault(table.name, message, "convert the column")
        advice = "write a plain number such as 2.5, or leave the cell empty if it is missing"
        return fault(table.name, f"{place} is not a number", advice)
    advice = "give the decimal mark with `--decimal .` or `--decimal ,`"
    if (mark := table.marks[column]) == UNKNOWN:
        return fault(table.name, f"{place} could have a decimal mark or a thousands mark", advice)
    message = f"{place} does not fit the decimal mark `{mark}` of the other numbers"
    return fault(table.name, message, f"write them all alike, or {advice}")


def _converted(piece: Piece, column: int, quick: str, convert: Callable[[str], float]) -> Converted:
    [found] = piece.select([quick])
    values, left = np.ma.filled(found, np.nan), np.flatnonzero(np.ma.getmaskarray(found))
    if not len(left):
        return Converted(values)
    cells = piece.select([f"coalesce({text_of(column)}, '')"], f"({quick}) IS NULL")[0].tolist()
    rest = by_spelling(cells, convert)
    values[left] = rest.values
    first = int(left[rest.first_rejected]) if rest.rejected else 0
    return Converted(values, rest.rejected, first, rest.markers)


def by_spelling(cells: list[str], convert: Callable[[str], float]) -> Converted:
    """`convert` is asked once for each spelling, and rejects one by raising `ValueError`."""
    meanings, rejected = {}, Counter[str]()
    for cell, count in Counter(cells).items():
        try:
            meanings[cell] = convert(cell)
        except ValueError:
            meanings[cell], rejected[cell] = math.nan, count
    first = cells.index(next(iter(rejected))) if rejected else 0
    gaps = (cell for cell, value in meanings.items() if math.isnan(value) and cell not in rejected)
    markers = tuple(cell.strip() for cell in gaps if is_error(cell) or is_dash(cell))
    return Converted(np.array([meanings[cell] for cell in cells], float), rejected, first, markers)

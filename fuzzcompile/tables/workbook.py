"""An Excel workbook in, one of its sheets out as an open table of text."""

import zlib
from collections.abc import Collection, Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from fuzzcompile.diagnostics import FuzzError, listed, quoted, suggestion
from fuzzcompile.tables.delimited import SAMPLED_CELLS, load_rows, note_title
from fuzzcompile.tables.layout import SEARCHED_ROWS, header_of, is_blank
from fuzzcompile.tables.names import fault, matching
from fuzzcompile.tables.numerals import decimal_marks
from fuzzcompile.tables.percentages import percentage_cells
from fuzzcompile.tables.pieces import Database, Loader, OpenTable, Piece
from fuzzcompile.tables.sheet_sizes import MAX_CELLS, oversized_sheets

PIECE_CELLS = 500_000


def open_workbook(
    path: Path,
    name: str,
    database: Database,
    scratch: Path,
    wanted: Collection[str],
    sheet: str | None,
) -> OpenTable:
    oversized = oversized_sheets(path, name)
    try:
        with open(path, "rb") as file, CalamineWorkbook.from_filelike(file) as book:
            title = _chosen(book, name, wanted, sheet, oversized)
            if title in oversized:
                raise _too_many_cells(name)
            others = [other for other in book.sheet_names if other != title]
            cells = book.get_sheet_by_name(title, load_merged_cells=False)
    except CalamineError as error:
        raise _unreadable(name, error) from None
    last_row, last_column = cells.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise _too_many_cells(name)
    left = cells.start[1] if cells.start else 0
    values: list[list[Any]] = cells.to_python(skip_empty_area=False, preserve_errors=True)
    top = [_texts(row[left:]) for row in values[:SEARCHED_ROWS]]
    if (header := header_of(top, wanted)) is None:
        raise fault(name, f"the sheet {quoted(title)} is empty")
    names = [cell.strip() for cell in top[header]]
    percentages = _mark_percentages(path, name, title, values, header)
    step = max(PIECE_CELLS // len(names), 1)

    def load(start: int, database: Database) -> Piece:
        part = values[start : start + step]
        texts = enumerate((list(map(_text, row[left:], table.marks)) for row in part), start + 1)
        rows = {number: row for number, row in texts if not is_blank(row)}
        size = load_rows(database, scratch, rows.values(), len(names))
        return Piece(database, size, list(rows).__getitem__)

    def loaders() -> Iterator[Loader]:
        for start in range(header + 1, max(len(values), header + 2), step):
            yield partial(load, start)

    # A true fraction counts as a vote for the point, even if it reads like 1.234.
    sample = [
        ["0.5" if isinstance(v, float) and not v.is_integer() else _text(v) for v in row[left:]]
        for row in values[header + 1 : header + 21 + SAMPLED_CELLS // len(names)]
    ]
    marks = decimal_marks(sample, len(names), ".")
    table = OpenTable(name, database, scratch, names, loaders, marks)
    table.percentages = frozenset(column - left for column in percentages)
    if others and sheet is None:
        table.note(f"read the sheet {quoted(title)}, not {listed(others, 'or')}; see --sheet")
    note_title(table, top[:header])
    return table


class _Percentage(float):
    """A number that the sheet shows a hundred times as large, with a `%`."""


def _mark_percentages(
    path: Path, name: str, title: str, values: list[list[Any]], header: int
) -> set[int]:
    """Marks those below the header, and gives their columns."""
    if not is_zipfile(path):
        return set()
    try:
        with ZipFile(path) as archive:
            formatted = percentage_cells(archive, title)
    except (BadZipFile, zlib.error, ParseError, LookupError, ValueError) as error:
        raise _unreadable(name, error) from None
    columns = set()
    for column, rows in formatted.items():
        for cells in (values[row] for row in rows if header < row < len(values)):
            if column < len(cells) and type(cells[column]) in (int, float):
                cells[column] = _Percentage(cells[column])
                columns.add(column)
    return columns


def _unreadable(name: str, error: Exception) -> FuzzError:
    return fault(name, f"this is not a workbook that can be read: {error}")


def _too_many_cells(name: str) -> FuzzError:
    problem = f"the sheet spans more than the limit of {MAX_CELLS:,} cells"
    return fault(name, problem, "delete any stray cell far from the table, or save it as CSV")


def _chosen(
    book: CalamineWorkbook,
    name: str,
    wanted: Collection[str],
    sheet: str | None,
    oversized: Collection[str],
) -> str:
    """The sheet asked for, or else the first visible one with the most wanted columns."""
    titles = book.sheet_names
    if sheet is not None:
        if places := matching(sheet, titles):
            return titles[places[0]]
        raise fault(name, f"there is no sheet {quoted(sheet)}", suggestion(sheet, titles))

    def merit(title: str) -> tuple[float, bool]:
        if title in oversized:  # it yields only to a sheet that has all the wanted columns
            return len(wanted) - 0.5, False
        rows = [
            _texts(row)
            for row in book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                nrows=SEARCHED_ROWS
            )
        ]
        if (header := header_of(rows, wanted)) is None:
            return -1, False
        return sum(bool(matching(column, rows[header])) for column in wanted), len(rows[0]) > 1

    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise fault(name, "the workbook has no visible sheet", "name one with --sheet")
    return max(visible, key=merit) if len(visible) > 1 else visible[0]


def _texts(row: Collection[object]) -> list[str]:
    return [_text(value) for value in row]


def _text(value: object, mark: str = ".") -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, _Percentage):
        return f"{Decimal(repr(value)).scaleb(2):f}%".replace(".", mark or ".")
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark or ".")
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)

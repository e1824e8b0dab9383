"""An Excel workbook in, one of its sheets out as an open table of text."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from fuzzcompile.diagnostics import FuzzError, listed, quoted, suggestion
from fuzzcompile.tables.delimited import SAMPLED_CELLS, load_rows, note_title
from fuzzcompile.tables.layout import SEARCHED_ROWS, header_of, is_blank
from fuzzcompile.tables.names import fault, matching
from fuzzcompile.tables.numerals import decimal_marks
from fuzzcompile.tables.pieces import Database, Loader, OpenTable, Piece

PIECE_CELLS = 500_000
MAX_CELLS = 20_000_000
"""Counted over the rectangle from A1, since a sheet is held in memory as one."""
MAX_UNPACKED_BYTES = 2**30


def open_workbook(
    path: Path,
    name: str,
    database: Database,
    scratch: Path,
    wanted: Collection[str],
    sheet: str | None,
) -> OpenTable:
    _require_small(path, name)
    try:
        with open(path, "rb") as file, CalamineWorkbook.from_filelike(file) as book:
            title = _chosen(book, name, wanted, sheet)
            others = [other for other in book.sheet_names if other != title]
            cells = book.get_sheet_by_name(title, load_merged_cells=False)
    except CalamineError as error:
        raise fault(name, f"this is not a workbook that can be read: {error}") from None
    last_row, last_column = cells.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise _too_many_cells(name)
    left = cells.start[1] if cells.start else 0
    values = cells.to_python(skip_empty_area=False, preserve_errors=True)
    top = [_texts(row[left:]) for row in values[:SEARCHED_ROWS]]
    if (header := header_of(top, wanted)) is None:
        raise fault(name, f"the sheet {quoted(title)} is empty")
    names = [cell.strip() for cell in top[header]]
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
    if others and sheet is None:
        table.note(f"read the sheet {quoted(title)}, not {listed(others, 'or')}; see --sheet")
    note_title(table, top[:header])
    return table


def _require_small(path: Path, name: str) -> None:
    """A small file can unpack to more than memory holds, and Calamine then ends the process."""
    # What cannot be unpacked is an older format, or is left for Calamine to describe.
    with suppress(BadZipFile, zlib.error, RuntimeError, EOFError), ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"the limit of {MAX_UNPACKED_BYTES >> 30} GB"
            raise fault(name, f"the workbook unpacks to more than {limit}", "save it as CSV")
        for part in archive.infolist():
            if part.file_size > MAX_CELLS * len("<c></c>"):
                with archive.open(part) as text:
                    cells = 0
                    while block := text.read(2**20):
                        if (cells := cells + block.count(b"</c>")) > MAX_CELLS:
                            raise _too_many_cells(name)


def _too_many_cells(name: str) -> FuzzError:
    return fault(name, f"the sheet spans more than {MAX_CELLS:,} cells", "save it as CSV")


def _chosen(book: CalamineWorkbook, name: str, wanted: Collection[str], sheet: str | None) -> str:
    """The sheet asked for, or else the first visible one with the most wanted columns."""
    titles = book.sheet_names
    if sheet is not None:
        if places := matching(sheet, titles):
            return titles[places[0]]
        raise fault(name, f"there is no sheet {quoted(sheet)}", suggestion(sheet, titles))

    def merit(title: str) -> tuple[int, bool]:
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
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark or ".")
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)

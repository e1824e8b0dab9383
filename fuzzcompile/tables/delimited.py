"""A CSV or TSV file in, an open table of text out.

The file is cut into pieces between rows. DuckDB loads a regular piece as it is; any other is first
gone through row by row, which tidies it or finds the row at fault.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import duckdb

from fuzzcompile import files
from fuzzcompile.diagnostics import FuzzError, counted, quoted
from fuzzcompile.tables.layout import first_rows, is_blank, layout_of
from fuzzcompile.tables.names import fault
from fuzzcompile.tables.numerals import UNKNOWN, decimal_marks
from fuzzcompile.tables.pieces import (
    Database,
    Loader,
    OpenTable,
    Piece,
    file_literal,
    literal,
    scratch_file,
)

PIECE_CHARACTERS = 2**23
MAX_ROW_CHARACTERS = 2**20
SAMPLED_CELLS = 20_000

_HEAD = 2 * MAX_ROW_CHARACTERS
_QUOTING = 'a cell that starts with " must end with ", and a " within it is written twice'


def open_delimited(
    path: Path,
    name: str,
    database: Database,
    scratch: Path,
    wanted: Collection[str],
    encoding: str | None,
) -> OpenTable:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    named, encoding = encoding, encoding or files.encoding_of(_telling_bytes(path), name)
    head = next(_blocks(path, name, encoding, _HEAD), "")
    files.require_text(head, name)
    if (layout := layout_of(head, wanted)) is None:
        raise fault(name, "the table is empty")
    delimiter, lines = layout.delimiter, io.StringIO(head, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    *above, header = islice(reader, layout.header + 1)
    start, width = lines.tell(), len(header)
    if start > MAX_ROW_CHARACTERS:
        raise _too_long(name, 1)
    spaced = head[:start].count(f"{delimiter} ") >= width - 1 > 0
    dialect = _Dialect(name, scratch, delimiter, width, spaced)

    def loaders() -> Iterator[Loader]:
        blocks = _blocks(path, name, encoding, PIECE_CHARACTERS, start)
        for text, line in dialect.cut(blocks, reader.line_num + 1):
            yield partial(dialect.load, text, line)

    usual = UNKNOWN if delimiter == ";" else "."
    sample = first_rows(head[start:], delimiter, max(SAMPLED_CELLS // width, 20))
    marks = decimal_marks(sample, width, usual)
    names = [cell.strip() for cell in header]
    table = OpenTable(name, database, scratch, names, loaders, marks, usual, delimiter)
    note_title(table, above)
    if not named and encoding in files.ASSUMED:
        table.note(files.assumption(encoding))
    return table


def note_title(table: OpenTable, above: Sequence[Sequence[str]]) -> None:
    if title := [cell.strip() for row in above for cell in row if cell.strip()]:
        table.note(f"the header is row {len(above) + 1}; {quoted(title[0])} above it was skipped")


def load_rows(database: Database, scratch: Path, rows: Iterable[Sequence[str]], width: int) -> int:
    """Make `piece` from rows of equal width, and count them."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return _load_text(database, scratch, text.getvalue(), ",", width)


def _load_text(database: Database, scratch: Path, text: str, delimiter: str, width: int) -> int:
    path = scratch_file(scratch)
    columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(width))
    # DuckDB expects the first line end that it meets, even within quotes, so a header shows it one.
    last = max(text.rfind("\n"), 1)
    header = delimiter.join("c" * width) + ("\r\n" if text[last - 1 : last] == "\r" else "\n")
    try:
        path.write_bytes((header + text).encode())
        created = database.execute(
            f"""CREATE TEMP TABLE piece AS FROM read_csv(
                {file_literal(path)}, columns = {{{columns}}}, delim = {literal(delimiter)},
                auto_detect = false, header = true, quote = '"', escape = '"', strict_mode = true,
                hive_partitioning = false,
                max_line_size = {4 * MAX_ROW_CHARACTERS},
                buffer_size = {max(path.stat().st_size, 4 * MAX_ROW_CHARACTERS) + 64})"""
        )
        return int(created.fetchall()[0][0])
    finally:
        path.unlink(missing_ok=True)


def _telling_bytes(path: Path) -> bytes:
    """The first stretch of whole lines that is not plain ASCII, which any encoding would fit."""
    with open(path, "rb") as file:
        while block := file.read(2**16):
            if b"\0" in block:  # UTF-16, whose lines are not bytes' lines, or no text at all
                return block[: block.rfind(b"\n") // 2 * 2] if file.read(1) else block
            block += file.readline(4 * MAX_ROW_CHARACTERS)
            if not block.isascii():
                return block
    return b"ascii"


def _blocks(path: Path, name: str, encoding: str, size: int, skip: int = 0) -> Iterator[str]:
    with files.decoding(name, encoding), open(path, encoding=encoding, newline="") as file:
        try:
            if file.read(1) != "\ufeff":
                file.seek(0)
            file.read(skip)
            while block := file.read(size):
                yield block
        except UnicodeDecodeError as error:
            # The error's own position counts from the start of a buffer, not of the file.
            near = error.object[max(error.start - 30, 0) : error.end].decode(encoding, "replace")
            advice = "save it as UTF-8, or name its encoding with --encoding"
            raise fault(name, f"the text at {quoted(near)} is not {encoding}", advice) from None


def _too_long(name: str, line: int) -> FuzzError:
    limit = f"{MAX_ROW_CHARACTERS:,} characters"
    return fault(name, f"row {line} is longer than the limit of {limit}", _QUOTING)


@dataclass(frozen=True, slots=True)
class _Dialect:
    name: str
    scratch: Path
    delimiter: str
    width: int
    spaced: bool  # whether a space follows each delimiter, and so may come before a quote

    def cut(self, blocks: Iterable[str], line: int) -> Iterator[tuple[str, int]]:
        """Stretches of whole rows, each with the number of its first line."""
        text = ""
        for block in blocks:
            if end := self._end_of_rows(text):
                rows, text = text[:end], text[end:]
                yield rows, line
                line += rows.count("\n")
                if "\r" in rows:
                    line += rows.count("\r") - rows.count("\r\n")
            if len(text) > PIECE_CHARACTERS + MAX_ROW_CHARACTERS:
                raise _too_long(self.name, line)
            text += block
        yield text, line

    def _end_of_rows(self, text: str) -> int:
        """The place after the last line end that is outside quotes."""
        # A final CR may be half of a CR LF.
        end = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
        if '"' not in text:
            return end
        other = rf"[^{re.escape(self.delimiter)}\r\n]"
        opens = rf"(?<!{other})" + (rf"|(?<= )(?<!{other} )" if self.spaced else "")
        quotes = rf'(?:{opens})(?:"[^"]*+")++(?!")|(?!{opens})"'  # a quoted cell, or as in 5" pipe
        closed = re.compile(rf'(?:[^"]*+(?:{quotes}))*+[^"]*+')
        while end and (match := closed.match(text, 0, end)) and match.end() < end:
            end = max(text.rfind("\n", 0, match.end()), text.rfind("\r", 0, match.end())) + 1
        return end

    def load(self, text: str, line: int, database: Database) -> Piece:
        try:
            size = _load_text(database, self.scratch, text, self.delimiter, self.width)
        except duckdb.InvalidInputException:
            rows = (row for _, row in self._rows(text, line))
            size = load_rows(database, self.scratch, rows, self.width)
        cells = ", ".join(f"c{place}" for place in range(self.width))
        # The first test is quick, and settles nearly every row.
        blank = rf"coalesce(c0, '') < '!' AND regexp_full_match(concat({cells}), '\s*')"
        blanks = database.execute(f"DELETE FROM piece WHERE {blank}").fetchall()[0][0]
        return Piece(database, size - blanks, self._numbering(text, line), blanks)

    def _numbering(self, text: str, line: int) -> Callable[[int], int]:
        def row_number(place: int) -> int:
            lines = (number for number, row in self._rows(text, line) if not is_blank(row))
            return next(islice(lines, place, None), line + place)

        return row_number

    def _rows(self, text: str, first: int) -> Iterator[tuple[int, list[str]]]:
        """Each row, as wide as the header, with the line on which it starts."""
        lines, line = io.StringIO(text, newline=""), first
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=True
        )
        try:
            for row in reader:
                if sum(map(len, row)) + len(row) > MAX_ROW_CHARACTERS:
                    raise _too_long(self.name, line)
                if len(row) >= self.width and is_blank(row[self.width :]):
                    yield line, row[: self.width]
                elif not is_blank(row):
                    raise self._ragged(row, line)
                line = first + reader.line_num
        except csv.Error as error:
            if "field limit" in str(error):
                raise _too_long(self.name, line) from None
            raise fault(self.name, f"the quotes in row {line} do not pair up", _QUOTING) from None

    def _ragged(self, row: list[str], line: int) -> FuzzError:
        found = f"row {line} has {counted(len(row), 'cell')}, but the header has {self.width}"
        if len(row) > self.width:
            return fault(self.name, found, f"put quotes round a cell that holds `{self.delimiter}`")
        advice = "give a gap an empty cell, or remove the row if it is not data"
        return fault(self.name, f"{found}; it starts with {quoted(row[0])}", advice)

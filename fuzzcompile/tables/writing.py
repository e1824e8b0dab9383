"""An open table and new columns for each piece in; CSV, TSV or Parquet with both out."""

import csv
import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from fuzzcompile import files
from fuzzcompile.arrays import Floats
from fuzzcompile.tables.cells import numbers
from fuzzcompile.tables.names import distinct, fault
from fuzzcompile.tables.numerals import readings
from fuzzcompile.tables.pieces import OpenTable, Piece, file_literal, literal, scratch_file

_UNWRITABLE = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".json", ".jsonl", ".gz", ".zip")


@dataclass(frozen=True, slots=True)
class NewColumn:
    """Of numbers, or with `labels` of indexes into them. NaN is written as a gap."""

    name: str
    labels: Sequence[str] = ()


def write_extended(
    table: OpenTable,
    path: files.StrPath,
    columns: Sequence[NewColumn],
    compute: Callable[[Piece], Sequence[Floats]],
    *,
    numeric: Mapping[int, str],
    serial: bool = False,
) -> None:
    """`-` is standard output. With `serial`, `compute` gets the pieces one by one, in order.

    In Parquet the `numeric` columns, each given with its unit, become numbers. Other text stays.
    """
    suffix = Path(path).suffix.lower()
    if suffix in _UNWRITABLE:
        advice = "end the name in .csv, .tsv or .parquet"
        raise fault(os.fspath(path), f"a table cannot be written as {suffix}", advice)
    form = _Parquet(table) if suffix in (".parquet", ".pq") else _Delimited(table, suffix)
    retyped = set(numeric) - table.numeric if isinstance(form, _Parquet) else set()
    selected = [_value(f"r{p}", ()) if p in retyped else f"c{p}" for p in range(len(table.header))]
    selected += [form.column(f"n{place}", new) for place, new in enumerate(columns)]

    def write(piece: Piece) -> Path:
        values = {f"n{place}": column for place, column in enumerate(compute(piece))}
        values |= {
            f"r{place}": numbers(table, piece, place, numeric[place]).values for place in retyped
        }
        piece.database.register("computed", values)
        part = scratch_file(table.scratch)
        rows = f"SELECT {', '.join(selected)} FROM piece POSITIONAL JOIN computed"
        piece.database.execute(f"COPY ({rows}) TO {literal(str(part))} ({form.options})")
        piece.database.unregister("computed")
        return part

    with _stream(path) as stream, closing(table.map(write, serial=serial)) as parts:
        for part in form.joined(parts, columns):
            with open(part, "rb") as file:
                shutil.copyfileobj(file, stream, 2**20)
            part.unlink()


def inert(text: str) -> str:
    """Text that a spreadsheet will show, and not run as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not readings(text) else text


@contextmanager
def _stream(path: files.StrPath) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with files.writing(path) as file:
            yield file


def _value(name: str, labels: Iterable[str]) -> str:
    number = f"nullif({name}, 'nan'::DOUBLE)"
    listed = ", ".join(map(literal, labels))
    # Adding 0 turns -0 into 0.
    return f"[{listed}][{number}::INTEGER + 1]" if listed else f"({number} + 0.0::DOUBLE)"


class _Delimited:
    """Keeps the table's delimiter and decimal mark, which its owner's programs expect."""

    def __init__(self, table: OpenTable, suffix: str) -> None:
        self.table = table
        csv_delimiter = "," if table.delimiter == "\t" else table.delimiter
        self.delimiter = {".tsv": "\t", ".csv": csv_delimiter}.get(suffix, table.delimiter)
        self.options = f"FORMAT csv, HEADER false, DELIMITER {literal(self.delimiter)}"

    def column(self, name: str, new: NewColumn) -> str:
        value = _value(name, map(inert, new.labels))
        if new.labels or self.delimiter == "," or "," not in self.table.marks:
            return value
        return f"replace({value}::VARCHAR, '.', ',')"

    def joined(self, parts: Iterator[Path], columns: Sequence[NewColumn]) -> Iterator[Path]:
        first = next(parts)  # so that a fault in a short table leaves no output at all
        line, header = io.StringIO(), scratch_file(self.table.scratch)
        names = [*self.table.header, *(inert(new.name) for new in columns)]
        csv.writer(line, delimiter=self.delimiter).writerow(names)
        header.write_bytes(line.getvalue().removesuffix("\r\n").encode() + b"\n")
        yield from (header, first)
        yield from parts


class _Parquet:
    options = "FORMAT parquet"

    def __init__(self, table: OpenTable) -> None:
        self.table = table

    def column(self, name: str, new: NewColumn) -> str:
        return _value(name, new.labels)

    def joined(self, parts: Iterator[Path], columns: Sequence[NewColumn]) -> Iterator[Path]:
        names = distinct([*self.table.header, *(new.name for new in columns)])
        quoted = ('"' + name.replace('"', '""') + '"' for name in names)
        renamed = ", ".join(f"#{place} AS {name}" for place, name in enumerate(quoted, 1))
        every = ", ".join(file_literal(part) for part in parts)
        whole = scratch_file(self.table.scratch)
        self.table.database.execute(
            f"COPY (SELECT {renamed} FROM read_parquet([{every}], hive_partitioning = false)) "
            f"TO {literal(str(whole))} ({self.options})"
        )
        yield whole

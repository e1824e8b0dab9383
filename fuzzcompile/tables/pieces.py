"""An open table in, its rows out a piece at a time, each piece a small table in DuckDB."""

import glob
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from fuzzcompile.diagnostics import counted
from fuzzcompile.tables.names import fault
from fuzzcompile.tables.numerals import UNKNOWN

Database = duckdb.DuckDBPyConnection
Result = TypeVar("Result")

MAX_COLUMNS = 20_000
_MOST_WORKERS = 6  # each holds a piece in memory


@dataclass(frozen=True, slots=True)
class Piece:
    """Consecutive rows, as the table `piece` with columns c0, c1 and so on."""

    database: Database
    size: int
    row_number: Callable[[int], int]
    """From a row's place in the piece to the number by which its owner would find it."""
    blank_rows: int = 0  # left out, although they had delimiters

    def select(self, expressions: Sequence[str], where: str = "true") -> list[NDArray[Any]]:
        named = ", ".join(f"{sql} AS e{place}" for place, sql in enumerate(expressions))
        query = self.database.execute(f"SELECT {named} FROM piece WHERE {where}")
        return [np.asanyarray(column) for column in query.fetchnumpy().values()]


Loader = Callable[[Database], Piece]


@dataclass
class OpenTable:
    name: str
    database: Database
    scratch: Path
    header: list[str]
    loaders: Callable[[], Iterator[Loader]]  # at least one, even without rows
    marks: list[str]  # each column's decimal mark
    usual_mark: str = "."
    delimiter: str = ","
    numeric: frozenset[int] = frozenset()  # the columns that the file itself holds as numbers
    percentages: frozenset[int] = frozenset()  # those with numbers that are formatted as such
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise fault(self.name, f"the table has more than {MAX_COLUMNS:,} columns")
        if "," in self.marks:  # then 1.234 may well be thousands
            self.usual_mark = UNKNOWN

    def map(
        self, work: Callable[[Piece], Result], *, serial: bool = False
    ) -> Generator[Result, None, None]:
        """The work's result for each piece, in order. A few pieces are worked on at once."""
        workers = 1 if serial else min(os.cpu_count() or 1, _MOST_WORKERS)
        blank_rows: list[int] = []

        def task(load: Loader, database: Database) -> Result:
            with database:
                piece = load(database)
                blank_rows.append(piece.blank_rows)
                return work(piece)

        pending: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for load in self.loaders():
                pending.append(pool.submit(task, load, self.database.cursor()))
                if len(pending) > workers + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        if skipped := sum(blank_rows):
            self.note(f"skipped {counted(skipped, 'row')} with nothing in any cell")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def connect(scratch: Path) -> Database:
    """A database in memory that loads no extension, and so cannot reach a network."""
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": str(scratch / "spill"),
            "threads": 1,  # pieces run side by side instead
        }
    )
    return database.execute("SET enable_progress_bar = false")  # it would go to standard output


def literal(text: str) -> str:
    """Text as SQL. Bound parameters would do, but make DuckDB import pandas."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def file_literal(path: Path) -> str:
    """Absolute and escaped, a path to read can be taken for neither an address nor a pattern."""
    return literal(glob.escape(str(path.absolute())))


def scratch_file(scratch: Path) -> Path:
    return scratch / os.urandom(8).hex()

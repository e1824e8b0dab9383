"""A model and rows in; out, what its query answers on DuckDB or SQLite, in this process."""

import math
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from fuzzcompile.codegen.driver import emit
from fuzzcompile.codegen.sql.dialects import DIALECTS
from fuzzcompile.diagnostics import Diagnostic, FuzzError
from fuzzcompile.model import Model
from fuzzcompile.model.values import Value
from fuzzcompile.verification.toolchain import missing, require_package


def run(
    model: Model,
    rows: Sequence[Sequence[Value]],
    dialect: str | None = None,
    table: str | None = None,
    output_suffix: str | None = None,
) -> list[tuple[Any, ...]]:
    """The rows go into a table of the runner's own, so `table` changes nothing."""
    dialect = dialect or "duckdb"
    query = emit(model, "sql", dialect=dialect, output_suffix=output_suffix)
    with closing(_connection(dialect)) as connection:
        connection.execute(table_definition(model, dialect))
        marks = f"(?{', ?' * len(model.inputs)})"
        for start in range(0, len(rows), 50):
            some = list(enumerate(rows[start : start + 50], start))
            cells = [cell for number, row in some for cell in (number, *row)]
            connection.execute(f"INSERT INTO inputs VALUES {', '.join([marks] * len(some))}", cells)
        return answers(model, connection.execute(query).fetchall())


def table_definition(model: Model, dialect: str) -> str:
    """The table `inputs`: a row's number, and then the model's inputs."""
    quoted = DIALECTS[dialect].name
    number = "n" * (1 + max(map(len, model.variables)))
    columns = (f"{quoted(v.name)} {'TEXT' if v.categories else 'FLOAT8'}" for v in model.inputs)
    return f"CREATE TABLE inputs ({', '.join([f'{number} INTEGER', *columns])})"


def answers(model: Model, scored: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """The outputs in the scored rows of that table, in order, with NaN for a NULL number."""
    return [
        tuple(
            cell if output.categories else math.nan if cell is None else float(cell)
            for output, cell in zip(model.outputs, row[-len(model.outputs) :], strict=True)
        )
        for row in sorted(scored, key=lambda row: int(row[0]))
    ]


def _connection(dialect: str) -> Any:
    if dialect == "duckdb":
        return require_package("duckdb", "install it: `pip install duckdb`").connect()
    if dialect != "sqlite":
        problem = f"a query for {DIALECTS[dialect].title} needs a server, and cannot be run here"
        raise FuzzError([Diagnostic(problem, help="use the dialect `duckdb` or `sqlite`")])
    connection = sqlite3.connect(":memory:")
    try:
        connection.execute("SELECT exp(0)")
    except sqlite3.OperationalError as error:
        connection.close()
        advice = "use a Python whose SQLite is 3.35 or later, built with them"
        raise missing("SQLite's mathematical functions", advice) from error
    return connection

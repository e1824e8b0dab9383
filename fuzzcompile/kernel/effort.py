"""A kernel in; out, about how long it takes to build and to run as NumPy code.

The seconds are those of one ordinary core, but come from counts, so they are the same everywhere.
"""

from dataclasses import dataclass

from fuzzcompile.kernel.ir import (
    Break,
    Guard,
    Kernel,
    Loop,
    Statement,
    Table,
    bounds_of,
    operands_of,
    walk,
)

_BUILD_STATEMENT, _BUILD_CELL, _RUN_STATEMENT = 1e-4, 1e-5, 1e-9
_OPEN_ROUNDS = 30  # taken for a loop whose end is only known as it runs


@dataclass(frozen=True, slots=True)
class Effort:
    build: float
    row: float


def effort_of(kernel: Kernel) -> Effort:
    statements = list(walk(kernel.body))
    tables = {id(o): o for each in statements for o in operands_of(each) if isinstance(o, Table)}
    cells = sum(len(column) for table in tables.values() for column in table.columns)
    build = len(statements) * _BUILD_STATEMENT + cells * _BUILD_CELL
    return Effort(build, _steps(kernel.body) * _RUN_STATEMENT)


def _steps(body: list[Statement]) -> float:
    total = 0.0
    for statement in body:
        if isinstance(statement, Loop):
            total += _rounds(statement) * _steps(statement.body)
        else:
            total += _steps(statement.body) if isinstance(statement, Guard) else 1
    return total


def _rounds(loop: Loop) -> float:
    most = max(bounds_of(loop.stop)[1] - bounds_of(loop.start)[0], 0)
    breaks = any(isinstance(statement, Break) for statement in loop.body)
    return min(most, _OPEN_ROUNDS) if breaks or most == float("inf") else most

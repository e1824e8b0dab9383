"""Constant tables in a kernel: lookup, search, and code that is unrolled or looped alike."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fuzzcompile.kernel.bounds import hull
from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import UNKNOWN, Kind, Table, Value, bounds_of

Column = tuple[Any, ...]

_SHORT_SEARCH = 16


class Rows:
    """Constant rows of floats and ints, read at a place that is known now or only at run time.

    Only the columns that differ from row to row, and from each other, are emitted.
    """

    def __init__(self, name: str, fields: str, rows: Sequence[Sequence[Any]]) -> None:
        self.name = name
        self.fields = fields.split()
        self.count = len(rows)
        self.columns = [tuple(np.array(column).tolist()) for column in zip(*rows, strict=True)]
        self._places: dict[int, tuple[Table, int]] | None = None

    def at(self, b: Builder, index: Any) -> list[Any]:
        if not isinstance(index, Value):
            return [column[index] for column in self.columns]
        if b.selects(index, self.count):
            pairs = zip(self.columns, self.fields, strict=True)
            return [b.hint(b.select(index, column), field) for column, field in pairs]
        if index.op == "lookup" and len(self.columns) == 1:
            # One table of the final values saves a second lookup.
            table, place, column = index.operands
            assert isinstance(table, Table) and isinstance(column, int)
            if len(table.columns) == 1:
                rows = [(self.columns[0][int(row)],) for row in table.columns[column]]
                return Rows(self.name, self.fields[0], rows).at(b, place)
        places, values = self._stored(), []
        for number, cells in enumerate(self.columns):
            if number in places:
                table, column = places[number]
                value = b.step("lookup", (table, index, column), table.kind, hull(cells))
                values.append(b.hint(value, self.fields[number]))
            else:
                values.append(cells[0] if len(set(cells)) == 1 else None)
        return [
            index + cells[0] if value is None else value
            for value, cells in zip(values, self.columns, strict=True)
        ]

    def each(self, b: Builder, work: float, counter: str = "row") -> Iterator[list[Any]]:
        """Runs the caller's loop body, of about `work` steps, for every row or once in a loop."""
        if self.count <= 1 or b.can_unroll(work * self.count):
            for index in range(self.count):
                yield self.at(b, index)
        else:
            with b.loop(counter, self.count) as index:
                yield self.at(b, index)

    def _stored(self) -> dict[int, tuple[Table, int]]:
        if self._places is None:
            self._places = {}
            kinds: tuple[tuple[Kind, type], ...] = (("real", float), ("index", int))
            for kind, cell_type in kinds:
                wanted = {
                    number: cells
                    for number, cells in enumerate(self.columns)
                    if isinstance(cells[0], cell_type) and not _follows_from_index(cells)
                }
                first = {cells: number for number, cells in reversed(wanted.items())}
                numbers = sorted(first.values())
                about = ", ".join(self.fields[number] for number in numbers)
                table = Table(tuple(wanted[number] for number in numbers), kind, self.name, about)
                for number, cells in wanted.items():
                    self._places[number] = table, numbers.index(first[cells])
        return self._places


def _follows_from_index(cells: Column) -> bool:
    counts_up = isinstance(cells[0], int) and cells == tuple(range(cells[0], cells[0] + len(cells)))
    return counts_up or len(set(cells)) == 1


def search(b: Builder, name: str, stops: Sequence[float], value: Any) -> Any:
    """How many of the sorted `stops` are at or below `value`."""
    native = "search" in b.machine.extra_ops
    if isinstance(value, Value) and len(stops) > (1 if native else _SHORT_SEARCH):
        table = Table((tuple(map(float, stops)),), "real", name)
        return b.step("search", (table, value), "index", (0, len(stops)))
    return sum((b.where(value >= stop, 1, 0) for stop in stops), 0)


def search_steps(b: Builder, name: str, ends: Sequence[int], step: Any) -> Any:
    """`search` among whole numbers, for a step below the last; a target may tabulate them all."""
    if not isinstance(step, Value):
        return bisect_right(ends, step)
    table = Table((tuple(ends),), "index", name)
    if "halving" in b.machine.extra_ops:
        return _by_halving(b, table, step)
    return b.step("search_steps", (table, step), "index", (0, len(ends) - 1))


def _by_halving(b: Builder, ends: Table, step: Value) -> Any:
    """The same rounds for every row, so that the rows of a block can take each round together."""
    count, halves = len(ends.columns[0]), []
    passed = b.variable("passed", 0, (0, count - 1))
    while count > 1:
        halves.append(count // 2)
        count -= count // 2
    with b.loop("halving", len(halves)) as place:
        (half,) = Rows("halves", "half", [(n,) for n in halves or [0]]).at(b, place)
        last = b.hint(b.load(passed) + (half - 1), "last")
        end = b.step("lookup", (ends, last, 0), "index", hull(ends.columns[0]))
        b.store(passed, b.where(b.hint(end, "end") <= step, half, 0), combine="add")
    return b.load(passed)


def matrix_product(
    b: Builder, name: str, matrix: Sequence[Sequence[float]], values: Sequence[Any]
) -> list[Any]:
    """Each row of `matrix` times `values`, for machines with `matmul`."""
    table = Table(
        tuple(zip(*([float(x) for x in row] for row in matrix), strict=True)), "real", name
    )
    product = b.named(b.step("matmul", (table, *values), "real", UNKNOWN), name)
    sizes = [max(map(abs, bounds_of(value))) for value in values]
    reaches = [2 * sum(abs(x) * size for x, size in zip(row, sizes, strict=True)) for row in matrix]
    return [
        b.step("item", (product, number), "real", hull([-reach, reach]))
        for number, reach in enumerate(reaches)
    ]

"""Costly steps that few rows need. A machine that works on blocks gathers those rows first.

total += where(c, f(x), 0)   ->   rows = rows_where(c); total += scatter(f(gather(x, rows)), rows)
"""

from collections.abc import Callable, Sequence
from typing import Any

from fuzzcompile.kernel.bounds import hull
from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import UNKNOWN, Value, bounds_of
from fuzzcompile.kernel.tally import Total

Gather = Callable[[Any], Any]


def add_where(
    b: Builder,
    condition: Any,
    work: float,
    totals: Sequence[Total],
    compute: Callable[[Gather], Sequence[Any]],
) -> None:
    """Adds what `compute` gives, in about `work` steps, to the totals where the condition holds.

    It must pass each outer value that differs from row to row through its argument, and give
    finite numbers for every row.
    """
    with b.guard(condition, work, rare=True) as holds:
        if b.machine.skips_blocks and isinstance(holds, Value):
            rows = b.named(b.step("rows_where", (holds,), "index", UNKNOWN), "rows")
            values = [
                b.step("scatter", (value, rows, holds), "real", hull([0.0, *bounds_of(value)]))
                for value in compute(lambda v: b.step("gather", (v, rows), "real", bounds_of(v)))
            ]
        else:
            values = [b.where(holds, value, 0.0) for value in compute(lambda value: value)]
        for total, value in zip(totals, values, strict=True):
            total.add(value)

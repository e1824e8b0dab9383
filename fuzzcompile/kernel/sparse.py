"""Costly steps that few rows need. A machine that works on blocks gathers those rows first.

total += where(c, f(x), 0)   ->   rows = rows_where(c); total += scatter(f(gather(x, rows)), rows)
"""

from collections.abc import Callable, Sequence
from typing import Any

from fuzzcompile.kernel.bounds import hull
from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import UNKNOWN, Value, bounds_of
from fuzzcompile.kernel.tally import Total


def add_where(
    b: Builder,
    condition: Any,
    work: float,
    totals: Sequence[Total],
    compute: Callable[..., Sequence[Any]],
    *operands: Any,
) -> None:
    """Adds `compute(*operands)` to the totals where the condition holds.

    `compute` takes about `work` steps, and may read no other value that differs from row to row.
    """
    with b.guard(condition, work, rare=True) as holds:
        if b.machine.skips_blocks and isinstance(holds, Value):
            rows = b.named(b.step("rows_where", (holds,), "index", UNKNOWN), "rows")
            gathered = (b.step("gather", (v, rows), "real", bounds_of(v)) for v in operands)
            values = [
                b.step("scatter", (value, rows), "real", hull([0.0, *bounds_of(value)]))
                for value in compute(*gathered)
            ]
        else:
            values = [b.where(holds, value, 0.0) for value in compute(*operands)]
        for total, value in zip(totals, values, strict=True):
            total.add(value)

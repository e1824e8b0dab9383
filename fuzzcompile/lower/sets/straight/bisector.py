"""The bisector of a partition under min and max: running areas find the cell, a root the place.

It serves cells in which one set falls to zero and one rises from it, or one set is level.
"""

from collections.abc import Iterable

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import Cells, tidy
from fuzzcompile.model.arithmetic import Num

_FIELDS = "start width falling fall_top fall_run rising rise_top rise_run notch"
_WORK = 18


def _rows(cells: Cells) -> list[tuple[Num, ...]] | None:
    """A run is how far a flank moves for a unit of height; `notch` is where the flanks cross."""
    rows = []
    for cell, (start, width) in enumerate(zip(cells.edges[:-1], np.diff(cells.edges), strict=True)):
        left, right = cells.left[:, cell], cells.right[:, cell]
        falling, rising = np.flatnonzero(left).tolist(), np.flatnonzero(right).tolist()
        level = len(falling) == 1 and falling == rising and (left == right).all()
        if not level and (len(falling) > 1 or len(rising) > 1 or (falling and falling == rising)):
            return None
        fall = (falling[0], left.max(), 0.0 if level else width / left.max()) if falling else None
        rise = (rising[0], right.max(), width / right.max()) if rising and not level else None
        notch = width / (fall[2] + rise[2]) if fall and rise else 0.0
        row = (start, width, *(fall or (0, 0.0, 0.0)), *(rise or (0, 0.0, 0.0)), notch)
        rows.append(tuple(x if isinstance(x, int) else tidy(x, 0) for x in row))
    return rows


def _heights(fired: Fired, row: list[Num]) -> tuple[Num, Num, Num]:
    """The top of the falling set, the top of the rising set, and the height at which they meet."""
    b = fired.b
    _, _, falling, fall_top, _, rising, rise_top, _, notch = row
    left = b.hint(b.minimum(fired.level(falling), fall_top), "left")
    right = b.hint(b.minimum(fired.level(rising), rise_top), "right")
    return left, right, b.hint(b.minimum(b.hint(b.minimum(left, right), "floor"), notch), "floor")


def _area(top: Num, run: Num, width: Num) -> Num:
    return top * (width - top * (run * 0.5))


def _distance(b: Builder, area: Num, top: Num, run: Num, width: Num) -> Num:
    """How far an area reaches across a level top, and then down a flank."""
    on_top = b.hint(b.minimum(area, top * (width - top * run)), "on top")
    twice_rest = b.hint((area - on_top) * 2.0, "twice rest")
    square = b.maximum(top * top - b.quotient(twice_rest, run, 0.0), 0.0)
    foot = b.call("sqrt", b.within(square, 0.0, 1.0))
    return b.quotient(on_top, top, 0.0) + b.quotient(twice_rest, top + foot, 0.0)


def halfway_cells(fired: Fired, running: Tally, half: Num) -> tuple[Num, Num]:
    """`running` is the area before each cell, and then the whole."""
    b = fired.b
    b.note("The cell in which half of the area is reached, and the last in which it still is", True)
    nearly = b.named(half * (1 - b.precision.tie), "nearly")
    beyond = b.named(half * (1 + b.precision.tie), "beyond")
    before, through = Total(b, "cell", start=0), Total(b, "last", start=0)
    inner = fired.rows("inner ends", "cell", [(n,) for n in range(1, len(running) - 1)])
    for (cell,) in inner.each(b, 4, "cell"):
        before.add(b.where(running[cell] < nearly, 1, 0))
        through.add(b.where(running[cell] <= beyond, 1, 0))
    return before.value, through.value


def unless_in_gap(
    fired: Fired, inside: Num, end: Num, starts: Iterable[float], first: Num, last: Num
) -> Num:
    """`first` and `last` are the halfway cells. `inside` lies in the first, which ends at `end`."""
    b, rows = fired.b, fired.rows("starts", "gap_end", [(x,) for x in starts])
    b.note("Where half ends at a gap, the answer is the middle of the gap")
    gap = (end + rows.at(b, last)[0]) * 0.5
    return b.where(last > first, gap, inside)


def bisector_by_cells(fired: Fired) -> Answer | None:
    if not fired.uses("min", "max") or fired.cells is None or not (table := _rows(fired.cells)):
        return None
    b, count = fired.b, len(table)
    rows = fired.rows("cells", _FIELDS, table)
    numbered = fired.rows("cell numbers", "cell", [(cell,) for cell in range(count)])
    fired.announce("Bisector of {name}: the exact area up to the end of each cell")
    total = Total(b, "area")
    running = Tally(b, "areas", [f"area {cell}" for cell in range(count + 1)])
    for (cell,) in numbered.each(b, _WORK, "cell"):
        row = rows.at(b, cell)
        width, fall_run, rise_run = row[1], row[4], row[7]
        with b.guard((fired.level(row[2]) > 0.0) | (fired.level(row[5]) > 0.0), _WORK):
            left, right, floor = _heights(fired, row)
            both = _area(left, fall_run, width) + _area(right, rise_run, width)
            total.add(both - _area(floor, fall_run + rise_run, width))
        running.update(cell + 1, "add", total.so_far())
    half = b.named(total.so_far() * 0.5, "half")
    cell, last = halfway_cells(fired, running, half)
    b.note("Solve within that cell, from the side of the set that is on top there", True)
    row = rows.at(b, cell)
    start, width, fall_run, rise_run = row[0], row[1], row[4], row[7]
    left, right, floor = _heights(fired, row)
    wanted = b.named(half - running[cell], "wanted")
    # The falling set is on top until it sinks to the floor, or the rising set climbs past it.
    down_to_floor = _area(left, fall_run, width) - floor * floor * (fall_run * 0.5)
    from_left = wanted <= b.where(left > floor, down_to_floor, floor * floor * rise_run)
    b.named(from_left, "from left")
    area = b.named(b.where(from_left, wanted, running[cell + 1] - half), "wanted")
    top = b.named(b.where(from_left, left, right), "top")
    run = b.named(b.where(from_left, fall_run, rise_run), "run")
    reach = b.named(_distance(b, area, top, run, width), "reach")
    inside = start + b.where(from_left, reach, width - reach)
    place = unless_in_gap(fired, inside, start + width, [row[0] for row in table], cell, last)
    return Answer.where(b, half > 0.0, fired.universe.origin + place)

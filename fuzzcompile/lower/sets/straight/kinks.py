"""Straight sets, cell by cell, as stretches on which the aggregated set is one polynomial.

Within a cell every set is a line, so the set can only bend where a line meets a level or, under
`max`, another line. Those few places are computed and sorted, with no walk along the set.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from fuzzcompile.kernel.sorting import in_order
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.scale import Linear
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import Cells, corner_heights, gauss_rule
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import MAXIMA

_MOST_CUTS = 48  # entries in one cell
_MOST_RIVALS = 5  # lines in one cell under `max`, where every pair makes a kink
_HIGHEST_DEGREE = 10


@dataclass(frozen=True, slots=True)
class Line:
    """A set in a cell, at shares of the cell's width from 0 to 1, and its entries' levels."""

    base: Num
    rise: Num
    run: Num  # 1 / rise, or 0 for a level line
    levels: list[Num]


@dataclass(frozen=True, slots=True)
class Stretch:
    """Between two shares of a cell's width, a line from one height to another."""

    start: Num
    stop: Num
    first: Num
    last: Num


@dataclass(frozen=True, slots=True)
class Cell:
    layout: "Layout"
    start: Num
    width: Num
    lines: list[Line]

    def height(self, t: Num, margin: float = 0.0) -> Num:
        """Not yet capped, under a bounded sum. `margin` lifts the lines that are not level."""
        fired = self.layout.fired
        b, scale = fired.b, Linear(fired.b)
        parts = []
        for line in self.lines:
            own = line.base + line.rise * t + b.call("abs", line.rise) * margin
            own = b.hint(b.within(own, 0.0, 1.0), "own")
            parts += [scale.both(fired.implications[0], level, own) for level in line.levels]
        return fired.join(parts)

    def ends(self) -> Tally:
        """The cell's ends, and between them its kinks in order."""
        fired, lines = self.layout.fired, self.lines
        b, rivals = fired.b, fired.aggregation == "max"
        found = []
        if fired.implications == ["min"]:
            for line, other in product(lines, lines) if rivals else zip(lines, lines, strict=True):
                for level in other.levels:
                    t = (level - line.base) * line.run
                    found.append(t if rivals else b.where(level > 0.0, t, 1.0))
        elif rivals:
            for one, other in combinations(lines, 2):
                lead = one.levels[0] * one.base - other.levels[0] * other.base
                gain = other.levels[0] * other.rise - one.levels[0] * one.rise
                found.append(b.quotient(b.call("abs", lead), b.call("abs", gain), 1.0))
        kinks = in_order(b, [b.hint(b.clamp(t, 0.0, 1.0), "kink") for t in found])
        return Tally.of(b, "kinks", [0.0, *kinks[: self.layout.kinks], 1.0])  # silent ones are last

    def spans(self) -> Iterator[tuple[Num, Num]]:
        """Runs the caller's loop body from each kink to the next."""
        b, ends = self.layout.fired.b, self.ends()
        if not self.layout.kinks:
            yield 0.0, 1.0
            return
        with b.loop("piece", self.layout.kinks + 1) as piece:
            start, stop = b.hint(ends[piece], "from"), b.hint(ends[piece + 1], "to")
            with b.guard(stop > start, self.layout.work):
                yield start, stop

    def masses(self, start: Num, stop: Num, extra_degree: int) -> Iterator[tuple[Num, Num]]:
        """Gauss's places and masses within a span: exact for the set times a power of the place."""
        b, layout = self.layout.fired.b, self.layout
        if layout.fired.aggregation == "bounded_sum":
            for part in self.stretches(start, stop):
                half = b.hint((part.stop - part.start) * 0.5, "half")
                yield part.start + half * (2 / 3), half * part.first  # as two triangles
                yield part.start + half * (4 / 3), half * part.last
            return
        places, weights = gauss_rule((layout.degree + extra_degree) // 2 + 1)
        rows = Rows("gauss", "place weight", list(zip(places, weights, strict=True)))
        span = b.hint(stop - start, "span")
        for place, weight in rows.each(b, layout.work if rows.count <= 3 else np.inf, "node"):
            t = b.hint(start + span * place, "t")
            yield t, b.hint(self.height(t) * span * weight, "mass")

    def stretches(self, start: Num, stop: Num) -> list[Stretch]:
        """A span of degree 1, from inner heights: rounding may put its ends past a kink."""
        b, quarter = self.layout.fired.b, (stop - start) * 0.25
        early, late = self.height(start + quarter), self.height(stop - quarter)
        change = b.hint((late - early) * 0.5, "change")
        first, last = b.hint(early - change, "first"), b.hint(late + change, "last")
        if self.layout.fired.aggregation != "bounded_sum":
            return [Stretch(start, stop, first, last)]
        # Split where the line passes 1. Where it does not, any point on it will do.
        before, after = (b.call("abs", y - 1.0) for y in (first, last))
        share = b.hint(b.quotient(before, before + after, 0.0), "share")
        at = b.hint(start + (stop - start) * share, "full at")
        first, joint, last = (
            b.minimum(y, 1.0) for y in (first, first + (last - first) * share, last)
        )
        return [Stretch(start, at, first, joint), Stretch(at, stop, joint, last)]


class Layout:
    """Every cell as the same number of lines, and every line with as many levels."""

    def __init__(self, fired: Fired, cells: Cells) -> None:
        self.fired, self.cells = fired, cells
        self._entries = [
            [place for place, entry in enumerate(fired.entries) if entry.shape == shape]
            for shape in range(len(fired.sets))
        ]
        self._depth = max(map(len, self._entries))
        self.lines = int(cells.raised.sum(axis=0).max())
        self.cuts = self.lines * self._depth
        self.work = 4 * (self.lines + self.cuts)
        curved = fired.aggregation == "probabilistic_sum"
        self.degree = min(self.cuts, fired.at_once) if curved else 1
        clipped = fired.implications == ["min"]
        self.kinks = min(self.cuts, fired.at_once) * clipped
        if fired.aggregation == "max":
            self.kinks = self.lines**2 if clipped else math.comb(self.lines, 2)
        self._levels: Tally | None = None
        fields = " ".join(f"first_{n} base_{n} rise_{n} run_{n}" for n in range(self.lines))
        self._rows = fired.rows(
            "cells", f"start width {fields}", [self._row(n) for n in range(len(cells.edges) - 1)]
        )
        self.count = self._rows.count

    def _row(self, cell: int) -> Sequence[Num]:
        cells = self.cells
        row = [cells.edges[cell], cells.edges[cell + 1] - cells.edges[cell]]
        for shape in np.flatnonzero(cells.raised[:, cell]).tolist():
            rise = cells.right[shape, cell] - cells.left[shape, cell]
            run = 1 / rise if abs(rise) > 1e-30 else 0.0
            row += [shape * self._depth, cells.left[shape, cell], rise, run]
        silent = [len(self._entries) * self._depth, 0.0, 0.0, 0.0]
        return row + silent * (self.lines - len(row) // 4)

    def prepare(self) -> None:
        padded = [
            self.fired.level(own[n]) if n < len(own) else 0.0
            for own in (*self._entries, [])
            for n in range(self._depth)
        ]
        self._levels = Tally.of(self.fired.b, "levels", padded)

    def at(self, index: Num) -> Cell:
        b, levels = self.fired.b, self._levels
        assert levels
        start, width, *row = self._rows.at(b, index)
        lines = [
            Line(base, rise, run, [b.hint(levels[first + n], "level") for n in range(self._depth)])
            for first, base, rise, run in zip(*[iter(row)] * 4, strict=True)
        ]
        return Cell(self, start, width, lines)

    def raised(self, index: Num) -> Iterator[Cell]:
        """Runs the caller's body on a cell, unless no set in it has fired."""
        b, cell = self.fired.b, self.at(index)
        with b.guard(sum(w for line in cell.lines for w in line.levels) > 0.0, 2 * self.work):
            yield cell


def _with_points(fired: Fired, cells: Cells) -> Cells:
    """With a cell of no width wherever vertical edges make a lone point the highest."""
    _, points = corner_heights(fired.sets, fired.universe)
    blank = np.zeros((len(points), 1))
    sides = np.c_[blank, cells.right], np.c_[cells.left, blank]
    lone = np.flatnonzero(np.all([(points > side + 1e-12).any(axis=0) for side in sides], axis=0))
    left, right = (np.insert(y, lone, points[:, lone], axis=1) for y in (cells.left, cells.right))
    return Cells(np.insert(cells.edges, lone, cells.edges[lone]), left, right)


def laid_out(fired: Fired) -> Layout | None:
    """None for other sets and operators, and where a cell would hold too much."""
    cells, aggregation = fired.cells, fired.aggregation
    if cells is None or not cells.raised.any() or fired.implications not in (["min"], ["product"]):
        return None
    if aggregation not in ("max", "sum", "bounded_sum", "probabilistic_sum"):
        return None
    if fired.cut_off:
        return None
    if aggregation == "max":
        if fired.output.defuzzifier in MAXIMA or cells.raised.sum(axis=0).max() > _MOST_RIVALS:
            return None
        cells = cells.uncrossed() if fired.uses("min", "max") else cells
    layout = Layout(
        fired, _with_points(fired, cells) if fired.output.defuzzifier in MAXIMA else cells
    )
    if layout.cuts > _MOST_CUTS or layout.degree > _HIGHEST_DEGREE:
        return None
    layout.prepare()
    return layout

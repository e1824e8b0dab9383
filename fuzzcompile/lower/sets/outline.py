"""The centroid of many overlapping sets under min implication, from the outline of their union.

By Green's theorem a figure's area is the integral of x dh round its outline, and its moment that of
x^2 / 2 dh. The level tops of the cut sets add nothing to either, so it is enough to find the parts
of each flank that are below its own level, and above the levels of the sets that it runs through.
That takes one comparison for each crossing of two outlines.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from fuzzcompile.kernel.precision import Precision
from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.cubics import Cubics, faintest
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.flank_tables import Place, below, fitted
from fuzzcompile.lower.sets.flanks import Flank, flanks
from fuzzcompile.lower.sets.geometry import FuzzySet, Universe
from fuzzcompile.model.arithmetic import Num

_MOST_PIECES = 30_000  # their numbers must fit 16 bits
_MOST_SETS = 1_000  # all are sampled on one mesh, which grows with their number
_MOST_COVERS = 400_000  # about 15 MB of code
_WORK = 80  # steps for one part of a flank

Row = tuple[Num, ...]
Part = Callable[[Num, Num, Sequence[Num]], tuple[Num, Num]]
"""From a part's foot and rise, and its stretch's own fields, to the area and moment under it."""


@dataclass(frozen=True, slots=True)
class _Outlines:
    flanks: list[list[Flank]]  # of each set
    places: dict[tuple[int, int], Place]  # of the curved ones, by their set and number
    cubics: Cubics


@lru_cache(maxsize=4)  # a module lowers the same output for each of its machines
def _outlines(
    sets: tuple[FuzzySet, ...], universe: Universe, overlapping: bool, precision: Precision
) -> _Outlines | None:
    if len(sets) > _MOST_SETS:
        return None
    found, covers = _Outlines([], {}, Cubics()), 0
    for shape, own in enumerate(flanks(sets, universe, faintest(precision), overlapping)):
        found.flanks.append(own)
        covers += sum(len(stretch.covers) for flank in own for stretch in flank.stretches)
        if covers > _MOST_COVERS:
            return None
        for number, flank in enumerate([] if sets[shape].corners else own):
            place = fitted(found.cubics, flank, sets[shape], universe, precision)
            if place is None or len(found.cubics.rows) > _MOST_PIECES:
                return None
            found.places[shape, number] = place
    return found


def centroid_by_outline(fired: Fired) -> Answer | None:
    if not (fired.uses("min", "max") or fired.uses("min", "sum")):
        return None
    b, overlapping = fired.b, fired.aggregation == "max"
    outlines = _outlines(tuple(fired.sets), fired.universe, overlapping, b.precision)
    if outlines is None:
        return None
    fired.announce("Centroid of {name}: area and moment along the outline of the cut sets")
    area, moment = Total(b, "area"), Total(b, "moment")
    for kind in (_Straight, _Curved):
        kind(fired, outlines).add_sets(area, moment)
    b.note("", heading=True)
    return Answer.mean(b, moment.value, area.value, fired.universe.origin)


class _Walk(ABC):
    """Loops over four tables, in which each row points to a range of the next.

    They hold the sets, their flanks, the stretches of those, and the sets that each stretch enters.
    """

    curved: bool
    flank_fields: str
    stretch_fields: str

    def __init__(self, fired: Fired, outlines: _Outlines) -> None:
        self.b, self.fired, self.outlines = fired.b, fired, outlines
        self.flanks: list[Row] = []
        self.stretches: list[Row] = []
        self.covers: list[Row] = []
        shapes = {
            shape: self._list_set(shape, own)
            for shape, own in enumerate(outlines.flanks)
            if own and self.curved != bool(fired.sets[shape].corners)
        }
        entries = enumerate(fired.entries)
        self.sets = [(n, *shapes[entry.shape]) for n, entry in entries if entry.shape in shapes]

    def _list_set(self, shape: int, own: list[Flank]) -> Row:
        """Positions count from the set's peak, so that a narrow set keeps its digits."""
        anchor, first = float(max(own, key=lambda flank: flank.y[0]).x[0]), len(self.flanks)
        for number, flank in enumerate(own):
            start, fields = len(self.stretches), self.describe(flank, shape, number)
            for stretch in flank.stretches:
                entered = len(self.covers), len(self.covers) + len(stretch.covers)
                self.covers += stretch.covers
                at_top = self.at_top(stretch.top, fields)
                self.stretches.append((*entered, stretch.floor, stretch.top, *at_top))
            peak = float(flank.x[0]) - anchor
            self.flanks.append((start, len(self.stretches), flank.side, peak, *fields))
        return first, len(self.flanks), anchor

    @abstractmethod
    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        """The values of `flank_fields`."""

    def at_top(self, top: float, fields: Row) -> Row:
        """The values of `stretch_fields`."""
        return ()

    @abstractmethod
    def measure(self, level: Num, fields: Sequence[Num]) -> Part:
        """Records what all parts of a flank share, and gives the way to measure one."""

    @contextmanager
    def _each(
        self, name: str, fields: str, rows: list[Row], start: Num, stop: Num
    ) -> Iterator[list[Num]]:
        table = self.fired.rows(f"{'curved' if self.curved else 'straight'} {name}", fields, rows)
        with self.b.loop(name, stop, start) as index:
            yield table.at(self.b, index)

    def _leave_if(self, condition: Num) -> None:
        """Most parts are hidden, so even compiled batches are quicker row by row, with exits."""
        if self.b.machine.walks and not self.b.machine.skips_blocks:
            self.b.leave_if(condition)

    def add_sets(self, area: Total, moment: Total) -> None:
        if not self.sets:
            return
        b = self.b
        with self._each("term", "entry start stop anchor", self.sets, 0, len(self.sets)) as row:
            entry, start, stop, anchor = row
            level = b.named(self.fired.level(entry), "level")
            with b.guard(level > 0.0, _WORK, rare=True):
                net, own_area, own_moment = self._sum_flanks(level, start, stop)
                shifted = b.hint(anchor * net, "shifted")
                area.add(own_area + shifted)
                moment.add(own_moment + anchor * (own_area + 0.5 * shifted))

    def _sum_flanks(self, level: Num, start: Num, stop: Num) -> list[Num]:
        """The integrals of 1, x and x^2 / 2 along the visible parts of a set's outline."""
        b, names = self.b, f"start stop side peak {self.flank_fields}"
        net, area, moment = totals = [Total(b, n) for n in ("net", "own_area", "own_moment")]
        with self._each("flank", names, self.flanks, start, stop) as row:
            start, stop, side, peak, *fields = row
            rise, under, turning = self._sum_parts(level, start, stop, self.measure(level, fields))
            rise = b.hint(side * rise, "rise")
            shifted = b.hint(peak * rise, "shifted")
            net.add(rise)
            area.add(under + shifted)
            moment.add(side * turning + peak * (under + 0.5 * shifted))
        return [total.value for total in totals]

    def _sum_parts(self, level: Num, start: Num, stop: Num, measure: Part) -> list[Num]:
        """The height of a flank's visible parts, and their area and moment out from its peak."""
        b, names = self.b, f"start stop floor top {self.stretch_fields}"
        totals = [Total(b, name) for name in ("rise", "flank_area", "flank_moment")]
        hidden = b.variable("hidden", 0.0)
        with self._each("stretch", names, self.stretches, start, stop) as row:
            start, stop, floor, top, *fields = row
            if self.covers:
                with self._each("cover", "other leaves", self.covers, start, stop) as cover:
                    other, leaves = cover
                    self._leave_if(b.load(hidden) >= leaves)
                    b.store(hidden, b.minimum(self.fired.level(other), leaves), combine="maximum")
            foot = b.named(b.maximum(b.load(hidden), floor), "foot")
            self._leave_if(foot >= level)
            rise = b.named(b.minimum(level, top) - foot, "part")
            with b.guard(rise > 0.0, _WORK, rare=True) as visible:
                counts = b.hint(b.where(visible, 1.0, 0.0), "visible")
                for total, value in zip(totals, (rise, *measure(foot, rise, fields)), strict=True):
                    total.add(counts * value)
        return [total.value for total in totals]


class _Straight(_Walk):
    curved, flank_fields, stretch_fields = False, "height run", ""

    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        run = abs(flank.x[-1] - flank.x[0]) / (flank.y[0] - flank.y[-1])
        return float(flank.y[0]), float(run)

    def measure(self, level: Num, fields: Sequence[Num]) -> Part:
        b, (height, run) = self.b, fields

        def part(foot: Num, rise: Num, _: Sequence[Num]) -> tuple[Num, Num]:
            spread = b.hint(run * rise, "spread")
            middle = b.hint(run * (height - foot) - 0.5 * spread, "middle")
            return rise * middle, rise * (0.5 * (middle * middle) + (spread * spread) * (1 / 24))

        return part


class _Curved(_Walk):
    curved, flank_fields, stretch_fields = True, " ".join(Place._fields), "top_area top_moment"

    def __init__(self, fired: Fired, outlines: _Outlines) -> None:
        self.read = outlines.cubics.reader(fired.b, fired.output.name)
        super().__init__(fired, outlines)

    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        return self.outlines.places[shape, number]

    def at_top(self, top: float, fields: Row) -> Row:
        return below(self.b, self.read, Place(*fields), top)

    def measure(self, level: Num, fields: Sequence[Num]) -> Part:
        b, place = self.b, Place(*fields)
        at_level = below(b, self.read, place, level)

        def part(foot: Num, rise: Num, at_top: Sequence[Num]) -> tuple[Num, Num]:
            # Both grow with the level, so the least of two lookups is the lookup at the lesser.
            ends = zip(at_level, at_top, below(b, self.read, place, foot), strict=True)
            area, moment = (b.minimum(own, top) - low for own, top, low in ends)
            return area, moment

        return part

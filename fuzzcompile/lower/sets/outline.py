"""The centroid of many overlapping sets under min implication, from the outline of their union.

By Green's theorem a figure's area is the integral of x dh round its outline, and its moment that of
x^2 / 2 dh. The level tops of the cut sets add nothing to either, so it is enough to find the parts
of each flank that are below its own level, and above the levels of the sets that it runs through.
That takes one comparison for each crossing of two outlines.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from fuzzcompile.kernel.precision import Precision
from fuzzcompile.kernel.sparse import Gather, add_where
from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.cubics import Cubics, faintest
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.flank_tables import Place, below, fitted
from fuzzcompile.lower.sets.flanks import Flank, area_within, flanks
from fuzzcompile.lower.sets.geometry import FuzzySet, Universe
from fuzzcompile.model.arithmetic import Num

_MOST_PIECES = 30_000  # their numbers must fit 16 bits
_MOST_SETS = 1_000  # all are sampled on one mesh, which grows with their number
_MOST_COVERS = 400_000  # about 15 MB of code
_NEGLIGIBLE = 1e-7  # of the area
_WORK = 80  # steps for one part of a flank

Row = tuple[Num, ...]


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
    negligible = _negligible(fired, outlines) if outlines.places else 0.0
    for kind in (_Straight, _Curved):
        kind(fired, outlines).add_sets([area, moment], negligible)
    b.note("", heading=True)
    return Answer.mean(b, moment.value, area.value, fired.universe.origin)


def _negligible(fired: Fired, outlines: _Outlines) -> Num:
    """A level so far below the strongest that sets of the range's width there change nothing."""
    b, count = fired.b, len(fired.entries)
    strongest = Total(b, "strongest", "maximum")
    for (entry,) in fired.rows("entries", "entry", [(n,) for n in range(count)]).each(b, 2):
        strongest.add(fired.level(entry))
    # A set that is cut at a level up to 1 keeps at least that share of its area.
    share = _NEGLIGIBLE * min(map(area_within, outlines.flanks)) / (count * fired.universe.width)
    return b.named(b.minimum(strongest.value, 1.0) * float(f"{share:.1g}"), "negligible")


class _Walk(ABC):
    """Loops over four tables, in which each row points to a range of the next.

    They hold the sets, their flanks, the stretches of those, and the sets that each stretch enters.
    """

    curved: bool
    flank_fields: str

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
                self.stretches.append((*entered, stretch.floor, stretch.top))
            peak = float(flank.x[0]) - anchor
            self.flanks.append((start, len(self.stretches), flank.side, peak, *fields))
        return first, len(self.flanks), anchor

    @abstractmethod
    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        """The values of `flank_fields`."""

    @abstractmethod
    def add_part(self, totals: list[Total], fields: Sequence[Num], foot: Num, head: Num) -> None:
        """Adds what `_sum_parts` sums, for a flank from `foot` up to `head`, if that is higher."""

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

    def add_sets(self, totals: list[Total], negligible: Num) -> None:
        """Adds the area and moment along the outline of each set whose level is not negligible."""
        if not self.sets:
            return
        b = self.b
        with self._each("term", "entry start stop anchor", self.sets, 0, len(self.sets)) as row:
            entry, start, stop, anchor = row
            level = b.named(self.fired.level(entry), "level")

            def measure(gather: Gather) -> Row:
                net, area, moment = self._sum_flanks(gather, gather(level), start, stop)
                shifted = b.hint(anchor * net, "shifted")
                return area + shifted, moment + anchor * (area + 0.5 * shifted)

            add_where(b, level > negligible, _WORK, totals, measure)

    def _sum_flanks(self, gather: Gather, level: Num, start: Num, stop: Num) -> list[Num]:
        """The integrals of 1, x and x^2 / 2 along the visible parts of a set's outline."""
        b, names = self.b, f"start stop side peak {self.flank_fields}"
        net, area, moment = totals = [Total(b, n) for n in ("net", "own_area", "own_moment")]
        with self._each("flank", names, self.flanks, start, stop) as row:
            start, stop, side, peak, *fields = row
            rise, under, turning = self._sum_parts(gather, level, start, stop, fields)
            rise = b.hint(side * rise, "rise")
            shifted = b.hint(peak * rise, "shifted")
            net.add(rise)
            area.add(under + shifted)
            moment.add(side * turning + peak * (under + 0.5 * shifted))
        return [total.value for total in totals]

    def _sum_parts(
        self, gather: Gather, level: Num, start: Num, stop: Num, fields: Sequence[Num]
    ) -> list[Num]:
        """The height of a flank's visible parts, and their area and moment out from its peak."""
        b, names = self.b, "start stop floor top"
        totals = [Total(b, name) for name in ("rise", "flank_area", "flank_moment")]
        hidden = b.variable("hidden", 0.0)
        with self._each("stretch", names, self.stretches, start, stop) as row:
            start, stop, floor, top = row
            if self.covers:
                with self._each("cover", "other leaves", self.covers, start, stop) as cover:
                    other, leaves = cover
                    self._leave_if(b.load(hidden) >= leaves)
                    reach = b.minimum(gather(self.fired.level(other)), leaves)
                    b.store(hidden, reach, combine="maximum")
            foot = b.named(b.maximum(b.load(hidden), floor), "foot")
            self._leave_if(foot >= level)
            self.add_part(totals, fields, foot, b.named(b.minimum(level, top), "head"))
        return [total.value for total in totals]


class _Straight(_Walk):
    curved, flank_fields = False, "height run"

    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        run = abs(flank.x[-1] - flank.x[0]) / (flank.y[0] - flank.y[-1])
        return float(flank.y[0]), float(run)

    def add_part(self, totals: list[Total], fields: Sequence[Num], foot: Num, head: Num) -> None:
        b, (height, run) = self.b, fields
        with b.guard(head > foot, _WORK, rare=True):
            rise = b.hint(b.maximum(head - foot, 0.0), "part")
            spread = b.hint(run * rise, "spread")
            middle = b.hint(run * (height - foot) - 0.5 * spread, "middle")
            turning = 0.5 * (middle * middle) + (spread * spread) * (1 / 24)
            for total, value in zip(totals, (rise, rise * middle, rise * turning), strict=True):
                total.add(value)


class _Curved(_Walk):
    curved, flank_fields = True, " ".join(Place._fields)

    def __init__(self, fired: Fired, outlines: _Outlines) -> None:
        super().__init__(fired, outlines)
        self.read = outlines.cubics.reader(fired.b, fired.output.name)

    def describe(self, flank: Flank, shape: int, number: int) -> Row:
        return self.outlines.places[shape, number]

    def add_part(self, totals: list[Total], fields: Sequence[Num], foot: Num, head: Num) -> None:
        def measure(gather: Gather) -> Row:
            low, high = gather(foot), gather(head)
            (a0, m0), (a1, m1) = (below(self.b, self.read, Place(*fields), h) for h in (low, high))
            return high - low, a1 - a0, m1 - m0

        add_where(self.b, head > foot, _WORK, totals, measure)

"""Centroids and bisectors of curved sets under max or sum, from the sets' own running areas.

The aggregated set is made of parts of its entries, and the area of a part is the difference of two
readings from a table.
"""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.curved.faint import unless_faint
from fuzzcompile.lower.sets.curved.halving import bisected
from fuzzcompile.lower.sets.curved.rivals import Rivals
from fuzzcompile.lower.sets.curved.running import Reader, meshed
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.walking.pieces import by_marching
from fuzzcompile.model.arithmetic import Num

_CENTROID_ERROR, _BISECTOR_ERROR = 1e-6, 1e-7  # bounds, which are seldom approached
_MOST_BOUTS = 600
_WORK = 100


class _Parts:
    def __init__(self, fired: Fired, reader: Reader, rivals: Rivals) -> None:
        self.fired, self.reader, self.rivals = fired, reader, rivals

    @classmethod
    def of(cls, fired: Fired, error: float) -> "_Parts | None":
        if not fired.has_room:
            return None
        cut, rivalry = fired.implications == ["min"], fired.aggregation == "max"
        mesh = meshed(tuple(fired.sets), fired.universe, cut, rivalry, error)
        if mesh is None or not mesh.heights.any():
            return None
        falling = np.maximum.accumulate(np.diff(mesh.heights) < 0, axis=1)
        if cut and (falling & (np.diff(mesh.heights) > 0)).any():  # a level may cut it twice
            return None
        reader = Reader(fired, mesh)
        rivals = Rivals(fired, reader)
        return cls(fired, reader, rivals) if len(rivals.bouts) <= _MOST_BOUTS else None

    def each(self) -> Iterator[tuple[Num, Num, Num, list[Num]]]:
        """Runs the caller's body with each part's number, its level, its table and its spots.

        Those are its ends, and between them, if the set is cut, the ends of its level top.
        """
        fired, reader, b = self.fired, self.reader, self.fired.b
        self.rivals.settle()
        rows = []
        for place, entry in enumerate(fired.entries):
            low, high = reader.mesh.support(entry.shape)
            peak = float(reader.mesh.heights[entry.shape].argmax())
            first_round = reader.first_round(max(peak - low, high - peak))
            zones = self.rivals.firsts[place : place + 2]
            rows.append((reader.base(entry.shape), *zones, low, peak, high, first_round))
        table = fired.rows("entries", "base start stop low peak high first_round", rows)
        with b.loop("entry", len(rows)) as index:
            base, start, stop, low, peak, high, first_round = table.at(b, index)
            level = b.named(fired.level(index), "level")
            with b.guard(level > 0.0, _WORK):
                flanks = (-1.0, low, peak), (1.0, peak, high)
                top = [
                    b.named(reader.cut(base, level, *flank, first_round), "top end")
                    for flank in (flanks if fired.implications == ["min"] else ())
                ]
                with b.loop("zone", stop, start) as zone:
                    left, right = self.rivals.on_top(zone)
                    with b.guard(right > left, _WORK):
                        inner = [b.minimum(b.maximum(end, left), right) for end in top]
                        yield zone, level, base, [left, *inner, right]


def centroid_by_parts(fired: Fired) -> Answer | None:
    if fired.cells or not fired.uses("product", "max"):
        return None
    if not (parts := _Parts.of(fired, _CENTROID_ERROR)):
        return None
    b = fired.b
    fired.announce("Centroid of {name}: area and moment of each set where it is the highest")
    area, moment = totals = Total(b, "area"), Total(b, "moment")
    for _, level, base, spots in parts.each():
        readings = (parts.reader.running(base, spot) for spot in spots)
        for total, before, after in zip(totals, *readings, strict=True):
            total.add(level * (after - before))
    return Answer.mean(b, moment.value, area.value, fired.universe.origin)


def bisector_by_parts(fired: Fired) -> Answer | None:
    plain = fired.implications in (["min"], ["product"]) and fired.aggregation in ("max", "sum")
    if fired.cells or not plain or not (parts := _Parts.of(fired, _BISECTOR_ERROR)):
        return None
    b, reader, cut = fired.b, parts.reader, fired.implications == ["min"]
    fired.announce("Bisector of {name}: running areas at the ends of each set's parts")
    count = parts.rivals.firsts[-1]
    # Each segment of a part has a weight, and is where a running value lies between two bounds.
    levels, *bounds = (Tally(b, n, [n] * count) for n in ["weight", *["bound"] * (2 + 4 * cut)])
    total, before = Total(b, "area"), Total(b, "before")
    for zone, level, base, spots in parts.each():
        ends = [reader.running(base, spot)[0] for spot in spots]
        ends += [reader.place(spot) for spot in spots[1:-1]]
        levels.update(zone, "add", level)
        for tally, end in zip(bounds, ends, strict=True):
            tally.update(zone, "add", end)
        for weight, low, high in zip(_weights(level, cut), ends[::2], ends[1::2], strict=True):
            total.add(weight * (high - low))
            before.add(weight * low)
    sizes = np.bincount([entry.shape for entry in fired.entries], np.diff(parts.rivals.firsts))
    firsts = list(accumulate(map(int, sizes), initial=0))
    sets = fired.rows(
        "sets", "base start stop", [(reader.base(n), *firsts[n : n + 2]) for n in range(len(sizes))]
    )
    offset = before.value

    def area_up_to(spot: Num) -> Num:
        area, x = Total(b, "area so far", start=-offset), reader.place(spot)
        with b.loop("set", sets.count) as shape:
            base, start, stop = sets.at(b, shape)
            own = b.named(reader.running(base, spot)[0], "own")
            with b.loop("zone", stop, start) as zone:
                level = b.hint(levels[zone], "level")
                with b.guard(level > 0.0, 12):
                    values = (own, own, x) if cut else (own,)
                    for weight, value, low, high in zip(
                        _weights(level, cut), values, bounds[::2], bounds[1::2], strict=True
                    ):
                        area.add(weight * b.minimum(b.maximum(value, low[zone]), high[zone]))
        return area.value

    tie = _BISECTOR_ERROR / (100 if fired.uses("product", "sum") else 4)
    answer = bisected(fired, total.value, area_up_to, reader.place, reader.mesh.x, tie)
    return unless_faint(fired, answer, by_marching)


def _weights(level: Num, cut: bool) -> tuple[Num, ...]:
    """A cut set is two flanks and a level top."""
    return (1.0, 1.0, level) if cut else (level,)

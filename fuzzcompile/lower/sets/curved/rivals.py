"""Scaled or cut sets under `max`: the stretches on which each set is the highest.

Two sets share a few *bouts*: stretches in which, whatever their levels, the first leads up to one
spot and the second from there on. Scaled sets do so wherever their ratio only rises or only falls;
cut sets, where the lower curve is the second and rises, and then is the first and falls. A set is
on top from the last bout that it takes over to the first that it gives up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.sets.curved.running import Mesh, Reader
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.model.arithmetic import Num

_BIAS = 1 + 1e-8  # of each set over the one before, so that no three can tie in a circle
_ROUNDING = 1e-9


@dataclass(slots=True)
class Bout:
    first: int
    second: int
    low: float
    turn: float  # where the curves of cut sets cross
    high: float


def _steps(mesh: Mesh, pair: tuple[int, int], cut: bool) -> Iterator[tuple[float, float, int, int]]:
    """Each stretch under both sets: its ends, the lower set, and whether that gains or loses."""
    one, other = (mesh.heights[shape] * _BIAS**shape for shape in pair)
    spots = nodes = np.arange(len(one), dtype=float)
    if cut:
        lead = one - other
        crossed = np.flatnonzero(lead[:-1] * lead[1:] < 0)
        spots = np.union1d(nodes, crossed + lead[crossed] / (lead[crossed] - lead[crossed + 1]))
        cell = spots[:-1].astype(int)
        lower = np.interp((spots[:-1] + spots[1:]) / 2, nodes, lead) > 0
        gain = np.where(lower, np.diff(other)[cell], np.diff(one)[cell])
    else:
        cell, lower = np.arange(len(one) - 1), np.ones(len(one) - 1, bool)
        gained, lost = one[:-1] * other[1:], one[1:] * other[:-1]
        gain = np.where(abs(gained - lost) > _ROUNDING * lost, gained - lost, 0.0)
    shared = (one[cell] + one[cell + 1] > 0) & (other[cell] + other[cell + 1] > 0)
    columns = spots[:-1], spots[1:], np.take(pair, lower.astype(int)), np.sign(gain)
    return zip(*(column[shared].tolist() for column in columns), strict=True)


def _bouts(mesh: Mesh, pair: tuple[int, int], cut: bool) -> list[Bout]:
    found: list[Bout] = []
    for start, end, lower, gain in _steps(mesh, pair, cut):
        upper = sum(pair) - lower
        last = found[-1] if found and found[-1].high == start else None
        if last and last.first == upper and gain >= 0 and last.turn == start:
            last.turn = last.high = end
        elif last and last.first == lower and gain <= 0:
            last.high = end
        elif gain >= 0:
            found.append(Bout(upper, lower, start, end, end))
        else:
            found.append(Bout(lower, upper, start, start, end))
    return found


class Rivals:
    """Under a sum there are no bouts, and each entry has one zone: all of its set."""

    def __init__(self, fired: Fired, reader: Reader) -> None:
        self._fired, self._reader, mesh = fired, reader, reader.mesh
        self._cut = fired.implications == ["min"]
        pairs = combinations(range(len(fired.sets)), 2) if fired.aggregation == "max" else ()
        self.bouts = [bout for pair in pairs for bout in _bouts(mesh, pair, self._cut)]
        self._members: list[tuple[int]] = []
        self._zones: list[tuple[Num, ...]] = []
        self.firsts = [0]  # of each entry's zones, and then their number
        for entry in fired.entries:
            self._list_zones(entry.shape, *mesh.support(entry.shape))
            self.firsts.append(len(self._zones))
        self._spots = Tally(fired.b, "handovers", ["handover"] * len(self.bouts))

    def _list_zones(self, shape: int, start: float, end: float) -> None:
        """A set may come back after a bout that it gives up, so a new zone begins there."""
        taken = {n: bout for n, bout in enumerate(self.bouts) if bout.second == shape}
        given = {n: bout for n, bout in enumerate(self.bouts) if bout.first == shape}
        ends = {start, end, *(t.low for t in taken.values()), *(g.high for g in given.values())}
        for low, high in pairwise(sorted(ends)):
            first = len(self._members)
            self._members += [(n,) for n, bout in taken.items() if bout.low <= low < bout.high]
            middle = len(self._members)
            self._members += [(n,) for n, bout in given.items() if bout.low < high <= bout.high]
            self._zones.append((low, high, first, middle, len(self._members)))

    def settle(self) -> None:
        """Finds the spot at which each bout changes hands."""
        fired, reader, b = self._fired, self._reader, self._fired.b
        if not self.bouts:
            return
        fields = "first second first_base second_base bias low turn high first_round"
        rows = [
            (
                *(bout.first, bout.second, reader.base(bout.first), reader.base(bout.second)),
                *(_BIAS ** (bout.second - bout.first), bout.low, bout.turn, bout.high),
                reader.first_round(bout.high - bout.low),
            )
            for bout in self.bouts
        ]
        with b.loop("bout", len(rows)) as bout:
            first, second, one, other, bias, low, turn, high, first_round = fired.rows(
                "bouts", fields, rows
            ).at(b, bout)
            u, v = (
                b.named(fired.level(first), "level"),
                b.named(fired.level(second) * bias, "rival"),
            )
            if self._cut:  # the stronger set's flank meets the weaker one's level
                falls = b.named(u >= v, "falls")
                choices = (one, other), (v, u / bias), (1.0, -1.0), (turn, low), (high, turn)
                spot = reader.cut(*(b.where(falls, *pair) for pair in choices), first_round)
            else:
                spot = reader.root(
                    lambda node: u * reader.height(one, node) - v * reader.height(other, node),
                    *(low, high, first_round),
                )
            self._spots.update(bout, "add", spot)

    def on_top(self, zone: Num) -> tuple[Num, Num]:
        """The spots between which a zone's set is the highest."""
        fired, b = self._fired, self._fired.b
        zones = fired.rows("zones", "low high taken given stop", self._zones)
        low, high, taken, given, stop = zones.at(b, zone)
        if not self.bouts:
            return low, high
        members = fired.rows("zone bouts", "bout", self._members)
        start, end = Total(b, "from", "maximum", low), Total(b, "to", b.minimum, high)
        for total, first, last in ((start, taken, given), (end, given, stop)):
            with b.loop("member", last, first) as member:
                total.add(self._spots[members.at(b, member)[0]])
        return start.value, b.hint(b.maximum(start.value, end.value), "to")

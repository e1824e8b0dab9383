"""Sets of any shape in; out, their heights and running areas on one mesh, and code to read them.

A *spot* is a node's number plus a share of the cell after it. Heights are read as lines between
nodes, and serve only to find where curves meet: a meeting that is a little off costs the square of
that. Running areas and moments are read as cubics.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from fuzzcompile.lower.sets.curved.faint import LOWEST_CUT
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    Floats,
    FuzzySet,
    Universe,
    beside_jumps,
    gauss_rule,
    joints_of,
    rounded,
    sample,
    without_lone_points,
)
from fuzzcompile.model.arithmetic import Num

_FEWEST_CELLS = 128
_MOST_VALUES = 16_000  # nodes times sets
_MOST_SETS = 16


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """The arrays have a row for each set."""

    x: Floats
    heights: Floats
    areas: Floats
    moments: Floats

    def support(self, shape: int) -> tuple[float, float]:
        raised = np.flatnonzero(self.heights[shape])
        if not len(raised):
            return 0.0, 0.0
        return float(max(raised[0] - 1, 0)), float(min(raised[-1] + 1, len(self.x) - 1))


def _integrals(
    sets: tuple[FuzzySet, ...], universe: Universe, start: Floats, end: Floats
) -> tuple[Floats, Floats]:
    unit, weights = gauss_rule(4)
    x = start[:, None] + (end - start)[:, None] * unit
    masses = sample(sets, universe, x.ravel()).reshape(-1, *x.shape) * weights
    return masses.sum(-1) * (end - start), (masses * x).sum(-1) * (end - start)


def _misplaced(start: Floats, middle: Floats, end: Floats) -> Floats:
    """The share of a cell's area that goes astray where lines stand in for two curves that meet.

    The arguments are the difference of the curves, each scaled to 1 in the middle of the cell.
    """
    off = np.minimum(abs(start + end - 2 * middle) / 2, 1.0)
    return np.asarray(off * off / np.maximum(abs(end - start), off + 1e-30))


@lru_cache(maxsize=8)  # a module lowers the same output for each of its machines
def meshed(
    sets: tuple[FuzzySet, ...], universe: Universe, cut: bool, rivals: bool, error: float
) -> Mesh | None:
    """`cut` sets meet levels, and `rivals` meet each other. `error` is a share of the area."""
    if len(sets) > _MOST_SETS:
        return None
    joints = joints_of(sets, universe)
    x = np.union1d(joints, beside_jumps(sets, universe, joints))
    peaks = np.maximum(without_lone_points(sets, universe, x).max(axis=1, keepdims=True), 1e-300)
    areas = _integrals(sets, universe, x[:-1], x[1:])[0].sum(axis=1, keepdims=True)
    widths = np.maximum(areas / peaks, universe.grain)
    start, end = x[:-1], x[1:]
    while len(start):
        middle, size = (start + end) / 2, end - start
        y0, y, y1 = (sample(sets, universe, at) for at in (start, middle, end))
        # A cut set has an area of about its level times its width.
        whole = widths * (np.maximum(y, LOWEST_CUT) if cut else peaks)
        early, late = (
            _integrals(sets, universe, *at)[0] for at in ((start, middle), (middle, end))
        )
        misfit = abs(early - late - size * (y0 - y1) / 4) + abs(
            early + late - size * (y0 + 4 * y + y1) / 6
        )
        costs, share = [4 * misfit / whole], size * y / whole
        ratios = np.array([y0, y, y1]) / np.maximum(y, 1e-100)
        if cut:
            costs.append(_misplaced(*ratios) * share)
        for one, other in combinations(range(len(sets)), 2) if rivals else ():
            least = np.minimum(share[one], share[other])
            costs.append(_misplaced(*(ratios[:, one] - ratios[:, other])) * least)
        split = (np.vstack(costs).max(axis=0) > error) | (size > universe.width / _FEWEST_CELLS)
        split &= size > 1e2 * universe.grain
        x = np.r_[x, middle[split]]
        if len(x) * len(sets) > _MOST_VALUES:
            return None
        start, end = np.r_[start[split], middle[split]], np.r_[middle[split], end[split]]
    x = np.unique(x)
    heights = _rounded(without_lone_points(sets, universe, x), 10)
    heights[heights < error / 100 * (LOWEST_CUT if cut else peaks)] = 0.0
    raised = (heights[:, :-1] > 0) | (heights[:, 1:] > 0)
    areas, moments = (
        _rounded(np.c_[np.zeros(len(sets)), np.cumsum(parts * raised, axis=1)], 13)
        for parts in _integrals(sets, universe, x[:-1], x[1:])
    )
    return Mesh(x, heights, areas, moments)


def _rounded(values: Floats, digits: int) -> Floats:
    return np.array([[rounded(value, digits) for value in row] for row in values.tolist()])


class Reader:
    """The sets' tables stand end to end, and each repeats its last node. A `base` is where one
    begins.
    """

    def __init__(self, fired: Fired, mesh: Mesh) -> None:
        self.b, self.mesh, self.last = fired.b, mesh, len(mesh.x) - 1.0
        self._x, self._heights, self._areas, self._moments = (
            fired.rows(name, name[:-1], np.c_[values, values[:, -1]].reshape(-1, 1).tolist())
            for name, values in (
                ("places", mesh.x[None]),
                ("heights", mesh.heights),
                ("areas", mesh.areas),
                ("moments", mesh.moments),
            )
        )
        self._strides = fired.rows("strides", "stride", [(2.0**n,) for n in range(15, -1, -1)])

    def base(self, shape: int) -> int:
        return shape * (len(self.mesh.x) + 1)

    def height(self, base: Num, node: Num) -> Num:
        return self._heights.at(self.b, base + node)[0]

    def _located(self, spot: Num) -> tuple[Num, Num, Num, Num]:
        """The node before a spot, the share of the cell, and the cell's ends."""
        b = self.b
        node = b.hint(b.call("truncate", b.within(spot, 0.0, self.last)), "node")
        start, end = (self._x.at(b, at)[0] for at in (node, node + 1))
        return node, b.hint(spot - node, "t"), start, end

    def place(self, spot: Num) -> Num:
        _, t, start, end = self._located(spot)
        return self.b.hint(start + t * (end - start), "x")

    def running(self, base: Num, spot: Num) -> list[Num]:
        """A set's area and moment up to a spot."""
        b, (node, t, start, end) = self.b, self._located(spot)
        first, last = (self.height(base, at) * (end - start) for at in (node, node + 1))
        found = []
        for rows, p, q in ((self._areas, first, last), (self._moments, first * start, last * end)):
            before, after = (rows.at(b, base + at)[0] for at in (node, node + 1))
            whole = b.hint(after - before, "whole")
            early, late = b.hint(p - whole, "early"), b.hint(whole - q, "late")
            bulge = (1.0 - t) * (early + t * (late - early))
            found.append(b.hint(before + t * (whole + bulge), "running"))
        return found

    def first_round(self, length: float) -> int:
        """Where `root` may begin for a stretch of so many cells."""
        return self._strides.count - math.ceil(math.log2(length + 2))

    def root(self, lead: Callable[[Num], Num], low: Num, high: Num, first_round: Num) -> Num:
        """The spot in `low..high` past which `lead`, a function of nodes, is no longer above 0."""
        b = self.b
        start = b.call("floor", low)
        last = b.named(b.maximum(b.call("ceil", high) - 1.0, start), "last")
        reached = b.variable("reached", start, (0.0, self.last))
        with b.loop("halving", self._strides.count, first_round) as halving:
            so_far = b.load(reached)
            probe = b.minimum(so_far + self._strides.at(b, halving)[0], last)
            ahead = lead(b.call("truncate", b.hint(b.within(probe, 0.0, self.last), "probe"))) > 0.0
            b.store(reached, b.where(ahead, probe, so_far))
        node = b.hint(b.call("truncate", b.load(reached)), "node")
        before, after = b.hint(lead(node), "before"), b.hint(lead(node + 1), "after")
        share = b.quotient(before, before - after, b.where(after > 0.0, 1.0, 0.0))
        return b.clamp(node + b.clamp(share, 0.0, 1.0), low, high)

    def cut(self, base: Num, level: Num, side: Num, *stretch: Num) -> Num:
        """Where a flank meets a level. `side` is 1 if it falls, and -1 if it rises."""
        return self.root(lambda node: (self.height(base, node) - level) * side, *stretch)

"""From an output's sets to their flanks, and the heights at which other sets may hide each.

A flank is a part of a set's outline that only rises or only falls. Where it runs inside another
set, from height a to height c, that set hides it from a up to the lesser of c and its own level.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fuzzcompile.lower.sets.geometry import (
    Floats,
    FuzzySet,
    Universe,
    fine_mesh,
    straight_cells,
    turning_points,
)

_MESH = 2e-4  # a crossing that is a little off costs only the square of that
_ROUNDING = 1e-13  # a relative change in height that is no slope


@dataclass(frozen=True, slots=True)
class Stretch:
    """Going up a flank, a new stretch begins wherever it enters another set."""

    floor: float
    top: float
    covers: list[tuple[int, float]]  # each set that it enters and where it leaves, highest first


@dataclass(frozen=True, slots=True)
class Flank:
    """Its points run from the peak downwards."""

    side: float  # 1 on the right of the set, and -1 on its left
    x: Floats
    y: Floats
    stretches: list[Stretch]


def flanks(
    sets: tuple[FuzzySet, ...], universe: Universe, faint: float, overlapping: bool
) -> Iterator[list[Flank]]:
    """Those of each set in turn. Heights of curves below `faint` count as 0."""
    turns = [turning_points(fuzzy_set, universe) for fuzzy_set in sets]
    curved = [fuzzy_set for fuzzy_set in sets if not fuzzy_set.corners]
    joints = np.unique(np.concatenate(turns))
    mesh = fine_mesh(curved, universe, _MESH, faint) if curved else joints
    # A joint comes twice, for the heights on either side of it: so outlines never jump.
    x = np.sort(np.r_[joints, joints, np.setdiff1d(mesh, joints)])
    sides = np.r_[x[:-1] == x[1:], False] * -1 + np.r_[False, x[:-1] == x[1:]]
    heights = np.array([_outline(fuzzy_set, universe, x, sides, faint) for fuzzy_set in sets])
    heights[:, [0, -1]] = 0.0
    # A slight bias keeps rounding from shuffling curves that run together.
    ranked = heights * (1 + 1e-11 * np.arange(len(sets)))[:, None] if curved else heights
    for shape, (fuzzy_set, y) in enumerate(zip(sets, heights, strict=True)):
        found = []
        cuts = np.flatnonzero(np.isin(x, turns[shape])).tolist()
        for start, stop in _slopes(x, y, cuts, join=not fuzzy_set.corners):
            side = 1 if y[start] > y[stop] else -1
            nodes = np.arange(start, stop + 1)[::side]
            nodes = nodes[: np.flatnonzero(y[nodes])[-1] + 2]
            covers = _covers(ranked[:, nodes[::-1]], y[nodes[::-1]], shape) if overlapping else []
            stretches = _stretches(covers, float(y[nodes[-1]]), float(y[nodes[0]]))
            found.append(Flank(float(side), x[nodes], y[nodes], stretches))
        yield found


def area_within(own: list[Flank]) -> float:
    """Roughly, the area of a set that has these flanks."""
    points = [np.array([flank.x, flank.y])[:, :: int(flank.side)] for flank in own]
    x, y = np.hstack([np.empty((2, 0)), *points])
    return float(np.diff(x) @ (y[:-1] + y[1:]) / 2)


def _outline(
    fuzzy_set: FuzzySet, universe: Universe, x: Floats, sides: Floats, faint: float
) -> Floats:
    """Heights at `x`, or just to the left or right of it."""
    cells = straight_cells([fuzzy_set], universe)
    if cells is None:
        true = x + universe.origin
        y = fuzzy_set.sample(np.where(sides, true + sides * np.spacing(abs(true)), true))
        return np.where(y < faint, 0.0, y)
    inner = cells.edges[1:-1]
    cell = np.where(sides < 0, np.searchsorted(inner, x), np.searchsorted(inner, x, "right"))
    start, end = cells.edges[cell], cells.edges[cell + 1]
    left, right = cells.left[0, cell], cells.right[0, cell]
    sloping = left * ((end - x) / (end - start)) + right * ((x - start) / (end - start))
    return np.asarray(np.where(left == right, left, sloping))


def _slopes(x: Floats, y: Floats, cuts: list[int], join: bool) -> list[tuple[int, int]]:
    """The first and last node of each rise or fall between `cuts`, or of each run of them."""
    found: list[tuple[int, int]] = []
    for start, stop in pairwise(cuts):
        if abs(y[stop] - y[start]) <= _ROUNDING * y[start]:
            continue
        first, last = found[-1] if found else (0, 0)
        same_way = (y[last] > y[first]) == (y[stop] > y[start])
        if join and found and same_way and x[last] == x[start]:
            found[-1] = first, stop
        else:
            found.append((start, stop))
    return found


def _covers(heights: Floats, y: Floats, shape: int) -> list[tuple[float, float, int]]:
    """The heights at which a rising flank enters and leaves each other set."""
    own = heights[shape]
    above = np.zeros((len(heights), len(y) + 2), bool)
    above[:shape, 1:-1] = heights[:shape] > own
    above[shape + 1 :, 1:-1] = heights[shape + 1 :] >= own  # of equal outlines, the last is outside
    others, node = np.nonzero(above[:, 1:] != above[:, :-1])
    lower, upper = np.maximum(node - 1, 0), np.minimum(node, len(y) - 1)
    before, after = (abs(heights[others, end] - own[end]) for end in (lower, upper))
    before[lower == upper], after[lower == upper] = 1.0, 0.0
    crossings = y[lower] * (after / (before + after)) + y[upper] * (before / (before + after))
    found = zip(
        crossings[::2].tolist(), crossings[1::2].tolist(), others[::2].tolist(), strict=True
    )
    return sorted((low, high, other) for low, high, other in found if high > low * (1 + _ROUNDING))


def _stretches(covers: list[tuple[float, float, int]], foot: float, peak: float) -> list[Stretch]:
    entered: list[tuple[float, list[tuple[int, float]]]] = [(foot, [])]
    for low, high, other in covers:
        if low > entered[-1][0] * (1 + _ROUNDING):
            entered.append((low, []))
        entered[-1][1].append((other, high))
    tops = [*(floor for floor, _ in entered[1:]), peak]
    return [
        Stretch(floor, top, sorted(leaving, key=lambda cover: -cover[1]))
        for (floor, leaving), top in zip(entered, tops, strict=True)
    ]

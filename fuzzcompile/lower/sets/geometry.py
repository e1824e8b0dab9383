"""An output's sets in; out, their cells, meshes and turning points, worked out while compiling.

Positions are measured from the universe's `origin`, unless they are called true.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.model import Definition, Hedge, Membership
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.operators import hedged
from fuzzcompile.model.shapes import Point
from fuzzcompile.model.terms import corners, degree, landmarks

Floats = NDArray[np.float64]

FAINT = 1e-200
NOISE = 1e-14
_JUMP = 1e-4


@dataclass(frozen=True, slots=True)
class Universe:
    low: float
    high: float

    @property
    def origin(self) -> float:
        """The middle of a range that is far from zero, to keep its digits; subtracting is exact."""
        middle = (self.low + self.high) / 2
        return middle if abs(middle) >= self.width else 0.0

    @property
    def far(self) -> float:
        """Beyond any position, in either direction."""
        return 2 * self.width

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def ends(self) -> tuple[float, float]:
        return self.low - self.origin, self.high - self.origin

    @property
    def grain(self) -> float:
        """The least step that is sure to move a position."""
        return max(1e-12 * self.width, 4 * float(np.spacing(max(abs(self.low), abs(self.high)))))

    def inside(self, places: Sequence[float]) -> Floats:
        """The ends, and the places that lie between them, in order."""
        return np.unique([self.low, self.high, *(x for x in places if self.low < x < self.high)])


@dataclass(frozen=True, slots=True)
class FuzzySet:
    name: str
    definition: Definition
    hedges: tuple[Hedge, ...]

    def height(self, m: Arithmetic, x: Num) -> Num:
        return hedged(m, self.hedges, degree(m, self.definition, x))

    def sample(self, x: Floats) -> Floats:
        """Heights at true positions."""
        with np.errstate(all="ignore"):
            return np.asarray(self.height(ARRAYS, x) + np.zeros_like(x), float)

    @property
    def corners(self) -> list[Point] | None:
        points = corners(self.definition)
        if points is None or set(self.hedges) - {"not"}:
            return None
        return [(x, 1 - y if len(self.hedges) % 2 else y) for x, y in points]


def sample(sets: Sequence[FuzzySet], universe: Universe, x: Floats) -> Floats:
    """The height of each set (rows) at each position (columns)."""
    return np.array([fuzzy_set.sample(x + universe.origin) for fuzzy_set in sets])


@dataclass(frozen=True, slots=True)
class Cells:
    """Stretches in which every set is one line: its heights at their left and right ends."""

    edges: Floats
    left: Floats
    right: Floats

    @property
    def raised(self) -> NDArray[np.bool_]:
        return (self.left > 0) | (self.right > 0)

    def uncrossed(self) -> "Cells":
        """Split further, so that no two lines cross within a cell."""
        found, raised = [self.edges], self.raised
        for cell, (start, end) in enumerate(zip(self.edges[:-1], self.edges[1:], strict=True)):
            pairs = np.array(list(combinations(np.flatnonzero(raised[:, cell]), 2)), int)
            if len(pairs):
                before, after = (np.diff(y[pairs, cell])[:, 0] for y in (self.left, self.right))
                crossing = before * after < 0
                share = before[crossing] / (before[crossing] - after[crossing])
                found.append(start + (end - start) * share[(share > NOISE) & (share < 1 - NOISE)])
        edges = np.unique(np.concatenate(found))
        old = np.searchsorted(self.edges, edges[:-1], "right") - 1

        def heights(x: Floats) -> Floats:
            share = (x - self.edges[old]) / np.diff(self.edges)[old]
            return np.asarray(self.left[:, old] * (1 - share) + self.right[:, old] * share)

        return Cells(edges, heights(edges[:-1]), heights(edges[1:]))


def straight_cells(sets: Sequence[FuzzySet], universe: Universe) -> Cells | None:
    shapes = [points for fuzzy_set in sets if (points := fuzzy_set.corners)]
    if len(shapes) < len(sets):
        return None
    edges = universe.inside([x for points in shapes for x, _ in points])
    left: list[Floats] = []
    right: list[Floats] = []
    for points in shapes:
        xs, ys = np.array(points, float).T
        after = np.searchsorted(xs, edges[:-1], "right")
        a, c = np.maximum(after - 1, 0), np.minimum(after, len(xs) - 1)
        run = np.where(a == c, np.inf, xs[c] - xs[a])
        for heights, x in ((left, edges[:-1]), (right, edges[1:])):
            share = (x - xs[a]) / run
            heights.append(np.where(ys[a] == ys[c], ys[a], ys[a] * (1 - share) + ys[c] * share))
    return Cells(edges - universe.origin, np.array(left), np.array(right))


def corner_heights(sets: Sequence[FuzzySet], universe: Universe) -> tuple[Floats, Floats]:
    """The true edges of `straight_cells`, and each set's height exactly there."""
    edges = universe.inside([x for fuzzy_set in sets for x, _ in fuzzy_set.corners or ()])
    return edges, np.array([fuzzy_set.sample(edges) for fuzzy_set in sets])


def _seeds(sets: Sequence[FuzzySet], universe: Universe) -> Floats:
    """Positions close enough together that no feature of a set hides between two."""
    known = [x for fuzzy_set in sets for x in landmarks(fuzzy_set.definition)]
    formulas = any(isinstance(fuzzy_set.definition, Membership) for fuzzy_set in sets)
    even = np.linspace(universe.low, universe.high, 2049 if formulas else 9)
    return universe.inside([*known, *even]) - universe.origin


def fine_mesh(
    sets: Sequence[FuzzySet], universe: Universe, tolerance: float, faint: float = FAINT
) -> Floats:
    """Edges so close that a kink between two, at any level, costs about `tolerance` of the area.

    A set that is cut at level h has an area of about h times its width, so what counts is the
    relative change in height; the mesh is therefore fine near feet and all along tails, down
    to `faint` times a set's height.
    """
    edges = _seeds(sets, universe)
    done, start, end = [edges], edges[:-1], edges[1:]
    middles = sample(sets, universe, (start + end) / 2)
    widths = (middles @ (end - start) / np.maximum(middles.max(axis=1), FAINT))[:, None]
    floor = min(faint, FAINT)
    least = np.maximum(faint * sample(sets, universe, edges).max(axis=1, keepdims=True), floor)
    while len(start):
        middle, margin = (start + end) / 2, np.minimum(universe.grain, (end - start) / 4)
        y0, y, y1 = (sample(sets, universe, x) for x in (start + margin, middle, end - margin))
        top = np.maximum(np.maximum(y0, y1), np.maximum(y, least))
        change = np.minimum((abs(y1 - y0) + 2 * abs(y0 + y1 - 2 * y)) / top, 1.0)
        spread = np.minimum(widths * np.sqrt(1 - np.log(np.minimum(top, 1))), universe.width)
        coarse = (end - start) * change * (1 + 30 * change**2) > tolerance * spread
        split = (coarse & (top > floor)).any(axis=0) & (end - start > 1e3 * universe.grain)
        done.append(middle[split])
        start, end = np.r_[start[split], middle[split]], np.r_[middle[split], end[split]]
    return np.unique(np.concatenate(done))


def turning_points(fuzzy_set: FuzzySet, universe: Universe) -> Floats:
    """Positions, with the ends, between which a set is smooth and only rises or only falls."""
    known = universe.inside(landmarks(fuzzy_set.definition)) - universe.origin
    if corners(fuzzy_set.definition):
        return known
    x = fine_mesh([fuzzy_set], universe, 1e-3)
    near = 32.0 ** -np.arange(1, 4)  # no neighbour would show a turn within the first or last step
    x = np.unique(np.r_[x, x[0] + (x[1] - x[0]) * near, x[-1] - (x[-1] - x[-2]) * near])
    y = sample([fuzzy_set], universe, x)[0]
    direction = np.sign(np.diff(y))
    if isinstance(fuzzy_set.definition, Membership):
        steps = np.arange(len(direction))
    else:  # a shape's level stretches end at landmarks; any others are rounding, or span a peak
        steps = np.flatnonzero(direction)
    found = []
    for place in np.flatnonzero(np.diff(direction[steps])):
        before, after = steps[place : place + 2]
        turn = _turn(fuzzy_set, universe, x[before : after + 2], direction[[before, after]])
        height = sample([fuzzy_set], universe, np.array([turn]))[0, 0]
        between = slice(before + 1, after + 1)
        if not np.isin(x[between][y[between] == height], known).any():
            found.append(turn)
    return np.unique([*known, *found])


def joints_of(sets: Sequence[FuzzySet], universe: Universe) -> Floats:
    """The turning points of all the sets, in order."""
    return np.unique(np.concatenate([turning_points(fuzzy_set, universe) for fuzzy_set in sets]))


def beside_jumps(sets: Sequence[FuzzySet], universe: Universe, joints: Floats) -> Floats:
    """The positions next to `joints` at which some set has quite another height."""
    heights, found = sample(sets, universe, joints), []
    for step in (-universe.grain, universe.grain):
        beside = np.clip(joints + step, *universe.ends)
        found.append(beside[(abs(sample(sets, universe, beside) - heights) > _JUMP).any(axis=0)])
    return np.concatenate(found)


def without_lone_points(sets: Sequence[FuzzySet], universe: Universe, x: Floats) -> Floats:
    """As `sample`, but a point that stands above both of its sides has no area, and is lowered."""
    heights, sides = sample(sets, universe, x), []
    for beside in (x - universe.grain, x + universe.grain):
        inside = beside == np.clip(beside, *universe.ends)
        sides.append(sample(sets, universe, beside) * inside)
    highest_side = np.maximum(*sides)
    return np.where(heights > highest_side + _JUMP, highest_side, heights)


def _turn(fuzzy_set: FuzzySet, universe: Universe, around: Floats, direction: Floats) -> float:
    """Closes in on a peak, a valley, or the end of a level stretch."""
    low, high = around[0], around[-1]
    sign = direction[0] or -direction[1]
    best = around[1]
    while high - low > 8 * universe.grain:
        x = np.linspace(low, high, 33)
        y = sign * sample([fuzzy_set], universe, x)[0]
        place = np.flatnonzero(y == y.max())[0 if direction[0] else -1]
        low, best, high = x[max(place - 1, 0)], x[place], x[min(place + 1, 32)]
    return float(best)


def gauss_nodes(edges: Floats, order: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre positions and weights, `order` of them between each pair of edges."""
    roots, weights = np.polynomial.legendre.leggauss(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + roots)).ravel(), (half * weights).ravel()


def gauss_rule(order: int) -> tuple[Floats, Floats]:
    """The same between 0 and 1."""
    return gauss_nodes(np.array([0.0, 1.0]), order)


def rounded(value: float, digits: int) -> float:
    """To so many significant digits, which keeps emitted tables short."""
    return float(f"{value:.{digits}g}")


def tidy(value: float, scale: float) -> float:
    """Without the rounding noise of the sums that gave it, which only clutters emitted code."""
    return 0.0 if abs(value) < NOISE * scale else rounded(value, 15)

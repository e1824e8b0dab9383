"""From a few curved sets to tables of what each adds to the whole figure, below any level."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fuzzcompile.kernel.precision import SINGLE, Precision
from fuzzcompile.lower.sets.cubics import SHORTEST, STEPS, Cubics, faintest, leeway
from fuzzcompile.lower.sets.faces import Members, faces
from fuzzcompile.lower.sets.geometry import FAINT, Floats, FuzzySet, Universe, fine_mesh, sample

_ERROR = 4e-6  # of the whole figure's area; all tables together may have twice this
_MOST_STEPS = 1_500_000  # in all tables together
_MOST_PIECES = 6_000
_MOST_IN_FLASH = 450  # pieces in single precision, which is for small chips: 18 kB
_MOST_RANKED = 8  # sets; the tables for every ranking grow as the cube of their number


@dataclass(frozen=True, slots=True)
class Tables:
    cubics: Cubics
    length: int  # of each table, in steps
    shares: list[list[int]]  # if sets overlap: each one's table, for each mask of stronger sets


class _Figures:
    """Area and moment, per unit of level, of each set and each face; from thin upright bars.

    Moments are about the middle of the range, where an error in the area has the least leverage.
    """

    def __init__(self, sets: tuple[FuzzySet, ...], universe: Universe, faint: float) -> None:
        edges = fine_mesh(sets, universe, 8e-6, faint)
        x, dx = (edges[:-1] + edges[1:]) / 2, np.diff(edges)
        self.width, self.faint = universe.width, faint
        self.heights = sample(sets, universe, x)
        self.heights[self.heights < faint / 1e10] = 0.0
        self.weights = np.array([dx, dx * (x - sum(universe.ends) / 2)])
        # A slight bias keeps rounding from shuffling curves that run together.
        self.faces = faces(self.heights * (1 + 1e-11 * np.arange(len(sets)))[:, None])

    def _under(self, curve: int, columns: slice, levels: Floats) -> Floats:
        order = np.argsort(self.heights[curve, columns], kind="stable")
        y, weights = self.heights[curve, columns][order], self.weights[:, columns][:, order]
        below, above = np.zeros((2, 2, len(y) + 1))
        below[:, 1:] = np.cumsum(weights * y, axis=1)
        above[:, :-1] = np.cumsum(weights[:, ::-1], axis=1)[:, ::-1]
        place = np.searchsorted(y, levels)
        return below.take(place, axis=1) / levels + above.take(place, axis=1)

    def of_sets(self, levels: Floats) -> Floats:
        return np.array([self._under(n, slice(None), levels) for n in range(len(self.heights))])

    def of_faces(self, levels: Floats) -> Floats:
        result = np.zeros((len(self.faces), 2, len(levels)))
        for total, strips in zip(result, self.faces.values(), strict=True):
            for strip in strips:
                columns = slice(strip.start, strip.stop)
                total += self._under(strip.upper, columns, levels)
                if strip.lower is not None:
                    total -= self._under(strip.lower, columns, levels)
        return result


def _fit(
    figures: _Figures, sums: Floats | None, owners: list[int], precision: Precision
) -> tuple[Cubics, int] | None:
    """A table for each row of `sums` over the faces, or else for each set; and their length."""

    def values(depths: Floats) -> tuple[Floats, Floats, Floats]:
        """The tables' true values, the error that each may have, and its slack at a kink."""
        levels = np.exp(-(depths**2))
        own = figures.of_sets(levels)
        true = own if sums is None else np.tensordot(sums, figures.of_faces(levels), 1)
        # Errors add up, a table for each set. The shares make up the whole figure, and no set is
        # larger than that.
        part = np.maximum(true[:, :1] + own[owners, :1] / len(own), 1e-300)
        allowed = _ERROR * leeway(precision) * part * [[1.0], [figures.width / 2]]
        # Few tables are near a kink at once, so there the error may be a share of the whole set.
        return true, allowed, np.maximum(own[owners, :1] / part, 1.0)

    if len(owners) * STEPS * 3 > _MOST_STEPS:
        return None
    depths = np.linspace(1.0, math.sqrt(-math.log(figures.faint)), 83)
    true, allowed, _ = values(depths)
    moving = (abs(true - true[..., -1:]) > allowed / 4).any(axis=(0, 1))
    length = math.ceil(depths[np.flatnonzero(moving).max(initial=-1) + 1] * STEPS) + SHORTEST
    if len(owners) * length > _MOST_STEPS:
        return None
    cubics, most = Cubics(), _MOST_IN_FLASH if precision is SINGLE else _MOST_PIECES
    for true, allowed, slack in zip(*values(np.arange(length) / STEPS), strict=True):
        if cubics.add(true, allowed, slack) is None or len(cubics.rows) > most:
            return None
    return cubics, length


def _shares(count: int, face_list: list[Members]) -> tuple[Floats, list[int], list[list[int]]]:
    """A face belongs to its strongest member, so a set's share depends on which sets outrank it.

    Gives each distinct share as a sum of faces, its owner, and the share for each set and each
    bit mask of the other sets.
    """
    shares: dict[tuple[int, tuple[bool, ...]], int] = {}
    choices: list[list[int]] = [[] for _ in range(count)]
    for shape in range(count):
        others = [other for other in range(count) if other != shape]
        for mask in range(2 ** len(others)):
            stronger = {other for bit, other in enumerate(others) if mask >> bit & 1}
            mine = tuple(shape in face and stronger.isdisjoint(face) for face in face_list)
            choices[shape].append(shares.setdefault((shape, mine), len(shares)))
    return np.array([mine for _, mine in shares], float), [shape for shape, _ in shares], choices


@lru_cache(maxsize=16)  # a module lowers the same output for each of its machines
def tabulate(
    sets: tuple[FuzzySet, ...], universe: Universe, overlapping: bool, precision: Precision
) -> Tables | None:
    """Tables for the sets, or for their shares of their union; None if they would be too large."""
    if overlapping and len(sets) > _MOST_RANKED:
        return None
    figures = _Figures(sets, universe, max(faintest(precision), FAINT))
    if not figures.faces:
        return None
    every_set = None, list(range(len(sets))), list[list[int]]()
    sums, owners, choices = _shares(len(sets), list(figures.faces)) if overlapping else every_set
    fitted = _fit(figures, sums, owners, precision)
    return fitted and Tables(*fitted, choices)

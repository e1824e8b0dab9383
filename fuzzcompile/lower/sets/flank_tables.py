"""From a curved flank to a table of the area and moment under it, below any level.

Both are measured outwards from the flank's peak. Depth is counted from the peak too, which leaves
no kink there.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.precision import Precision
from fuzzcompile.lower.sets.cubics import STEPS, Cubics, faintest, leeway
from fuzzcompile.lower.sets.flanks import Flank
from fuzzcompile.lower.sets.geometry import Floats, FuzzySet, Universe, sample
from fuzzcompile.model.arithmetic import Num

_ERROR = 1e-6  # of the flank's own area
_SLACK = 5.0
_LEAST_DEPTH = 6.0  # a shallower flank is stretched to this, so that it has enough steps


class Place(NamedTuple):
    """Where to find a flank's table, and how to come from a level to a depth in it."""

    first: Num
    log_peak: Num
    span: Num  # of logarithms, past which nothing changes
    scale: Num


def below(
    b: Builder, read: Callable[[Num, Num], tuple[Num, Num]], place: Place, level: Num
) -> tuple[Num, Num]:
    """The area and moment under a flank, below a level."""
    log_level = b.call("log", b.maximum(level, b.precision.least))
    square = b.minimum(b.maximum(b.hint(place.log_peak - log_level, "depth"), 0.0), place.span)
    depth = b.hint(b.call("sqrt", b.hint(square, "depth")) * place.scale, "depth")
    area, moment = read(place.first, depth)
    return b.hint(level * area, "under"), b.hint(level * moment, "under_moment")


def fitted(
    cubics: Cubics, flank: Flank, fuzzy_set: FuzzySet, universe: Universe, precision: Precision
) -> Place | None:
    """Adds the flank's table to `cubics`. None if cubics cannot follow it."""
    error = _ERROR * leeway(precision)
    if (flank.y - np.minimum.accumulate(flank.y)).max() > error * flank.y[0]:
        return None  # a formula has a ripple too fine for its turning points to have been found
    under = _Under(flank, fuzzy_set, universe)
    # Below a last upright part, such as the end of the range, nothing changes.
    lowest = max(flank.y[np.argmax(flank.x == flank.x[-1])], faintest(precision))
    depths = np.linspace(0.0, math.sqrt(max(math.log(flank.y[0] / lowest), 1e-12)), 65)

    def allowed(true: Floats) -> Floats:
        return np.asarray((error * true[0] + universe.grain) * [[1.0], [universe.width]])

    true = under.per_level(depths)
    moving = (abs(true - true[:, -1:]) > allowed(true) / 4).any(axis=0)
    deepest = float(depths[np.flatnonzero(moving).max(initial=0) + 1])
    steps = math.ceil(max(deepest, _LEAST_DEPTH) * STEPS)
    true = under.per_level(np.linspace(0.0, deepest, steps + 1))
    first = cubics.add(true, allowed(true), _SLACK)
    if first is None:
        return None
    return Place(first, math.log(flank.y[0]), deepest**2, steps / STEPS / deepest)


class _Under:
    """Integrals under a flank, by Gauss's rule between its points."""

    def __init__(self, flank: Flank, fuzzy_set: FuzzySet, universe: Universe) -> None:
        self._flank, self._set, self._universe = flank, fuzzy_set, universe
        self._u = abs(flank.x - flank.x[0])
        logs = np.log(np.maximum(np.minimum.accumulate(flank.y), 1e-300))
        self._depths = np.sqrt(logs[0] - logs)
        cells = self._between(self._u[:-1], self._u[1:], np.exp(logs[:-1]))
        self._beyond = np.cumsum(np.c_[cells, [0.0, 0.0]][:, ::-1], axis=1)[:, ::-1]

    def _between(self, start: Floats, end: Floats, cap: Floats) -> Floats:
        half = (end - start) / 2
        u = start + half * (1 + np.array([[-1.0], [1.0]]) / math.sqrt(3))
        x = self._flank.x[0] + self._flank.side * u
        y = half * np.minimum(sample([self._set], self._universe, x)[0], cap)
        return np.array([y.sum(axis=0), (y * u).sum(axis=0)])

    def per_level(self, depths: Floats) -> Floats:
        """Area and moment, over the level. An error in where the level cuts has little effect."""
        levels = self._flank.y[0] * np.exp(-(depths**2))
        cut = np.interp(depths, self._depths, self._u)
        node = np.minimum(np.searchsorted(self._u, cut), len(self._u) - 1)
        tail = self._between(cut, self._u[node], levels) + self._beyond[:, node]
        return np.asarray(np.array([cut, cut**2 / 2]) + tail / levels)

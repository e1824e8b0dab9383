"""One input's values and their memberships of a cluster in; out, a shape for their envelope."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.wording import rounded
from fuzzcompile.model import Shape
from fuzzcompile.model.accuracy import significant
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import degree

# Shapes are fitted where the input's range is 0..1.
_GRID = np.linspace(0.0, 1.0, 1000)
_NARROWEST, _WIDEST, _FARTHEST = 1e-3, 1e3, 1e3
_HALF_WIDTH = 1.1774  # of a Gaussian at degree 0.5, in sigmas
_DIGITS = 4


def convex_envelope(values: Floats, memberships: Floats) -> tuple[Floats, Floats]:
    """The points at which a cut ends, scaled to peak at 1. Straight lines join them."""
    places, groups = np.unique(values, return_inverse=True)
    tops = np.zeros(len(places))
    np.maximum.at(tops, groups, memberships / memberships.max())
    from_left, from_right = np.maximum.accumulate(tops), np.maximum.accumulate(tops[::-1])[::-1]
    ends = tops == np.minimum(from_left, from_right)
    return places[ends], tops[ends]


def fitted_set(values: Floats, memberships: Floats, kind: str) -> Shape:
    low, extent = float(values.min()), float(np.ptp(values)) or 1.0
    heights = np.interp(_GRID, *convex_envelope((values - low) / extent, memberships))
    return SHAPE_FITS[kind](heights, low, extent)


def position(shape: Shape, values: Floats) -> float:
    """What orders an input's sets: the middle of the top, or a sigmoid's centroid."""
    if shape.kind != "sigmoid":
        return float(np.mean(shape.parameters[::2]))
    return float(np.average(values, weights=degree(ARRAYS, shape, values) + 1e-300))


def _solve(
    heights: Floats,
    shape: Callable[..., Shape],
    start: list[float],
    lows: list[float],
    highs: list[float],
) -> list[float]:
    def misses(parameters: Floats) -> Floats:
        return np.asarray(degree(ARRAYS, shape(*parameters), _GRID) - heights)

    found = least_squares(misses, np.clip(start, lows, highs), bounds=(lows, highs), max_nfev=100)
    return [float(value) for value in found.x]


def _place(share: float, low: float, extent: float) -> float:
    return rounded(low + share * extent, extent / 10**_DIGITS)


def _cut(heights: Floats, level: float) -> Floats:
    return np.asarray(_GRID[heights >= level * heights.max()][[0, -1]])


def _gaussian(heights: Floats, low: float, extent: float) -> Shape:
    left, right = _cut(heights, 0.5)
    # Starting from the centroid would miss a narrow peak that has a long low tail.
    mean, sigma = _solve(
        heights,
        lambda *parameters: Shape("gaussian", parameters),
        [(left + right) / 2, (right - left) / 2 / _HALF_WIDTH],
        [-_FARTHEST, _NARROWEST],
        [_FARTHEST, _WIDEST],
    )
    return Shape("gaussian", (_place(mean, low, extent), significant(sigma * extent, _DIGITS)))


def _gaussian2(heights: Floats, low: float, extent: float) -> Shape:
    (start, end), (left, right) = _cut(heights, 0.95), _cut(heights, 0.5)
    # The top is fitted by its length, so that the flanks cannot cross.
    start, rise, length, fall = _solve(
        heights,
        lambda at, rise, length, fall: Shape("gaussian2", (at, rise, at + length, fall)),
        [
            start,
            (start - left) / _HALF_WIDTH + 0.05,
            end - start,
            (right - end) / _HALF_WIDTH + 0.05,
        ],
        [-1.0, _NARROWEST, 0.0, _NARROWEST],
        [2.0, _WIDEST, 3.0, _WIDEST],
    )
    start, end = _place(start, low, extent), _place(start + length, low, extent)
    rise, fall = (significant(sigma * extent, _DIGITS) for sigma in (rise, fall))
    return Shape("gaussian2", (start, rise, end, fall))


def _sigmoid(heights: Floats, low: float, extent: float) -> Shape:
    left, right = _cut(heights, 0.5)
    sign = 1.0 if heights @ (_GRID - 0.5) >= 0 else -1.0
    centre, steepness = _solve(
        heights,
        lambda centre, steepness: Shape("sigmoid", (centre, sign * steepness)),
        [left if sign > 0 else right, 5.0],
        [-_FARTHEST, 1 / _WIDEST],
        [_FARTHEST, 1 / _NARROWEST],
    )
    slope = significant(sign * steepness / extent, _DIGITS)
    return Shape("sigmoid", (_place(centre, low, extent), slope))


SHAPE_FITS = {"gaussian": _gaussian, "gaussian2": _gaussian2, "sigmoid": _sigmoid}

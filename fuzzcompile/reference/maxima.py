"""An aggregated set and its smooth pieces in; out, the stretches and points where it is highest."""

import numpy as np

from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import TIE
from fuzzcompile.reference.sets import Union, spaced

_SHARES = np.linspace(0, 1, 33)


def highest(union: Union, starts: Num, ends: Num) -> tuple[Num, Num]:
    """Their starts and ends, which are equal for a point. Empty if the set has no height."""
    x = spaced(starts, ends, _SHARES)
    heights = union(x)
    flat = _is_flat(union, x, heights)
    peaks = _peaks(union, x[~flat], heights[~flat])
    everywhere = np.unique(np.concatenate([x.ravel(), union.marks, peaks]))
    levels = union(everywhere)
    if not levels.max() > 0:
        return starts[:0], ends[:0]
    threshold = levels.max() * (1 - TIE)
    plateaus = flat & (heights.max(axis=1) >= threshold)
    # Each run of neighbouring points at the top is one summit.
    tops = np.flatnonzero(levels >= threshold)
    runs = np.split(tops, np.flatnonzero(np.diff(tops) > 1) + 1)
    on_plateau = np.isin(everywhere, x[plateaus])
    points = [
        _summit(union, everywhere[run], levels[run]) for run in runs if not on_plateau[run].any()
    ]
    return np.append(starts[plateaus], points), np.append(ends[plateaus], points)


def _is_flat(union: Union, x: Num, heights: Num) -> Num:
    """Which pieces are level, and not merely very short or far along a saturating curve."""
    slack = TIE * heights.max(axis=1)
    level = np.ptp(heights, axis=1) <= slack
    long = x[:, -1] - x[:, 0] > 10 * TIE * (union.high - union.low)
    middle = len(_SHARES) // 2
    independent = abs(union(x[:, middle], sag=1e-9) - heights[:, middle]) <= slack
    return level & long & independent


def _peaks(union: Union, x: Num, heights: Num) -> Num:
    """Closes in on every local maximum that the rows of samples show."""
    padded = np.pad(heights, ((0, 0), (1, 1)))
    rows, columns = np.nonzero((heights > padded[:, :-2]) & (heights >= padded[:, 2:]))
    for _ in range(9):
        before, after = np.maximum(columns - 1, 0), np.minimum(columns + 1, len(_SHARES) - 1)
        x = spaced(x[rows, before], x[rows, after], _SHARES)
        rows, columns = np.arange(len(x)), union(x).argmax(axis=1)
    return x[rows, columns]


def _summit(union: Union, x: Num, levels: Num) -> Num:
    """The highest of neighbouring points. A curve that is still rising peaks at the range's end."""
    best = x[levels == levels.max()]
    if (best[0] == union.low) != (best[-1] == union.high):
        return best[0] if best[0] == union.low else best[-1]
    return (best[0] + best[-1]) / 2

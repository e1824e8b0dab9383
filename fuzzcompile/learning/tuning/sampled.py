"""An output's fired sets for many rows in; out, its value, with integrals taken on a few points.

Close enough to steer a search, and far quicker to set up than the exact integral.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.model import Definition, Hedge, Output
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import MAXIMA, S_NORMS, T_NORMS, TIE, hedged
from fuzzcompile.model.terms import degree, has_only_singletons, landmarks, singleton_position

POINTS = 96


class FiredSet(NamedTuple):
    term: str
    hedges: tuple[Hedge, ...]
    implication: str
    strength: Floats


def defuzzified(
    output: Output, definitions: Mapping[str, Definition], fired: Sequence[FiredSet], rows: int
) -> Floats:
    """NaN where the joined set is empty."""
    assert output.range and output.aggregation
    low, high = output.range
    if has_only_singletons(output):
        positions = np.unique(np.array(list(map(singleton_position, definitions.values()))))
        places, step = positions[(low <= positions) & (positions <= high)], 0.0
    else:
        step = (high - low) / POINTS
        places = low + step * (np.arange(POINTS) + 0.5)
        if output.defuzzifier in MAXIMA:  # a peak between two points would lose to a lower one
            marks = [mark for shape in definitions.values() for mark in landmarks(shape)]
            places = np.union1d(places, np.clip([low, high, *marks], low, high))
    if not len(places):
        return np.full(rows, np.nan)
    heights = {term: degree(ARRAYS, shape, places) for term, shape in definitions.items()}
    union = np.zeros((len(places), rows))
    for term, hedges, implication, strength in fired:
        height = np.broadcast_to(hedged(ARRAYS, hedges, heights[term]), places.shape)
        if len(inside := np.flatnonzero(height)):
            part = slice(inside[0], inside[-1] + 1)
            implied = T_NORMS[implication](ARRAYS, strength, height[part, None])
            union[part] = S_NORMS[output.aggregation](ARRAYS, union[part], implied)
    area = union.sum(axis=0)
    return np.where(area > 0, _summary(output.defuzzifier, places, step, union, area), np.nan)


def _summary(method: str, places: Floats, step: float, union: Floats, area: Floats) -> Floats:
    if method == "centroid":
        return places @ union / area
    if method == "bisector":
        excess = union.cumsum(axis=0) - area / 2
        cell, rows = np.argmax(excess >= 0, axis=0), np.arange(len(area))
        return np.asarray(places[cell] + step * (0.5 - excess[cell, rows] / union[cell, rows]))
    top = union >= union.max(axis=0) * (1 - TIE)
    if method == "mean_of_maxima":
        return np.asarray(places @ top / top.sum(axis=0))
    if method == "smallest_of_maxima":
        return np.asarray(places[np.argmax(top, axis=0)])
    return np.asarray(places[::-1][np.argmax(top[::-1], axis=0)])

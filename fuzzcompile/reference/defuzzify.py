"""An aggregated set or weighted points in; out, one number, or None with nothing to weigh."""

from collections.abc import Mapping

import numpy as np
from numpy.polynomial.legendre import Legendre

from fuzzcompile.model import Sampling
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import MAXIMA, TIE
from fuzzcompile.model.sampling import sample_places, sample_weights
from fuzzcompile.reference.maxima import highest
from fuzzcompile.reference.sets import MAX_STRETCHES, Union, spaced

# Lobatto's rule includes a cell's ends, so it cannot overlook a steep tail that starts at one.
_POLYNOMIAL = Legendre.basis(8)
_ROOTS = np.array([-1.0, *_POLYNOMIAL.deriv().roots().real, 1.0])  # complex since NumPy 2.5
_NODES, _WEIGHTS = (_ROOTS + 1) / 2, 1 / (8 * 9 * _POLYNOMIAL(_ROOTS) ** 2)
_ACCURACY = 1e-14  # of each cell, as a share of the whole area


def of_set(defuzzifier: str, union: Union) -> float | None:
    starts, ends = union.pieces()
    if defuzzifier in MAXIMA:
        return _of_maxima(defuzzifier, *highest(union, starts, ends))
    starts, ends = _cells(union, starts, ends)
    areas, moments = _integrals(union, starts, ends)
    if not areas.sum() > 0:
        return None
    if defuzzifier == "centroid":
        return float(moments.sum() / areas.sum())
    return _bisector(union, starts, ends, areas)


def of_points(defuzzifier: str, weighted: Mapping[float, Num]) -> float | None:
    places = np.array(sorted(at for at, mass in weighted.items() if mass > 0))
    masses = np.array([weighted[at] for at in places])
    if not len(places):
        return None
    if defuzzifier in MAXIMA:
        tops = places[masses >= masses.max() * (1 - TIE)]
        return _of_maxima(defuzzifier, tops, tops)
    if defuzzifier == "centroid":
        return float((places * masses).sum() / masses.sum())
    past_half = 2 * masses.cumsum() / masses.sum() - 1
    return float(places[np.argmax(past_half >= -TIE)] + places[np.argmax(past_half > TIE)]) / 2


def of_samples(defuzzifier: str, union: Union, sampling: Sampling) -> float | None:
    x = sample_places(sampling, union.low, union.high)
    masses = union.at_samples(x) * sample_weights(sampling, defuzzifier)
    if not masses.sum() > 0:
        return None
    if defuzzifier == "bisector":
        past_half = 2 * masses.cumsum() / masses.sum() - 1
        if sampling.scheme == "midpoints":
            return float(x[abs(past_half) <= abs(past_half).min() + TIE].mean())
        first = int(np.argmax(past_half >= (-TIE if sampling.scheme == "matlab" else TIE)))
        return float(x[max(first, 1) if sampling.scheme == "trapezoids" else first])
    if sampling.scheme == "matlab" and defuzzifier in ("smallest_of_maxima", "largest_of_maxima"):
        tops = x[masses >= masses.max() * (1 - TIE)]
        best = abs(tops).max() if defuzzifier == "largest_of_maxima" else abs(tops).min()
        return float(tops[abs(abs(tops) - best) <= TIE * (union.high - union.low)][0])
    return of_points(defuzzifier, dict(zip(x.tolist(), masses, strict=True)))


def _of_maxima(defuzzifier: str, starts: Num, ends: Num) -> float | None:
    if not len(starts):
        return None
    if defuzzifier == "smallest_of_maxima":
        return float(starts.min())
    if defuzzifier == "largest_of_maxima":
        return float(ends.max())
    lengths = ends - starts
    return float(np.average((starts + ends) / 2, weights=lengths if lengths.any() else None))


def _integrals(union: Union, starts: Num, ends: Num) -> tuple[Num, Num]:
    """The area and the moment of each cell."""
    x = spaced(starts, ends, _NODES)
    masses = union(x) * _WEIGHTS * (ends - starts)[:, None]
    return masses.sum(axis=1), (masses * x).sum(axis=1)


def _cells(union: Union, starts: Num, ends: Num) -> tuple[Num, Num]:
    """Splits pieces until splitting no longer changes their integrals."""
    settled, settled_area = [], np.longdouble(0)
    areas, moments = _integrals(union, starts, ends)
    reach = max(abs(union.low), abs(union.high))
    while len(starts):
        edges = spaced(starts, ends, np.linspace(0, 1, 5))
        starts, ends = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        fine_areas, fine_moments = _integrals(union, starts, ends)
        errors = abs(fine_areas.reshape(-1, 4).sum(axis=1) - areas)
        errors += abs(fine_moments.reshape(-1, 4).sum(axis=1) - moments) / reach
        rough = np.repeat(errors > _ACCURACY * (settled_area + fine_areas.sum()), 4)
        rough &= (ends - starts > union.resolution) & (rough.sum() < MAX_STRETCHES)
        settled.append((starts[~rough], ends[~rough]))
        settled_area += fine_areas[~rough].sum()
        starts, ends = starts[rough], ends[rough]
        areas, moments = fine_areas[rough], fine_moments[rough]
    starts, ends = np.concatenate(settled, axis=1)
    return np.sort(starts), np.sort(ends)


def _bisector(union: Union, starts: Num, ends: Num, areas: Num) -> float:
    half = areas.sum() / 2
    excess = areas.cumsum() - half  # at the end of each cell
    balanced = abs(excess) <= TIE * half
    if (gap := balanced & (areas == 0)).any():
        return float(starts[gap].min() + ends[gap].max()) / 2
    if balanced.any():
        return float(ends[balanced].min() + ends[balanced].max()) / 2
    cell = np.argmax(excess > 0)
    wanted = areas[cell] - excess[cell]
    bracket = np.array([starts[cell], ends[cell]])
    for _ in range(10):
        x = spaced(bracket[:1], bracket[1:], np.linspace(0, 1, 33))[0]
        short = (_integrals(union, np.full_like(x, starts[cell]), x)[0][1:-1] < wanted).sum()
        bracket = x[short : short + 2]
    return float(bracket.mean())

"""Points in; out, each point's membership of each cluster, with the fuzzifier m = 2."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.cluster.swarm import minimise

_ROUNDS = 1000
_RESTARTS = 4
_SETTLED = 0.005  # the Frobenius norm of the change in the memberships
_TINY = 1e-200
_MOST_ELONGATED = 1e8  # the ratio of a cluster's greatest variance to its least


def fuzzy_c_means(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """A row for each cluster, and a column for each point."""
    return _memberships(_alternate(points, _scattered(points, count, random), _euclidean))


def gustafson_kessel(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """Each cluster measures distance by its own covariance, scaled to unit volume."""
    # The method does not depend on units, but the limit on elongation would.
    spreads = points.std(axis=0)
    points = points[:, spreads > 0] / spreads[spreads > 0] if spreads.any() else points
    # It has many more local optima than fuzzy c-means.
    starts = [fuzzy_c_means(points, count, random)]
    starts += [_scattered(points, count, random) for _ in range(_RESTARTS)]
    ends = (_alternate(points, start, _adaptive) for start in starts)
    return _memberships(min(ends, key=_objective))


def swarm_c_means(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """The objective of fuzzy c-means, searched by particles that each hold all the centres."""

    def objective(position: Floats) -> float:
        return _objective(_euclidean(points, position.reshape(count, -1)))

    lows, highs = np.tile(points.min(axis=0), count), np.tile(points.max(axis=0), count)
    best = minimise(objective, lows, highs, random)
    return _memberships(_euclidean(points, best.reshape(count, -1)))


CLUSTERINGS = {"fcm": fuzzy_c_means, "gk": gustafson_kessel, "fst-pso": swarm_c_means}


def _scattered(points: Floats, count: int, random: np.random.Generator) -> Floats:
    start = random.random((count, len(points)))
    return np.asarray(start / start.sum(axis=0))


def _alternate(
    points: Floats, memberships: Floats, measure: Callable[[Floats, Floats, Floats], Floats]
) -> Floats:
    """The squared distances at which centres and memberships agree."""
    for _ in range(_ROUNDS):
        weights = memberships**2 + _TINY
        weights /= weights.sum(axis=1, keepdims=True)
        distances = measure(points, weights @ points, weights)
        before, memberships = memberships, _memberships(distances)
        if np.linalg.norm(memberships - before) < _SETTLED:
            break
    return distances


def _objective(squared_distances: Floats) -> float:
    """The sum of squared memberships times squared distances, under the best memberships."""
    return float((_memberships(squared_distances) ** 2 * squared_distances).sum())


def _memberships(squared_distances: Floats) -> Floats:
    nearness = 1 / np.maximum(squared_distances, _TINY)
    return np.asarray(nearness / nearness.sum(axis=0))


def _euclidean(points: Floats, centres: Floats, _weights: Floats | None = None) -> Floats:
    return np.asarray(cdist(centres, points, "sqeuclidean"))


def _adaptive(points: Floats, centres: Floats, weights: Floats) -> Floats:
    distances = np.empty_like(weights)
    for cluster, centre in enumerate(centres):
        offsets = points - centre
        variances, axes = np.linalg.eigh((offsets.T * weights[cluster]) @ offsets)
        variances = np.maximum(variances, variances[-1] / _MOST_ELONGATED + _TINY)
        distances[cluster] = (offsets @ axes) ** 2 @ (np.exp(np.log(variances).mean()) / variances)
    return distances

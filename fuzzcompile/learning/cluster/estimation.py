"""Numeric samples in; out, the sets and consequents of one rule for each cluster."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.cluster.clustering import CLUSTERINGS
from fuzzcompile.learning.cluster.envelope import fitted_set
from fuzzcompile.learning.regressor.scaled import Scaled, standardise
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Shape
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import curve

_SAMPLES_FOR_CLUSTERS = 10_000
_RIDGE = 1e-7  # for each sample; overlapping rules make the global system all but singular


@dataclass(frozen=True, slots=True)
class Method:
    rules: int
    order: int
    clustering: str
    shape: str
    least_squares: str
    seed: int


@dataclass(frozen=True, slots=True)
class Estimate:
    sets: list[list[Shape]]  # for each rule and input
    coefficients: Floats  # for each rule, over the basis of `data`
    data: Scaled

    def shares(self, x: Floats) -> Floats:
        return _shares(self.sets, x)

    def predict(self, x: Floats) -> Floats:
        data = self.data
        basis = np.vstack([np.ones(len(x)), ((x - data.means) / data.scales).T])
        outputs = (self.shares(x) * (self.coefficients @ basis)).sum(axis=0)
        return np.asarray(data.y_mean + data.y_scale * outputs)


def estimate(samples: Samples, method: Method) -> Estimate:
    """The samples come shuffled, since only the first of very many are clustered."""
    x, y = samples.x[:_SAMPLES_FOR_CLUSTERS], samples.y[:_SAMPLES_FOR_CLUSTERS]
    points = np.column_stack([x, y])
    # One scale for all coordinates changes no membership, and keeps the squares finite.
    points = (points - points.mean(axis=0)) / (np.ptp(points, axis=0).max() or 1.0)
    random = np.random.default_rng(method.seed)
    memberships = CLUSTERINGS[method.clustering](points, method.rules, random)
    sets = [[fitted_set(values, each, method.shape) for values in x.T] for each in memberships]
    data = standardise(samples)
    return Estimate(sets, _consequents(_shares(sets, samples.x), data, method), data)


def _shares(sets: list[list[Shape]], x: Floats) -> Floats:
    """Each rule's least degree, as a share of all the rules'; by logarithms, against underflow."""
    logs = [np.min(list(map(_log_degree, shapes, x.T)), axis=0) for shapes in sets]
    return np.asarray(softmax(logs, axis=0))


def _log_degree(shape: Shape, values: Floats) -> Floats:
    kind = curve(shape)
    assert kind and kind.log_degree
    return np.asarray(kind.log_degree(ARRAYS, values, *shape.parameters))


def _consequents(shares: Floats, data: Scaled, method: Method) -> Floats:
    basis = data.basis if method.order else data.basis[:1]
    coefficients = np.zeros((len(shares), len(data.basis)))
    if method.least_squares == "global":
        design = (shares[:, None] * basis).reshape(-1, len(data))
        solution = _ridge(design, data.y, np.ones(len(data))).reshape(len(shares), -1)
    else:
        solution = np.array([_ridge(basis, data.y, weights) for weights in shares])
    coefficients[:, : len(basis)] = solution
    return coefficients


def _ridge(design: Floats, y: Floats, weights: Floats) -> Floats:
    weighted = design * (weights / (weights.sum() or 1.0))
    system = weighted @ design.T + _RIDGE * np.eye(len(design))
    return np.asarray(np.linalg.solve(system, weighted @ y), float)

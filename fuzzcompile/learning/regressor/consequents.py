"""Rule shares in; out, the linear consequents that fit best, by penalised least squares.

The penalty draws each rule's coefficient towards the mean of all the rules' coefficients for that
input, so that where the data say little the model falls back on plain linear regression.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.learning.regressor.premises import Premises
from fuzzcompile.learning.regressor.scaled import Scaled

_LEAST_NOISE = 1e-8  # keeps the system definite when the fit is exact and inputs are collinear
_SLOPE_VARIANCE = 1.0  # expected of a standardised slope
_PROBABLE_SPREAD = 0.1


@dataclass(frozen=True)
class Penalty:
    """What is believed of the coefficients. Their columns are the intercept, then each input."""

    noise: float  # the variance of the errors
    spreads: Floats  # for each column, its variance from rule to rule
    free: Flags  # for each rule and column; the others are held at 0

    @staticmethod
    def initial(rules: int, inputs: int, noise: float = 0.1) -> "Penalty":
        free = np.ones((rules, inputs + 1), bool)
        return Penalty(noise, np.full(inputs + 1, _PROBABLE_SPREAD), free)

    @cached_property
    def matrix(self) -> Floats:
        rules, columns = self.free.shape
        mean = np.full((rules, rules), 1 / rules)
        apart = np.kron(np.eye(rules) - mean, np.diag(1 / self.spreads))
        common = np.kron(mean / rules, np.eye(columns) / _SLOPE_VARIANCE)
        return np.asarray(self.noise * (apart + common))


@dataclass(frozen=True)
class Fit:
    """Premises with their best consequents, and what it took to find them."""

    premises: Premises
    penalty: Penalty
    coefficients: Floats  # for each rule and column
    shares: Floats
    errors: Floats  # output less target, for each sample
    system: Floats  # the normal equations of the free coefficients
    loss: float  # squared errors and penalty

    @property
    def allowance(self) -> float:
        """What a part must save to stay: more than chance would, and enough to be worth reading."""
        return max(4 * self.penalty.noise, 0.004 * self.loss, 1e-7 * len(self.errors))

    def predict(self, data: Scaled) -> Floats:
        outputs = self.premises.shares(data) * (self.coefficients @ data.basis)
        return np.asarray(outputs.sum(axis=0))


def fit_consequents(premises: Premises, penalty: Penalty, data: Scaled) -> Fit:
    shares = premises.shares(data)
    design = (shares[:, None] * data.basis).reshape(-1, len(data))
    free, matrix = penalty.free.ravel(), penalty.matrix
    if not free.all():
        design, matrix = design[free], matrix[free][:, free]
    system, right = design @ design.T + matrix, design @ data.y
    _, solution, failed = dposv(system, right)
    if failed:
        solution = np.linalg.lstsq(system, right, rcond=None)[0]
    coefficients = np.zeros(penalty.free.shape)
    coefficients[penalty.free] = solution
    errors = solution @ design - data.y
    loss = float(errors @ errors + solution @ matrix @ solution)
    return Fit(premises, penalty, coefficients, shares, errors, system, loss)


def reweigh(fit: Fit, data: Scaled, rounds: int = 2) -> Fit:
    """The fit under the penalty that the data make most probable (MacKay's evidence updates)."""
    for _ in range(rounds):
        penalty, (rules, columns) = fit.penalty, fit.coefficients.shape
        free = penalty.free.ravel()
        inverse = np.zeros((free.size, free.size))
        inverse[np.ix_(free, free)] = np.linalg.inv(fit.system)
        determined = free.sum() - (inverse * penalty.matrix).sum()
        used = determined + 0.5 * np.count_nonzero(fit.premises.sharpness > 0.1)
        noise = fit.errors @ fit.errors / max(len(data) - used, 0.25 * len(data))
        spreads = penalty.spreads
        if rules > 1:
            blocks = np.einsum("kjlj->jkl", inverse.reshape(rules, columns, rules, columns))
            doubt = np.einsum("jkk->j", blocks) - blocks.sum(axis=(1, 2)) / rules
            counts = np.maximum(rules - 1 - penalty.noise * doubt / spreads, 0.0)
            squares = rules * fit.coefficients.var(axis=0)
            # A few rules say little of one column, so each borrows from all the others.
            pooled = (squares.sum() + 0.01 * _PROBABLE_SPREAD) / (counts.sum() + 0.01)
            spreads = np.clip((squares + 0.5 * pooled) / (counts + 0.5), 1e-5, 10.0)
        penalty = replace(penalty, noise=max(float(noise), _LEAST_NOISE), spreads=spreads)
        fit = fit_consequents(fit.premises, penalty, data)
    return fit


def drop_coefficients(fit: Fit, data: Scaled, allowance: float) -> Fit:
    """Holds slopes at 0, the cheapest first, while each adds at most `allowance` to the loss."""
    free = fit.penalty.free.copy()
    rules, columns = free.nonzero()
    values, inverse = fit.coefficients[free], np.linalg.inv(fit.system)
    left = np.flatnonzero(columns > 0)
    while len(left):
        costs = values[left] ** 2 / np.maximum(inverse[left, left], 1e-300)
        if costs.min() > allowance:
            break
        gone = left[costs.argmin()]
        effect = inverse[gone] / inverse[gone, gone]
        values, inverse = values - values[gone] * effect, inverse - np.outer(inverse[gone], effect)
        free[rules[gone], columns[gone]] = False
        left = left[left != gone]
    return fit_consequents(fit.premises, replace(fit.penalty, free=free), data)

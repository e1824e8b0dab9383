"""A fit in; out, the fit whose sets have moved to lower its loss. Shared sets move as one.

This is variable projection: the consequents are solved exactly at every step, so L-BFGS moves only
centres and widths, and the gradient may treat the consequents as constants.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.learning.regressor.consequents import Fit, fit_consequents
from fuzzcompile.learning.regressor.premises import Premises
from fuzzcompile.learning.regressor.scaled import Scaled

_SHARPEST = 12.0
_SHARPNESS_COST = 2.0  # in error variances; it fades out the conditions that do nothing
_CROWDING_COST = 0.3  # as a share of the loss

# The least distance between neighbouring centres, by the sum and the difference of their sigmas.
_APART = 0.35  # a Jaccard index of 0.57, for equal sigmas
_IN_ORDER = 1.0  # neither set encloses the other, one sigma from the centres


def tune(fit: Fit, data: Scaled, steps: int, *, spacing: float = 0.0) -> Fit:
    """`spacing` is how firmly each input's sets are kept ordered and distinct; 0 is not at all."""
    start, penalty = fit.premises, fit.penalty
    if not len(start.centres):
        return fit
    columns, pairs = start.columns, neighbours(start)
    sharpness_cost = _SHARPNESS_COST * penalty.noise
    scale = fit.loss + sharpness_cost

    def objective(parameters: Floats) -> tuple[float, Floats]:
        premises = start.moved(parameters)
        trial = fit_consequents(premises, penalty, data)
        loss, gradient = trial.loss, _gradient(trial, data)
        loss += sharpness_cost * premises.sharpness.sum()
        gradient[1] += sharpness_cost
        if spacing:
            crowding, push = _crowding(premises, pairs)
            loss += _CROWDING_COST * spacing * scale * crowding
            gradient += _CROWDING_COST * spacing * scale * push
        return loss / scale, gradient.ravel() / scale

    # No set gets wider than its input's range once it has to read as a word.
    extents = np.maximum(data.highs - data.lows, 1.0)[columns]
    bounds = Bounds(
        np.concatenate([data.lows[columns], (1.0 if spacing else 0.0) / extents]),
        np.concatenate([data.highs[columns], np.full(len(columns), _SHARPEST)]),
    )
    first = np.clip(np.concatenate([start.centres, start.sharpness]), bounds.lb, bounds.ub)
    found = minimize(
        objective,
        first,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-5},
    )
    return fit_consequents(start.moved(found.x), penalty, data)


def crowded_loss(fit: Fit, spacing: float) -> float:
    """The loss, raised for sets that are too close or out of order."""
    crowding, _ = _crowding(fit.premises, neighbours(fit.premises))
    return fit.loss * (1 + _CROWDING_COST * spacing * crowding)


def _gradient(fit: Fit, data: Scaled) -> Floats:
    """Of the loss, by each set's centre (first row) and sharpness (second row)."""
    by_log_strength = fit.coefficients @ data.basis
    by_log_strength -= fit.errors + data.y
    by_log_strength *= fit.shares
    by_log_strength *= 2 * fit.errors
    moments, inputs = by_log_strength @ data.powers.T, len(data.x)
    total, first, second = moments[:, :1], moments[:, 1 : inputs + 1], moments[:, inputs + 1 :]
    premises = fit.premises
    centres, sharpness = premises.by_rule()
    by_centre = sharpness**2 * (first - centres * total)
    by_sharpness = -sharpness * (second - 2 * centres * first + centres**2 * total)
    terms = premises.terms[premises.tested]
    return np.array([np.bincount(terms, by[premises.tested]) for by in (by_centre, by_sharpness)])


def neighbours(premises: Premises) -> Indexes:
    """The sets that are next to each other on one input: the lower ones, and the upper ones."""
    columns = premises.columns
    order = np.lexsort((premises.centres, columns))
    pairs = np.array([order[:-1], order[1:]])
    return np.asarray(pairs[:, columns[pairs[0]] == columns[pairs[1]]])


def shortfalls(premises: Premises, pairs: Indexes) -> Floats:
    """How far each pair is from distinct (first row) and from ordered (second row); 0 if it is.

    The unit is the sum of the pair's sigmas.
    """
    (low, high), (lower, upper) = premises.centres[pairs], premises.sharpness[pairs]
    gap = (high - low) * lower * upper / (lower + upper)
    uneven = np.abs(upper - lower) / (lower + upper)
    return np.maximum([_APART - gap, _IN_ORDER * uneven - gap], 0.0)


def _crowding(premises: Premises, pairs: Indexes) -> tuple[float, Floats]:
    """The sum of the squared shortfalls, and its gradient."""
    (low, high), (lower, upper) = premises.centres[pairs], premises.sharpness[pairs]
    short, total = shortfalls(premises, pairs), lower + upper
    by_gap = -2 * short.sum(axis=0)
    by_uneven = 4 * _IN_ORDER * short[1] * np.sign(upper - lower) / total**2
    by_centre, by_width = by_gap * lower * upper / total, by_gap * (high - low) / total**2
    gradient = np.zeros((2, len(premises.centres)))
    gradient[:, pairs[0]] += -by_centre, by_width * upper**2 - by_uneven * upper
    gradient[:, pairs[1]] += by_centre, by_width * lower**2 + by_uneven * lower
    return float((short**2).sum()), gradient

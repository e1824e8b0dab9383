"""A tuned fit in; out, one whose sets on each input are few, ordered and distinct.

Neighbouring sets are pressed apart, ever more firmly, and are merged where that costs less.
"""

from dataclasses import replace

import numpy as np

from fuzzcompile.arrays import Indexes
from fuzzcompile.learning.regressor.consequents import Fit, fit_consequents
from fuzzcompile.learning.regressor.premises import Premises
from fuzzcompile.learning.regressor.scaled import Scaled
from fuzzcompile.learning.regressor.tuning import crowded_loss, neighbours, shortfalls, tune

_MOST_TERMS = 7
_TOLERATED_SHORTFALL = 0.05
_STEPS = 25
_TRIAL_STEPS = 10
_TRIALS = 3
FIRM = 3.0


def share_sets(fit: Fit, data: Scaled) -> Fit:
    for spacing in (0.005, 0.03, 0.15, 0.7):
        fit = tune(fit, data, _STEPS, spacing=spacing)
        while merged := _worthwhile_merge(fit, data, spacing):
            fit = merged
    return fit


def settle(fit: Fit, data: Scaled, steps: int) -> Fit:
    """Tunes until the sets are distinct and in order, and merges any that will not part."""
    while True:
        for spacing in FIRM * 4.0 ** np.arange(4):
            fit = tune(fit, data, steps, spacing=spacing)
            pairs = neighbours(fit.premises)
            faulty = pairs[:, shortfalls(fit.premises, pairs).max(axis=0) > _TOLERATED_SHORTFALL]
            if not faulty.size:
                return fit
        fit = _merges(fit, data, faulty)[0]


def _worthwhile_merge(fit: Fit, data: Scaled, spacing: float) -> Fit | None:
    pairs, columns = neighbours(fit.premises), fit.premises.columns
    too_many = np.bincount(columns)[columns[pairs[0]]] > _MOST_TERMS
    if too_many.any():
        return tune(_merges(fit, data, pairs[:, too_many])[0], data, _TRIAL_STEPS, spacing=spacing)
    limit = crowded_loss(fit, spacing) + fit.allowance
    for trial in _merges(fit, data, pairs)[:_TRIALS]:
        if crowded_loss(trial, spacing) > limit:
            trial = tune(trial, data, _TRIAL_STEPS, spacing=spacing)
        if crowded_loss(trial, spacing) <= limit:
            return trial
    return None


def _merges(fit: Fit, data: Scaled, pairs: Indexes) -> list[Fit]:
    """A fit for each pair with its two sets made one, the best first."""
    trials = (fit_consequents(_merged(fit.premises, *pair), fit.penalty, data) for pair in pairs.T)
    return sorted(trials, key=lambda trial: trial.loss)


def _merged(premises: Premises, kept: int, gone: int) -> Premises:
    pair = [kept, gone]
    centres, sharpness = premises.centres.copy(), premises.sharpness.copy()
    centres[kept] = np.average(centres[pair], weights=sharpness[pair] ** 2)
    sharpness[kept] = np.sqrt(np.mean(sharpness[pair] ** 2))
    moved = replace(premises, centres=centres, sharpness=sharpness)
    return moved.with_terms(np.where(premises.terms == gone, kept, premises.terms))

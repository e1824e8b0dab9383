"""A tuned fit in; out, one that reads well: few conditions and slopes, and distinct shared sets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzcompile.arrays import Flags
from fuzzcompile.learning.regressor.consequents import (
    Fit,
    drop_coefficients,
    fit_consequents,
    reweigh,
)
from fuzzcompile.learning.regressor.premises import Premises
from fuzzcompile.learning.regressor.scaled import Scaled
from fuzzcompile.learning.regressor.sharing import FIRM, settle, share_sets
from fuzzcompile.learning.regressor.tuning import tune

_CONDITIONS_PER_RULE = 4.5  # on average, at most
_FLAT = 0.03  # a sharpness that changes no strength noticeably
_STEPS = 20


def prune(fit: Fit, data: Scaled) -> Fit:
    fit = _drop_conditions(_drop_inputs(fit, data), data)
    fit = reweigh(settle(share_sets(fit, data), data, 2 * _STEPS), data)
    fit = _drop_inputs(_drop_conditions(fit, data, spacing=FIRM), data)
    return drop_coefficients(fit, data, 0.75 * fit.allowance)


def _drop_inputs(fit: Fit, data: Scaled) -> Fit:
    """Takes out whole inputs, with their conditions and slopes, while they do too little."""

    def without(column: int) -> Fit:
        gone = np.arange(len(data.x)) == column
        penalty = replace(fit.penalty, free=fit.penalty.free & ~np.append(False, gone))
        return fit_consequents(fit.premises.without(fit.premises.tested & gone), penalty, data)

    for column in sorted(range(len(data.x)), key=lambda column: without(column).loss):
        # Even a column of noise explains some of the errors with each number that it is given.
        numbers = len(fit.premises) - 1 + 2 * fit.premises.tested[:, column].sum()
        trial = without(column)
        if trial.loss - fit.loss <= 0.75 * fit.allowance + numbers * fit.penalty.noise:
            fit = trial
    return fit


def _removals(premises: Premises) -> Iterator[Flags]:
    """Each condition alone, and all those on one input, which may cancel each other."""
    for rule, column in np.argwhere(premises.tested):
        alone = np.zeros_like(premises.tested)
        alone[rule, column] = True
        yield alone
    for column in np.flatnonzero(premises.tested.sum(axis=0) > 1):
        yield premises.tested & (np.arange(premises.terms.shape[1]) == column)


def _cost(fit: Fit, data: Scaled, gone: Flags, *, roughly: bool) -> float:
    """What each of some conditions saves. The rough answer, an upper bound, skips the refit."""
    premises = fit.premises.without(gone)
    if roughly:
        errors = replace(fit, premises=premises).predict(data) - data.y
        return float((errors @ errors - fit.errors @ fit.errors) / gone.sum())
    return float((fit_consequents(premises, fit.penalty, data).loss - fit.loss) / gone.sum())


def _drop_conditions(fit: Fit, data: Scaled, spacing: float = 0.0) -> Fit:
    most = int(_CONDITIONS_PER_RULE * len(fit.premises))
    flat = fit.premises.by_rule()[1] < _FLAT
    fit = fit_consequents(fit.premises.without(flat), fit.penalty, data)
    while True:
        before, allowance = fit.premises.tested.sum(), fit.allowance
        # Going a part of the way at a time lets the other sets make up for the lost ones.
        goal = before - max((before - most + 1) // 2, 3) if before > most else before
        removals = list(_removals(fit.premises))
        costs = [_cost(fit, data, gone, roughly=before > 2 * most) for gone in removals]
        for place in np.argsort(costs, kind="stable"):
            needed = fit.premises.tested.sum() > max(goal, most)
            if costs[place] > allowance and not needed:
                break
            if count := (removals[place] & fit.premises.tested).sum():
                trial = fit_consequents(fit.premises.without(removals[place]), fit.penalty, data)
                expected = max(allowance, 2 * costs[place]) if needed else allowance
                if trial.loss - fit.loss <= count * expected:
                    fit = trial
        after = fit.premises.tested.sum()
        if after < before:
            fit = tune(fit, data, _STEPS, spacing=spacing)
        if after <= most and before - after < 3:
            return fit

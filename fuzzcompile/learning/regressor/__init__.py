"""Samples in; out, a tuned and sparse first-order Takagi-Sugeno model that reads well."""

from itertools import islice

import numpy as np

from fuzzcompile.arrays import Indexes
from fuzzcompile.learning.regressor.consequents import Fit, fit_consequents, reweigh
from fuzzcompile.learning.regressor.growth import grow, validated_starts
from fuzzcompile.learning.regressor.pruning import prune
from fuzzcompile.learning.regressor.scaled import Scaled, standardise
from fuzzcompile.learning.regressor.sharing import settle
from fuzzcompile.learning.regressor.tuning import tune
from fuzzcompile.learning.regressor.writing import to_model
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.model import Model

_MOST_RULES = 12
_MOST_INPUTS = 24
_SAMPLES_FOR_STRUCTURE = 5_000
_SAMPLES_FOR_FINISH = 50_000
_PRUNING_WORK = 10**8  # samples times coefficients squared, for each trial


def learn_regressor(
    samples: Samples, *, max_rules: int | None = None, seed: int = 0, progress: Progress = silent
) -> Model:
    """As many rules as held-out samples justify, up to `max_rules`."""
    random = np.random.default_rng(seed)
    samples = samples.take(random.permutation(len(samples))[:_SAMPLES_FOR_FINISH])
    few = np.arange(min(len(samples), _SAMPLES_FOR_STRUCTURE))
    everything = standardise(samples, _promising(samples, few, seed))
    data = everything.take(few)
    fit = _adopted(validated_starts(data, max_rules or _MOST_RULES, random, progress), data)
    progress("pruning rules", 0.0)
    affordable = max(_PRUNING_WORK // fit.coefficients.size**2, _SAMPLES_FOR_STRUCTURE // 2)
    data = data.take(few[:affordable])
    fit = prune(fit_consequents(fit.premises, fit.penalty, data), data)
    fit = settle(fit, data, steps=40)
    if len(everything) > len(data):
        progress("tuning rules", 0.0)
        fit = settle(fit_consequents(fit.premises, fit.penalty, everything), everything, steps=20)
    progress("tuning rules", 1.0)
    return to_model(fit, everything, samples)


def learn_unpruned(samples: Samples, *, rules: int, seed: int = 0) -> Model:
    """Tuned rules that each have a set and a slope of their own for every numeric input."""
    rows = np.random.default_rng(seed).permutation(len(samples))[:_SAMPLES_FOR_STRUCTURE]
    data = standardise(samples.take(rows))
    *_, fit = islice(grow(data), rules)
    return to_model(_adopted([fit], data), data, samples)


def _adopted(starts: list[Fit], data: Scaled) -> Fit:
    """The best of fits that were made on parts of the data, tuned on all of it."""
    fits = [tune(fit_consequents(s.premises, s.penalty, data), data, steps=15) for s in starts]
    best = min(fits, key=lambda fit: float(fit.errors @ fit.errors))
    return reweigh(tune(reweigh(best, data), data, steps=40), data)


def _promising(samples: Samples, rows: Indexes, seed: int) -> Indexes:
    """The columns worth the search, whose cost grows with the square of their number."""
    columns = np.flatnonzero(np.ptp(samples.x, axis=0) > 0)
    if len(columns) <= _MOST_INPUTS:
        return columns
    from sklearn.ensemble import ExtraTreesRegressor

    x, y = samples.x[rows][:, columns], standardise(samples.take(rows), columns[:0]).y
    x = (x - x.min(axis=0)) / np.ptp(samples.x, axis=0)[columns]
    # Forward selection finds weak straight trends, and trees find bends and interactions.
    chosen: list[int] = []
    rest, errors = x - x.mean(axis=0), y
    for _ in range(_MOST_INPUTS * 2 // 3):
        lengths = (rest**2).sum(axis=0) + 1e-9
        gains = (errors @ rest) ** 2 / lengths
        best = int(gains.argmax())
        if gains[best] <= 2 * np.log(len(columns)) * np.mean(errors**2) + 1e-9:
            break
        chosen.append(best)
        unit = rest[:, best] / np.sqrt(lengths[best])
        rest, errors = rest - np.outer(unit, unit @ rest), errors - unit * (unit @ errors)
    trees = ExtraTreesRegressor(20, min_samples_leaf=5, max_features=0.5, random_state=seed % 2**32)
    ranked = np.argsort(-trees.fit(x, errors).feature_importances_, kind="stable")
    return np.sort(columns[list(dict.fromkeys([*chosen, *ranked]))[:_MOST_INPUTS]])

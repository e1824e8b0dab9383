"""Scaled samples in; out, tuned fits of one rule, two rules and so on, and the size to choose.

Each step splits the rule that gains most by it, at a value of a number or between categories, and
then tunes every set. Every rule has a set for every numeric input.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fuzzcompile.arrays import Flags, Floats, Indexes
from fuzzcompile.learning.regressor.consequents import Fit, Penalty, fit_consequents, reweigh
from fuzzcompile.learning.regressor.premises import Premises
from fuzzcompile.learning.regressor.scaled import Scaled
from fuzzcompile.learning.regressor.tuning import tune
from fuzzcompile.learning.samples import Progress

_STEPS = 30
_CUTS = np.array([-0.9, 0.0, 0.9])  # in deviations from the mean of a rule's samples
_FEWEST_SAMPLES = 3.0  # on each side of a split
_SPLITS_TRIED = 4
_FAINT = 0.2  # the least sharpness to start from: a set at 0 has no gradient
_FOLDS = 3
_ENOUGH_HELD_OUT = 1000
_PATIENCE = 3
_SPARE_MENTIONS = 30  # of categories in all rules, beyond what naming one input's once each takes
_WORTH_A_RULE = 0.02  # as a share of the squared error


@dataclass(frozen=True, slots=True)
class _Split:
    gain: float
    rule: int
    column: int  # among the numbers, or among the categoricals
    cut: float | Flags  # a value, or the categories that go to one side


def grow(data: Scaled) -> Iterator[Fit]:
    """Ends when no rule has the samples for a split."""
    inputs = len(data.x)
    allowed = tuple(np.ones((1, len(v.categories)), bool) for v in data.categoricals)
    premises = Premises.unshared(np.zeros((1, inputs)), np.zeros((1, inputs)), allowed)
    fit = reweigh(fit_consequents(premises, Penalty.initial(1, inputs), data), data)
    while True:
        yield fit
        splits = [split for rule in range(len(fit.premises)) for split in _splits(fit, data, rule)]
        if not splits:
            return
        splits.sort(key=lambda split: -split.gain)
        penalty = replace(fit.penalty, free=np.ones((len(fit.premises) + 1, inputs + 1), bool))
        trials = (
            fit_consequents(_divided(fit, data, split), penalty, data)
            for split in splits[:_SPLITS_TRIED]
        )
        fit = reweigh(min(trials, key=lambda trial: trial.loss), data, rounds=1)
        fit = reweigh(tune(fit, data, _STEPS), data, rounds=1)


def validated_starts(
    data: Scaled, most: int, random: np.random.Generator, progress: Progress
) -> list[Fit]:
    """Each fold's fit of the size that does best on held-out samples, where a rule has a price."""
    if len(data) < 4 * _FOLDS:
        return [next(grow(data))]
    folds = np.array_split(random.permutation(len(data)), _FOLDS)
    checks = [data.take(fold) for fold in folds[: -(-_ENOUGH_HELD_OUT // len(folds[0]))]]
    paths = [
        grow(data.take(np.concatenate(folds[:k] + folds[k + 1 :]))) for k in range(len(checks))
    ]
    best: list[Fit] = []
    least, chosen = np.inf, 0
    for size, fits in zip(range(1, most + 1), zip(*paths, strict=False), strict=False):
        errors = [fit.predict(check) - check.y for fit, check in zip(fits, checks, strict=True)]
        score = (np.mean(np.concatenate(errors) ** 2) + 1e-6) * (1 + _WORTH_A_RULE) ** size
        if score < least:
            best, least, chosen = list(fits), score, size
        elif size >= chosen + _PATIENCE:
            break
        progress("growing rules", size / most)
    return best


def _moments(shares: Floats, data: Scaled) -> tuple[Floats, Floats]:
    """The mean and deviation of each input among each rule's samples."""
    moments = shares @ data.powers.T / shares.sum(axis=-1, keepdims=True)
    means, squares = np.split(moments[..., 1:], 2, axis=-1)
    return means, np.sqrt(np.maximum(squares - means**2, 0.0))


def _splits(fit: Fit, data: Scaled, rule: int) -> Iterator[_Split]:
    """The best split on each input, by how much of the errors a line on each side explains."""
    near = np.flatnonzero(fit.shares[rule] > 0.05)
    if len(near) < 2 * _FEWEST_SAMPLES:
        return
    local, weights, errors = data.take(near), fit.shares[rule, near], fit.errors[near]
    means, deviations = _moments(weights, local)
    basis, width = local.basis, len(local.basis)
    weighted = np.vstack([basis, errors]) * weights
    whole = weighted @ basis.T
    ridge = np.diag(fit.penalty.noise / np.maximum(fit.penalty.spreads, 0.01))

    def explained(sums: Floats) -> Floats:
        right = sums[:, width, :, None]
        return np.asarray((right * np.linalg.solve(sums[:, :width] + ridge, right)).sum((1, 2)))

    def best(sides: Flags) -> tuple[float, int]:
        one = (sides[:, None] * weighted) @ basis.T
        gains = explained(one) + explained(whole - one) - unsplit
        gains[np.minimum(one, whole - one)[:, 0, 0] < _FEWEST_SAMPLES] = 0.0
        return float(gains.max()), int(gains.argmax())

    unsplit = explained(whole[None])
    allowed = fit.premises.allowed
    budget = _SPARE_MENTIONS + max((each.shape[1] for each in allowed), default=0)
    # What is left once a new rule repeats this one's categories.
    room = budget - sum(_mentions(each).sum() + _mentions(each[rule]) for each in allowed)
    for column, values in enumerate(local.x if room >= 0 else ()):
        cuts = means[column] + deviations[column] * _CUTS
        gain, place = best(values <= cuts[:, None])
        if gain > 0:
            yield _Split(gain, rule, column, float(cuts[place]))
    for column, codes in enumerate(local.codes):
        groups = _groups(codes, weights, errors, len(data.categoricals[column].categories))
        own = allowed[column][rule]
        added = _mentions(own & groups) + _mentions(own & ~groups) - 2 * _mentions(own)
        groups = groups[added <= room]
        gain, place = best(groups[:, codes]) if len(groups) else (0.0, 0)
        if gain > 0:
            yield _Split(gain, rule, column, groups[place])


def _mentions(allowed: Flags) -> Indexes:
    """How many categories it takes to word a choice of them: those in it, or else the others."""
    return np.asarray(np.minimum(allowed.sum(axis=-1), (~allowed).sum(axis=-1)))


def _groups(codes: Indexes, weights: Floats, errors: Floats, count: int) -> Flags:
    """Categories that might go to one side: those with the lowest errors, or a common one."""
    support = np.bincount(codes, weights, count)
    means = np.bincount(codes, weights * errors, count) / (support + 1)
    levels = np.unique(np.quantile(means, np.linspace(0, 1, 12), method="lower"))
    common = np.argsort(-support, kind="stable")[:6]
    return np.vstack([means <= levels[:, None], np.arange(count) == common[:, None]])


def _divided(fit: Fit, data: Scaled, split: _Split) -> Premises:
    """The premises with a copy of one rule added, and the two moved to either side of a cut."""
    centres, sharpness = fit.premises.by_rule()
    means, deviations = _moments(fit.shares, data)
    rules = [*range(len(centres)), split.rule]
    centres = np.where(sharpness < _FAINT / 2, means, centres)[rules]
    sharpness = np.maximum(sharpness, _FAINT)[rules]
    allowed = tuple(categories[rules] for categories in fit.premises.allowed)
    halves = [split.rule, -1]
    if isinstance(split.cut, float):
        reach = max(0.7 * deviations[split.rule, split.column], 0.1)
        centres[halves, split.column] = split.cut - reach, split.cut + reach
        sharpness[halves, split.column] = 0.9 / reach
    else:
        allowed[split.column][halves] &= np.array([split.cut, ~split.cut])
    return Premises.unshared(centres, sharpness, allowed)

"""Samples in, Model out: draw rows, search for rules, tune, round and phrase them."""

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.classifier.edges import candidate_edges, read_rows
from fuzzcompile.learning.classifier.fitting import assess, tune
from fuzzcompile.learning.classifier.phrasing import phrase, with_round_knots
from fuzzcompile.learning.classifier.search import search
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.model import Model
from fuzzcompile.model.operators import TIE

_USUAL_RULES = (10, 30)  # two more than there are classes, within these bounds
_SEARCH_ROWS = (2_500, 20_000)  # a fifth of the rows, within these bounds
_TUNING_CELLS = 2_000_000  # rows times rules and classes
_ENOUGH = 1e-4  # of the loss


def learn_classifier(
    samples: Samples, *, max_rules: int | None = None, seed: int = 0, progress: Progress = silent
) -> Model:
    """The seed only matters where there are so many rows that some are drawn."""
    random, classes = np.random.default_rng(seed), len(samples.output.categories)
    most_rules = int(np.clip(classes + 2, *_USUAL_RULES)) if max_rules is None else max_rules
    drawn, weights = _draw(samples, int(np.clip(len(samples) // 5, *_SEARCH_ROWS)), random)
    edges = candidate_edges(drawn)
    ballot = search(edges, read_rows(drawn, edges, weights), most_rules, progress)

    progress("Tuning terms", 0.0)
    count = max(_TUNING_CELLS // (len(ballot.votes) + classes), len(drawn))
    drawn, weights = _draw(samples, count, random)
    rows = read_rows(drawn, edges, weights)
    fit = assess(ballot, rows)
    fit = tune(fit, 12, _ENOUGH * fit.loss)
    fit = assess(with_round_knots(fit.ballot, samples), rows)
    fit = tune(fit, 3, _ENOUGH * fit.loss, knots=False)
    progress("Tuning terms", 1.0)
    return phrase(fit.ballot, samples)


def class_probabilities(model: Model, scores: Floats) -> Floats:
    """Probabilities from the classes' activations. The first greatest is the model's answer."""
    votes = scores + (model.outputs[0].priors or 0.0)
    best = votes.max(axis=1, keepdims=True)
    odds = np.where(votes >= best * (1 - TIE), 1.0, np.exp(votes - best))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _draw(samples: Samples, count: int, random: np.random.Generator) -> tuple[Samples, Floats]:
    """About `count` rows with more than their share from rare classes, and weights to undo that."""
    if len(samples) <= count:
        return samples, np.ones(len(samples))
    _, classes, sizes = np.unique(samples.y, return_inverse=True, return_counts=True)
    shares = sizes * count / len(samples)
    quotas = np.ceil(np.clip(count / (4 * len(sizes)), shares, sizes)).astype(np.intp)
    members = np.split(np.argsort(classes, kind="stable"), sizes.cumsum()[:-1])
    chosen = [random.choice(m, q, replace=False) for m, q in zip(members, quotas, strict=True)]
    return samples.take(np.concatenate(chosen)), np.repeat(shares / quotas, quotas)

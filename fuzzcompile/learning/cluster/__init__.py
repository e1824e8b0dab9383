"""Samples in; out, a Takagi-Sugeno model with a rule for each cluster of the samples.

The pipeline of Fuchs, Spolaor, Nobile and Kaymak (IPMU 2020): cluster the inputs and the target
together, unscaled; fit a set to each cluster on each input; solve for the consequents.
"""

import warnings
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from fuzzcompile.diagnostics import FuzzWarning, counted, listed, quoted, refusal
from fuzzcompile.learning.cluster.clustering import CLUSTERINGS
from fuzzcompile.learning.cluster.envelope import SHAPE_FITS, position
from fuzzcompile.learning.cluster.estimation import Estimate, Method, estimate
from fuzzcompile.learning.regressor.sugeno import formulas, sugeno_model, typical_outputs
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.learning.wording import term_names
from fuzzcompile.model import Condition, Is, Model, Term

_MOST_SAMPLES = 50_000
_SAMPLES_FOR_SELECTION = 2_000
_WORTH_AN_INPUT = 0.01  # as a share of the squared error


def learn_clusters(
    samples: Samples,
    *,
    rules: int = 3,
    order: int = 1,
    clustering: str = "fcm",
    shape: str = "gaussian",
    least_squares: str = "global",
    select_features: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Every rule has a set of its own for every numeric input, and `and` is the minimum."""
    _require("order", str(order), ("0", "1"))
    _require("clustering", clustering, CLUSTERINGS)
    _require("shape", shape, SHAPE_FITS)
    _require("least squares", least_squares, ("global", "local"))
    if not 1 <= rules <= len(samples):
        raise refusal(f"{counted(len(samples), 'row')} cannot form {counted(rules, 'cluster')}")
    method = Method(rules, order, clustering, shape, least_squares, seed)
    rows = np.random.default_rng(seed).permutation(len(samples))[:_MOST_SAMPLES]
    samples = _numeric(samples.take(rows))
    if select_features:
        samples = _selected(samples, method, progress)
    progress("clustering", 0.0)
    model = _written(estimate(samples, method), samples)
    progress("clustering", 1.0)
    return model


def _require(setting: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise refusal(f"the {setting} must be {listed(known, 'or')}, not {quoted(value)}")


def _numeric(samples: Samples) -> Samples:
    columns = [column for column, v in enumerate(samples.inputs) if not v.categories]
    if not columns:
        raise refusal("clustering needs a column of numbers", "the default method takes categories")
    if names := [v.name for v in samples.inputs if v.categories]:
        message = f"clustering takes only numbers, so it leaves out {listed(names)}"
        warnings.warn(message, FuzzWarning, stacklevel=3)
    return samples.with_columns(columns)


def _selected(samples: Samples, method: Method, progress: Progress) -> Samples:
    """Adds the input that most lowers the error on a held-out quarter, for as long as one does."""
    rows = np.arange(min(len(samples), _SAMPLES_FOR_SELECTION))
    held, kept = np.split(rows, [len(rows) // 4])
    if len(held) < 2 or len(kept) < method.rules:
        return samples
    train, check = samples.take(kept), samples.take(held)

    def error(columns: list[int]) -> float:
        found = estimate(train.with_columns(columns), method)
        return float(np.mean((found.predict(check.x[:, columns]) - check.y) ** 2))

    return samples.with_columns(_forward(len(samples.inputs), error, progress))


def _forward(count: int, error: Callable[[list[int]], float], progress: Progress) -> list[int]:
    chosen: list[int] = []
    least = np.inf
    while len(chosen) < count:
        progress("selecting inputs", len(chosen) / count)
        options = (sorted([*chosen, column]) for column in range(count) if column not in chosen)
        score, columns = min((error(option), option) for option in options)
        if chosen and score >= (1 - _WORTH_AN_INPUT) * least:
            break
        least, chosen = score, columns
    return chosen


def _written(found: Estimate, samples: Samples) -> Model:
    inputs, words = [], term_names(len(found.sets))
    conditions: list[list[Condition]] = [[] for _ in found.sets]
    for column, variable in enumerate(samples.inputs):
        positions = [position(sets[column], samples.x[:, column]) for sets in found.sets]
        rising = np.argsort(positions, kind="stable")
        terms = [Term(w, found.sets[rule][column]) for w, rule in zip(words, rising, strict=True)]
        inputs.append(replace(variable, terms=tuple(terms)))
        for term, rule in zip(terms, rising, strict=True):
            conditions[rule].append(Is(variable.name, term.name))
    data, shares = found.data, found.shares(samples.x)
    consequents = formulas(found.coefficients, shares, data)
    levels = typical_outputs(shares, data)
    return sugeno_model(samples, inputs, conditions, consequents, levels, "min")

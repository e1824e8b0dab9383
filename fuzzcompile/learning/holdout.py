"""A Dataset and a way to learn in; out, a score on rows that were not learned from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.diagnostics import counted
from fuzzcompile.learning.copies import originals
from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import Dataset, filled
from fuzzcompile.learning.samples import Samples, commonest
from fuzzcompile.listings.words import figure
from fuzzcompile.model import Model

# Folds, and the rows up to which they are worth their time; past that a fifth is held out.
_CROSS_VALIDATION = 5, 1_000
_SLOW_CROSS_VALIDATION = 3, 250
_MANY_ROWS = 100_000  # from here, the rows held out are not worth learning a second time
_MOST_HELD = 20_000
_MOST_LINEAR_INPUTS = 500
_LEARNED, _MEAN = "fuzzy rules", "always the mean"


@dataclass(frozen=True, slots=True)
class Score:
    """Accuracy as a share, or root mean square error, beside plainer ways on the same rows."""

    measure: str  # "accuracy" or "RMSE"
    value: float
    baselines: Mapping[str, float]
    rows: int
    folds: int
    unanswered: int  # such a row counts as wrong, or as if the mean had been answered

    def __str__(self) -> str:
        how = f"{self.folds}-fold cross-validation on " if self.folds > 1 else ""
        scores = {_LEARNED: self.value, **self.baselines}
        shown = (lambda value: f"{value:.1%}") if self.measure == "accuracy" else figure
        width = max(map(len, scores))
        lines = [f"Held-out {self.measure} ({how}{counted(self.rows, 'row')}):"]
        lines += [f"  {name:<{width}}  {shown(value)}" for name, value in scores.items()]
        return "\n".join(lines)


def held_out(dataset: Dataset, options: Options) -> list[Indexes]:
    """The rows to hold out in each round. Each part has every class in about its proportion.

    A row's copies go with it, or the model would be tested on what it learned from.
    """
    sources = originals(dataset)
    distinct = np.flatnonzero(sources == np.arange(len(dataset)))
    count = len(distinct)
    order = distinct[np.random.default_rng(options.seed).permutation(count)]
    if dataset.output.categories:
        order = order[np.argsort(dataset.y[order], kind="stable")]
    usual, most_rows = _SLOW_CROSS_VALIDATION if options.tunes else _CROSS_VALIDATION
    folds = min(options.folds or (usual if len(dataset) <= most_rows else 1), count)
    step = min(max(5, len(dataset) // _MOST_HELD), count)
    parts = [order[f::folds] for f in range(folds)] if folds > 1 else [order[step // 2 :: step]]
    return [np.flatnonzero(np.isin(sources, part)) for part in parts]


def learns_once(dataset: Dataset, options: Options) -> bool:
    """Whether the model that is scored is also the one that is kept."""
    return len(dataset) >= _MANY_ROWS and options.folds in (None, 1)


def training(dataset: Dataset, held: Indexes) -> Samples:
    return dataset.samples(np.delete(np.arange(len(dataset)), held))


def spreads(parts: list[Indexes]) -> bool:
    """Whether the folds go to joblib's workers, as they do under its `parallel_config`."""
    return len(parts) > 1 and bool(effective_n_jobs(None) > 1)


def scored(
    dataset: Dataset,
    parts: list[Indexes],
    learner: Callable[[Samples], Model],
    rivals: Mapping[str, Model],
) -> Score:
    """`learner` is called once for each part. `rivals` are models to score on the same rows."""
    parallel = Parallel() if spreads(parts) else Parallel(backend="sequential", n_jobs=1)
    answers: dict[str, list[Floats]] = {}
    for found in parallel(delayed(_fold)(dataset, held, learner, rivals) for held in parts):
        for name, values in found.items():
            answers.setdefault(name, []).append(values)
    truth = dataset.y[np.concatenate(parts)]
    joined = {name: np.concatenate(values) for name, values in answers.items()}
    if classes := bool(dataset.output.categories):
        scores = {name: float(np.mean(values == truth)) for name, values in joined.items()}
    else:
        errors = {
            name: np.where(np.isfinite(values), values, joined[_MEAN]) - truth
            for name, values in joined.items()
        }
        scores = {name: float(np.mean(error**2) ** 0.5) for name, error in errors.items()}
    unanswered = int((~np.isfinite(joined[_LEARNED])).sum())
    measure = "accuracy" if classes else "RMSE"
    return Score(measure, scores.pop(_LEARNED), scores, len(truth), len(parts), unanswered)


def _fold(
    dataset: Dataset,
    held: Indexes,
    learner: Callable[[Samples], Model],
    rivals: Mapping[str, Model],
) -> dict[str, Floats]:
    train = training(dataset, held)
    test = Samples(
        train.inputs, train.output, filled(train.inputs, dataset.x, held), dataset.y[held]
    )
    models = {_LEARNED: learner(train), **rivals}
    found = {name: predictions(model, test) for name, model in models.items()}
    return found | _baselines(train, test)


def _baselines(train: Samples, test: Samples) -> dict[str, Floats]:
    if train.output.categories:
        return {"always the commonest class": np.full(len(test), float(commonest(train.y)))}
    mean = {_MEAN: np.full(len(test), train.y.mean())}
    if sum(len(v.categories) or 1 for v in train.inputs) > _MOST_LINEAR_INPUTS:
        return mean
    probe = train.take(np.arange(0, len(train), 1 + len(train) // _MANY_ROWS))
    design = _design(probe)
    centre, spread = design.mean(axis=0), np.ptp(design, axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    slopes = np.linalg.lstsq((design - centre) * scale, probe.y - probe.y.mean(), rcond=1e-9)[0]
    return {"linear regression": (_design(test) - centre) * scale @ slopes + probe.y.mean(), **mean}


def _design(samples: Samples) -> Floats:
    return np.hstack(
        [
            values[:, None] == np.arange(len(v.categories)) if v.categories else values[:, None]
            for v, values in zip(samples.inputs, samples.x.T, strict=True)
        ],
        dtype=float,
    )

"""A model and a table in; out, the rows where change matters and, if known, the right answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.rows import rows_of, table_for
from fuzzcompile.comparison.space import Space
from fuzzcompile.diagnostics import listed, quoted
from fuzzcompile.learning import sources
from fuzzcompile.learning.holdout import held_out
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import Dataset
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Model
from fuzzcompile.simplification.report import Scores
from fuzzcompile.tables.names import matching


@dataclass(frozen=True, slots=True)
class Evidence:
    rows: Floats
    samples: Samples | None  # the same rows, with the right answers for one output
    notes: tuple[str, ...]


def read_evidence(model: Model, data: Any, predict: str | None, **reading: str | None) -> Evidence:
    """The right answers are in `predict`, or else in the first column named as an output."""
    space = Space(model)
    table = table_for(space, data, predict, **reading)
    named = [output.name for output in model.outputs if matching(output.name, list(table.columns))]
    target = predict or next(iter(named), None)
    if target is None:
        rows, notes = rows_of(space, table)
        outputs = listed((output.name for output in model.outputs), "or")
        notes.append(f"the data has no column {outputs}, so it only says where change matters")
        return Evidence(rows, None, tuple(notes))
    dataset = sources.dataset_for(model, table, target)
    samples, notes = dataset.samples(), list(dataset.notes)
    if not predict and named[1:]:
        notes.append(f"only {quoted(target)} is scored; the other outputs are held to their ranges")
    return Evidence(samples.x, samples, tuple(notes))


def split(samples: Samples, seed: int) -> tuple[Evidence, Samples]:
    """Three quarters of the rows to simplify with, and the others to test on."""
    dataset = Dataset(samples.inputs, samples.output, samples.x, samples.y)
    held = held_out(dataset, Options(folds=4, seed=seed % 2**32))[0]
    rest = samples.take(np.delete(np.arange(len(samples)), held))
    return Evidence(rest.x, rest, ()), samples.take(held)


def scores_of(first: Model, second: Model, samples: Samples) -> Scores:
    space = Space(first)
    answers = (Answers(m, space).at(samples.x)[target_place(m, samples)] for m in (first, second))
    before, after = (score_of(losses(each, samples).mean(), samples) for each in answers)
    return Scores(measure_of(samples), before, after, len(samples))


def losses(answers: Floats, samples: Samples) -> Floats:
    """Each row's squared error, or 1 for a wrong class. No answer counts as the mean, or wrong."""
    if samples.output.categories:
        return np.not_equal(answers, samples.y).astype(float)
    return (np.where(np.isnan(answers), samples.y.mean(), answers) - samples.y) ** 2


def score_of(mean_loss: float, samples: Samples) -> float:
    """Accuracy, or root mean square error."""
    return float(1 - mean_loss if samples.output.categories else mean_loss**0.5)


def target_place(model: Model, samples: Samples) -> int:
    return [output.name for output in model.outputs].index(samples.output.name)


def measure_of(samples: Samples) -> str:
    return "accuracy" if samples.output.categories else "RMSE"

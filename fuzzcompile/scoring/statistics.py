"""A model and a table or data frame in; out, its answers, the truth, and its rules' scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.model import Model, Output
from fuzzcompile.model.validate import require_valid
from fuzzcompile.scoring.answering import Answering
from fuzzcompile.scoring.evaluator import Evaluator
from fuzzcompile.scoring.observations import observe
from fuzzcompile.scoring.rulebook import Rulebook
from fuzzcompile.scoring.summary import Summary
from fuzzcompile.scoring.support import RuleScore, counts_by_share, rule_scores


@dataclass(frozen=True, slots=True)
class Fit:
    """One output on every row. A class is its index, and a gap or no answer is NaN."""

    output: Output
    predicted: Floats
    actual: Floats | None  # None if the data has no column for it
    rules: tuple[RuleScore, ...]  # those that conclude this output
    complete: int  # the rows that have every input which it needs

    @property
    def by_share(self) -> bool:
        """Whether support is a rule's share of all the strength, and not its own degree."""
        return counts_by_share(self.output)

    @property
    def pairs(self) -> tuple[Floats, Floats]:
        """The true and the predicted values, of the rows that have both."""
        actual = np.full_like(self.predicted, np.nan) if self.actual is None else self.actual
        both = np.isfinite(actual) & np.isfinite(self.predicted)
        return actual[both], self.predicted[both]

    @property
    def score(self) -> float | None:
        """Over the `pairs`: the share of right classes, or the root mean square error."""
        actual, predicted = self.pairs
        if not len(actual):
            return None
        if self.output.categories:
            return float(np.mean(actual == predicted))
        with np.errstate(over="ignore"):
            return float(np.sqrt(np.mean((predicted - actual) ** 2)))


@dataclass(frozen=True, slots=True)
class Statistics:
    fits: tuple[Fit, ...]  # one for each output
    summary: Summary  # the number of rows, what was missing or clamped, and notes that say so


def rule_statistics(
    model: Model,
    data: Any,
    *,
    predict: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Statistics:
    """`data` is a table's path, a data frame or a dict of columns.

    True values are in the columns named as the outputs, or for a single output in `predict`.
    """
    require_valid(model)
    answering = Answering(Evaluator(model))
    seen = observe(answering, data, predict, encoding=encoding, sheet=sheet, decimal=decimal)
    columns, answers = answering.answer(seen.inputs)
    book, fits = Rulebook(model), []
    for output, predicted in zip(model.outputs, answers, strict=True):
        actual = seen.actual.get(output.name)
        truth = np.full_like(predicted, np.nan) if actual is None else actual
        scores, complete = rule_scores(book, output, columns, predicted, truth)
        fits.append(Fit(output, predicted, actual, scores, complete))
    return Statistics(tuple(fits), answering.summed_up(seen.notes, written=False))

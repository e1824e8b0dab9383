"""Columns of inputs in; out, the answers, and counts of what was missing, clamped or unfired."""

from collections import Counter
from collections.abc import Sequence
from threading import Lock

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.diagnostics import quoted
from fuzzcompile.scoring.evaluator import Evaluator
from fuzzcompile.scoring.summary import Summary, notes_on

_MANY_PERCENT = 10  # over a range that goes this far, values that all stay below 1 are suspect


class Answering:
    """One pass over one table. Several threads may call it at once."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.model = evaluator, evaluator.model
        self._summary = Summary()
        self._first_unknown: dict[str, tuple[int, str]] = {}
        self._previous: dict[str, float] = {}
        self._fractions, self._percentages = Counter[str](), Counter[str]()
        self._lock = Lock()

    def answer(self, inputs: Sequence[Floats]) -> tuple[dict[str, Floats], list[Floats]]:
        """Each variable's column as the rules read it, and the answers.

        The two differ where an output keeps its previous value, which other rules do not see.
        """
        model, summary = self.model, self._summary
        for variable, values in zip(model.inputs, inputs, strict=True):
            self._count(summary.missing, variable.name, np.isnan(values).sum())
            if variable.clamped and variable.range:
                low, high = variable.range
                outside = (values < low) | (values > high)
                self._count(summary.clamped, variable.name, outside.sum())
            if variable.unit == "%" and variable.range and variable.range[1] >= _MANY_PERCENT:
                self._count(self._fractions, variable.name, (values > np.floor(values)).sum())
                self._count(self._percentages, variable.name, (np.abs(values) > 1).sum())
        answers = self.evaluator.outputs(inputs)
        columns = dict(zip(model.variables, [*inputs, *answers], strict=True))
        for place, output in enumerate(model.outputs):
            unfired = self.evaluator.unfired(place, inputs, answers[place])
            if output.keeps_previous:
                answers[place] = self._with_previous(output.name, answers[place], unfired)
            self._count(summary.unfired, output.name, unfired.sum())
            self._count(summary.unanswered, output.name, np.isnan(answers[place]).sum())
        with self._lock:
            summary.rows += len(inputs[0])
        return columns, answers

    def lacks_example(self, name: str, row: int) -> bool:
        """Whether no unknown category of this input has been seen before a row."""
        return name not in self._first_unknown or row < self._first_unknown[name][0]

    def count_unknown(self, name: str, rows: int, first: tuple[int, str] | None) -> None:
        """Cells that are gaps since they name no category. `first` is a row and its cell."""
        self._count(self._summary.unknown, name, rows)
        with self._lock:
            if first and self.lacks_example(name, first[0]):
                self._first_unknown[name] = first

    def summed_up(self, notes: Sequence[str], *, written: bool = True) -> Summary:
        """To be called once, at the end. `notes` are those on reading the table."""
        summary, firsts = self._summary, self._first_unknown.items()
        summary.missing -= summary.unknown
        examples = {name: f"{quoted(cell)} in row {row}" for name, (row, cell) in firsts}
        summary.notes = [*notes, *notes_on(summary, self.model, examples, written)]
        summary.notes += [
            f"{quoted(name)} is in percent, but no value is above 1; a spreadsheet's cell that"
            " shows 50% holds 0.5, and must be multiplied by 100"
            for name in self._fractions
            if name not in self._percentages
        ]
        return summary

    def _with_previous(self, name: str, values: Floats, unfired: Flags) -> Floats:
        history = np.append(self._previous.get(name, np.nan), values)
        answered = np.append(True, ~unfired & ~np.isnan(values))
        latest = history[np.maximum.accumulate(np.where(answered, np.arange(len(history)), 0))]
        self._previous[name] = latest[-1]
        return np.where(unfired & ~np.isnan(latest[1:]), latest[1:], values)

    def _count(self, counter: Counter[str], name: str, rows: int | np.integer) -> None:
        if rows:
            with self._lock:
                counter[name] += int(rows)

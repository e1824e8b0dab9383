"""Samples in; out, the rules that their rows propose on a grid, the surest winning each cell.

L.-X. Wang and J. M. Mendel's method of 1992. A budget keeps the rules that lower the error most.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.diagnostics import counted
from fuzzcompile.formats.dsl.phrases import rule_text
from fuzzcompile.learning.grid.candidates import proposed
from fuzzcompile.learning.grid.finish import Settings, finished, rows_to_score
from fuzzcompile.learning.grid.partition import Cells, Partition, partition, spaced
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import term_names, tidy_range
from fuzzcompile.model import Conclusion, Formula, Model, Number, Output, Rule, Term

_LEAST_OUTPUT_LABELS = 7
_MOST_RULES = 30  # without a budget
_LEAST_GAIN = 0.002  # without a budget: of the error that no rules at all would make
_WEIGHING = 4_000_000  # rules x rows, for each rule chosen


def wang_mendel(samples: Samples, **options: Any) -> Model:
    """Tuning moves the inputs' labels and a numeric output's. The options are `Settings`."""
    settings = Settings(**options)
    rules, labels, progress = settings.rules, settings.labels, settings.progress
    scored = rows_to_score(samples, settings)
    progress("choosing rules", 0.0)
    grid = partition(scored, labels, to_the_ends=True)
    output, proposals, sureness, centres = _conclusions(scored, max(labels, _LEAST_OUTPUT_LABELS))
    cells, home = proposed(grid)
    degrees = sureness * np.prod([each.max(axis=0) for each in grid.degrees], axis=0)
    by_cell = np.lexsort((-degrees, home))
    winners = by_cell[np.searchsorted(home[by_cell], np.arange(len(cells)))]
    concluded = proposals[winners]
    if len(cells) <= (rules or _MOST_RULES):
        kept = list(range(len(cells)))
    else:
        fullest = np.argsort(-np.bincount(home + 1)[1:], kind="stable")
        pool = fullest[: max(_WEIGHING // len(scored), rules or 0)]
        chooser = _Chooser(grid, cells[pool], centres[concluded[pool]], scored)
        kept = sorted(pool[chooser.choose(rules)])
    progress("choosing rules", 1.0)
    names = output.categories or [term.name for term in output.terms]
    found = [
        Rule(grid.condition(cells[k].tolist()), (Conclusion(output.name, names[concluded[k]]),))
        for k in kept
    ]
    if trace := settings.trace:
        trace(f"{counted(len(cells), 'candidate')}; those kept, with their degree:")
        for k, rule in zip(kept, found, strict=True):
            trace(f"  {degrees[winners[k]]:.4g}  {rule_text(rule)}")
    return finished(grid.inputs, output, found, "product", samples, settings)


def _conclusions(samples: Samples, labels: int) -> tuple[Output, Indexes, Floats, Floats]:
    """The output, each row's best label and its degree in it, and what each label stands for."""
    output, y = replace(samples.output, aggregation=None, priors=()), samples.y
    if output.categories:
        indexes = np.arange(len(output.categories), dtype=float)
        return replace(output, defuzzifier="strongest"), y.astype(np.intp), np.ones(len(y)), indexes
    extent = output.range or tidy_range(y.min(), y.max())
    centres = np.array(spaced(*extent, labels))
    place = np.interp(y, centres, np.arange(labels))
    nearest = np.ceil(place - 0.5).astype(np.intp)
    terms = map(Term, term_names(labels), (Formula(Number(at)) for at in centres.tolist()))
    output = replace(output, range=extent, terms=tuple(terms), defuzzifier="weighted_average")
    return output, nearest, 1 - abs(place - nearest), centres


class _Chooser:
    """Adds, one at a time, the rule that lowers the error most."""

    def __init__(self, grid: Partition, cells: Cells, values: Floats, samples: Samples) -> None:
        self._y, self._values, self._classes = samples.y, values, bool(samples.output.categories)
        fired = [grid.activation(cell, "product") for cell in cells]
        self._rows = [np.flatnonzero(each) for each in fired]
        self._strengths = [each[rows] for each, rows in zip(fired, self._rows, strict=True)]
        self._level, self._answer = np.zeros(len(samples)), np.zeros(len(samples))
        # A row without a rule is wrong, or off by as much as the mean is and then some.
        guessed = np.square(self._y - self._y.mean()) + self._y.var() / 4
        self._costs = np.ones(len(samples)) if self._classes else guessed

    def choose(self, budget: int | None) -> list[int]:
        least = max(_LEAST_GAIN, 1.5 / len(self._y) * self._classes) * self._costs.sum()
        gains = np.array([self._gain(rule) for rule in range(len(self._rows))])
        chosen: list[int] = []
        while len(chosen) < (budget or _MOST_RULES):
            if chosen and gains.max() <= (0 if budget else least):
                break
            chosen.append(best := int(gains.argmax()))
            rows = self._rows[best]
            self._level[rows], self._answer[rows], self._costs[rows] = self._with(best)
            touched = np.zeros(len(self._y), bool)
            touched[rows] = True
            gains[best] = -np.inf
            for rule in np.flatnonzero(np.isfinite(gains)).tolist():
                if touched[self._rows[rule]].any():
                    gains[rule] = self._gain(rule)
        return chosen

    def _gain(self, rule: int) -> float:
        return float(self._costs[self._rows[rule]].sum() - self._with(rule)[2].sum())

    def _with(self, rule: int) -> tuple[Floats, Floats, Floats]:
        """The level, answer and cost of the rule's rows, were it added."""
        rows, strength, value = self._rows[rule], self._strengths[rule], self._values[rule]
        level, answer = self._level[rows], self._answer[rows]
        if self._classes:
            answer = np.where(strength > level, value, answer)
            return np.maximum(level, strength), answer, (answer != self._y[rows]).astype(float)
        answer = answer + (value - answer) * strength / (level + strength)
        return level + strength, answer, np.square(answer - self._y[rows])

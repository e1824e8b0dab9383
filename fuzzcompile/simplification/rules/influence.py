"""A model and points in; out, how much of a say each rule has there, before and after an edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.evaluate import strengths
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Block, Model, Rule
from fuzzcompile.model.nodes import propositions
from fuzzcompile.simplification.rule_edits import Edit

_MOST_CELLS = 8_000_000
_MOST_POINTS = 8192
_AT_ONCE = 256


class Influence:
    """`answers` are about the model's own, a row for each output, as shares of its range."""

    def __init__(self, model: Model, points: Floats, answers: Floats | None = None) -> None:
        step = 1 + max(len(points) * len(model.rules) // _MOST_CELLS, len(points) // _MOST_POINTS)
        self.model, points = model, points[::step]
        self.answers = np.zeros((1, len(points))) if answers is None else answers[:, ::step]
        self._samples = Samples(model.inputs, model.outputs[0], points, np.zeros(len(points)))
        self._operators = [block.operators for block in model.blocks for _ in block.rules]
        self.strengths = np.nan_to_num(strengths(model, self._samples))
        self._total = self.strengths.sum(axis=1) + np.finfo(float).tiny
        outputs = {output.name for output in model.outputs}
        tests = (test for rule in model.rules for test in propositions(rule.condition))
        self._chained = any(test.variable in outputs for test in tests)

    @property
    def shares(self) -> Floats:
        """A column for each rule: its part of all the strength at each point."""
        shares: Floats = self.strengths / self._total[:, None]
        return shares

    def shifts(self, edits: Sequence[Edit]) -> Iterator[Floats]:
        """For each edit, the share of the strength at each point that it adds or takes away."""
        for start in range(0, len(edits), _AT_ONCE):
            some = edits[start : start + _AT_ONCE]
            new = [(place, rule) for edit in some for place, rule in edit.items() if rule]
            columns = iter(self._strengths_of(new))
            for edit in some:
                before = sum(self.strengths[:, place] for place in edit)
                after = sum(next(columns) * rule.weight for rule in edit.values() if rule)
                added = np.subtract(after, before)
                yield np.abs(added) / (self._total + np.maximum(added, 0))

    def _strengths_of(self, rules: list[tuple[int, Rule]]) -> Floats:
        # Without weight, the new rules leave alone the outputs that they may read.
        added = (Block((replace(r, weight=0.0),), self._operators[place]) for place, r in rules)
        kept = self.model.blocks if self._chained else ()
        found = strengths(
            replace(self.model, blocks=(*kept, *added)), self._samples, weighted=False
        )
        return np.nan_to_num(found.T[found.shape[1] - len(rules) :])

"""A model and all the rows in; out, what its emitted code answers, which has the last word."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzcompile.analyse.expectations import unmet_expectations
from fuzzcompile.arrays import Flags, Floats, Indexes
from fuzzcompile.codegen.driver import compile
from fuzzcompile.diagnostics import FuzzWarning, counted
from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.tuning.network import upstream
from fuzzcompile.model import Block, Model
from fuzzcompile.scoring.rulebook import default_value


class Verdict(NamedTuple):
    answered: Flags  # by rules, rather than by default
    costs: Floats  # for each row; a number that has no answer is taken to be the mean

    def gaps(self, before: "Verdict") -> Indexes:
        return np.flatnonzero(before.answered & ~self.answered)

    def is_no_worse(self, before: "Verdict") -> bool:
        """Answering new rows does not make up for doing worse on the old ones."""
        rise = self.costs - before.costs
        return not len(self.gaps(before)) and max(rise.sum(), rise[before.answered].sum()) <= 0


def verdict(model: Model, samples: Samples) -> Verdict:
    """The samples' variables are the model's own."""
    target = samples.output
    answers = predictions(_bare(model, target.name), samples)
    answered = np.isfinite(answers)
    answers = np.where(answered, answers, default_value(target))
    if target.categories:
        return Verdict(answered, (answers != samples.y).astype(float))
    return Verdict(answered, np.square(np.nan_to_num(answers, nan=samples.y.mean()) - samples.y))


def _bare(model: Model, target: str) -> Model:
    """Without the target's default, which would hide a gap, or rules that only cost time."""
    needed = upstream(model, [target])

    def trimmed(block: Block) -> Block:
        rules = (
            replace(rule, conclusions=kept)
            for rule in block.rules
            if (kept := tuple(each for each in rule.conclusions if each.variable in needed))
        )
        return replace(block, rules=tuple(rules))

    outputs = tuple(replace(o, default=None) if o.name == target else o for o in model.outputs)
    return replace(
        model, outputs=outputs, blocks=tuple(map(trimmed, model.blocks)), expectations=()
    )


def without_broken_expectations(model: Model) -> Model:
    """Warns of the `expect` lines that it drops."""
    if not model.expectations:
        return model
    predictor = compile(model)
    kept = tuple(
        expectation
        for expectation in model.expectations
        if not any(unmet_expectations(replace(model, expectations=(expectation,)), predictor))
    )
    if dropped := len(model.expectations) - len(kept):
        lines = counted(dropped, "`expect` line")
        warnings.warn(f"dropped {lines} that the tuned model does not meet", FuzzWarning, 3)
    return replace(model, expectations=kept)

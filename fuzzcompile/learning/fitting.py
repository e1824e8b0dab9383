"""Samples and a learner in, a Model out, also where the samples leave a learner nothing to do."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzcompile.learning.samples import Samples, commonest
from fuzzcompile.learning.wording import rounded
from fuzzcompile.model import Block, Conclusion, Formula, Input, Model, Number, Rule, Term
from fuzzcompile.model.nodes import propositions


def fitted(samples: Samples, learner: Callable[[Samples], Model]) -> Model:
    """A part of the rows may hold one value in a column that varies over all of them."""
    varies = np.ptp(samples.x, axis=0) > 0
    if not varies.any() or np.ptp(samples.y) == 0:
        return constant_model(samples)
    if not varies.all():
        samples = samples.with_columns(np.flatnonzero(varies).tolist())
    return learner(samples)


def constant_model(samples: Samples) -> Model:
    """Always the commonest class or the mean. A model needs an input, so it keeps one unread."""
    output, y = samples.output, samples.y
    if output.categories:
        term = output.categories[commonest(y)]
    else:
        term = "typical"
        mean = Term(term, Formula(Number(rounded(y.mean(), y.std() / 1000))))
        output = replace(output, terms=(mean,), defuzzifier="weighted_average", aggregation=None)
    inputs = samples.inputs[:1] or (Input(f"{output.name}_input", (0.0, 1.0), default=0.0),)
    rule = Rule(None, (Conclusion(output.name, term),))
    return Model(output.name, inputs, (output,), (Block((rule,)),))


def condition_count(model: Model) -> int:
    return sum(1 for rule in model.rules for _ in propositions(rule.condition))

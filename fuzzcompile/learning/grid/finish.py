"""What all grid methods do first and last: check and thin the rows; tune, and set the default."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzcompile.diagnostics import Diagnostic, FuzzError, FuzzWarning, listed
from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.samples import Progress, Samples, commonest, silent
from fuzzcompile.learning.tuning import Constraints, tune
from fuzzcompile.learning.wording import rounded
from fuzzcompile.model import Block, Input, Model, Operators, Output, Rule

Trace = Callable[[str], None]
"""Given each line of the account of how rules were chosen."""

MOST_LABELS = 100
_MOST_ROWS = 20_000


@dataclass(frozen=True, slots=True)
class Settings:
    rules: int | None = None
    labels: int = 3
    constraints: Constraints | None = "ordered"  # None skips tuning
    trace: Trace | None = None
    seed: int = 0
    progress: Progress = silent


def rows_to_score(samples: Samples, settings: Settings) -> Samples:
    rules, labels, seed = settings.rules, settings.labels, settings.seed
    faults = {
        "there are no rows to learn from": not len(samples),
        "there are no inputs to learn from": not samples.inputs,
        f"a model needs 1 rule or more, not {rules}": rules is not None and rules < 1,
        f"a grid takes 2 to {MOST_LABELS} labels, not {labels}": not 2 <= labels <= MOST_LABELS,
    }
    if found := [Diagnostic(message) for message, holds in faults.items() if holds]:
        raise FuzzError(found)
    if len(samples) <= _MOST_ROWS:
        return samples
    if trace := settings.trace:
        trace(f"rules are proposed and scored on {_MOST_ROWS:,} of the {len(samples):,} rows")
    return samples.take(np.random.default_rng(seed).choice(len(samples), _MOST_ROWS, replace=False))


def finished(
    inputs: tuple[Input, ...],
    output: Output,
    rules: Sequence[Rule],
    conjunction: str,
    samples: Samples,
    settings: Settings,
) -> Model:
    """Tuning comes before the default, so that a row on which no rule fires counts against it."""
    block = Block(tuple(rules), Operators(conjunction=conjunction))
    model = Model(output.name, inputs, (replace(output, default=None),), (block,))
    if settings.constraints is not None:
        model = tune(
            model,
            samples,
            constraints=settings.constraints,
            parts=["shapes", "consequents"],
            seed=settings.seed,
            progress=settings.progress,
        )
    unanswered = samples.y[np.isnan(predictions(model, samples))]
    y = unanswered if len(unanswered) else samples.y
    default: str | float
    if output.categories:
        default = output.categories[commonest(y)]
        given = {default, *(rule.conclusions[0].term for rule in rules)}
        if absent := [label for label in output.categories if label not in given]:
            message = f"no rule concludes {listed(absent, 'or')}; more rules or labels may help"
            warnings.warn(message, FuzzWarning, stacklevel=4)
    else:
        default = rounded(float(y.mean()), float(samples.y.std()) / 100)
    return replace(model, outputs=(replace(model.outputs[0], default=default),))

"""A Model and Samples in; out, its predictions, its rules' strengths and its classes' scores.

Columns are matched by name, so the model may read only some of the samples' inputs. A category or
class is its index among the samples' own, and NaN is no answer.
"""

from functools import lru_cache, partial

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.codegen.partial import Batch
from fuzzcompile.diagnostics import refusal
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Model, Output, Variable
from fuzzcompile.scoring.firing import Firing
from fuzzcompile.scoring.rulebook import Rulebook


def predictions(model: Model, samples: Samples) -> Floats:
    """What the model's emitted code answers."""
    return _answers(model, samples, samples.output)


def strengths(model: Model, samples: Samples, *, weighted: bool = True) -> Floats:
    """A row for each sample, and a column for each of `model.rules`."""
    firing, everywhere = _firing(model, samples), np.arange(len(samples))
    result = np.zeros((len(samples), len(model.rules)), order="F")
    with np.errstate(all="ignore"):
        for first, block in firing.book.blocks():
            truths = firing.truths(block.rules, block.operators, everywhere)
            for place, (rule, (rows, held)) in enumerate(zip(block.rules, truths, strict=True)):
                own = rows if len(rows) < len(samples) else slice(None)
                result[:, first + place][own] = held * rule.weight if weighted else held
    return result


def activations(model: Model, samples: Samples) -> Floats:
    """A column for each class of the model: how strongly its rules conclude it, without priors."""
    firing, output = _firing(model, samples), model.variables[samples.output.name]
    assert isinstance(output, Output)
    with np.errstate(all="ignore"):
        return np.column_stack(list(firing.levels(output).values()))


def column(model: Model, samples: Samples, name: str) -> Floats:
    """The values of one of the model's variables, with categories indexed as the model has them."""
    variable = model.variables[name]
    if isinstance(variable, Output):
        return _answers(model, samples, variable)
    for place, source in enumerate(samples.inputs):
        if source.name == name:
            return reindexed(samples.x[:, place], source, variable)
    return np.full(len(samples), np.nan)


def reindexed(values: Floats, source: Variable, target: Variable) -> Floats:
    """From places among one variable's categories to another's; -1 for one that it lacks."""
    if source.categories == target.categories:
        return values
    places = {label: place for place, label in enumerate(target.categories)}
    renumbered = np.array([places.get(label, -1) for label in source.categories], float)
    return renumbered[values.astype(np.intp)]


def refuse_activation(model: Model, work: str) -> None:
    """For work that takes each rule's strength to follow from that rule alone."""
    for block in model.blocks:
        if activation := block.activation:
            message = f"cannot {work} rules under the activation method `{activation.method}`"
            raise refusal(message, "without one, every rule fires")


_compiled = lru_cache(maxsize=32)(Batch)


def _answers(model: Model, samples: Samples, output: Variable) -> Floats:
    columns = []
    for variable in model.inputs:
        values = column(model, samples, variable.name)
        # In a batch, a category that the model lacks counts as missing.
        columns.append(np.where(values < 0, np.nan, values) if variable.categories else values)
    place = [each.name for each in model.outputs].index(output.name)
    answers = _compiled(model)(columns)[place]
    if output.categories:
        known = ~np.isnan(answers)
        answers[known] = reindexed(answers[known], model.outputs[place], output)
        answers[answers < 0] = np.nan
    return answers


def _firing(model: Model, samples: Samples) -> Firing:
    refuse_activation(model, "learn from")
    return Firing(Rulebook(model), partial(column, model, samples), len(samples))

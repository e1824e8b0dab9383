"""Conditions and standardised consequents in; out, a Takagi-Sugeno Model in the data's units."""

from collections.abc import Iterable, Sequence

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.regressor.scaled import Scaled
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import rounded, term_names
from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Condition,
    Formula,
    Input,
    Model,
    Operators,
    Output,
    Rule,
    Term,
)
from fuzzcompile.model.formulas import linear, names
from fuzzcompile.model.nodes import propositions

_ROUNDING_COST = 0.003  # the share of the squared error that rounding may be expected to add


def formulas(coefficients: Floats, shares: Floats, data: Scaled) -> list[Formula]:
    """Each rule's consequent, with every number rounded as far as the errors hide it."""
    errors = (shares * (coefficients @ data.basis)).sum(axis=0) - data.y
    budget = _ROUNDING_COST * max(errors @ errors, 1e-10 * len(data))
    leverage = np.maximum(shares**2 @ (data.basis**2).T, 1e-12)
    # Rounding to a step adds a twelfth of its square, on average.
    steps = np.sqrt(12 * budget / max(int(np.count_nonzero(coefficients)), 1) / leverage)
    steps = np.minimum(steps, np.maximum(np.abs(coefficients) / 5, np.minimum(steps, 1e-3)))
    units = data.y_scale / np.append(1.0, data.scales)
    found = []
    for values, precisions in zip(coefficients * units, steps * units, strict=True):
        slopes = [rounded(*each) for each in zip(values[1:], precisions[1:], strict=True)]
        constant = rounded(data.y_mean + values[0] - slopes @ data.means, precisions[0])
        by_name = {v.name: slope for v, slope in zip(data.numbers, slopes, strict=True)}
        found.append(Formula(linear(constant, by_name)))
    return found


def sugeno_model(
    samples: Samples,
    inputs: Iterable[Input],
    conditions: Sequence[Sequence[Condition]],
    consequents: Sequence[Formula],
    levels: Floats,
    conjunction: str,
) -> Model:
    """Rules come in the order of their typical outputs, `levels`, and are named by it.

    Inputs keep the order of the samples, and those that no rule reads are left out.
    """
    name, terms, rules = samples.output.name, [], []
    for term, k in zip(term_names(len(levels)), np.argsort(levels, kind="stable"), strict=True):
        tests = tuple(conditions[k])
        condition = And(tests) if len(tests) > 1 else next(iter(tests), None)
        terms.append(Term(term, consequents[k]))
        rules.append(Rule(condition, (Conclusion(name, term),)))
    read = {test.variable for rule in rules for test in propositions(rule.condition)}
    read |= {each.name for formula in consequents for each in names(formula.expression)}
    by_name = {variable.name: variable for variable in inputs}
    kept = tuple(by_name[v.name] for v in samples.inputs if v.name in read)
    output = Output(
        name,
        terms=tuple(terms),
        unit=samples.output.unit,
        defuzzifier="weighted_average",
        aggregation=None,
    )
    # A model needs an input, even where it is a constant.
    block = Block(tuple(rules), Operators(conjunction))
    return Model(name, kept or samples.inputs[:1], (output,), (block,))


def typical_outputs(shares: Floats, data: Scaled) -> Floats:
    return np.asarray(shares @ data.y / np.maximum(shares.sum(axis=1), 1e-300))

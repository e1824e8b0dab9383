"""A Gaussian Takagi-Sugeno Model and Samples in; out, the same rules and names with new numbers.

A term that several rules test stays one term, and a slope that is 0 stays 0.
"""

from typing import TypeGuard

import numpy as np

from fuzzcompile.diagnostics import listed, refusal
from fuzzcompile.learning.regressor.consequents import Fit, Penalty, fit_consequents, reweigh
from fuzzcompile.learning.regressor.premises import ABSENT, Premises
from fuzzcompile.learning.regressor.scaled import Scaled, standardise
from fuzzcompile.learning.regressor.sharing import FIRM
from fuzzcompile.learning.regressor.sugeno import formulas
from fuzzcompile.learning.regressor.tuning import neighbours, shortfalls, tune
from fuzzcompile.learning.regressor.writing import with_round_sets
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import (
    And,
    Condition,
    Definition,
    Formula,
    Is,
    Model,
    Or,
    Rule,
    Shape,
)
from fuzzcompile.model.editing import TermKey, definitions_of, redefined
from fuzzcompile.model.formulas import as_linear

_ROUNDED_SHORTFALL = 0.15  # what rounding may leave of sets that were learned apart


def why_not_gaussian(model: Model) -> str | None:
    """Why `refit` and `retune` cannot take a model, or None."""
    output, definitions = model.outputs[0], definitions_of(model)
    if len(model.outputs) > 1 or output.defuzzifier != "weighted_average" or output.aggregation:
        return "it must have one output, a weighted average over its rules"
    if any(block.activation for block in model.blocks):
        return "it must have no activation method"
    if any(block.operators.conjunction != "product" for block in model.blocks):
        return "its `and` must be the product"
    concluded = [conclusion for rule in model.rules for conclusion in rule.conclusions]
    if not 0 < len({each.term for each in concluded}) == len(concluded) == len(model.rules):
        return "each rule must conclude one term of its own"
    for rule, conclusion in zip(model.rules, concluded, strict=True):
        formula = definitions[output.name, conclusion.term]
        if not isinstance(formula, Formula) or not as_linear(formula.expression):
            return "its conclusions must be linear formulas"
        if rule.weight != 1 or conclusion.hedges or conclusion.degree_hedges:
            return "its rules must have no weights, and their conclusions no hedges"
        others = [part for part in _parts(rule) if not _categories(model, part)]
        tested = {part.variable for part in others if _is_gaussian(part, definitions)}
        if len(tested) < len(others):
            return "its conditions must test categories, or one Gaussian set for each input"
    return None


def refit(model: Model, samples: Samples) -> Model:
    """New consequents, by least squares."""
    fit, data, _ = _read(model, samples)
    return _rewritten(model, fit, data, {})


def retune(model: Model, samples: Samples, steps: int = 60) -> Model:
    """New sets and consequents. Sets that are all ordered and distinct are pressed to stay so."""
    fit, data, keys = _read(model, samples)
    short = shortfalls(fit.premises, neighbours(fit.premises))
    spacing = FIRM if short.size and short.max() <= _ROUNDED_SHORTFALL else 0.0
    fit, shapes = with_round_sets(reweigh(tune(fit, data, steps, spacing=spacing), data), data)
    return _rewritten(model, fit, data, dict(zip(keys, shapes, strict=True)))


def _parts(rule: Rule) -> tuple[Condition, ...]:
    if isinstance(rule.condition, And):
        return rule.condition.operands
    return (rule.condition,) if rule.condition else ()


def _is_gaussian(part: Condition, definitions: dict[TermKey, Definition]) -> TypeGuard[Is]:
    match part:
        case Is(name, str(term), ()):
            shape = definitions.get((name, term))
            return isinstance(shape, Shape) and (shape.kind, shape.height) == ("gaussian", 1.0)
    return False


def _categories(model: Model, part: Condition) -> tuple[str, set[str]] | None:
    """The input and the categories that a test of one categorical input lets through."""
    match part:
        case Is(name, str(term), () | ("not",) as hedges) if model.variables[name].categories:
            return name, set(model.variables[name].categories) - {term} if hedges else {term}
        case Or(operands):
            found = [each for operand in operands if (each := _categories(model, operand))]
            if len(found) == len(operands) and len({name for name, _ in found}) == 1:
                return found[0][0], {category for _, taken in found for category in taken}
    return None


def _seen(model: Model, samples: Samples) -> Samples:
    """The samples as the model sees them: its inputs only, held within their ranges."""
    places = {variable.name: place for place, variable in enumerate(samples.inputs)}
    if missing := [variable.name for variable in model.inputs if variable.name not in places]:
        raise refusal(f"the data have no column for {listed(missing)}")
    seen = samples.with_columns([places[variable.name] for variable in model.inputs])  # a copy
    for place, variable in enumerate(model.inputs):
        if variable.clamped and variable.range:
            seen.x[:, place] = np.clip(seen.x[:, place], *variable.range)
    return seen


def _read(model: Model, samples: Samples) -> tuple[Fit, Scaled, list[TermKey]]:
    if reason := why_not_gaussian(model):
        raise refusal(f"this is not a Gaussian Takagi-Sugeno model: {reason}")
    data, definitions = standardise(_seen(model, samples)), definitions_of(model)
    columns = {variable.name: column for column, variable in enumerate(data.numbers)}
    count = len(model.rules)
    terms, penalty = np.full((count, len(columns)), ABSENT), Penalty.initial(count, len(columns))
    allowed = {v.name: np.ones((count, len(v.categories)), bool) for v in data.categoricals}
    labels = {variable.name: variable.categories for variable in data.categoricals}
    keys: dict[TermKey, int] = {}
    for k, rule in enumerate(model.rules):
        for part in _parts(rule):
            if found := _categories(model, part):
                allowed[found[0]][k] &= [label in found[1] for label in labels[found[0]]]
            elif isinstance(part, Is) and part.term:
                key = part.variable, part.term
                terms[k, columns[part.variable]] = keys.setdefault(key, len(keys))
        formula = definitions[model.outputs[0].name, rule.conclusions[0].term]
        assert isinstance(formula, Formula)
        _, slopes = as_linear(formula.expression) or (0.0, {})
        penalty.free[k, 1:] = [bool(slopes.get(name)) for name in columns]
    shapes = [shape for key in keys if isinstance(shape := definitions[key], Shape)]
    means, sigmas = np.array([shape.parameters for shape in shapes]).reshape(-1, 2).T
    own = np.array([columns[name] for name, _ in keys], np.intp)
    centres, sharpness = (means - data.means[own]) / data.scales[own], data.scales[own] / sigmas
    premises = Premises(terms, centres, sharpness, tuple(allowed.values()))
    return reweigh(fit_consequents(premises, penalty, data), data, rounds=4), data, list(keys)


def _rewritten(model: Model, fit: Fit, data: Scaled, shapes: dict[TermKey, Shape]) -> Model:
    concluded = [(rule.conclusions[0].variable, rule.conclusions[0].term) for rule in model.rules]
    consequents = zip(concluded, formulas(fit.coefficients, fit.shares, data), strict=True)
    return redefined(model, {**shapes, **dict(consequents)})

"""A model in; out, warnings for terms that lie outside their range, or on top of each other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzcompile.analyse.lints.warning import warning
from fuzzcompile.diagnostics import Diagnostic, quoted, span_of
from fuzzcompile.facts.degrees import deciding_points
from fuzzcompile.facts.profiles import MOST_SETS
from fuzzcompile.facts.similarity import close_pairs
from fuzzcompile.facts.usage import uses
from fuzzcompile.model import And, Formula, Input, Model, Number, Shape, Term, Variable
from fuzzcompile.model.allowances import is_silenced
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import degree

_NEGLIGIBLE = 1e-6  # of a shape's height; a Gaussian is below it from 5.3 sigmas out
_NEAR_IDENTICAL = 0.95


def is_outside(variable: Variable, term: Term) -> bool:
    """Whether a term has no part in its range. An unclamped input reaches it wherever it is."""
    if not variable.range or (isinstance(variable, Input) and not variable.clamped):
        return False
    low, high = variable.range
    match term.definition:
        case Formula(Number(value)):
            return not low <= value <= high
        case Shape(height=height) as shape:
            with np.errstate(all="ignore"):
                degrees = degree(ARRAYS, shape, deciding_points([shape], low, high))
            return bool(np.max(degrees) < _NEGLIGIBLE * height)
    return False


def _fitted_by_rule(model: Model) -> set[str]:
    """The variables of which each rule has a term to itself, as clustering and ANFIS give.

    Such a term is one coordinate of its rule and not a word, so it may lie anywhere.
    """
    shared = {name for (name, _), count in uses(model).items() if count > 1}
    for rule in model.rules:
        if not isinstance(rule.condition, And):
            shared.update(test.variable for test in propositions(rule.condition))
            shared.update(conclusion.variable for conclusion in rule.conclusions)
    return model.variables.keys() - shared


def terms_outside_range(model: Model) -> Iterator[Diagnostic]:
    """A number is left alone if it was fitted to its rule, or is one addend of a sum."""
    free = _fitted_by_rule(model) | {
        o.name for o in model.outputs if o.defuzzifier == "weighted_sum"
    }
    for name, variable in model.variables.items():
        for term in variable.terms:
            if name in free and isinstance(term.definition, Formula):
                continue
            if is_silenced("outside_range", model, variable, term):
                continue
            if variable.range and is_outside(variable, term):
                where = "{:.15g}..{:.15g}, the range".format(*variable.range)
                yield warning(
                    "outside_range",
                    f"the term {quoted(term.name)} lies outside {where} of {quoted(name)}",
                    term.span or variable.span,
                    "move the term, or widen the range",
                    "the term",
                    [(span_of(variable.span, "range"), "the range")] if term.span else [],
                )


def similar_terms(model: Model) -> Iterator[Diagnostic]:
    """Each term is reported once, beside the first that it resembles."""
    fitted = _fitted_by_rule(model)
    for name, variable in model.variables.items():
        if is_silenced("similar_terms", model, variable) or len(variable.terms) > MOST_SETS:
            continue
        terms = (term for term in variable.terms if not is_silenced("similar_terms", term))
        compared = replace(variable, terms=tuple(t for t in terms if not is_outside(variable, t)))
        for first, second, similarity in close_pairs(compared, _NEAR_IDENTICAL):
            same = first.definition == second.definition
            share = f"share {int(100 * similarity)}% of their area within its range"
            if name in fitted and not same:
                continue
            yield warning(
                "similar_terms",
                f"the terms {quoted(first.name)} and {quoted(second.name)} of {quoted(name)} "
                + ("are the same set" if same else share),
                second.span or variable.span,
                "keep one of them, or move them apart",
                "either term",
                [(first.span, "the other term")],
            )

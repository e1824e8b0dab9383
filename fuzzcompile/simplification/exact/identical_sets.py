"""Merges the terms of a variable that have one definition. The first keeps its name.

    low = triangle(0, 0, 5)
    small = trapezoid(0, 0, 0, 5)  ->  low = triangle(0, 0, 5), which the rules now name for both

Exact for inputs, and for outputs made of sets. A weighted output that joins strengths by term tells
equal terms apart, unless it sums them over formulas; so does a rule that reads their activation.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import TypeVar

from fuzzcompile.model import Formula, Input, Model, Output, Term
from fuzzcompile.model.editing import TermKey
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.terms import corners
from fuzzcompile.simplification.rule_edits import joined_allowances, joined_comments
from fuzzcompile.simplification.set_edits import redirected

V = TypeVar("V", Input, Output)


def without_identical_sets(model: Model) -> Model:
    tests = (test for rule in model.rules for test in propositions(rule.condition))
    activated = {(test.variable, test.term) for test in tests if test.by_activation}
    names: dict[TermKey, str] = {}

    def merged(variable: V) -> V:
        alike: dict[Hashable, list[Term]] = defaultdict(list)
        for term in variable.terms:
            apart = (variable.name, term.name) in activated or _counts_by_name(variable, term)
            meaning = tuple(corners(term.definition) or ()) or term.definition
            alike[term.name if apart else meaning].append(term)
        for first, *others in alike.values():
            names.update({(variable.name, other.name): first.name for other in others})
        terms = (
            replace(same[0], comment=joined_comments(same), allowed=joined_allowances(same))
            for same in alike.values()
        )
        return replace(variable, terms=tuple(terms))

    inputs, outputs = tuple(map(merged, model.inputs)), tuple(map(merged, model.outputs))
    if not names:
        return model
    return redirected(replace(model, inputs=inputs, outputs=outputs), names)


def _counts_by_name(variable: Input | Output, term: Term) -> bool:
    if isinstance(variable, Input) or variable.defuzzifier not in WEIGHTED_DEFUZZIFIERS:
        return False
    is_linear = variable.aggregation == "sum" and isinstance(term.definition, Formula)
    return variable.aggregation is not None and not is_linear

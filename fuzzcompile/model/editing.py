"""A model and new terms or definitions in; out, the model with those in place of its own."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from fuzzcompile.model.nodes import Definition, Model, Term, Variable

TermKey = tuple[str, str]
"""A variable's name and one of its terms."""


def definitions_of(model: Model) -> dict[TermKey, Definition]:
    return {(v.name, t.name): t.definition for v in model.variables.values() for t in v.terms}


def redefined(model: Model, definitions: Mapping[TermKey, Definition]) -> Model:
    def terms(variable: Variable) -> tuple[Term, ...]:
        return tuple(
            replace(term, definition=definitions.get((variable.name, term.name), term.definition))
            for term in variable.terms
        )

    return with_terms(model, terms)


def with_terms(model: Model, terms: Callable[[Variable], tuple[Term, ...]]) -> Model:
    return replace(
        model,
        inputs=tuple(replace(variable, terms=terms(variable)) for variable in model.inputs),
        outputs=tuple(replace(variable, terms=terms(variable)) for variable in model.outputs),
    )

"""Removes the terms that no rule names.

    input x in 0..10: low, high
    if x is low then y is a      ->  x keeps only `low`

Exact under all operators. An output keeps one term at least, and one with a width if it had any,
lest it be read as points. Points all stay if a rule concludes `not` one, which means the others.
"""

from dataclasses import replace

from fuzzcompile.facts.laws import negated_outputs
from fuzzcompile.facts.usage import uses
from fuzzcompile.model import Model, Output, Term, Variable
from fuzzcompile.model.terms import has_only_singletons, singleton_position


def without_unused_terms(model: Model) -> Model:
    used, negated = set(uses(model)), negated_outputs(model)

    def used_terms(variable: Variable) -> tuple[Term, ...]:
        return tuple(term for term in variable.terms if (variable.name, term.name) in used)

    def trimmed(output: Output) -> Output:
        if has_only_singletons(output):
            kept = output.terms if output.name in negated else used_terms(output)
            return replace(output, terms=kept or output.terms[:1])
        wide = [term.name for term in output.terms if singleton_position(term.definition) is None]
        if wide and not any((output.name, name) in used for name in wide):
            used.add((output.name, wide[0]))
        return replace(output, terms=used_terms(output))

    inputs = tuple(replace(variable, terms=used_terms(variable)) for variable in model.inputs)
    return replace(model, inputs=inputs, outputs=tuple(map(trimmed, model.outputs)))

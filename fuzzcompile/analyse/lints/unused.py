"""A model in; out, warnings for the inputs and terms that no rule uses."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzcompile.analyse.lints.warning import warning
from fuzzcompile.diagnostics import Diagnostic, listed, quoted
from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import negated_outputs
from fuzzcompile.facts.profiles import MOST_SETS
from fuzzcompile.facts.usage import named_variables, uses
from fuzzcompile.model import Is, Model, Output, Term, Variable
from fuzzcompile.model.allowances import is_silenced
from fuzzcompile.model.terms import even_partition, has_only_singletons, landmarks

_MOST_MARKED = 5


def unused_inputs(model: Model) -> Iterator[Diagnostic]:
    named = named_variables(model)
    for variable in model.inputs:
        if variable.name not in named and not is_silenced("unused_input", model, variable):
            message = f"no rule or formula reads the input {quoted(variable.name)}"
            fix = "use it in a rule, or remove it"
            yield warning("unused_input", message, variable.span, fix, "the input")


def unused_terms(model: Model) -> Iterator[Diagnostic]:
    """One warning for each variable. That of an unused input already covers its terms."""
    used, negated = uses(model), negated_outputs(model)
    read = {name for name, _ in used}
    for name, variable in model.variables.items():
        if isinstance(variable, Output):
            # Concluding `not` one point concludes the others.
            if name in negated and has_only_singletons(variable):
                continue
        elif name not in read:
            continue
        idle = [term for term in _defined_singly(variable) if (name, term.name) not in used]
        if idle and _is_partition(variable):
            continue
        idle = [term for term in idle if not is_silenced("unused_term", model, variable, term)]
        if idle:
            first, *others = idle
            noun, them = ("terms", "them") if others else ("term", "it")
            yield warning(
                "unused_term",
                f"no rule uses the {noun} {listed(term.name for term in idle)} of {quoted(name)}",
                first.span or variable.span,
                f"use {them} in a rule, or remove {them}",
                "the variable" if others else "the term",
                [(term.span, "also unused") for term in others[:_MOST_MARKED]],
            )


def _is_partition(variable: Variable) -> bool:
    """Whether an input's terms sum to one. They are then a scale, of which rules use a part."""
    if isinstance(variable, Output) or not variable.range or len(variable.terms) > MOST_SETS:
        return False
    degrees = Degrees(Model("", (replace(variable, clamped=True),), (), ()))
    return degrees.sum_to_one(tuple(Is(variable.name, term.name) for term in variable.terms))


def _defined_singly(variable: Variable) -> tuple[Term, ...]:
    """The terms but those of `: a, b, c`, each of which is of use, since it spaces the others."""
    terms = variable.terms
    if not variable.range or len(terms) < 2 or not (marks := landmarks(terms[0].definition)):
        return terms
    low, high = variable.range
    step = marks[-1] - low
    if not step < 2 * (high - low) < 2 * step * len(terms):
        return terms
    even = terms[: round((high - low) / step) + 1]
    is_even = len(even) > 1 and even == even_partition([term.name for term in even], low, high)
    return terms[len(even) :] if is_even else terms

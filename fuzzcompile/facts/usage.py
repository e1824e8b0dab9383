"""A model in; out, the terms and variables that it makes use of."""

from collections import Counter

from fuzzcompile.model import Formula, Model
from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import propositions


def uses(model: Model) -> Counter[tuple[str, str]]:
    """How often the rules name each term, by its variable's name and its own."""
    tests = (test for rule in model.rules for test in propositions(rule.condition))
    found = Counter((test.variable, test.term) for test in tests if test.term is not None)
    found.update((each.variable, each.term) for rule in model.rules for each in rule.conclusions)
    return found


def named_variables(model: Model) -> set[str]:
    """Those that a rule's condition or a conclusion's formula names."""
    found = {test.variable for rule in model.rules for test in propositions(rule.condition)}
    for output in model.outputs:
        for term in output.terms:
            if isinstance(term.definition, Formula):
                found.update(name.name for name in names(term.definition.expression))
    return found

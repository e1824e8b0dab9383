"""Drops the conditions on an input that is left with one set, which tells no rules apart.

    if x is a and z is low then y is low           if z is low then y is low
    if x is a and z is high then y is high    ->   if z is high then y is high

Exact under a product and a weighted average, wherever the set is above 0; otherwise approximate.
"""

from collections import defaultdict

from fuzzcompile.facts.conditions import operands
from fuzzcompile.model import And, Condition, Is, Model
from fuzzcompile.model.nodes import propositions
from fuzzcompile.simplification.set_edits import without_tests


def drop_lone_sets(model: Model) -> Model:
    """A lone set that only some of an output's rules require does tell them apart, and stays."""
    tests: defaultdict[str, set[Is]] = defaultdict(set)
    readers: defaultdict[str, set[str]] = defaultdict(set)
    common: dict[str, set[Is]] = {}
    for rule in model.rules:
        outputs, required = {each.variable for each in rule.conclusions}, _required(rule.condition)
        for test in propositions(rule.condition):
            if test.term is not None:
                tests[test.variable].add(test)
                readers[test.variable] |= outputs
        for output in outputs:
            common[output] = common.get(output, required) & required
    lone = {
        test
        for variable in model.inputs
        if variable.terms and len(tests[variable.name]) == 1
        for test in tests[variable.name]
        if all(test in common[output] for output in readers[variable.name])
    }
    return without_tests(model, lone.__contains__)


def _required(condition: Condition | None) -> set[Is]:
    return {part for part in operands(And, condition) if isinstance(part, Is)}

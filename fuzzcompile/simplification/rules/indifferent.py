"""Offers to join the rules that conclude the same whatever one input is.

if x is low and z is low then y is low
if x is high and z is low then y is low    ->    if z is low then y is low
"""

from collections import defaultdict
from dataclasses import replace

from fuzzcompile.facts.conditions import numbered, operands
from fuzzcompile.model import And, Model
from fuzzcompile.model.nodes import propositions
from fuzzcompile.simplification.rule_edits import Edit, edited, joined


def without_input(model: Model, name: str) -> Model:
    """No rule requires anything of this input, and rules that become equal are one."""
    return edited(model, *_joins(model, name))


def indifferent_groups(model: Model) -> list[Edit]:
    """Only the groups that have a rule for each of the input's terms in use."""
    used: defaultdict[str, set[str | None]] = defaultdict(set)
    for rule in model.rules:
        for test in propositions(rule.condition):
            used[test.variable].add(test.term)
    return [
        edit
        for variable in model.inputs
        for edit in _joins(model, variable.name)
        if len(edit) >= max(len(used[variable.name]), 2)
    ]


def _joins(model: Model, name: str) -> list[Edit]:
    groups: dict[object, Edit] = {}
    for place, rule, operators in numbered(model):
        parts = operands(And, rule.condition)
        rest = tuple(p for p in parts if {test.variable for test in propositions(p)} != {name})
        if len(rest) < len(parts):
            key = frozenset(rest), rule.conclusions, rule.weight, operators
            group = groups.setdefault(key, {})
            group[place] = None if group else replace(rule, condition=joined(And, rest))
    return list(groups.values())

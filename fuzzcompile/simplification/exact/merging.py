"""Merges rules that share a conclusion and differ in the term of one variable.

    if x is low and z is high then y is a
    if x is mid and z is high then y is a  ->  if (x is low or x is mid) and z is high then y is a

Exact under every `and` where `or` is max and the output takes the maximum; and where `and` is the
product, `or` the sum, and strengths only add up (see `Laws.adds`). Rules merge only if that leaves
fewer conditions and a single `or`, and never out of a grid.
"""

from fuzzcompile.facts.conditions import operands
from fuzzcompile.facts.laws import Laws
from fuzzcompile.model import Is, Model, Or
from fuzzcompile.simplification.exact.families import Family, families, grids
from fuzzcompile.simplification.rule_edits import Edit, edited, joined


def with_merged_rules(model: Model) -> Model:
    laws = Laws(model)
    found = [family for family in families(model) if _merges(family, laws)]
    in_grid = grids(model).keys() if found else {}.keys()
    edits: Edit = {}
    for family in sorted(found, key=lambda family: -len(family.places)):
        if in_grid.isdisjoint(family.places) and edits.keys().isdisjoint(family.places):
            ways = [way for part in family.differing for way in operands(Or, part)]
            edits |= family.as_one_rule(joined(Or, ways))
    return edited(model, edits)


def _merges(family: Family, laws: Laws) -> bool:
    rule, operators, shared = family.rules[0], family.operators, family.shared
    if not shared or not all(isinstance(part, Is) for part in shared):
        return False
    if operators.disjunction == "max":
        return all(map(laws.takes_strongest, rule.conclusions))
    distributes = (operators.conjunction, operators.disjunction) == ("product", "sum")
    return distributes and laws.all_add(rule, operators)

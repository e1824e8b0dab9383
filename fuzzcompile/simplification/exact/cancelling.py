"""Drops a variable from rules that draw one conclusion whatever its value.

    if x is low and z is high then y is a
    if x is high and z is high then y is a  ->  if z is high then y is a

The terms must sum to one wherever the input can be, `and` must be the product, and strengths must
only add up (see `Laws.adds`). All the categories of an input cancel under any operators, since
just one of the rules fires. A grid loses a variable in all of its rules or in none.
"""

from collections import Counter

from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import Laws, keeps_zero, within_one
from fuzzcompile.model import Is, Model
from fuzzcompile.simplification.exact.anchors import anchors
from fuzzcompile.simplification.exact.families import Family, families, grids
from fuzzcompile.simplification.rule_edits import Edit, edited


def without_cancelling_conditions(model: Model) -> Model:
    degrees, laws, fixed = Degrees(model), Laws(model), anchors(model)
    found = [
        family
        for family in families(model)
        if _cancels(family, degrees, laws)
        and not any(family.variable in fixed.get(place, ()) for place in family.places)
    ]
    grid_of = grids(model) if found else {}
    sizes = Counter(grid_of.values())
    cancelled = Counter((grid_of.get(place), f.variable) for f in found for place in f.places)
    edits: Edit = {}
    for family in sorted(found, key=lambda family: family.variable):
        touched = {grid_of[place] for place in family.places if place in grid_of}
        whole = all(cancelled[grid, family.variable] == sizes[grid] for grid in touched)
        if whole and edits.keys().isdisjoint(family.places):
            edits |= family.as_one_rule(None)
    return edited(model, edits)


def _cancels(family: Family, degrees: Degrees, laws: Laws) -> bool:
    rule, operators = family.rules[0], family.operators
    tests = tuple(part for part in family.differing if isinstance(part, Is))
    if len(tests) < len(family.differing):
        return False
    scales = operators.conjunction == "product" or not family.shared
    if not (scales and laws.all_add(rule, operators)):
        silent_at_zero = all(keeps_zero(c.degree_hedges) for c in rule.conclusions)
        crisp = degrees.is_category(family.variable)
        if not (crisp and silent_at_zero and within_one(rule.condition, operators)):
            return False
    return degrees.sum_to_one(tests)

"""Removes conclusions that another rule always draws at least as strongly.

    if x is low then y is a
    if x is low and z is high then y is a  ->  if x is low then y is a

Exact where the output takes the maximum; `facts.subsumption` has the conditions.
"""

from dataclasses import replace

from fuzzcompile.facts.subsumption import subsumptions
from fuzzcompile.model import Model
from fuzzcompile.simplification.exact.anchors import anchors
from fuzzcompile.simplification.rule_edits import Edit, edited


def without_subsumed_rules(model: Model) -> Model:
    rules = model.rules
    edits: Edit = {}
    for place, conclusion, _ in subsumptions(model, anchors(model)):
        if rule := edits.get(place, rules[place]):
            kept = tuple(each for each in rule.conclusions if each != conclusion)
            edits[place] = replace(rule, conclusions=kept) if kept else None
    return edited(model, edits)

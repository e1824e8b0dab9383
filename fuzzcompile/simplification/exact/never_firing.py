"""Removes rules whose strength is always 0.

    if x is low and x is high then y is a    (the two do not overlap)
    if x is low then y is b with 0
    if x is low then y is c                  ->  if x is low then y is c

Exact under all operators. A conclusion `at not strength` stays, since it turns 0 into 1.
"""

from dataclasses import replace

from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import keeps_zero
from fuzzcompile.model import Model
from fuzzcompile.simplification.exact.anchors import anchors
from fuzzcompile.simplification.rule_edits import Edit, edited


def without_never_firing_rules(model: Model) -> Model:
    degrees, fixed = Degrees(model), anchors(model)
    edits: Edit = {}
    for place, rule in enumerate(model.rules):
        if place not in fixed and (rule.weight == 0 or degrees.never(rule.condition)):
            kept = tuple(c for c in rule.conclusions if not keeps_zero(c.degree_hedges))
            edits[place] = replace(rule, conclusions=kept) if kept else None
    return edited(model, edits)

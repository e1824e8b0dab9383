"""Drops the parts of a condition that cannot change its degree.

    if x is any and z is low then y is a                ->  if z is low then y is a
    if x is low and (x is low or z is low) then y is a  ->  if x is low then y is a

A part that is always 1 under `and`, or always 0 under `or`, goes under all operators. A repeated or
absorbed part goes only under min for `and`, and max for `or`. Degrees must not be able to pass 1.
"""

from dataclasses import replace

from fuzzcompile.facts.conditions import Codes, numbered, operands
from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import within_one
from fuzzcompile.model import And, Condition, Is, Model, Not, Operators, Or
from fuzzcompile.simplification.exact.anchors import anchors
from fuzzcompile.simplification.rule_edits import Edit, edited, joined


def without_needless_conditions(model: Model) -> Model:
    degrees, fixed = Degrees(model), anchors(model)
    edits: Edit = {}
    for place, rule, operators in numbered(model):
        if rule.condition and place not in fixed:
            lean = _lean(rule.condition, operators, degrees)
            if degrees.always(lean):
                edits[place] = replace(rule, condition=None)
            elif lean is not rule.condition:
                edits[place] = replace(rule, condition=lean)
    return edited(model, edits)


def _lean(condition: Condition, operators: Operators, degrees: Degrees) -> Condition:
    """The very same object if nothing can go."""
    if isinstance(condition, Is) or not within_one(condition, operators):
        return condition
    if isinstance(condition, Not):
        operand = _lean(condition.operand, operators, degrees)
        return condition if operand is condition.operand else Not(operand)
    kind = type(condition)
    given = operands(kind, condition)
    parts = [_lean(part, operators, degrees) for part in given]
    if kind is And:
        parts = [part for part in parts if not degrees.always(part)] or parts[:1]
        if operators.conjunction == "min":
            parts = _unabsorbed(parts, Or)
    else:
        parts = [part for part in parts if not degrees.never(part)] or parts[:1]
        if operators.disjunction == "max":
            parts = _unabsorbed(parts, And)
    return condition if parts == given else joined(kind, parts) or condition


def _unabsorbed(parts: list[Condition], inner: type[And] | type[Or]) -> list[Condition]:
    """Without repeats, and without any part in which `inner` joins another of the parts."""
    codes = Codes()
    distinct = {codes.of(part): part for part in parts}
    return [
        part
        for part in distinct.values()
        if not isinstance(part, inner)
        or distinct.keys().isdisjoint(codes.of_all(operands(inner, part)))
    ]

"""Drops a term with its rules, and widens its two neighbours until they meet.

if x is low then y is 0
if x is medium then y is 5    ->    if x is low then y is 0
if x is high then y is 10           if x is high then y is 10
"""

from dataclasses import replace
from math import isfinite, sqrt

from fuzzcompile.facts.conditions import operands
from fuzzcompile.model import And, Input, Is, Model, Shape
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import shape_fault
from fuzzcompile.simplification.rule_edits import edited

# The shapes that can be widened, and which parameters are the two ends of their top.
_TOPS = {
    "triangle": (1, 1),
    "trapezoid": (1, 2),
    "pi_shape": (1, 2),
    "ramp": (1, 1),
    "s_shape": (1, 1),
    "z_shape": (0, 0),
    "gaussian": (0, 0),
}


def without_term(model: Model, name: str, term: str) -> Model:
    """The model as it is, unless each rule on the term has a like one on a neighbouring term."""
    variable = model.variables[name]
    assert isinstance(variable, Input)
    if not (widened := _widened_neighbours(variable, term)):
        return model
    conditions = [frozenset(operands(And, rule.condition)) for rule in model.rules]
    test, known, places = Is(name, term), set(conditions), []
    for place, parts in enumerate(conditions):
        tests = (each for part in parts for each in propositions(part))
        if any((each.variable, each.term) == (name, term) for each in tests):
            if known.isdisjoint(parts - {test} | {Is(name, other)} for other in widened):
                return model
            places.append(place)
    if not places:
        return model
    kept = (each for each in variable.terms if each.name != term)
    terms = tuple(
        replace(each, definition=widened.get(each.name, each.definition)) for each in kept
    )
    inputs = tuple(replace(v, terms=terms) if v is variable else v for v in model.inputs)
    return edited(replace(model, inputs=inputs), dict.fromkeys(places))


def _widened_neighbours(variable: Input, gone: str) -> dict[str, Shape]:
    shapes = {
        term.name: shape
        for term in variable.terms
        if isinstance(shape := term.definition, Shape) and shape.kind in _TOPS
    }
    order = sorted(shapes, key=lambda name: _top(shapes[name]))
    if gone not in order[1:-1]:
        return {}
    left, right = order[order.index(gone) - 1], order[order.index(gone) + 1]
    start, (near, far), end = _top(shapes[left])[1], _top(shapes[gone]), _top(shapes[right])[0]
    if not (start < near and far < end):
        return {}
    widened = {
        left: _stretched(shapes[left], start, near, end),
        right: _stretched(shapes[right], end, far, start),
    }
    return {} if any(map(shape_fault, widened.values())) else widened


def _top(shape: Shape) -> tuple[float, float]:
    first, last = _TOPS[shape.kind]
    return shape.parameters[first], shape.parameters[last]


def _stretched(shape: Shape, top: float, old: float, new: float) -> Shape:
    """The flank from `top` reaches towards `new` as it did towards `old`."""
    ratio = (new - top) / (old - top)
    if shape.kind == "gaussian":  # both flanks widen, so each by less
        return replace(shape, parameters=(top, float(f"{shape.parameters[1] * sqrt(ratio):.4g}")))

    def moved(value: float) -> float:
        if not isfinite(value) or (value - top) * (old - top) <= 0:
            return value
        return new if value == old else float(f"{top + (value - top) * ratio:.12g}")

    return replace(shape, parameters=tuple(map(moved, shape.parameters)))

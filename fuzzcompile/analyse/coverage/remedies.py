"""A gap in, a rule in the model's own terms that surely fires throughout it out."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import fmean

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.degrees import height
from fuzzcompile.analyse.coverage.firing import Firing
from fuzzcompile.analyse.coverage.levels import PARTIAL, POSITIVE, ZERO
from fuzzcompile.analyse.coverage.places import Box, holds
from fuzzcompile.analyse.coverage.space import labels
from fuzzcompile.analyse.coverage.values import Values
from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Condition,
    Formula,
    Is,
    Not,
    Operators,
    Or,
    Output,
    Rule,
    Variable,
)
from fuzzcompile.model.formulas import names

_FAINT = 0.01  # the weight of a rule that always fires, so that it hardly moves other answers


def remedy(firing: Firing, output: Output, box: Box) -> Rule | None:
    """It serves under the operators of each of the output's blocks, and under the default ones."""
    operators = {Operators(), *(block.operators for block in firing.model.blocks)}
    if not (term := _likeliest_term(firing, output, box, operators)):
        return None
    conclusions = (Conclusion(output.name, term),)
    tests = [
        test
        for name, variable in firing.variables.items()
        if not values.includes(box[name], firing.domain[name])
        for test in _tests(firing, variable, box[name])
    ]
    rules = [
        Rule(And(tuple(tests[:count])) if count > 1 else tests[0], conclusions)
        for count in dict.fromkeys((len(tests), 1))
        if tests
    ]
    for rule in (*rules, Rule(None, conclusions, _FAINT), Rule(None, conclusions)):
        if all(holds(firing.answered(output, [Block((rule,), each)]), box) for each in operators):
            return rule
    return None


def _tests(firing: Firing, variable: Variable, among: Values) -> list[Condition]:
    """The term that best fits all these values, or else `not` the terms on either side."""
    name = variable.name
    if variable.categories:
        either = tuple(Is(name, label) for label in labels(variable, among))
        return [Or(either) if len(either) > 1 else either[0]]
    [(first, last)] = values.runs(among)
    sets = [term for term in variable.terms if not isinstance(term.definition, Formula)]
    fitting = [t for t in sets if values.includes(firing.values(name, t.name, (), POSITIVE), among)]
    if fitting:
        middle = values.inner(first, last)
        return [Is(name, max(fitting, key=lambda t: float(height(t.definition, middle))).name)]
    distances = {
        term.name: _offset(firing.values(name, term.name, (), POSITIVE), first, last)
        for term in sets
        if values.includes(firing.values(name, term.name, (), PARTIAL), among)
        and not values.includes(firing.values(name, term.name, (), ZERO), firing.domain[name])
    }
    sides = ([t for t, d in distances.items() if (d < 0) == left] for left in (True, False))
    return [
        Is(name, min(side, key=lambda t: abs(distances[t])), ("not",)) for side in sides if side
    ]


def _offset(support: Values, first: float, last: float) -> float:
    """How far the nearest of the support lies beyond a run; negative where it lies before."""
    parts = values.runs(support)
    offsets = (min(end - first, 0.0) + max(start - last, 0.0) for start, end in parts)
    return min(offsets, key=abs, default=math.inf)


def _likeliest_term(
    firing: Firing, output: Output, box: Box, operators: set[Operators]
) -> str | None:
    """What the rules nearest to firing conclude: the commonest class, or the mean term."""

    @cache
    def miss(read: Is) -> float:
        if read.term is None or read.by_activation:
            return 0.0
        [(least, most)] = values.runs(firing.domain[read.variable])
        support = firing.values(read.variable, read.term, read.hedges, POSITIVE)
        offset = abs(_offset(support, *values.runs(box[read.variable])[0]))
        return 1 + min(offset / (most - least or 1), 1) if 0 < offset < math.inf else min(offset, 2)

    def distance(condition: Condition | None) -> float:
        if condition is None or isinstance(condition, Not):
            return 1.0
        if isinstance(condition, Is):
            return miss(condition)
        parts = [distance(operand) for operand in condition.operands]
        return sum(parts) if isinstance(condition, And) else min(parts)

    choices = list(_usable_terms(firing, output, operators))
    places = {term: place for place, term in enumerate(choices)}
    near = [
        (distance(rule.condition), places[conclusion.term])
        for _, rule, conclusion in firing.about(output)
        if conclusion.term in places
    ]
    if not near:
        return choices[len(choices) // 2] if choices else None
    least = min(near)[0]
    nearest = [place for away, place in near if away <= least + 1e-9]
    if output.categories:
        return choices[Counter(nearest).most_common(1)[0][0]]
    return choices[round(fmean(nearest))]


def _usable_terms(firing: Firing, output: Output, operators: set[Operators]) -> Iterator[str]:
    yield from output.categories
    for term in output.terms:
        # A formula that reads another output could close a cycle.
        read = names(term.definition.expression) if isinstance(term.definition, Formula) else ()
        if not any(isinstance(firing.variables.get(each.name), Output) for each in read) and all(
            firing.need(Conclusion(output.name, term.name), each.implication) for each in operators
        ):
            yield term.name

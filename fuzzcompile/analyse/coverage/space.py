"""A model's variables as sets of floats, and the way back to its own values and constraints."""

import math
import random
from collections.abc import Iterator, Mapping

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.degrees import pieces
from fuzzcompile.analyse.coverage.places import Box
from fuzzcompile.analyse.coverage.values import EVERYTHING, Run, Values
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.model import Formula, Input, Model, Number, Output, Variable, terms
from fuzzcompile.model.nodes import Among, Constraint, Within
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.values import Value


def domain_of(model: Model, beyond_ranges: bool = False) -> dict[str, Values]:
    """What each input takes, and at least all that each output gives."""
    return {
        name: EVERYTHING
        if beyond_ranges and is_unclamped(variable)
        else values.between(*_extent(variable))
        for name, variable in model.variables.items()
    }


def is_unclamped(variable: Variable) -> bool:
    return isinstance(variable, Input) and variable.range is not None and not variable.clamped


def _extent(variable: Variable) -> Run:
    if variable.categories:
        return 0.0, len(variable.categories) - 1.0
    if isinstance(variable, Input) or variable.clamped:
        return variable.range or (-math.inf, math.inf)
    ends = _results(variable)
    if isinstance(variable.default, float | int) and not math.isnan(variable.default):
        ends.append(variable.default)
    return min(ends), max(ends)


def _results(output: Output) -> list[float]:
    if output.range and output.defuzzifier in SET_DEFUZZIFIERS:
        return list(output.range)
    numbers = [
        term.definition.expression.value
        for term in output.terms
        if isinstance(term.definition, Formula) and isinstance(term.definition.expression, Number)
    ]
    averaged = output.defuzzifier == "weighted_average" and 0 < len(numbers) == len(output.terms)
    return numbers if averaged else [-math.inf, math.inf]


def point_in(model: Model, cell: Mapping[str, Run]) -> Point:
    return tuple(
        (v.name, v.categories[math.ceil(cell[v.name][0])])
        if v.categories
        else (v.name, values.roundest(*cell[v.name]))
        for v in model.inputs
    )


def drawn(variable: Input, among: Values, rng: random.Random) -> Run:
    """A landmark of the input's terms, or a stretch between two."""
    [(first, last)] = values.runs(among)
    marks = terms.landmarks_of(variable.terms)
    marks += [first, last, *map(float, range(len(variable.categories)))]
    return rng.choice([run for run in pieces(marks) if first <= run[0] <= last and run[1] <= last])


def box_at(model: Model, found: Mapping[str, Value], domain: Box) -> dict[str, Values]:
    """The single point at which a run of the model left its variables."""
    box, variables = dict(domain), model.variables
    for name, value in found.items():
        if value is not None:
            x = float(variables[name].categories.index(value)) if isinstance(value, str) else value
            box[name] = values.between(x, x)
    return box


def labels(variable: Variable, among: Values) -> tuple[str, ...]:
    return tuple(label for n, label in enumerate(variable.categories) if values.has(among, n))


def constraints(model: Model, box: Box, domain: Box) -> Iterator[Constraint]:
    """Leaves out the sides at which the box only ends because the domain does."""
    for name, variable in model.variables.items():
        if values.includes(box[name], domain[name]):
            continue
        if variable.categories:
            yield Among(name, labels(variable, box[name]))
            continue
        [(first, last)], [(least, most)] = values.runs(box[name]), values.runs(domain[name])
        if first == last:
            yield Within(name, first + 0.0, first + 0.0)  # adding 0 turns -0 into 0
            continue
        marks = set(terms.landmarks_of(variable.terms))
        low = -math.inf if first <= least else _plainer(first, values.before(first), marks)
        high = math.inf if last >= most else _plainer(last, values.after(last), marks)
        yield Within(name, low, high, -math.inf < low < first, last < high < math.inf)


def _plainer(inside: float, outside: float, marks: set[float]) -> float:
    """An edge can be told by either of the floats beside it."""
    return min(inside, outside, key=lambda x: (x not in marks, len(repr(x)))) + 0.0

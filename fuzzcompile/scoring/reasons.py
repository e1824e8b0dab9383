"""A model and one row in; out, each step from its inputs to its answers, as plain records.

The answers are the emitted code's. The steps are computed widely, so that they still compare
where the strengths are too faint for a float.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fuzzcompile.model import Formula, Model, Output, Variable
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.formulas import evaluate, names
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.terms import inverse
from fuzzcompile.model.values import Value, as_number
from fuzzcompile.scoring.firing import Fired, Firing
from fuzzcompile.scoring.rulebook import Rulebook
from fuzzcompile.scoring.wide import log_of, plain

_THE_ROW = np.arange(1)


@dataclass(frozen=True, slots=True)
class Amount:
    """A degree, strength or level above 0, even if its `size` underflows."""

    size: float
    share: float  # of all those beside it


@dataclass(frozen=True, slots=True)
class Reading:
    """An input, or an output that other rules test."""

    variable: Variable
    given: Value  # None if missing
    used: Value  # after the default and clamping
    degrees: dict[str, Amount]  # of the terms that are at all true, the truest first


@dataclass(frozen=True, slots=True)
class Contribution:
    """A term or class that the rules concluded. Under a weighted defuzzifier it has a value."""

    term: str
    level: Amount
    value: float | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    output: Output
    answer: Value
    state: Literal["fired", "unfired", "missing"]
    lacking: tuple[str, ...]  # the variables whose absence left it without an answer
    rules: dict[int, Amount]  # by number, the strongest first
    contributions: tuple[Contribution, ...]  # the strongest first


@dataclass(frozen=True, slots=True)
class Reasons:
    readings: tuple[Reading, ...]
    outcomes: tuple[Outcome, ...]  # each after those that it reads


def reasons(model: Model, row: Sequence[Value], explanation: Mapping[str, Any]) -> Reasons:
    """`row` has a value for each input, and `explanation` is the emitted `explain` of it."""
    book = Rulebook(model)
    everything = zip(book.variables, [*row, *explanation["outputs"].values()], strict=True)
    given = {name: _unless_nan(value) for name, value in everything}
    columns = {name: np.array([as_number(book.variables[name], given[name])]) for name in given}
    firing = Firing(book, columns.__getitem__, 1, widely=True)
    read = {name for needs in book.needs.values() for name, by_level in needs if not by_level}
    variables: list[Variable] = [*model.inputs, *(o for o in model.outputs if o.name in read)]
    with np.errstate(all="ignore"):
        return Reasons(
            tuple(_reading(firing, variable, given[variable.name]) for variable in variables),
            tuple(
                _outcome(firing, output, given[output.name], output.name in explanation["unfired"])
                for output in evaluation_order(model)
            ),
        )


def _unless_nan(value: Value) -> Value:
    return None if isinstance(value, float) and math.isnan(value) else value


def _ranked(sizes: Sequence[Num]) -> dict[int, Amount]:
    """Those above 0 by their places, the greatest first, and of equals the earlier."""
    logs = np.array([log_of(size)[0] for size in sizes])
    relative = np.exp(logs - logs.max(initial=-np.inf))
    shares = relative / relative.sum()
    return {
        place: Amount(float(plain(sizes[place])[0]), float(shares[place]))
        for place in np.argsort(-logs.round(11), kind="stable").tolist()
        if logs[place] > -np.inf
    }


def _reading(firing: Firing, variable: Variable, given: Value) -> Reading:
    used = float(firing.values(variable.name)[0])
    if math.isnan(used):
        return Reading(variable, given, None, {})
    if variable.categories:
        return Reading(variable, given, variable.categories[int(used)], {})
    terms = [term.name for term in variable.terms if not isinstance(term.definition, Formula)]
    degrees = _ranked([firing.degree(variable.name, term, _THE_ROW) for term in terms])
    return Reading(variable, given, used, {terms[at]: amount for at, amount in degrees.items()})


def _outcome(firing: Firing, output: Output, answer: Value, unfired: bool) -> Outcome:
    if firing.missing(output.name)[0]:
        lacking = {
            name
            for name, by_level in firing.book.needs[output.name]
            if firing.lacks(name, by_level)[0]
        }
        in_order = tuple(name for name in firing.book.variables if name in lacking)
        return Outcome(output, answer, "missing", in_order, {}, ())
    fired = list(firing.fired(output))
    ranked = _ranked([each.strength for each in fired])
    rules = {fired[at].place + 1: amount for at, amount in ranked.items()}
    contributions = _contributions(firing, output, fired)
    return Outcome(output, answer, "unfired" if unfired else "fired", (), rules, contributions)


def _contributions(firing: Firing, output: Output, fired: list[Fired]) -> tuple[Contribution, ...]:
    weighted = output.defuzzifier in WEIGHTED_DEFUZZIFIERS
    levels = list(firing.levels(output).items())
    if weighted and not output.aggregation:
        # A shape's value depends on the strength, so there each rule proposes its own.
        shapes = {term.name for term in output.terms if not isinstance(term.definition, Formula)}
        levels = [(term, level) for term, level in levels if term not in shapes]
        levels += [
            (c.term, level) for each in fired for c, level in each.levels if c.term in shapes
        ]
    return tuple(
        Contribution(
            levels[at][0], level, _value(firing, output, levels[at][0], level) if weighted else None
        )
        for at, level in _ranked([level for _, level in levels]).items()
    )


def _value(firing: Firing, output: Output, term: str, level: Amount) -> float:
    definition = firing.book.definitions[output.name, term]
    if isinstance(definition, Formula):
        values = {n.name: firing.values(n.name)[0] for n in names(definition.expression)}
        return float(evaluate(ARRAYS, definition.expression, values))
    low, high = output.range or (-math.inf, math.inf)
    return float(inverse(ARRAYS, definition, np.float64(level.size), low, high))

"""A ballot in; out, a Model with named terms, round numbers and only votes in favour."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.classifier.ballot import Ballot, Vote
from fuzzcompile.learning.classifier.edges import Column
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import rounded, term_names
from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Input,
    Is,
    Model,
    Operators,
    Or,
    Rule,
    Shape,
    Term,
)

# Under these, `not a or not b` is exactly the opposite of `a and b`.
_OPERATORS = Operators("product", "probabilistic_sum")


def with_round_knots(ballot: Ballot, samples: Samples) -> Ballot:
    knots = ballot.knots.copy()
    for column, edges in _partitions(ballot).items():
        if column.category is None:
            corners = _corners(column, knots[edges], samples.inputs[column.input])
            knots[edges] = (np.reshape(corners, (-1, 2)) - column.center) / column.spread
    return replace(ballot, knots=knots)


def phrase(ballot: Ballot, samples: Samples) -> Model:
    phrases = _Phrases(ballot, samples)
    output, biases = samples.output, ballot.biases.copy()
    precision = min(0.1, np.abs(ballot.weights).max(initial=0) / 10) or 0.01
    rules = []
    for vote, weight in zip(ballot.votes, ballot.weights.tolist(), strict=True):
        tests, classes = phrases.tests(vote), vote.classes
        opposite = _reads_better_reversed(tests, weight, len(biases))
        if opposite:
            biases[list(classes)] += weight
            tests, weight = [phrases.opposite(test) for test in tests], -weight
        if weight < 0:
            classes, weight = (1 - classes[0],), -weight
        join = Or if opposite else And
        conclusions = tuple(Conclusion(output.name, output.categories[c]) for c in classes)
        condition = join(tuple(tests)) if len(tests) > 1 else tests[0]
        rules.append((classes, Rule(condition, conclusions, rounded(weight, precision))))
    rules.sort(key=lambda entry: (entry[0], -entry[1].weight))

    priors = tuple(rounded(bias, precision) for bias in biases - biases.min())
    default = output.categories[int(np.argmax(priors))]
    output = replace(output, defuzzifier="vote", aggregation=None, priors=priors, default=default)
    inputs = tuple(phrases.inputs[place] for place in sorted(phrases.inputs))
    block = Block(tuple(rule for _, rule in rules), _OPERATORS)
    # A model needs an input, even where none tells the classes apart.
    return Model(output.name, inputs or samples.inputs[:1], (output,), (block,) if rules else ())


def _reads_better_reversed(tests: list[Is], weight: float, classes: int) -> bool:
    """Of two classes, a vote against one is a vote for the other. Of more, it must be reversed."""
    return weight < 0 if classes > 2 else len(tests) == 1 and bool(tests[0].hedges)


def _partitions(ballot: Ballot) -> dict[Column, list[int]]:
    """The edges in use on each column, from left to right."""
    edges = ballot.edges
    runs = groupby(ballot.used.tolist(), lambda edge: edges.columns[edges.column[edge]])
    return {column: list(run) for column, run in runs}


def _corners(column: Column, knots: Floats, variable: Input) -> list[float]:
    """The knots of one input in its own units, to a tenth of its narrowest edge."""
    exact = column.center + column.spread * knots
    # The margin keeps float error from adding a digit where the width is a power of ten.
    precision = float(np.diff(exact).min()) / 9.9
    corners = np.array([rounded(corner, precision) for corner in exact.ravel()])
    return [
        float(corner) for corner in (corners.clip(*variable.range) if variable.range else corners)
    ]


def _terms(corners: list[float]) -> tuple[Term, ...]:
    shapes = [Shape("ramp", (corners[1], corners[0])), Shape("ramp", tuple(corners[-2:]))]
    if len(corners) > 2:
        distinct = tuple(dict.fromkeys(corners))
        shapes.insert(1, Shape("triangle" if len(distinct) == 3 else "trapezoid", distinct))
    return tuple(map(Term, term_names(len(shapes)), shapes))


class _Phrases:
    """The inputs that a ballot uses, and the words for each side of its edges."""

    def __init__(self, ballot: Ballot, samples: Samples) -> None:
        self.inputs: dict[int, Input] = {}
        self.labels: dict[str, tuple[str, ...]] = {}
        self.sides: dict[int, Is] = {}
        self.column = ballot.edges.column
        for column, edges in _partitions(ballot).items():
            variable = samples.inputs[column.input]
            if column.category is None:
                terms = _terms(_corners(column, ballot.knots[edges], variable))
                variable = replace(variable, terms=terms)
            self.inputs[column.input] = variable
            labels = variable.categories or tuple(term.name for term in variable.terms)
            self.labels[variable.name] = labels
            if column.category is None:
                named = {2 * edges[0]: labels[0], 2 * edges[-1] + 1: labels[-1]}
            else:
                named = {2 * edges[0] + 1: labels[column.category]}
            for side, label in named.items():
                self.sides[side] = Is(variable.name, label)
                self.sides[side ^ 1] = self.opposite(self.sides[side])

    def tests(self, vote: Vote) -> list[Is]:
        by_column: dict[int, list[Is]] = {}
        for side in vote.sides:
            by_column.setdefault(self.column[side // 2], []).append(self.sides[side])
        return [
            Is(first.variable, self.labels[first.variable][1]) if more else first
            for first, *more in by_column.values()
        ]

    def opposite(self, test: Is) -> Is:
        labels = self.labels[test.variable]
        if len(labels) == 2:
            return Is(test.variable, labels[labels[0] == test.term])
        return Is(test.variable, test.term, () if test.hedges else ("not",))

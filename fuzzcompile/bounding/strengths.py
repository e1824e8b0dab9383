"""A block, and bounds on what its conditions test, in; out, bounds on its rules' strengths.

Rules of one structure are bounded together, so the number of NumPy calls does not grow with them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from fuzzcompile.bounding.degrees import joined, with_hedges
from fuzzcompile.bounding.intervals import Interval, Truth, truth
from fuzzcompile.bounding.slopes import Sloped, stacked
from fuzzcompile.model import Activation, And, Block, Condition, Is, Not, Or, Rule
from fuzzcompile.model.activation import COMPARISONS, band
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import TIE

_ALWAYS = Is("", None)


class Strengths:
    """Of some rules of a block, or of all if it has an activation method."""

    def __init__(self, block: Block, rules: Sequence[Rule]) -> None:
        self._block = block
        self._weights = np.array([[rule.weight] for rule in rules], float)
        conditions = [rule.condition or _ALWAYS for rule in rules]
        self._tests: dict[Is, int] = {}
        alike: dict[object, list[int]] = {}
        for place, condition in enumerate(conditions):
            alike.setdefault(_structure(condition), []).append(place)
        self._groups = [
            (conditions[places[0]], np.array([self._numbered(conditions[p]) for p in places]).T)
            for places in alike.values()
        ]
        self._order = np.argsort([place for places in alike.values() for place in places])
        self.count = len(rules)
        self.steps = sum(len(columns) for _, columns in self._groups)
        self.size = self.count + sum(columns.size for _, columns in self._groups)

    def _numbered(self, condition: Condition) -> list[int]:
        return [self._tests.setdefault(test, len(self._tests)) for test in propositions(condition)]

    def over(self, degree: Callable[[Is], Sloped]) -> tuple[Sloped, Truth | None]:
        """An item for each rule, and whether an activation method selects it.

        `degree` bounds a test without its hedges, and is spread to its full shape.
        """
        table = stacked([with_hedges(t.hedges, degree(replace(t, hedges=()))) for t in self._tests])
        truths = [
            self._truth(condition, (table[column] for column in columns))
            for condition, columns in self._groups
        ]
        strengths = stacked(truths)[self._order]
        if (self._weights != 1).any():
            strengths = strengths * self._weights
        activation = self._block.activation
        if activation and activation.method == "proportional":
            return _shares(strengths), strengths > 0.0
        return strengths, _selected(activation, strengths.value) if activation else None

    def _truth(self, condition: Condition, tests: Iterator[Sloped]) -> Sloped:
        match condition:
            case Is():
                return next(tests)
            case Not(operand):
                return with_hedges(["not"], self._truth(operand, tests))
            case And(operands):
                norm = self._block.operators.conjunction
            case Or(operands):
                norm = self._block.operators.disjunction
        return reduce(partial(joined, norm), (self._truth(each, tests) for each in operands))


def _structure(condition: Condition) -> object:
    if isinstance(condition, Is):
        return None
    operands = [condition.operand] if isinstance(condition, Not) else condition.operands
    return type(condition), *map(_structure, operands)


def _shares(strengths: Sloped) -> Sloped:
    value = strengths.value
    shares = strengths / Sloped(value.sum(0)[None], strengths.slope.sum(1)[:, None])
    return Sloped(shares.value.within(Interval(0.0, np.sign(value.high))), shares.slope).settled()


def _selected(activation: Activation, strength: Interval) -> Truth:
    method, count = activation.method, activation.count
    if method == "threshold":
        return truth(COMPARISONS[activation.comparison](strength, *band(activation)))
    if method in ("highest", "lowest"):
        return _among_best(strength, count, method == "highest")
    reaches = (strength > 0.0) & (strength >= band(activation)[0])
    step = 1 if method == "first" else -1
    most, least = (
        flags[::step].cumsum(axis=0)[::step] - flags
        for flags in (reaches.possible, reaches.certain)
    )
    return reaches & Truth(most < count, least < count)


def _among_best(strength: Interval, count: int, highest: bool) -> Truth:
    waiting = strength > 0.0
    merit = (strength if highest else -strength).widened(2 * count * TIE * strength.high)

    def ranked(merits: Num, rivals: Num, rank: int) -> Num:
        ordered = -np.sort(np.where(rivals, -merits, np.inf), axis=0)
        return ordered[rank] if rank < len(ordered) else -np.inf

    certain = merit.low > ranked(merit.high, waiting.possible, count)
    return waiting & Truth(certain, merit.high >= ranked(merit.low, waiting.certain, count - 1))

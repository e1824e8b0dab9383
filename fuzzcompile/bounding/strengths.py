"""A block, and bounds on what its conditions test, in; out, bounds on its rules' strengths.

Rules of one structure are bounded together, so the number of NumPy calls does not grow with them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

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


class _Group(NamedTuple):
    """Rules with the structure of one condition. `tests` has a column for each."""

    condition: Condition
    places: Num
    tests: Num


class Firing(NamedTuple):
    """An item for each rule at `places`. The others have no strength in any of the boxes."""

    places: Num
    strengths: Sloped
    selected: Truth | None  # by an activation method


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
            _Group(
                conditions[places[0]],
                np.array(places),
                np.array([self._numbered(conditions[place]) for place in places]).T,
            )
            for places in alike.values()
        ]
        self.count = len(rules)
        # Under a method, or `at not strength`, even a rule without strength has a part.
        self._skips = not block.activation and not any(
            "not" in conclusion.degree_hedges for rule in rules for conclusion in rule.conclusions
        )

    def _numbered(self, condition: Condition) -> list[int]:
        return [self._tests.setdefault(test, len(self._tests)) for test in propositions(condition)]

    def over(self, degree: Callable[[Is], Sloped], spend: Callable[[int, int], None]) -> Firing:
        """`degree` bounds a test without its hedges, and is spread to its full shape."""
        table = stacked([with_hedges(t.hedges, degree(replace(t, hedges=()))) for t in self._tests])
        groups = [self._awake(group, table.value.high != 0) for group in self._groups]
        spend(sum(len(g.tests) for g in groups), sum(g.tests.size + len(g.places) for g in groups))
        truths = [self._truth(g.condition, (table[row] for row in g.tests)) for g in groups]
        places = np.concatenate([group.places for group in groups])
        strengths, places = stacked(truths)[np.argsort(places)], np.sort(places)
        if ((weights := self._weights[places]) != 1).any():
            strengths = strengths * weights
        activation = self._block.activation
        if activation and activation.method == "proportional":
            return Firing(places, _shares(strengths), strengths > 0.0)
        selected = _selected(activation, strengths.value) if activation else None
        return Firing(places, strengths, selected)

    def _awake(self, group: _Group, may_hold: Num) -> _Group:
        """Without the rules that join by `and` a test which is 0, in each of the boxes."""
        condition = group.condition
        operands = condition.operands if isinstance(condition, And) else [condition]
        if not (self._skips and all(isinstance(each, Is) for each in operands)):
            return group
        awake = np.bitwise_and.reduce(np.packbits(may_hold, axis=1)[group.tests]).any(axis=1)
        return _Group(condition, group.places[awake], group.tests[:, awake])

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

"""Rules in; out, groups of rules that take turns, so that one level can stand for a whole group.

    if x is low then y is a; if x is mid then y is a; if x is high then y is a   ->   0, 1, 0

Where `low` and `high` do not overlap, the first and last rule never fire together.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_

from fuzzcompile.lower.rules import gates_of
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.model import Definition
from fuzzcompile.model.terms import corners

_MOST_TRIED = 256  # groups for one rule, which keeps the time linear in the rules


@dataclass(frozen=True, slots=True)
class _Support:
    """The stretch outside which a straight term is zero, and its corners above zero."""

    start: float
    stop: float
    raised: frozenset[float]

    def holds(self, x: float) -> bool:
        return self.start < x < self.stop or x in self.raised


@cache
def _support(definition: Definition) -> _Support:
    points = corners(definition)
    assert points
    raised = [place for place, (_, y) in enumerate(points) if y > 0] or [0]
    places = [-math.inf, *(x for x, _ in points), math.inf]
    start, stop = places[raised[0]], places[raised[-1] + 2]
    return _Support(start, stop, frozenset(x for x, y in points if y > 0))


@cache
def _overlap(first: Definition, second: Definition) -> bool:
    one, other = _support(first), _support(second)
    low, high = max(one.start, other.start), min(one.stop, other.stop)
    return low < high or (one.holds(low) and other.holds(low))


def turns(scene: Scene, firings: Sequence[Firing]) -> list[int]:
    """The group of each firing. No two of one group are ever above zero together."""
    needs = [[t for t in gates_of(scene, firing) if not t.by_activation] for firing in firings]
    needing: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for place, tests in enumerate(needs):
        for test in tests:
            needing[test.variable][str(test.term)] |= 1 << place

    @cache
    def companions(variable: str, term: str) -> int:
        """A bit for each firing that may be above zero where this term is."""
        own, mask = scene.definitions.get((variable, term)), -1
        for other, members in needing[variable].items():
            if other != term and not (own and _overlap(own, scene.definitions[variable, other])):
                mask &= ~members
        return mask

    groups: list[int] = []
    found = []
    for place, tests in enumerate(needs):
        beside = reduce(and_, (companions(test.variable, test.term) for test in tests), -1)
        tried = groups[:_MOST_TRIED] if tests else []
        group = next((n for n, members in enumerate(tried) if not members & beside), len(groups))
        groups += [0] * (group == len(groups))
        groups[group] |= 1 << place
        found.append(group)
    return found

"""A model in; out, the conclusions that another rule always draws at least as strongly.

That holds where the output takes the maximum, under every `and`, `or` and implication that the two
rules share. The general rule must weigh no less, the degrees of the other must not be able to pass
1, and neither may be under an activation method.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzcompile.facts.conditions import Codes, numbered, operands
from fuzzcompile.facts.laws import Laws, within_one
from fuzzcompile.model import And, Conclusion, Condition, Model, Operators, Or


class Subsumption(NamedTuple):
    """Rules go by their places in `model.rules`."""

    place: int
    conclusion: Conclusion
    general: int


@dataclass(slots=True)
class _Trie:
    """Rules by their sorted conditions, so that finding subsets needs no look at every pair."""

    branches: dict[int, "_Trie"] = field(default_factory=dict)
    places: list[int] = field(default_factory=list)  # the heaviest rule comes last

    def add(self, codes: Sequence[int], place: int) -> None:
        node = self
        for code in codes:
            node = node.branches.get(code) or node.branches.setdefault(code, _Trie())
        node.places.append(place)

    def heaviest_within(self, codes: Sequence[int], gone: set[int]) -> Iterator[int]:
        """For each subset of the codes, the heaviest rule that is still there."""
        pending = [(self, 0)]
        while pending:
            node, start = pending.pop()
            while node.places and node.places[-1] in gone:
                node.places.pop()
            yield from node.places[-1:]
            for at in range(start, len(codes)) if node.branches else ():
                if codes[at] in node.branches and (at == start or codes[at] != codes[at - 1]):
                    pending.append((node.branches[codes[at]], at + 1))


def subsumptions(model: Model, kept: Container[int] = ()) -> Iterator[Subsumption]:
    """All of them can go at once. None is in a rule at a `kept` place."""
    laws, codes, rules = Laws(model), Codes(), model.rules
    selective = [bool(block.activation) for block in model.blocks for _ in block.rules]
    plain = [each for each in numbered(model) if not selective[each[0]]]
    tries: dict[tuple[Conclusion, Operators], _Trie] = defaultdict(_Trie)
    for place, rule, operators in sorted(plain, key=lambda n: (n[1].weight, -n[0])):
        for conclusion in filter(laws.takes_strongest, rule.conclusions):
            for parts in _sufficient(rule.condition):
                tries[conclusion, operators].add(codes.of_all(parts), place)
    gone: dict[Conclusion, set[int]] = defaultdict(set)
    for place, rule, operators in plain if tries else ():
        if place in kept or not within_one(rule.condition, operators):
            continue
        own = codes.of_all(operands(And, rule.condition))
        for conclusion in filter(laws.takes_strongest, rule.conclusions):
            for other in tries[conclusion, operators].heaviest_within(own, gone[conclusion]):
                if other != place and rules[other].weight >= rule.weight:
                    gone[conclusion].add(place)
                    yield Subsumption(place, conclusion, other)
                    break


def _sufficient(condition: Condition | None) -> Iterator[list[Condition]]:
    """Conjunctions that are never truer than the condition: itself, and each way of one `or`."""
    parts = operands(And, condition)
    yield parts
    choice = next((part for part in parts if isinstance(part, Or)), None)
    if choice:
        at = parts.index(choice)
        for way in operands(Or, choice):
            yield [*parts[:at], *operands(And, way), *parts[at + 1 :]]

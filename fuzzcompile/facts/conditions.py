"""Rules in; out, their places, the parts of their conditions, and keys to index those by."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import count

from fuzzcompile.model import And, Condition, Is, Model, Not, Operators, Or, Rule


def numbered(model: Model) -> Iterator[tuple[int, Rule, Operators]]:
    places = count()
    return ((next(places), rule, b.operators) for b in model.blocks for rule in b.rules)


def operands(kind: type[And] | type[Or], condition: Condition | None) -> list[Condition]:
    """What `kind` joins at the top of a condition, however it is bracketed."""
    if isinstance(condition, And | Or) and isinstance(condition, kind):
        return [part for operand in condition.operands for part in operands(kind, operand)]
    return [] if condition is None else [condition]


def by_variable(parts: Iterable[Condition]) -> list[tuple[Is, ...]]:
    """The plain tests among them, gathered by what they test."""
    tests: dict[str, tuple[Is, ...]] = {}
    for part in parts:
        if isinstance(part, Is):
            tests[part.variable] = (*tests.get(part.variable, ()), part)
    return list(tests.values())


class Codes:
    """Numbers conditions, alike where they differ only in order and brackets."""

    def __init__(self) -> None:
        self._known: dict[Hashable, int] = {}

    def of(self, condition: Condition) -> int:
        key: Hashable
        if isinstance(condition, Is):
            key = condition.variable, condition.term, condition.hedges, condition.by_activation
        elif isinstance(condition, Not):
            key = Not, self.of(condition.operand)
        else:
            key = isinstance(condition, And), self.of_all(operands(type(condition), condition))
        return self._known.setdefault(key, len(self._known))

    def of_all(self, conditions: Iterable[Condition]) -> tuple[int, ...]:
        return tuple(sorted(map(self.of, conditions)))

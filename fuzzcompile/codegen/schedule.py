"""Decides which steps get a line of their own, and what each of those is called.

A step that is used once, and has no name worth showing, is written inside its user.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from fuzzcompile.codegen.names import Names
from fuzzcompile.codegen.spelling import Spelling
from fuzzcompile.kernel.ir import (
    Break,
    Guard,
    Kernel,
    Loop,
    Operand,
    Slot,
    Statement,
    Store,
    Table,
    Value,
    made_by,
    operands_of,
)

_WIDEST = 72
_DEEPEST = 24


def _type_of(item: Value | Slot, is_parameter: bool) -> str:
    """Only things of one type may take turns with a name."""
    if isinstance(item, Slot):
        return f"{item.size} {item.kind}s" if item.size or is_parameter else item.kind
    return "matrix" if item.op == "matmul" else item.kind


class Schedule:
    def __init__(
        self,
        kernel: Kernel,
        spell: Callable[[Value | Store], Spelling],
        stands_alone: Callable[[Value], bool],
        names: Names,
        given: Mapping[Value | Slot, str],
    ) -> None:
        """`given` has a free identifier for each parameter."""
        self.inlined: set[Value] = set()
        self.names: dict[Value | Slot, str] = {}
        self.used: set[Value | Slot] = set()
        self._spell = spell
        self._order: list[Statement] = []
        self._place: dict[Statement, int] = {}
        self._within: dict[Statement, tuple[Guard | Loop, ...]] = {}
        self._end: dict[Statement, int] = {}
        self._number(kernel.body, ())
        # Results stand in as statements that use them, all at the very end.
        self._number([Break(result) for result in kernel.results], ())
        self._choose_inlined(stands_alone)
        self._choose_names(names, given)

    def _number(self, body: list[Statement], within: tuple[Guard | Loop, ...]) -> None:
        for statement in body:
            self._place[statement], self._within[statement] = len(self._order), within
            self._order.append(statement)
            if isinstance(statement, Guard | Loop):
                self._number(statement.body, (*within, statement))
            self._end[statement] = len(self._order)

    def _needed_until(self, user: Statement, born: int) -> int:
        """A use inside a loop, or as its bound, keeps an older value alive for the whole loop."""
        for outer in (*self._within[user], user):
            if isinstance(outer, Loop) and self._place[outer] > born:
                return self._end[outer]
        return self._place[user]

    def _choose_inlined(self, stands_alone: Callable[[Value], bool]) -> None:
        users: dict[Operand, list[Statement]] = defaultdict(list)
        stores: dict[Slot, list[int]] = defaultdict(list)
        for statement in self._order:
            spelling = self._spell(statement) if isinstance(statement, Value | Store) else None
            for number, operand in enumerate(operands_of(statement)):
                if isinstance(operand, Value):
                    users[operand] += [statement] * (spelling.mentions(number) if spelling else 1)
            if isinstance(statement, Store):
                stores[statement.slot].append(self._place[statement])
        width: dict[Value, int] = {}
        depth: dict[Value, int] = {}
        reads: dict[Value, set[Slot]] = {}
        for value in self._order:
            if not isinstance(value, Value):
                continue
            inner = self._fit(value, width)
            depth[value] = 1 + max((depth[operand] for operand in inner), default=0)
            reads[value] = {o for o in value.operands if isinstance(o, Slot)}
            reads[value].update(*(reads[operand] for operand in inner))
            mine, born = users[value], self._place[value]
            is_variable = value.op == "load" and len(value.operands) == 1
            once = len(mine) == 1 and self._within[mine[0]] == self._within[value]
            if not mine or (value.shown and not is_variable) or stands_alone(value):
                continue
            last = max(self._needed_until(user, born) for user in mine)
            stale = any(
                bisect_right(stores[slot], born) < bisect_left(stores[slot], last)
                for slot in reads[value]
            )
            if (is_variable or (once and depth[value] < _DEEPEST)) and not stale:
                self.inlined.add(value)

    def _fit(self, value: Value, width: dict[Value, int]) -> list[Value]:
        """Moves operands to lines of their own until the step is narrow; gives those that stay."""
        inner = [o for o in value.operands if isinstance(o, Value) and o in self.inlined]

        def measure(operand: Operand) -> int:
            if isinstance(operand, Value) and operand in self.inlined:
                return width[operand]
            return (
                len(operand.name or "t1")
                if isinstance(operand, Value | Slot | Table)
                else len(repr(operand))
            )

        spelling = self._spell(value)
        # Chains of sums and of choices are wrapped when printed, and may grow as they like.
        chain = {"add": 0, "subtract": 0, "logical_or": 0, "where": 2}.get(value.op)
        tail = None if chain is None else value.operands[chain]
        if value.op == "where" and spelling.text.endswith(")"):
            tail = None
        while True:
            sizes = [
                (spelling.mentions(n) * (measure(o) - 3), o) for n, o in enumerate(value.operands)
            ]
            width[value] = len(spelling.text) + sum(size for size, _ in sizes)
            own = len(spelling.text) + sum(size for size, operand in sizes if operand is not tail)
            movable = [o for o in inner if o is not tail and width[o] > 24]
            if own <= _WIDEST or not movable:
                return inner
            widest = max(movable, key=width.__getitem__)
            self.inlined.remove(widest)
            inner = [operand for operand in inner if operand is not widest]

    def _mentioned(self, statement: Statement) -> Iterator[Value | Slot]:
        for operand in operands_of(statement):
            if isinstance(operand, Value) and operand in self.inlined:
                yield from self._mentioned(operand)
            elif isinstance(operand, Value | Slot):
                yield operand

    def _choose_names(self, names: Names, given: Mapping[Value | Slot, str]) -> None:
        born: dict[Value | Slot, int] = dict.fromkeys(given, -1)
        dies: dict[Value | Slot, int] = {}
        for statement in self._order:
            if isinstance(statement, Value) and statement in self.inlined:
                continue
            for item in self._mentioned(statement):
                self.used.add(item)
                dies[item] = max(dies.get(item, 0), self._needed_until(statement, born[item]))
            if (made := made_by(statement)) is not None:
                born[made] = self._place[statement]
            if isinstance(statement, Loop):
                dies[statement.counter] = self._end[statement]
        for item, place in born.items():
            kind = _type_of(item, item in given)
            wanted = given.get(item, item.name)
            self.names[item] = names.take(wanted, kind, place, max(dies.get(item, 0), place + 1))

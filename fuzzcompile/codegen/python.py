"""The `python` target: plain floats and the standard library, tuned to the CPython interpreter.

A conditional expression is several times quicker there than a call of `min` or `max`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from fuzzcompile.codegen.indented import IndentedPrinter
from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling, call
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Operand, Slot, Statement, Store, Table, Value

MACHINE = Machine(
    unroll_limit=9000,
    guard_above=3,
    lookup_cost=1,
    update_cost=3,
    extra_ops=frozenset({"search", "distance"}),
)
TRACING = Machine(150, guard_above=8, lookup_cost=1, update_cost=3, extra_ops=frozenset({"search"}))
"""For `explain`, where short code counts for more than speed."""

_CHECKED = {
    "divide": call("_divide", 2),
    "power": call("_power", 2),
    "fmod": Spelling("_total(fmod, {0}, {1})"),
}


class PythonPrinter(IndentedPrinter):
    spellings: ClassVar = {
        **ARITHMETIC,
        **{op: call(name, 2 if op in ("arctan2", "fmod") else 1) for op, name in MATH.items()},
        "floor": Spelling("float(floor({0}))"),
        "ceil": Spelling("float(ceil({0}))"),
        "abs": call("abs"),
        "truncate": call("int"),
        "power": call("pow", 2),
        "isnan": Spelling("{0} != {0}", Binds.COMPARISON),
        "logical_and": Spelling("{0} and {1}", Binds.AND, (Binds.AND, Binds.AND)),
        "logical_or": Spelling("{0} or {1}", Binds.OR, (Binds.OR, Binds.COMPARISON)),
        "minimum": Spelling("{0} if {0} < {1} else {1}", Binds.CHOICE),
        "maximum": Spelling("{0} if {0} > {1} else {1}", Binds.CHOICE),
        "clamp": Spelling("{2} if {0} > {2} else {0} if {0} > {1} else {1}", Binds.CHOICE),
        "where": Spelling("{1} if {0} else {2}", Binds.CHOICE, (Binds.OR, Binds.OR)),
        "quotient": Spelling("{0} / {1} if {1} > 0.0 else {2}", Binds.CHOICE, (Binds.PRODUCT,)),
        "search_steps": call("bisect_right", 2),
        "search": call("bisect_right", 2),
    }

    @cached_property
    def _unpacked(self) -> set[Value]:
        return set()

    def spelling(self, step: Value | Store) -> Spelling:
        if isinstance(step, Value):
            if not step.in_domain:
                return _CHECKED.get(step.op) or Spelling(f"_total({MATH[step.op]}, {{0}})")
            if step.op == "lookup":
                return Spelling("{0}[{1}][{2}]" if _row_of(step) else "{0}[{1}]")
            if step.op == "distance":
                count = len(step.operands) // 2
                marks = [f"{{{n}}}" for n in range(2 * count)]
                return Spelling(f"dist(({', '.join(marks[:count])}), ({', '.join(marks[count:])}))")
        return super().spelling(step)

    def store(self, step: Store, place: str) -> Spelling:
        if step.combine == "maximum":
            return Spelling(f"if {{1}} > {place}:\n    {place} = {{1}}")
        return super().store(step, place)

    def stands_alone(self, value: Value) -> bool:
        return _row_of(value) is not None

    def array(self, name: str, size: int, fill: str | None, slot: Slot) -> list[str]:
        return [f"{name} = [{fill or 0.0}] * {size}"]

    def assignment(self, value: Value, following: Sequence[Statement]) -> list[str]:
        name = self.schedule.names[value]
        if value in self._unpacked:
            return []
        if row := _row_of(value):
            return self._unpacking(value, row[0], following)
        if value.op in ("minimum", "maximum"):
            others = [text for operand in value.operands if (text := self.text(operand)) != name]
            if len(others) == 1:
                sign = ">" if value.op == "minimum" else "<"
                return [f"if {name} {sign} {others[0]}:", f"    {name} = {others[0]}"]
        return super().assignment(value, following)

    def _unpacking(self, value: Value, table: Table, following: Sequence[Statement]) -> list[str]:
        """All the columns that are read from one row, in one go."""
        targets = {value.operands[2]: value}
        for other in following:
            if not isinstance(other, Value) or _row_of(other) != _row_of(value):
                break
            targets[other.operands[2]] = other
        if len(targets) == 1:
            return super().assignment(value, following)
        self._unpacked.update(targets.values())
        names = [
            self.schedule.names[targets[column]] if column in targets else "_"
            for column in range(len(table.columns))
        ]
        return [f"{', '.join(names)} = {self.table(table, value)}[{self.text(value.operands[1])}]"]

    def long_assignment(self, value: Value) -> list[str] | None:
        name = self.schedule.names[value]
        branches: list[tuple[str, str]] = []
        rest: Operand = value
        while isinstance(rest, Value) and rest.op == "where":
            if branches and rest not in self.schedule.inlined:
                break
            condition, chosen, rest = rest.operands
            branches.append(
                (f"{'elif' if branches else 'if'} {self.text(condition)}:", self.text(chosen))
            )
        branches.append(("else:", self.text(rest)))
        if len(branches) < 3 or any(text == name for _, text in branches):
            return None
        return [line for head, text in branches for line in (head, f"    {name} = {text}")]


def _row_of(value: Value) -> tuple[Table, Operand] | None:
    """The table and the index, for a lookup in a table of several columns."""
    table = value.operands[0] if value.op == "lookup" else None
    return (table, value.operands[1]) if isinstance(table, Table) and table.columns[1:] else None

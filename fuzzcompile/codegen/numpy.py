"""The `numpy` target's batch: every step is one array operation over a block of rows."""

import math
from functools import cached_property
from typing import ClassVar

from fuzzcompile.codegen.indented import IndentedPrinter
from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling, call, infix
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Break, Declare, Operand, Slot, Store, Table, Value, walk

MACHINE = Machine(
    unroll_limit=900,
    guard_above=math.inf,
    lookup_cost=2,
    update_cost=7,
    extra_ops=frozenset({"search", "matmul", "clip"}),
    slow_division=True,
    skips_blocks=True,
)

_LARGEST_BLOCK = 16_000  # rows: enough to hide the cost of a call, few enough to stay in cache
MOST_VALUES = 4_000_000  # in all of a block's arrays


class NumpyPrinter(IndentedPrinter):
    spellings: ClassVar = {
        **ARITHMETIC,
        **{op: call(f"np.{op}") for op in (*MATH, "abs", "isnan")},
        **{op: call(f"np.{op}", 2) for op in ("arctan2", "fmod", "power", "minimum", "maximum")},
        "truncate": Spelling("np.asarray({0}).astype(np.intp)"),
        "logical_and": infix("&", Binds.BIT_AND),
        "logical_or": infix("|", Binds.BIT_OR),
        "clamp": Spelling("np.minimum(np.fmax({0}, {1}), {2})"),
        "clip": Spelling("np.clip({0}, {1}, {2})"),
        "where": call("np.where", 3),
        "quotient": call("_quotient", 3),
        "search": call("_search", 2),
        "search_steps": Spelling("{0}.take({1}).astype(np.intp)"),
        "rows_where": call("_rows_where"),
        "gather": call("_gather", 2),
        "scatter": call("_scatter", 3),
        "item": Spelling("{0}[{1}]"),
    }

    @property
    def block_size(self) -> int:
        arrays = sum(s.slot.size or 0 for s in walk(self.kernel.body) if isinstance(s, Declare))
        largest = _LARGEST_BLOCK
        for step in walk(self.kernel.body):
            match step:
                case Value("matmul", (Table(columns), *values)):
                    arrays += len(values) + len(columns[0])
                    largest = _LARGEST_BLOCK // 2  # it reads and writes many arrays at once
                case Value("rows_where"):
                    largest = _LARGEST_BLOCK * 2  # most arrays hold only some of the rows
        alive = arrays + len(set(self.schedule.names.values()))
        return min(largest, max(MOST_VALUES // alive, 16))

    @property
    def few_rows(self) -> int:
        """Up to this many rows are quicker one by one, where guards and early exits save work."""
        return 500 if any(isinstance(s, Break) for s in walk(self.kernel.body)) else 48

    @cached_property
    def _arrays(self) -> set[Operand]:
        """The values that surely are arrays. A variable may still be the number it started as."""
        found: set[Operand] = set(self.kernel.parameters)
        for step in walk(self.kernel.body):
            if isinstance(step, Declare) and step.slot.size:
                found.add(step.slot)
            elif isinstance(step, Value) and not found.isdisjoint(step.operands):
                found.add(step)
        return found

    def _differs(self, operand: Operand | None) -> bool:
        return isinstance(operand, Value) and operand in self.varying

    def spelling(self, step: Value | Store) -> Spelling:
        if isinstance(step, Value):
            match step.op, step.operands:
                case "divide", _ if not step.in_domain:
                    return call("np.divide", 2)
                case "clip", (value, *_) if value in self._arrays:
                    return Spelling("{0}.clip({1}, {2})", needs=(Binds.ATOM,))
                case "where", _ if step.kind == "real":
                    return call("_where", 3)
                case "lookup", (Table(columns), index, _) if self._differs(index):
                    return Spelling("{0}[{2}].take({1})" if columns[1:] else "{0}.take({1})")
                case "lookup", (Table(columns), *_):
                    return Spelling("{0}[{1}][{2}]" if columns[1:] else "{0}[{1}]")
                case "load", (_, index) if self._differs(index):
                    return Spelling("{0}.take(_flat({0}, {1}))")
                case "matmul", (_, *values):
                    marks = ", ".join(f"{{{n + 1}}}" for n in range(len(values)))
                    return Spelling(f"{{0}} @ _stacked(_size, {marks})", Binds.PRODUCT)
        return super().spelling(step)

    def store(self, step: Store, place: str) -> Spelling:
        if self._differs(step.index):
            if step.combine:
                return Spelling(f"np.{step.combine}.at({{0}}.ravel(), _flat({{0}}, {{2}}), {{1}})")
            return Spelling("{0}.put(_flat({0}, {2}), {1})")
        # A variable may share its array with another, so only an array's own rows change in place.
        if step.combine == "maximum":
            call_text = f"np.maximum({place}, {{1}}"
            in_place = step.index is not None
            return Spelling(f"{call_text}, out={place})" if in_place else f"{place} = {call_text})")
        if step.combine and step.index is None:
            return Spelling("{0} = {0} + {1}", needs=(0, Binds.PRODUCT))
        return super().store(step, place)

    def table(self, table: Table, step: Value) -> str:
        if step.op == "lookup" and self._differs(step.operands[1]):
            return self.constants.array(table, by_column=True)
        if step.op == "search_steps":
            return self.constants.every_step(table)
        if step.op == "matmul":
            return self.constants.array(table, by_column=False)
        return super().table(table, step)

    def array(self, name: str, size: int, fill: str | None, slot: Slot) -> list[str]:
        shape = f"({size}, _size)"
        return [
            f"{name} = np.empty({shape})" if fill is None else f"{name} = np.full({shape}, {fill})"
        ]

    def enter(self, condition: Operand) -> str:
        return f"np.count_nonzero({self.text(condition)})"

    def leave(self, condition: Operand) -> str:
        return f"np.all({self.text(condition)})"

"""The `numba` target: one kernel for a single row, and one in vectorised loops for a batch."""

import math
from typing import ClassVar

from fuzzcompile.codegen.indented import IndentedPrinter
from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling, call, infix
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Slot, Store, Table, Value

# Numba's compile time grows with the square of a function's length, hence the low limits.
SINGLE = Machine(500, guard_above=60, lookup_cost=1, update_cost=3, slow_division=True)
BATCH = Machine(
    700, guard_above=math.inf, lookup_cost=8, update_cost=24, slow_division=True, most_selects=12
)

_STACK_VALUES = 24_000  # well within the smallest stack that a thread gets


class NumbaPrinter(IndentedPrinter):
    """Choices are spelled as calls: with no branches in a loop, it can be vectorised."""

    spellings: ClassVar = {
        **ARITHMETIC,
        **{op: call(f"np.{op}") for op in MATH},
        **{op: call(f"np.{op}", 2) for op in ("arctan2", "fmod", "power")},
        "abs": call("abs"),
        "truncate": call("int"),
        "isnan": Spelling("{0} != {0}", Binds.COMPARISON),
        "logical_and": infix("&", Binds.BIT_AND),
        "logical_or": infix("|", Binds.BIT_OR),
        "minimum": call("_min", 2),
        "maximum": call("_max", 2),
        "clamp": Spelling("_min(_max({0}, {1}), {2})"),
        "where": call("_where", 3),
        "quotient": Spelling("_where({1} > 0.0, {0} / {1}, {2})", needs=(Binds.PRODUCT,)),
        "search": Spelling('np.searchsorted({0}, {1}, side="right")'),
        "search_steps": Spelling("{0}[{1}]"),
        "blocks": Spelling("-(-{0} // {1})", Binds.SIGN),
    }
    _on_stack = 0

    def spelling(self, step: Value | Store) -> Spelling:
        match step:
            case Value("lookup", (Table(columns), *_)):
                return Spelling("{0}[{1}, {2}]" if columns[1:] else "{0}[{1}]")
        return super().spelling(step)

    def store(self, step: Store, place: str) -> Spelling:
        if step.combine == "maximum":
            return Spelling(f"{place} = _max({place}, {{1}})")
        return super().store(step, place)

    def table(self, table: Table, step: Value) -> str:
        if step.op == "search_steps":
            return self.constants.every_step(table)
        return self.constants.array(table, by_column=False)

    def array(self, name: str, size: int, fill: str | None, slot: Slot) -> list[str]:
        element = "np.float64" if slot.kind == "real" else "np.int64"
        make = "np.empty"
        if self._on_stack + size <= _STACK_VALUES:
            make, self._on_stack = "_scratch", self._on_stack + size
            self.constants.words.add(make)
        lines = [f"{name} = {make}({size}, {element})"]
        return (
            lines
            if fill is None
            else [*lines, f"for _i in range({size}):", f"    {name}[_i] = {fill}"]
        )


class BatchPrinter(NumbaPrinter):
    spellings: ClassVar = {
        **NumbaPrinter.spellings,
        "exp": call("_exp"),
        "power_of_two": call("_power_of_two"),
    }

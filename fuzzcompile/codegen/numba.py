"""The `numba` target: one kernel for a single row, and one in vectorised loops for a batch."""

import math
from collections.abc import Sequence
from typing import ClassVar

from fuzzcompile.codegen.indented import IndentedPrinter
from fuzzcompile.codegen.printer import Function
from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling, call, infix
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Slot, Statement, Store, Table, Value
from fuzzcompile.kernel.parts import Parts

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
        "item": Spelling("{0}[{1}]"),
        "blocks": Spelling("-(-{0} // {1})", Binds.SIGN),
    }
    _on_stack = 0

    def spelling(self, step: Value | Store) -> Spelling:
        match step:
            case Value("lookup", (Table(columns), *_)):
                return Spelling("{0}[{1}, {2}]" if columns[1:] else "{0}[{1}]")
            case Value(part, arguments) if part.startswith("_"):
                return call(part, len(arguments))
        return super().spelling(step)

    def assignment(self, value: Value, following: Sequence[Statement]) -> list[str]:
        if value.op.startswith("_") and value not in self.schedule.used:
            return [self.expression(value)]
        return super().assignment(value, following)

    def parts(self, kernels: Parts) -> dict[str, Function]:
        """The functions that this one calls, once it is printed. They share its stack."""
        functions = {}
        for name, kernel in kernels.items():
            printer = type(self)(kernel, self.constants)
            printer._on_stack = self._on_stack
            functions[name] = printer.function()
        return functions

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
        if self._on_stack + size > _STACK_VALUES:
            if fill is None:
                return [f"{name} = np.empty({size}, {element})"]
            return [f"{name} = np.full({size}, {fill}, {element})"]
        self._on_stack += size
        self.words.add("_scratch")
        filling = "" if fill is None else f", {fill}"
        return [f"{name} = _scratch({size}, {element}{filling})"]


class BatchPrinter(NumbaPrinter):
    spellings: ClassVar = {
        **NumbaPrinter.spellings,
        "exp": call("_exp"),
        "power_of_two": call("_power_of_two"),
    }

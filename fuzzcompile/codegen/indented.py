"""Kernel statements in Python's syntax, for the `python`, `numpy` and `numba` targets."""

import math
from collections.abc import Sequence

from fuzzcompile.codegen.constants import Constants
from fuzzcompile.codegen.frame import Argument
from fuzzcompile.codegen.printer import INDENT, Printer
from fuzzcompile.codegen.text import LINE, comment, wrapped
from fuzzcompile.codegen.vocabulary import RESERVED
from fuzzcompile.kernel.ir import (
    Break,
    Declare,
    Guard,
    Kernel,
    Loop,
    Operand,
    Slot,
    Statement,
    Store,
    Table,
    Value,
)


class IndentedPrinter(Printer):
    def __init__(
        self, kernel: Kernel, constants: Constants, signature: Sequence[Argument] = ()
    ) -> None:
        self.constants = constants
        super().__init__(kernel, constants.words, RESERVED, signature)

    def constant(self, value: float) -> str:
        if not math.isfinite(value):
            self.words.add(repr(value).lstrip("-"))
        return repr(value)

    def comment(self, text: str, indent: str) -> list[str]:
        return comment(text, indent)

    def table(self, table: Table, step: Value) -> str:
        return self.constants.plain(table)

    def array(self, name: str, size: int, fill: str | None, slot: Slot) -> list[str]:
        raise NotImplementedError

    def enter(self, condition: Operand) -> str:
        return self.text(condition)

    def leave(self, condition: Operand) -> str:
        return self.text(condition)

    def assignment(self, value: Value, following: Sequence[Statement]) -> list[str]:
        name, text = self.schedule.names[value], self.expression(value)
        return [] if text == name else [f"{name} = {text}"]

    def statement(self, statement: Statement, following: list[Statement], indent: str) -> list[str]:
        names, inner = self.schedule.names, indent + INDENT
        lines: list[str] = []
        match statement:
            case Value() if statement not in self.schedule.inlined:
                lines = self.assignment(statement, following)
                if lines and len(indent + lines[0]) > LINE:
                    lines = self.long_assignment(statement) or lines
            case Store():
                lines = self.expression(statement).split("\n")
            case Declare(Slot(size=int(size)) as slot, fill):
                lines = self.array(
                    names[slot], size, None if fill is None else self.text(fill), slot
                )
            case Declare(slot, fill) if fill is not None and self.text(fill) != names[slot]:
                lines = [f"{names[slot]} = {self.text(fill)}"]
            case Break(condition):
                lines = [f"if {self.leave(condition)}:", f"{INDENT}break"]
            case Guard(condition, body) if inside := self.block(body, inner):
                return [*wrapped(f"if {self.enter(condition)}:", indent), *inside]
            case Loop(counter, start, stop, body) if inside := self.block(body, inner):
                ends = [stop] if isinstance(start, int) and start == 0 else [start, stop]
                name = names[counter] if counter in self.schedule.used else "_"
                return [f"{indent}for {name} in range({', '.join(map(self.text, ends))}):", *inside]
        return [part for line in lines for part in wrapped(line, indent)]

    def long_assignment(self, value: Value) -> list[str] | None:
        """Another layout for a step that does not fit on one line."""
        return None

"""A kernel in; out, a function's body in JavaScript, and typed arrays for its tables and work."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from fuzzcompile.codegen.braced import SPELLINGS, BracedPrinter, line_comment
from fuzzcompile.codegen.frame import Argument
from fuzzcompile.codegen.javascript.text import number
from fuzzcompile.codegen.names import Names, ascii_words
from fuzzcompile.codegen.printer import INDENT, Function
from fuzzcompile.codegen.spelling import Binds, Spelling, call, infix
from fuzzcompile.codegen.text import bracketed
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.ir import UNKNOWN, Kernel, Kind, Slot, Store, Table, Value, bounds_of

_KEYWORDS = """arguments await break case catch class const continue debugger default delete do else
enum eval export extends false finally for function if implements import in instanceof interface let
new null package private protected public return static super switch this throw true try typeof
undefined var void while with yield"""
RESERVED = frozenset({*_KEYWORDS.split(), "Infinity", "Math", "NaN", "Number"})

# `Math.min` and `Math.max` pass NaN on, where the kernel's steps choose the other side.
_WHERE_NAN_MAY_COME = {
    "minimum": Spelling("{0} < {1} ? {0} : {1}", Binds.CHOICE),
    "maximum": Spelling("{0} > {1} ? {0} : {1}", Binds.CHOICE),
    "clamp": Spelling("{0} > {2} ? {2} : {0} > {1} ? {0} : {1}", Binds.CHOICE),
}


class Data:
    """What the functions of one module need around them."""

    def __init__(self) -> None:
        self.words: set[str] = set()
        self.tables: list[str] = []
        self.work: list[str] = []
        self._names = Names(())
        self._known: dict[object, str] = {}

    def table(self, table: Table) -> str:
        """The name of a typed array that holds the table, row after row."""
        key = table.kind, table.columns
        if key not in self._known:
            name = self._known[key] = self._name("TABLE", table.name)
            opening = f"const {name} = new {_typed_array(table.kind)}(["
            if table.columns[1:]:
                rows = (", ".join(map(number, row)) for row in zip(*table.columns, strict=True))
                about = line_comment(f"Columns: {table.about}") if table.about else []
                lines = [*about, opening, *(f"{INDENT}{row}," for row in rows), "]);"]
            else:
                lines = [bracketed(opening, map(number, table.columns[0]), "]);")]
            self.tables.append("\n".join(lines))
        return self._known[key]

    def workspace(self, slot: Slot) -> str:
        name = self._name("WORK", slot.name)
        self.work.append(f"const {name} = new {_typed_array(slot.kind)}({slot.size});")
        return name

    def _name(self, role: str, name: str) -> str:
        return "_" + self._names.take(ascii_words(f"{role} {name}").upper())


def _typed_array(kind: Kind) -> str:
    return "Float64Array" if kind == "real" else "Int32Array"


class JavaScriptPrinter(BracedPrinter):
    spellings: ClassVar = {
        **SPELLINGS,
        **{op: call(f"Math.{name}", 2 if op == "arctan2" else 1) for op, name in MATH.items()},
        "abs": call("Math.abs"),
        "power": call("Math.pow", 2),
        "fmod": infix("%", Binds.PRODUCT),
        "equal": infix("===", Binds.COMPARISON),
        "not_equal": infix("!==", Binds.COMPARISON),
        "isnan": call("Number.isNaN"),
        "truncate": Spelling("{0} | 0", Binds.CHOICE, (Binds.SIGN,)),
        "minimum": call("Math.min", 2),
        "maximum": call("Math.max", 2),
        "clamp": Spelling("Math.min(Math.max({0}, {1}), {2})"),
        "search": call("_search", 2),
        "search_steps": call("_search", 2),
    }

    def __init__(self, kernel: Kernel, data: Data, signature: Sequence[Argument]) -> None:
        self.data = data
        super().__init__(kernel, data.words, RESERVED, signature)

    def function(self) -> Function:
        function = super().function()
        changed = set(re.findall(r"^ *(?:if \(.*\) )?(\S+) \+?= ", function.body, re.MULTILINE))
        changed |= set(re.findall(r"(\S+)\+\+\)", function.body))
        body = re.sub(
            r"(?m)^( *)let (\S+)",
            lambda found: found[0] if found[2] in changed else f"{found[1]}const {found[2]}",
            function.body,
        )
        return replace(function, body=body)

    def constant(self, value: float) -> str:
        return number(value)

    def declarator(self, kind: Kind) -> str:
        return "let"

    def table(self, table: Table, step: Value) -> str:
        return self.data.table(table)

    def array(self, name: str, slot: Slot, fill: str | None, declared: bool) -> list[str]:
        start = f"{'' if declared else 'let '}{name} = {self.data.workspace(slot)};"
        # Most arrays are short, and a loop saves the call that `fill` would cost.
        filling = f"for (let _k = 0; _k < {slot.size}; _k++) {name}[_k] = {fill};"
        return [start] if fill is None else [start, filling]

    def store(self, step: Store, place: str) -> Spelling:
        if step.combine == "maximum":
            return Spelling(f"if ({{1}} > {place}) {place} = {{1}}")
        return super().store(step, place)

    def spelling(self, step: Value | Store) -> Spelling:
        if isinstance(step, Store):
            return super().spelling(step)
        match step.op, step.operands:
            case "lookup", (Table(columns=(_,)), *_):
                return Spelling("{0}[{1}]")
            case "lookup", (Table(columns=columns), _, column):
                offset = "" if column == 0 else " + {2}"
                return Spelling(f"{{0}}[{{1}} * {len(columns)}{offset}]", needs=(0, Binds.PRODUCT))
            case "power", _ if not step.in_domain:
                return call("_power", 2)
            case op, operands if op in _WHERE_NAN_MAY_COME and UNKNOWN in map(bounds_of, operands):
                return _WHERE_NAN_MAY_COME[op]
        return super().spelling(step)

"""A kernel in; out, a function's body in C, and the constant tables that it reads."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from fuzzcompile.codegen.braced import SPELLINGS, BracedPrinter, line_comment
from fuzzcompile.codegen.float32 import float32_text
from fuzzcompile.codegen.frame import Argument
from fuzzcompile.codegen.names import Names, ascii_words
from fuzzcompile.codegen.spelling import Binds, Spelling, call
from fuzzcompile.codegen.text import packed
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.ir import (
    Declare,
    Guard,
    Kernel,
    Kind,
    Loop,
    Slot,
    Statement,
    Store,
    Table,
    Value,
    kind_of,
    operands_of,
    walk,
)

_FUNCTIONS = {**MATH, "abs": "fabs", "power": "pow"}
_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class
compl concept const consteval constexpr constinit continue decltype default delete do double else
enum explicit export extern false float for friend goto if inline int long mutable namespace new
noexcept not not_eq nullptr operator or or_eq private protected public register requires restrict
return short signed sizeof static static_assert struct switch template this thread_local throw true
try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while
xor xor_eq"""
_OWN = """in kept status lesser greater pick exponential power_of_two errno linux unix i386 isnan
math_errhandling"""
_TYPES = ("uint8_t", "uint16_t", "uint32_t")
_LEAST_BYTES = {
    "double": 8,
    "float": 4,
    "long": 4,
    "int": 2,
    "uint8_t": 1,
    "uint16_t": 2,
    "uint32_t": 4,
}

RESERVED = frozenset(
    {
        *_KEYWORDS.split(),
        *_OWN.split(),
        *_TYPES,
        *(f"search_{element.removesuffix('_t')}" for element in ("float", "double", *_TYPES)),
        *(name + f for name in _FUNCTIONS.values() for f in ("", "f")),
    }
)


class Data:
    """The number type of one file, and the tables that its functions read."""

    def __init__(self, single: bool, taken: Iterable[str]) -> None:
        self.single, self.real = single, "float" if single else "double"
        self.words: set[str] = set()
        self.definitions: list[str] = []
        self.bytes = 0
        self._names = Names(taken)
        self._tables: dict[object, str] = {}

    def number(self, value: float) -> str:
        if not isinstance(value, float):
            return str(int(value))
        if not math.isfinite(value):
            return (
                f"({self.real})NAN"
                if math.isnan(value)
                else f"({self.real}){'-' * (value < 0)}INFINITY"
            )
        return f"{float32_text(value)}f" if self.single else repr(value)

    def element(self, table: Table) -> str:
        if table.kind == "real":
            return self.real
        largest = max(map(max, table.columns))
        return next(f"uint{bits}_t" for bits in (8, 16, 32) if largest < 2**bits)

    def table(self, table: Table) -> str:
        key = table.kind, table.columns
        if key not in self._tables:
            name = self._tables[key] = self._names.take(f"TABLE_{ascii_words(table.name).upper()}")
            rows = [", ".join(map(self.number, row)) for row in zip(*table.columns, strict=True)]
            wide = len(table.columns) > 1
            shape = f"[{len(rows)}]" + f"[{len(table.columns)}]" * wide
            lines = [f"    {{{row}}}," for row in rows] if wide else packed(rows, "    ")
            about = line_comment(f"Columns: {table.about}") if wide else []
            head = f"static const {self.element(table)} {name}{shape} IN_FLASH = {{"
            self.bytes += len(rows) * len(table.columns) * _LEAST_BYTES[self.element(table)]
            self.definitions.append("\n".join([*about, head, *lines, "};"]))
        return self._tables[key]


class CPrinter(BracedPrinter):
    in_frame: ClassVar = frozenset({"out"})
    spellings: ClassVar = {
        **SPELLINGS,
        "isnan": call("isnan"),
        "minimum": call("lesser", 2),
        "maximum": call("greater", 2),
        "clamp": Spelling("lesser(greater({0}, {1}), {2})"),
    }

    def __init__(self, kernel: Kernel, data: Data, signature: Sequence[Argument] = ()) -> None:
        self.data = data
        self.index = "int" if _largest_index(kernel) < 2**15 else "long"  # an int may have 16 bits
        for statement in walk(kernel.body):
            item = (
                statement.slot
                if isinstance(statement, Declare)
                else getattr(statement, "counter", statement)
            )
            if isinstance(item, Value | Slot):
                item.name = local_name(item.name)
        super().__init__(kernel, data.words, RESERVED | self.in_frame, signature)
        # The frame reads from `in` only the inputs that are used.
        self._declared[0] -= {
            self.schedule.names[p] for p in kernel.parameters if p not in self.schedule.used
        }

    def stack_bytes(self, body: list[Statement]) -> int:
        """The least that the arrays can take at the deepest point."""
        arrays = {
            self.schedule.names[s.slot]: s.slot.size * _LEAST_BYTES[self.declarator(s.slot.kind)]
            for s in body
            if isinstance(s, Declare) and s.slot.size
        }
        inner = (self.stack_bytes(s.body) for s in body if isinstance(s, Guard | Loop))
        return sum(arrays.values()) + max(inner, default=0)

    def constant(self, value: float) -> str:
        return self.data.number(value)

    def declarator(self, kind: Kind) -> str:
        return {"real": self.data.real, "index": self.index, "flag": "int"}[kind]

    def table(self, table: Table, step: Value) -> str:
        return self.data.table(table)

    def array(self, name: str, slot: Slot, fill: str | None, declared: bool) -> list[str]:
        lines = [] if declared else [f"{self.declarator(slot.kind)} {name}[{slot.size}];"]
        filling = f"for ({self.index} k_ = 0; k_ < {slot.size}; k_++) {name}[k_] = {fill};"
        return lines if fill is None else [*lines, filling]

    def store(self, step: Store, place: str) -> Spelling:
        if step.combine == "maximum":
            return Spelling(f"{place} = greater({place}, {{1}})")
        return super().store(step, place)

    def spelling(self, step: Value | Store) -> Spelling:
        if isinstance(step, Store):
            return super().spelling(step)
        match step.op, step.operands:
            case "lookup", (Table() as table, *_):
                place = "{0}[{1}][{2}]" if table.columns[1:] else "{0}[{1}]"
                read = f"READ_{self.data.element(table).removesuffix('_t').upper()}({place})"
                # Where an int has 16 bits, a wider element is unsigned, and a product may overflow.
                may_overflow = table.kind == "index" and self.index == "long"
                if may_overflow or self.data.element(table) in _TYPES[1:]:
                    return Spelling(f"({self.index}){read}", Binds.SIGN)
                return Spelling(read)
            case "search" | "search_steps", (Table() as table, _):
                element = self.data.element(table)
                value = "{1}" if table.kind == "real" else f"({element}){{1}}"
                function = f"search_{element.removesuffix('_t')}"
                return Spelling(
                    f"{function}({{0}}, {len(table.columns[0])}, {value})", needs=(0, Binds.SIGN)
                )
            case "truncate", _:
                return Spelling(f"({self.index}){{0}}", Binds.SIGN, (Binds.ATOM,))
            case op, operands if op in _FUNCTIONS:
                return call(_FUNCTIONS[op] + "f" * self.data.single, len(operands))
        return self._with_casts(step, super().spelling(step))

    def _with_casts(self, step: Value, spelling: Spelling) -> Spelling:
        """Where an index meets a real number, it is converted in so many words."""
        if step.op == "load" or step.kind != "real":
            return spelling
        for number, operand in enumerate(step.operands):
            if isinstance(operand, Value) and kind_of(operand) == "index":
                text = spelling.text.replace(f"{{{number}}}", f"({self.data.real}){{{number}}}")
                needs = [*spelling.needs, 0, 0, 0]
                needs[number] = Binds.ATOM
                spelling = replace(spelling, text=text, needs=tuple(needs))
        return spelling


class BlockPrinter(CPrinter):
    """Both sides of a choice are computed first, so that a loop over rows has no branch."""

    in_frame: ClassVar = frozenset[str]()
    spellings: ClassVar = {**CPrinter.spellings, "power_of_two": call("power_of_two")}

    def __init__(self, kernel: Kernel, data: Data) -> None:
        super().__init__(kernel, data)
        self.index = "int"  # of 32 bits wherever blocks are used; `long` does not vectorise

    def spelling(self, step: Value | Store) -> Spelling:
        if isinstance(step, Value) and step.op == "exp":
            return call("exponential")
        if isinstance(step, Value) and step.kind == "real" and step.op == "where":
            return call("pick", 3)
        if isinstance(step, Value) and step.op == "quotient":
            return Spelling("pick({1} > 0, {0} / {1}, {2})", needs=(Binds.PRODUCT, Binds.ATOM))
        if isinstance(step, Value) and step.op in ("logical_and", "logical_or"):
            sign = "&" if step.op == "logical_and" else "|"
            return Spelling(f"{{0}} {sign} {{1}}", Binds.OR, (Binds.SIGN, Binds.SIGN))
        if isinstance(step, Value) and step.op == "isnan":
            return Spelling("{0} != {0}", Binds.COMPARISON)
        return super().spelling(step)


def local_name(name: str) -> str:
    """In lower case, since any word in capitals may be some platform's macro."""
    return name and (ascii_words(name).lower() or "x")


def _largest_index(kernel: Kernel) -> float:
    sizes: list[float] = [0]
    for statement in walk(kernel.body):
        if isinstance(statement, Declare):
            sizes.append(statement.slot.size or 0)
        for operand in operands_of(statement):
            if isinstance(operand, Table):
                sizes.append(len(operand.columns[0]))
                sizes += map(max, operand.columns if operand.kind == "index" else ())
            elif isinstance(operand, int):
                sizes.append(abs(operand))
    return max(sizes)

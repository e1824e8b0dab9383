"""Kernel statements in the syntax that C and JavaScript share."""

import re
import textwrap
from functools import cached_property

from fuzzcompile.codegen.printer import INDENT, Printer
from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling
from fuzzcompile.codegen.text import LINE, escaped, marked_lines
from fuzzcompile.kernel.ir import Break, Declare, Guard, Kind, Loop, Slot, Statement, Store, Value

SPELLINGS = {
    **ARITHMETIC,
    "logical_and": Spelling("{0} && {1}", Binds.AND, (Binds.AND, Binds.AND)),
    "logical_or": Spelling("{0} || {1}", Binds.OR, (Binds.COMPARISON, Binds.COMPARISON)),
    "where": Spelling("{0} ? {1} : {2}", Binds.CHOICE, (Binds.OR, Binds.OR)),
    "quotient": Spelling("{1} > 0 ? {0} / {1} : {2}", Binds.CHOICE, (Binds.PRODUCT, Binds.ATOM)),
}


def inert(text: str) -> str:
    """Text that cannot end a comment or a script, open another, or join the next line to it."""
    return re.sub(
        r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)|(?<=<)(?=[/!])", " ", escaped(text)
    ).replace("\\", "\N{REVERSE SOLIDUS OPERATOR}")


def line_comment(text: str, indent: str = "") -> list[str]:
    return marked_lines(inert(text), f"{indent}// ")


def wrapped(line: str, indent: str) -> list[str]:
    """A statement, broken before operators where it is too long. Any space will do for that."""
    words = re.sub(r"(?<!,) (?![-+*/?:] |&& |\|\| )", "\0", line)
    lines = textwrap.wrap(
        words,
        LINE,
        initial_indent=indent,
        subsequent_indent=indent + INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [part.replace("\0", " ") for part in lines]


class BracedPrinter(Printer):
    """A name is declared where it is first set within a block, and only assigned after that."""

    def declarator(self, kind: Kind) -> str:
        raise NotImplementedError

    def array(self, name: str, slot: Slot, fill: str | None, declared: bool) -> list[str]:
        raise NotImplementedError

    @cached_property
    def _declared(self) -> list[set[str]]:
        return [{self.schedule.names[item] for item in self.kernel.parameters}]

    def comment(self, text: str, indent: str) -> list[str]:
        return line_comment(text, indent)

    def _is_declared(self, name: str) -> bool:
        """Whether it was before; from now on it is."""
        known = any(name in scope for scope in self._declared)
        self._declared[-1].add(name)
        return known

    def _setting(self, item: Value | Slot, text: str) -> str:
        name = self.schedule.names[item]
        start = "" if self._is_declared(name) else self.declarator(item.kind) + " "
        return f"{start}{name} = {text};"

    def statement(self, statement: Statement, following: list[Statement], indent: str) -> list[str]:
        names = self.schedule.names
        lines: list[str] = []
        match statement:
            case Value() if statement not in self.schedule.inlined:
                if (text := self.expression(statement)) != names[statement]:
                    lines = [self._setting(statement, text)]
            case Store():
                lines = [self.expression(statement) + ";"]
            case Declare(Slot(size=int()) as slot, fill):
                start = None if fill is None else self.text(fill)
                lines = self.array(names[slot], slot, start, self._is_declared(names[slot]))
            case Declare(slot, fill) if fill is not None and self.text(fill) != names[slot]:
                lines = [self._setting(slot, self.text(fill))]
            case Break(condition):
                lines = [f"if ({self.text(condition)}) break;"]
            case Guard(condition, body):
                return self._nested(f"if ({self.text(condition)})", body, indent, set())
            case Loop(counter, start, stop, body):
                name, first, last = names[counter], self.text(start), self.text(stop, Binds.SUM)
                known = any(name in scope for scope in self._declared)
                kind = "" if known else self.declarator("index") + " "
                head = f"for ({kind}{name} = {first}; {name} < {last}; {name}++)"
                return self._nested(head, body, indent, {name})
        return [part for line in lines for part in wrapped(line, indent)]

    def _nested(self, head: str, body: list[Statement], indent: str, own: set[str]) -> list[str]:
        self._declared.append(own)
        inside = self.block(body, indent + INDENT)
        self._declared.pop()
        return [*wrapped(head + " {", indent), *inside, indent + "}"] if inside else []

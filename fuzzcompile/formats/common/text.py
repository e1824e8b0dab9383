"""Pieces of a source line that know their place, and the log of the mistakes found in them."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from fuzzcompile.diagnostics import Diagnostic, quoted, suggestion
from fuzzcompile.limits import MAX_MISTAKES
from fuzzcompile.model import Span

T = TypeVar("T")

_WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)", re.I | re.A)


class Mistake(Exception):
    """A fault that ends the reading of one line or statement."""

    def __init__(self, message: str, span: Span | None, help: str = "") -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(message, span, help)


class TooManyMistakes(Exception):
    """Ends the reading of a file. Its argument is the log."""


class Log(list[Diagnostic]):
    """The diagnostics so far. `with log:` records a Mistake and goes on after the block."""

    _errors = 0

    def append(self, diagnostic: Diagnostic) -> None:
        super().append(diagnostic)
        self._errors += diagnostic.severity == "error"
        if self._errors > MAX_MISTAKES:
            raise TooManyMistakes(self)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Mistake):
            self.append(error.diagnostic)
        return isinstance(error, Mistake)

    def error(self, message: str, span: Span | None, help: str = "") -> None:
        self.append(Diagnostic(message, span, help))

    def warn(self, message: str, span: Span | None, help: str = "") -> None:
        self.append(Diagnostic(message, span, help, severity="warning"))

    def note(self, message: str, span: Span | None, help: str = "") -> None:
        self.append(Diagnostic(message, span, help, severity="note"))


class Text(NamedTuple):
    """A piece of one line."""

    text: str
    line: int
    column: int

    @property
    def span(self) -> Span:
        return Span(self.line, self.column, len(self.text) or 1)

    def part(self, start: int, end: int | None = None) -> "Text":
        """A slice, without the space around it."""
        piece = self.text[start:end]
        indent = len(piece) - len(piece.lstrip()) if piece.strip() else 0
        return Text(piece.strip(), self.line, self.column + start + indent)

    def after(self, word: "Text") -> "Text":
        return self.part(word.column - self.column + len(word.text))

    def words(self) -> list["Text"]:
        text, line, column = self
        return [Text(found[0], line, column + found.start()) for found in _WORD.finditer(text)]

    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))

    def number(self) -> float:
        if not self.is_number():
            hint = "use a decimal point, and only spaces between numbers" * ("," in self.text)
            raise self.unexpected("a number", hint)
        return float(self.text)

    def choice(self, what: str, known: Mapping[str, T]) -> T:
        """The entry that this word names, in any letter case."""
        for name, entry in known.items():
            if name.lower() == self.text.lower():
                return entry
        raise Mistake(
            f"unknown {what} {quoted(self.text)}", self.span, suggestion(self.text, known)
        )

    def unexpected(self, wanted: str, help: str = "") -> Mistake:
        found = quoted(self.text) if self.text else "the end of the line"
        return Mistake(f"expected {wanted}, but found {found}", self.span, help)

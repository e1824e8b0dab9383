"""Mistakes in a user's files as data, and the one renderer that turns them into text."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

from fuzzcompile.limits import MAX_REPORTED
from fuzzcompile.model.nodes import Span

Severity = Literal["error", "warning", "note"]

_EXCERPT = 120  # characters of a source line that are shown
_LONGEST_NAME = 60
_LONGEST_LIST = 12


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    span: Span | None = None
    help: str = ""
    severity: Severity = "error"
    related: tuple[tuple[Span, str], ...] = ()
    code: str = ""  # the kind of a warning, by which it can be silenced


@dataclass(frozen=True)
class Source:
    """A named text. Its lines end in a line feed alone, and it has no byte order mark."""

    name: str
    text: str = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", re.sub(r"\r\n?", "\n", self.text.lstrip("\ufeff")))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


@dataclass(frozen=True, slots=True)
class SpanWithParts(Span):
    """A node's place, with the places of its parts that are not nodes, such as its `default`."""

    parts: Mapping[str, Span] = field(default_factory=dict, compare=False, repr=False)


def with_parts(span: Span, parts: Mapping[str, Span]) -> Span:
    return SpanWithParts(span.line, span.column, span.length, parts) if parts else span


def span_of(span: Span | None, part: str = "") -> Span | None:
    """The place of one part of a node if its reader noted it, else the node's own."""
    if isinstance(span, SpanWithParts):
        return span.parts.get(part) or Span(span.line, span.column, span.length)
    return span


class FuzzError(Exception):
    """A fault in the user's model or files. `str()` gives the rendered diagnostics."""

    def __init__(self, diagnostics: Iterable[Diagnostic], source: Source | None = None) -> None:
        self.diagnostics = tuple(diagnostics)
        self.source = source
        super().__init__(self.diagnostics, source)

    def __str__(self) -> str:
        return render_all(self.diagnostics, self.source)


def refusal(message: str, help: str = "") -> FuzzError:
    """An error that has no place in a file."""
    return FuzzError([Diagnostic(message, help=help)])


class FuzzWarning(UserWarning):
    """Something doubtful in a model that still loads."""


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sorted by place, without repeats. Those about the whole file come last."""
    return sorted(
        dict.fromkeys(diagnostics),
        key=lambda d: (0, d.span.line, d.span.column) if d.span else (1, 0, 0),
    )


def quoted(name: str) -> str:
    """A user's name as messages show it."""
    return f"`{name}`" if len(name) <= _LONGEST_NAME else f"`{name[:_LONGEST_NAME]}...`"


def listed(names: Iterable[str], last: str = "and") -> str:
    """Names in a sentence: `a`, `b` and `c`."""
    items = list(names)
    shown = [quoted(name) for name in items[:_LONGEST_LIST]]
    if len(items) > len(shown):
        shown.append(f"{len(items) - len(shown)} more")
    return series(shown, last)


def series(items: Sequence[str], last: str = "and") -> str:
    """Phrases in a sentence: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    """`1 row`, `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Help that names the nearest of the known names, or "" if none is near."""
    folded = {other.casefold()[:_LONGEST_NAME]: other for other in reversed(list(known))}
    wanted = name.casefold()[:_LONGEST_NAME]
    near = get_close_matches(wanted, folded, n=1, cutoff=0.65)
    return f"did you mean {quoted(folded[near[0]])}?" if near else ""


def suggestion(name: str, known: Collection[str]) -> str:
    """Help that names the nearest of the known names, or else all of them."""
    return did_you_mean(name, known) or (f"write {listed(known, 'or')}" if known else "")


def printable(text: str) -> str:
    """Text with whatever could steer a terminal, or hide in it, spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    """The columns that printable text takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me")
    )


def render(diagnostic: Diagnostic, source: Source | None = None) -> str:
    """The message, its place with a caret under it, related places, and help. No final newline."""
    span = diagnostic.span
    marks = [(span, "^", "")] if span else []
    marks += [(place, "-", label) for place, label in diagnostic.related]
    gutter = " " * max((len(str(place.line)) for place, _, _ in marks), default=1)
    lines = [f"{diagnostic.severity}: {printable(diagnostic.message)}"]
    where = [printable(source.name)] if source else []
    if span:
        where += [str(span.line), str(span.column)]
    if where:
        lines.append(f"{gutter}--> {':'.join(where)}")
    if source:
        lines += _excerpts(marks, source, gutter)
    if diagnostic.help:
        lines.append(f"help: {printable(diagnostic.help)}")
    return "\n".join(lines)


def render_all(diagnostics: Iterable[Diagnostic], source: Source | None = None) -> str:
    """Diagnostics with blank lines between them. A flood is cut short, keeping errors first."""
    every = list(diagnostics)
    if len(every) > MAX_REPORTED:
        every.sort(key=lambda diagnostic: diagnostic.severity != "error")
    texts = [render(diagnostic, source) for diagnostic in every[:MAX_REPORTED]]
    if len(every) > MAX_REPORTED:
        texts.append(f"note: {len(every) - MAX_REPORTED:,} more not shown")
    return "\n\n".join(texts)


def _excerpts(marks: list[tuple[Span, str, str]], source: Source, gutter: str) -> list[str]:
    lines: list[str] = []
    previous = None
    for span, mark, label in sorted(marks, key=lambda m: (m[0].line, m[0].column)):
        if not 1 <= span.line <= len(source.lines):
            continue
        before, marked, after = _window(source.lines[span.line - 1], span)
        shown = f"{span.line:>{len(gutter)}} | {before}{marked}{after}".rstrip()
        if shown != previous:
            lines += [f"{gutter} |", shown]
        previous = shown
        underline = " " * display_width(before) + mark * max(display_width(marked), 1)
        lines.append(f"{gutter} | {underline} {printable(label)}".rstrip())
    return lines


def _window(line: str, span: Span) -> list[str]:
    """What is shown before, within and after a span. A long line is cut around it."""
    start = max(span.column - 1, 0)
    first = max(start - _EXCERPT // 2, 0) if len(line) > _EXCERPT else 0
    last = first + _EXCERPT
    end = min(start + span.length, last)
    before = ("..." if first else "") + line[first:start]
    after = line[end:last] + ("..." if last < len(line) else "")
    return [printable(part.replace("\t", "    ")) for part in (before, line[start:end], after)]

"""Python source text: literals and comments in which users' words stay words, and line wrapping."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping

LINE = 100
_INDENT = "    "


def escaped(text: str) -> str:
    """Without anything that could end a line, or hide or reorder what is around it."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def string(text: str) -> str:
    return '"' + escaped(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def docstring_line(text: str) -> str:
    return escaped(text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"'))


def literal(value: object) -> str:
    if isinstance(value, int):
        return repr(value)
    if isinstance(value, str):
        return string(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    assert not isinstance(value, float) or math.isfinite(value)
    return repr(value)


def definition(name: str, value: Mapping[str, object] | Iterable[object]) -> str:
    """`name = value`, with an item on each line if they do not all fit on one."""
    items = dict(value) if isinstance(value, Mapping) else tuple(value)
    if len(items) < LINE and len(line := f"{name} = {literal(items)}") <= LINE:
        return line
    if isinstance(items, dict):
        entries = [f"{literal(key)}: {literal(item)}," for key, item in items.items()]
        return "\n".join([f"{name} = {{", *(_INDENT + entry for entry in entries), "}"])
    if all(isinstance(item, int | float) for item in items):
        lines = packed(map(literal, items), _INDENT)
    else:
        lines = [
            bracketed("(", map(literal, item), "),", _INDENT)
            if isinstance(item, tuple) and item[1:]
            else f"{_INDENT}{literal(item)},"
            for item in items
        ]
    return "\n".join([f"{name} = (", *lines, ")"])


def packed(items: Iterable[str], indent: str) -> list[str]:
    """As many items on a line as will fit."""
    lines = [""]
    for item in items:
        if lines[-1] and len(indent + lines[-1] + item) + 1 > LINE:
            lines.append("")
        lines[-1] += f"{item}, "
    return [indent + line.rstrip() for line in lines]


def marked_lines(text: str, lead: str) -> list[str]:
    """A comment that opens each line with `lead`. The text must be inert already."""
    # Continued lines are marked, so that none can pass for a directive such as `type:`.
    return textwrap.wrap(text, LINE, initial_indent=lead, subsequent_indent=lead + ".. ")


def comment(text: str, indent: str) -> list[str]:
    lead = f"{indent}# "
    if len(lead + text) <= LINE and text.isprintable() and text.strip():
        return [lead + text.rstrip()]
    return marked_lines(escaped(text), lead)


def _split(text: str, separator: str) -> list[str]:
    """The parts between separators that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"[(\[]|[)\]]|{separator}", text):
        if match[0] in ("(", "["):
            depth += 1
        elif match[0] in (")", "]"):
            depth -= 1
        elif depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def _broken(text: str, indent: str) -> list[str]:
    """An expression inside brackets, broken before its loosest operators or between arguments."""
    if len(indent + text) <= LINE:
        return [indent + text]
    for separator in (
        "(?<=,) ",
        " (?=(?:if|else) )",
        " (?=(?:or|and|[|&]) )",
        " (?=[-+] )",
        " (?=[*/] )",
    ):
        if len(parts := _split(text, separator)) > 1:
            lines = [parts[0]]
            for part in parts[1:]:
                if len(f"{indent}{lines[-1]} {part}") <= LINE:
                    lines[-1] += f" {part}"
                else:
                    lines.append(part)
            return [piece for line in lines for piece in _broken(line, indent)]
    if match := re.fullmatch(r"([^()]*\()(.*)(\)[^()]*)", text):
        return [indent + match[1], *_broken(match[2], indent + _INDENT), indent + match[3]]
    return [indent + text]


def wrapped(line: str, indent: str) -> list[str]:
    """A statement of emitted code, on as many lines as it needs."""
    indent += " " * (len(line) - len(line.lstrip()))
    line = line.lstrip()
    if len(indent + line) <= LINE:
        return [indent + line]
    if not (match := re.fullmatch(r"(if |return |[^=()]* \+?= )(.*?)(:?)", line)):
        return _broken(line, indent) if re.fullmatch(r"[\w.]+\(.*\)", line) else [indent + line]
    return [f"{indent}{match[1]}(", *_broken(match[2], indent + _INDENT), f"{indent}){match[3]}"]


def each(pattern: str, items: Iterable[object]) -> list[str]:
    return [pattern.format(item) for item in items]


def bracketed(opening: str, items: Iterable[str], closing: str, indent: str = "") -> str:
    """A signature or a call: on one line, or with its items packed on lines of their own."""
    items = list(items)
    if len(line := f"{indent}{opening}{', '.join(items)}{closing}") <= LINE:
        return line
    return "\n".join([indent + opening, *packed(items, indent + _INDENT), indent + closing])

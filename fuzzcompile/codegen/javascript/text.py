"""Values in; out, JavaScript literals in which users' words stay words, even inside a web page."""

import math
import re
from collections.abc import Iterable, Mapping

from fuzzcompile.codegen.printer import INDENT
from fuzzcompile.codegen.text import LINE, bracketed, each, packed

__all__ = ["bracketed", "each", "listing", "literal", "number", "string"]


def string(text: str) -> str:
    plain = text.replace("\\", "\\\\").replace('"', '\\"')
    shown = "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in plain)
    # HTML looks for `</script` and `<!--` even inside a string.
    return '"' + re.sub("<(?=[/!])", r"\\x3c", shown) + '"'


def number(value: float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else f"{'-' * (value < 0)}Infinity"
    return str(value).removesuffix(".0")


def literal(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return string(value)
    if isinstance(value, int | float):
        return number(value)
    assert isinstance(value, tuple | list)
    return f"[{', '.join(map(literal, value))}]"


def listing(opening: str, value: Mapping[str, object] | Iterable[object], closing: str) -> str:
    """The items of an array or an object, each on a line if they do not all fit on one."""
    if isinstance(value, Mapping):
        # As a plain key, `__proto__` would set the object's prototype.
        keys = ['["__proto__"]' if key == "__proto__" else string(key) for key in value]
        items = [f"{key}: {literal(v)}" for key, v in zip(keys, value.values(), strict=True)]
    else:
        items = [literal(item) for item in value]
    if len(line := f"{opening}{', '.join(items)}{closing}") <= LINE:
        return line
    short = all(len(item) < LINE // 3 for item in items)
    lines = packed(items, INDENT) if short else [f"{INDENT}{item}," for item in items]
    return "\n".join([opening, *lines, closing])

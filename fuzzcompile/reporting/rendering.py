"""A template and its values in, markup out. Whatever is not `Markup` already stays text."""

from dataclasses import dataclass
from functools import cache

import jinja2
from markupsafe import Markup

from fuzzcompile.diagnostics import counted, display_width, printable
from fuzzcompile.model.accuracy import significant
from fuzzcompile.reporting import palette
from fuzzcompile.templating import environment

LETTER = 7.2
"""About the width of a letter in a plot. It errs on the wide side, as the reader's font varies."""


@dataclass(frozen=True, slots=True)
class Figure:
    name: str  # for its file
    svg: Markup


def render(template: str, **values: object) -> Markup:
    return Markup(_markup().get_template(f"report/{template}.jinja").render(values))


def figure(template: str, name: str, **values: object) -> Figure:
    return Figure(name, render(f"{template}.svg", **values))


def text_width(text: str) -> float:
    return LETTER * display_width(printable(text))


def shortened(text: str, room: float) -> str:
    """As much of the text as fits."""
    text = printable(text)
    if text_width(text) <= room:
        return text
    text = text[: int(room / LETTER)]
    while text and text_width(text) + LETTER > room:
        text = text[:-1]
    return f"{text}…"


def rounded(value: float) -> str:
    """A measured number, as a reader wants it."""
    return f"{significant(value, 4) if abs(value) < 1e4 else value + 0.0:.6g}"


def _shown(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")  # a coordinate
    # XML has no way to write most control characters.
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _markup() -> jinja2.Environment:
    markup = environment().overlay(autoescape=True, finalize=_shown)
    helpers = {"palette": palette, "counted": counted, "shortened": shortened, "rounded": rounded}
    markup.globals = {**markup.globals, **helpers}
    return markup

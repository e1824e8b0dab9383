"""A model in, its listing out as text, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fuzzcompile.diagnostics import display_width, listed, printable
from fuzzcompile.formats.dsl.layout import padded
from fuzzcompile.listings import LISTING_FORMATS, latex
from fuzzcompile.listings.document import Part, Rows
from fuzzcompile.listings.outline import outline
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid
from fuzzcompile.templating import environment

_TEXT_WIDTH = 88

_MARKDOWN_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>|\#&~$@{}]
    | (?<![^\W_])_ | _(?![^\W_])    # within a word, an underscore is plain
    | :(?=\S) | (?<=www)\.          # links and emoji that need no brackets
    | ^[-+=]                        # bullets and rules
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKDOWN_NUMBERING = re.compile(r"^(\d+)([.)])")


def listing(model: Model, format: str = "text", data: Any = None, **reading: str | None) -> str:
    """The model in plain sentences, as `text`, `markdown` or a whole `latex` document.

    Rules are numbered as `explain` numbers them. An invalid model raises `FuzzError`.
    With `data`, each rule has its support and accuracy; `reading` is as for `rule_statistics`.
    """
    if format not in LISTING_FORMATS:
        raise ValueError(f"a listing's format is {listed(LISTING_FORMATS, 'or')}, not {format!r}")
    require_valid(model)
    if data is None:
        if given := [name for name, value in reading.items() if value is not None]:
            raise TypeError(f"{listed(given)} cannot be given without `data`")
        return render(outline(model), format)
    from fuzzcompile.scoring import rule_statistics

    return render(outline(model, rule_statistics(model, data, **reading)), format)


def render(parts: Iterable[Part], format: str = "text") -> str:
    template = environment().get_template(f"listing/{format}.jinja")
    return template.render(parts=parts, **_HELPERS[format])


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_NUMBERING.sub(r"\1\\\2", _MARKDOWN_MARKUP.sub(r"\\\g<0>", printable(text)))


def _wrap(text: str, label: str = "") -> str:
    return textwrap.fill(
        text,
        _TEXT_WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _aligned(rows: Rows, escape: Callable[[str], str]) -> Rows:
    columns = [padded([escape(cell) for cell in column]) for column in zip(*rows, strict=True)]
    return list(zip(*columns, strict=True))


def _dashes(cells: Sequence[str]) -> list[str]:
    return ["-" * max(display_width(cell), 1) for cell in cells]


_TABLES = {"aligned": _aligned, "dashes": _dashes}
_HELPERS: dict[str, dict[str, object]] = {
    "text": {"escape": printable, "wrap": _wrap, "display_width": display_width, **_TABLES},
    "markdown": {"escape": _escape_markdown, **_TABLES},
    "latex": {
        "escape": latex.escape,
        "has_cyrillic": latex.has_cyrillic,
        "stand_ins": latex.stand_ins,
        "page_wide": latex.page_wide,
    },
}

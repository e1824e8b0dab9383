"""Plain text in, LaTeX that prints it out."""

import re
import unicodedata
from collections.abc import Iterator

from fuzzcompile.diagnostics import printable
from fuzzcompile.listings.document import Rows

_PAGE_WIDTH = 76  # in bold letters

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&{}"},
        # After \item or \\ these would start an option.
        **{character: "{" + character + "}" for character in "[]*"},
        "_": r"\_\allowbreak{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
    }
)
_LIGATURE = re.compile(r"([-<>,'])(?=\1)")
_CYRILLIC = re.compile("[\u0400-\u04ff]+")
_LONG_WORD = re.compile(r"[^\W_]{24}(?=[^\W_])")

_GREEK_LIKE_LATIN = dict(
    zip(
        ("Alpha", "Beta", "Epsilon", "Zeta", "Eta", "Iota", "Kappa", "Mu", "Nu", "Omicron"),
        "ABEZHIKMNO",
        strict=True,
    ),
    Rho="P",
    Tau="T",
    Chi="X",
    omicron="o",
)
_SYMBOLS = {
    "\N{MINUS SIGN}": "-",
    "≤": r"\leq",
    "≥": r"\geq",
    "≈": r"\approx",
    "≠": r"\neq",
    "∞": r"\infty",
    "∆": r"\Delta",
    "⋅": r"\cdot",
    "\N{GREEK SMALL LETTER FINAL SIGMA}": r"\varsigma",
}


def escape(text: str) -> str:
    # pdfLaTeX knows accented letters, but not accents that follow their letter.
    text = printable(unicodedata.normalize("NFC", text)).translate(_ESCAPES)
    text = _LONG_WORD.sub(r"\g<0>\\allowbreak{}", _LIGATURE.sub(r"\1{}", text))
    return _CYRILLIC.sub(r"{\\cyrillic \g<0>}", text)


def has_cyrillic(latex: str) -> bool:
    return bool(_CYRILLIC.search(latex))


def stand_ins(latex: str) -> Iterator[tuple[str, str, str]]:
    """Each character beyond ASCII, its code, and what to print where pdfLaTeX lacks it."""
    for character in sorted(set(latex)):
        if not character.isascii():
            code = f"{ord(character):04X}"
            symbol = _as_mathematics(character)
            yield character, code, rf"\ensuremath{{{symbol}}}" if symbol else f"{{[U+{code}]}}"


def _as_mathematics(character: str) -> str | None:
    match unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", case, "LETTER", letter] if "\u0391" <= character <= "\u03c9":
            letter = letter.lower() if case == "SMALL" else letter.capitalize()
            latin = _GREEK_LIKE_LATIN.get(letter)
            return rf"\mathrm{{{latin}}}" if latin else "\\" + letter
        case ["SUPERSCRIPT" | "SUBSCRIPT" as place, *_]:
            plain = unicodedata.normalize("NFKC", character).replace("\N{MINUS SIGN}", "-")
            return "{}" + ("^" if place == "SUPERSCRIPT" else "_") + plain
    return _SYMBOLS.get(character)


def page_wide(rows: Rows) -> Iterator[Rows]:
    """A table as one or more that fit the page, each with the labels of its rows."""
    widest = max(len(cell) for row in rows for cell in row)
    columns = max(_PAGE_WIDTH // (widest + 3) - 1, 1)
    for start in range(1, len(rows[0]), columns):
        yield [[row[0], *row[start : start + columns]] for row in rows]

"""A line of text in, its tokens and its comment out."""

import re
from dataclasses import dataclass
from functools import lru_cache

from fuzzcompile.formats.dsl.vocabulary import ESCAPES, RESERVED
from fuzzcompile.model import Span

NAME, NUMBER, FIXED, BAD = "NAME", "NUMBER", "FIXED", "BAD"

_NUMBER = r"(?:[0-9]++(?:\.(?!\.)[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]{1,3})?"
_WORD = r"[^\s\x00-/:-@\[-^`{-\x7f±]++"  # all but spaces and ASCII punctuation
_PIECE = re.compile(
    rf"""(\s*+)(
        \#.* | "(?:[^"\\]++|\\.)*+"? | '[^']*+' | {_NUMBER}\w*+ | {_WORD}
        | \.{{2,}} | -> | => | [<>=!]= | \*\* | \|\| | && | // | \S
    )""",
    re.VERBOSE,
)
_SYMBOLS = {*"=,:|(){}+-*/^<>±", "..", "->", "<=", ">=", "==", "!=", "**"}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


@dataclass(slots=True)
class Token:
    """`key` is the spelling that the grammar knows, and `name` the text without its quotes.

    `type` starts as NAME, NUMBER, FIXED (a symbol or reserved word) or BAD. The parser changes it
    to the grammar's terminal, and so decides which names are keywords.
    """

    type: str
    key: str
    name: str
    text: str
    line: int
    column: int

    @property
    def span(self) -> Span:
        return Span(self.line, self.column, len(self.text))

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()

    def through(self, last: "Token") -> Span:
        """From here to the end of a later token, if that is on the same line."""
        if last.line != self.line:
            return self.span
        return Span(self.line, self.column, last.column + len(last.text) - self.column)


def scan(text: str, line: int) -> tuple[list[Token], str]:
    tokens: list[Token] = []
    column = 1
    for space, piece in _PIECE.findall(text.rstrip()):
        if piece[0] == "#":
            return tokens, piece
        column += len(space)
        kind, key, name = _classified(piece)
        tokens.append(Token(kind, key, name, piece, line, column))
        column += len(piece)
    return tokens, ""


def string_fault(text: str) -> str | None:
    """What is wrong with a piece that opens with a quote."""
    if not _STRING.fullmatch(text):
        return "this quote is never closed"
    for escape in _ESCAPE.findall(text):
        if len(escape) == 1 and escape not in ESCAPES:
            return f"`\\{escape}` is not an escape"
    return None


@lru_cache(maxsize=4096)
def _classified(piece: str) -> tuple[str, str, str]:
    if piece.isidentifier():
        key = piece.lower()
        return FIXED if key in RESERVED else NAME, key, piece
    if piece in _SYMBOLS:
        return FIXED, "^" if piece == "**" else piece, piece
    if piece[0] == '"' and not string_fault(piece):
        return NAME, piece, _ESCAPE.sub(_unescaped, piece[1:-1])
    return NUMBER if re.fullmatch(_NUMBER, piece) else BAD, piece, piece


def _unescaped(escape: re.Match[str]) -> str:
    return ESCAPES.get(escape[1]) or chr(int(escape[1][1:], 16))

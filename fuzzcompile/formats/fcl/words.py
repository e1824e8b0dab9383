"""FCL text -> words that know their place, without the comments."""

import re
import sys
from collections.abc import Iterator, Sequence

from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.formats.common.text import Mistake, Text

_TOKEN = re.compile(
    r"""(?P<comment> \(\*.*?\*\) | /\*.*?\*/ | (?://|\#)[^\n]* | \n )
      | (?P<unclosed> \(\* | /\* )
      | := | \.\.
      | [+-]? (?: (?:\d+(?:\.(?!\.)\d*)?|\.\d+) (?:e[+-]?\d+)? | inf | nan ) (?!\w)
      | \w+ (?:[.-]\w+)*
      | [^\s\x1a]""",  # DOS editors end a file with ^Z
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def split(text: str) -> Iterator[Text]:
    """Raises `Mistake` at a comment that is never closed."""
    line, line_start = 1, 0
    for found in _TOKEN.finditer(text):
        piece, column = found[0], found.start() - line_start + 1
        if not found.lastgroup:
            yield Text(sys.intern(piece), line, column)
        elif found.lastgroup == "unclosed":
            hint = f"end it with `{'*)' if piece == '(*' else '*/'}`"
            raise Mistake("this comment is never closed", Text(piece, line, column).span, hint)
        elif "\n" in piece:
            line += piece.count("\n")
            line_start = found.start() + piece.rindex("\n") + 1


def joined(words: Sequence[Text]) -> Text:
    """Words as one piece of text. Those on the first one's line keep their columns."""
    pieces, before = [words[0].text], words[0]
    for word in words[1:]:
        gap = word.column - before.column - len(before.text) if word.line == before.line else 1
        pieces.append(" " * gap + word.text)
        before = word
    return words[0]._replace(text="".join(pieces))


def is_name(word: Text) -> bool:
    return bool(re.match(r"\w", word.text))


class Words(Cursor):
    """A cursor over one statement, which may take several lines."""

    def __init__(self, words: Sequence[Text]) -> None:
        last = words[-1]
        self._words = [*words, Text("", last.line, last.column + len(last.text))]
        self._place = -1
        self._advance()

    def _advance(self) -> None:
        self._place = min(self._place + 1, len(self._words) - 1)
        self.keyword = self.next.text.lower()

    @property
    def next(self) -> Text:
        return self._words[self._place]

    def rest(self) -> list[Text]:
        """The words that are yet to be taken."""
        return self._words[self._place : -1]

    def name(self, wanted: str) -> Text:
        if not is_name(self.next):
            raise self.next.unexpected(wanted)
        return self.take()

    def number(self, role: str) -> float:
        word = self.take()
        if is_name(word) and not word.is_number() and not word.text[0].isdigit():
            message = f"expected a number: a variable as {role} is not supported"
            raise Mistake(message, word.span)
        return word.number()

    def assignment(self) -> None:
        """Files mix up `:` and `:=`, and neither can mean anything else."""
        if not (self.accept(":=") or self.accept(":")):
            raise self.next.unexpected("`:` or `:=`")

    def end(self) -> None:
        self.expect("", "`;`")

"""The words after `is` in a rule of FLL or FCL -> its hedges, and the word for its term."""

from collections.abc import Callable, Container

from fuzzcompile.diagnostics import quoted, suggestion
from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.formats.common.text import Mistake, Text
from fuzzcompile.model.operators import HEDGES


def read_hedges(
    word: Text, words: Cursor, terms: Container[str], goes_on: Callable[[Text], bool]
) -> tuple[tuple[str, ...], Text]:
    """`word` is the first, already taken. `goes_on` says whether a name follows the one given.

    The last word is the term, so one that is called `very` stays a term.
    """
    hedges: list[str] = []
    while goes_on(word):
        if word.text.lower() not in HEDGES:
            if word.text in terms or words.next.text not in terms:
                break
            hint = suggestion(word.text, HEDGES)
            raise Mistake(f"{quoted(word.text)} is no hedge for a term", word.span, hint)
        hedges.append(word.text.lower())
        words.limit(len(hedges))
        word = words.take()
    return tuple(hedges), word

"""A source in, its lines out, and those lines grouped into statements.

Indentation means nothing. A statement goes on when its line ends, or the next begins, with
something that joins two parts. Brackets are not counted, so one left open spoils one statement.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source
from fuzzcompile.formats.dsl.tokens import NAME, Token, scan
from fuzzcompile.formats.dsl.vocabulary import OPTIONS, STATEMENTS
from fuzzcompile.limits import STATEMENT_WORDS

_JOINING = {"and", "or", "then", "is", "with", "in", "->", "<=", ">=", "==", "!=", *"=,:+-*/^<>"}
_OPENING = {",", "(", "{", "->"}
_UNFINISHED = {*_JOINING, *_OPENING, "if", "not"}
_CONTINUING = {*_JOINING, ")", "}", "±"}
_AFTER_NAMES = {"at", "by", "using", "allow"}  # keywords which show that a name came before them
_MAY_ALLOW = {"model", "input", "output", "term", "rules", "if", "always", "table", "require"}


@dataclass(frozen=True, slots=True)
class Line:
    tokens: list[Token]
    comment: str  # with its `#`


@dataclass(slots=True)
class Statement:
    """`kind` is "term", "row", or else the first word. `lines` holds only those with tokens."""

    kind: str
    tokens: list[Token]
    lines: list[Line]
    comments: list[str]

    @property
    def comment(self) -> str:
        """What is said just above the statement and within it."""
        return "\n".join(comment[1:].removeprefix(" ") for comment in self.comments)


def lines_of(source: Source) -> Iterator[Line]:
    return (Line(*scan(text, number)) for number, text in enumerate(source.lines, 1))


def statements(lines: Iterable[Line]) -> Iterator[Statement]:
    current = None
    comments: list[str] = []
    for line in lines:
        if line.comment:
            comments.append(line.comment)
        elif not line.tokens:
            comments = []
        if not line.tokens:
            continue
        kind = _kind(line.tokens)
        if current and _continues(current, kind, line.tokens):
            current.tokens += line.tokens
            current.lines.append(line)
            current.comments += comments
            if len(current.tokens) > STATEMENT_WORDS.most:
                raise FuzzError([Diagnostic(STATEMENT_WORDS.passed(), current.tokens[0].span)])
        else:
            if current:
                yield current
            current = Statement(kind, list(line.tokens), [line], comments)
        comments = []
    if current:
        yield current


def starts_allowance(tokens: list[Token], place: int) -> bool:
    """Whether an `allow` is followed by a code. In `x is very allow`, it is a term."""
    return tokens[place].key == "allow" and _name_follows(tokens, place)


def _name_follows(tokens: list[Token], place: int) -> bool:
    following = tokens[place + 1 : place + 2]
    return any(token.type == NAME and token.key not in _AFTER_NAMES for token in following)


def _kind(tokens: list[Token]) -> str:
    first = tokens[0]
    if len(tokens) > 1 and tokens[1].key == "=":
        return "term"
    if first.key != "if" and any(token.key == "|" for token in tokens):
        return "row"
    return first.key if first.key not in ("term", "row") else ""


def _continues(statement: Statement, kind: str, tokens: list[Token]) -> bool:
    last = statement.tokens[-1].key
    opens_statement = kind in STATEMENTS and _name_follows(tokens, 0)
    if opens_statement or kind in ("if", "row") or statement.kind == "row":
        return False
    if last in _OPENING or kind in _CONTINUING:
        return True
    if kind == "allow" and statement.kind in _MAY_ALLOW:
        return True
    if statement.kind == "require" and (kind == "when" or _awaits_constraint(statement.tokens)):
        return True
    if kind in OPTIONS and statement.kind in ("input", "output"):
        return True
    if last == ":":
        return all(token.key != "=" for token in tokens)
    return last in _UNFINISHED and kind not in ("term", "end")


def _awaits_constraint(tokens: list[Token]) -> bool:
    if tokens[-1].key == "when":
        return tokens[-2].key not in _UNFINISHED  # else it is the name of a category or input
    return tokens[-1].key == "and"

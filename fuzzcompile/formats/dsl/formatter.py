"""A `.fuzz` source in, the same words and comments out, indented, spaced and aligned afresh.

Lines break where the author broke them. Only syntax is checked, so a draft can be laid out.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from fuzzcompile.diagnostics import FuzzError, Source
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.layout import COMMENT_GAP, INDENT, padded, table_lines
from fuzzcompile.formats.dsl.parser import parse
from fuzzcompile.formats.dsl.statements import Line, Statement, lines_of, statements
from fuzzcompile.formats.dsl.tokens import NAME, NUMBER, Token
from fuzzcompile.limits import MAX_EXPLAINED

_NO_SPACE_AFTER = {"(", "{", "..", "^"}
_NO_SPACE_BEFORE = {")", "}", ",", ":", "..", "^"}


def formatted(source: Source) -> str:
    comments: list[str] = []  # one for each line
    found = statements(_noting_comments(lines_of(source), comments))
    code = dict(_code_lines(_well_formed(found, source)))
    result: list[str] = []
    indent = ""
    # Backwards, since a comment is indented like the code that follows it.
    for number, comment in reversed(list(enumerate(comments, 1))):
        if number in code:
            indent, text = code[number]
            result.append(indent + text + (comment and COMMENT_GAP + comment))
            indent = indent or (INDENT if text == "end" else "")
        elif comment:
            result.append(indent + comment)
        elif result and result[-1]:
            result.append("")
    return "".join(text + "\n" for text in reversed(result)).lstrip("\n")


def _noting_comments(lines: Iterable[Line], comments: list[str]) -> Iterator[Line]:
    for line in lines:
        comments.append(line.comment)
        yield line


def _well_formed(found: Iterable[Statement], source: Source) -> Iterator[Statement]:
    """The statements up to the first mistake. All mistakes are raised at the end."""
    mistakes = []
    for statement in found:
        try:
            parse(statement)
        except Mistake as mistake:
            mistakes.append(mistake.diagnostic)
            if len(mistakes) > MAX_EXPLAINED:
                break
        if not mistakes:
            yield statement
    if mistakes:
        raise FuzzError(mistakes, source)


def _runs(found: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Those that are aligned together. Others come alone, since tokens take much memory."""
    for kind, group in groupby(found, lambda statement: statement.kind):
        if kind in ("term", "row"):
            yield list(group)
        else:
            yield from ([statement] for statement in group)


def _code_lines(found: Iterable[Statement]) -> Iterator[tuple[int, tuple[str, str]]]:
    """The number, and the new indent and text, of each line with tokens."""
    margin = ""
    for run in _runs(found):
        kind = run[0].kind
        margin = "" if kind in ("rules", "end") else margin
        indent = margin + INDENT if kind in ("term", "row") else margin
        texts = [_texts(statement) for statement in run]
        for statement, first, (_, *rest) in zip(run, _aligned(run, texts), texts, strict=True):
            new = [(indent, first), *((indent + INDENT, text) for text in rest)]
            yield from zip((line.tokens[0].line for line in statement.lines), new, strict=True)
        margin = INDENT if kind == "rules" else margin


def _aligned(run: list[Statement], texts: list[list[str]]) -> list[str]:
    """The first lines of neighbouring statements of one kind."""
    if run[0].kind == "row":
        return table_lines([_cells(statement.tokens) for statement in run])
    firsts = [first for first, *_ in texts]
    if run[0].kind != "term":
        return firsts
    names = [statement.tokens[0].text for statement in run]
    rests = (first.removeprefix(name) for first, name in zip(firsts, names, strict=True))
    return [name + rest for name, rest in zip(padded(names), rests, strict=True)]


def _cells(tokens: list[Token]) -> list[str]:
    cells: list[list[Token]] = [[]]
    for token in tokens:
        if token.key == "|":
            cells.append([])
        else:
            cells[-1].append(token)
    return ["".join(_spaced(cell, in_formula=False)) for cell in cells]


def _texts(statement: Statement) -> list[str]:
    pieces = _spaced(statement.tokens, in_formula=statement.kind == "term")
    return ["".join(next(pieces) for _ in line.tokens).lstrip() for line in statement.lines]


def _spaced(tokens: list[Token], in_formula: bool) -> Iterator[str]:
    """Each token's text, with the space that goes before it."""
    previous, clings = None, True
    for token in tokens:
        if previous and ".." in (previous.key, token.key):
            tight = "..." not in previous.text + token.text  # `1. .. .5`
        else:
            is_call = token.key == "(" and previous is not None and previous.type == NAME
            tight = clings or is_call or token.key in _NO_SPACE_BEFORE
        text = token.key if token.is_word and token.type != NAME else token.text
        yield text if tight else " " + text
        clings = token.key in _NO_SPACE_AFTER or _is_sign(previous, token, in_formula)
        previous = token


def _is_sign(previous: Token | None, token: Token, in_formula: bool) -> bool:
    """Whether a `+` or `-` belongs to what follows it."""
    if token.key not in ("+", "-") or previous is None:
        return False
    if in_formula:
        return previous.type not in (NAME, NUMBER) and previous.key != ")"
    return previous.key != "+"  # the second half of `+-`

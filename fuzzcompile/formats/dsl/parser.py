"""One statement's tokens in, its node or record out, by the grammar in `grammar.lark`."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken
from lark.lexer import Lexer

from fuzzcompile.formats.dsl.actions import Actions
from fuzzcompile.formats.dsl.plain_rules import plain_rule
from fuzzcompile.formats.dsl.statements import Statement, starts_allowance
from fuzzcompile.formats.dsl.syntax_errors import END, syntax_error
from fuzzcompile.formats.dsl.tokens import NAME, Token


class _NoLexer(Lexer):
    """Tokens are fed one by one, because what a word is depends on the parser's state."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[Any]:
        return iter(())


@cache
def _grammar() -> tuple[Lark, dict[str, str]]:
    """The parser, and its terminal for each keyword and symbol."""
    text = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    lark = Lark(text, parser="lalr", lexer=_NoLexer, transformer=Actions())
    return lark, {terminal.pattern.value: terminal.name for terminal in lark.terminals}


def parse(statement: Statement) -> object:
    """What the statement says. Raises `Mistake` if it is not well formed."""
    return plain_rule(statement.tokens) or parse_by_grammar(statement)


def parse_by_grammar(statement: Statement) -> object:
    lark, terminals = _grammar()
    parser: Any = lark.parse_interactive("")
    feed = parser.parser_state.feed_token
    tokens = statement.tokens
    # `end = ...` defines a term, and `end | ...` is a table's row.
    label = tokens[0] if statement.kind in ("term", "row") else None
    last = tokens[-1]
    end = Token(END, "", "", "", last.line, last.column + len(last.text))
    try:
        for place, token in enumerate(tokens):
            if (keyword := terminals.get(token.key)) and (
                token.type != NAME
                or (
                    token is not label
                    and keyword in parser.choices()
                    and (token.key != "allow" or starts_allowance(tokens, place))
                )
            ):
                token.type = keyword
            feed(token)
        token = end
        return feed(end, True)
    except UnexpectedToken:
        before = tokens[: next((n for n, t in enumerate(tokens) if t is token), len(tokens))]
        raise syntax_error(statement, before, token, _possible_after(before)) from None


def _possible_after(tokens: list[Token]) -> set[str]:
    """The spellings that could come next. The parser that failed has already reduced too far."""
    lark, terminals = _grammar()
    parser: Any = lark.parse_interactive("")
    for token in tokens:
        parser.feed_token(token)
    spellings = {terminal: spelling for spelling, terminal in terminals.items()}
    return {spellings.get(terminal, terminal) for terminal in parser.accepts()}

"""What the parser makes of statements that mean something only beside others."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fuzzcompile.formats.dsl.tokens import Token
from fuzzcompile.model import Allowance, Hedge, Span


@dataclass(frozen=True, slots=True)
class Title:
    name: str


class Allowing(NamedTuple):
    """A statement that ends in `allow` and the codes of warnings."""

    subject: object
    allowed: tuple[Allowance, ...]


class Setting(NamedTuple):
    """`name = value(arguments)`. An argument is a comparison, which may be empty, and a number."""

    name: Token
    value: Token
    arguments: list[tuple[str, Token]]


@dataclass(frozen=True, slots=True)
class Using:
    settings: list[Setting]


@dataclass(frozen=True, slots=True)
class Declaration:
    """An `input` or `output` line. Each option is its first word, and its last part."""

    is_input: bool
    name: Token
    options: list[tuple[Token, Any]]
    settings: list[Setting]
    term_names: list[Token]


@dataclass(frozen=True, slots=True)
class BlockStart:
    name: str
    settings: list[Setting]


@dataclass(frozen=True, slots=True)
class BlockEnd:
    pass


@dataclass(frozen=True, slots=True)
class TableStart:
    output: Token
    row_variable: Token
    column_variable: Token


class Phrase(NamedTuple):
    """A term with its hedges, and the places of those."""

    term: Token
    hedges: tuple[Hedge, ...]
    places: dict[str, Span]


@dataclass(frozen=True, slots=True)
class Cell:
    """One without a phrase is `-`, or is blank."""

    span: Span
    phrase: Phrase | None = None
    weight: Token | None = None
    blank: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[Cell]

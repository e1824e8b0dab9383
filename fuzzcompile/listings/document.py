"""The parts of a document. Every string in them is plain text: markup belongs to the templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Heading:
    kind: ClassVar[str] = "heading"
    level: int  # 1 is the title, 3 the deepest
    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass(frozen=True, slots=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    items: Sequence[str]


@dataclass(frozen=True, slots=True)
class Numbered:
    kind: ClassVar[str] = "numbered"
    first: int
    items: Sequence[str]


@dataclass(frozen=True, slots=True)
class Table:
    """The first row and the first column are labels."""

    kind: ClassVar[str] = "table"
    rows: Rows


Part = Heading | Paragraph | Bullets | Numbered | Table

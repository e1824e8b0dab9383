"""A kernel: a flat list of steps over constant tables, with guards and counted loops.

Every step is pure and total, so it may run whether or not its result is wanted.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["real", "index", "flag"]
Bounds = tuple[float, float]

UNKNOWN: Bounds = (-math.inf, math.inf)
"""The bounds of a value that may be infinite or NaN. Any other bounds are finite."""


@dataclass(frozen=True, slots=True)
class Table:
    """Constant columns of one length and kind. Equal tables are emitted once."""

    columns: tuple[tuple[float, ...], ...] = field(hash=False)
    kind: Kind
    name: str
    about: str = ""


@dataclass(eq=False, slots=True)
class Slot:
    """A variable, or with a size an array."""

    name: str
    kind: Kind = "real"
    size: int | None = None
    bounds: Bounds = UNKNOWN


@dataclass(eq=False, slots=True, repr=False)
class Value:
    """One step, and its result. Python's operators on it record further steps."""

    op: str
    operands: tuple[Operand, ...]
    kind: Kind
    record: Callable[..., Any]
    bounds: Bounds = UNKNOWN
    name: str = ""
    shown: bool = False  # gets a line of its own even if it is used once
    in_domain: bool = True  # False if the operands may make a checked language raise

    __array_ufunc__ = None  # a NumPy scalar on the left must defer to the methods below

    def __add__(self, other: Any) -> Any:
        return self.record("add", self, other)

    def __radd__(self, other: Any) -> Any:
        return self.record("add", other, self)

    def __sub__(self, other: Any) -> Any:
        return self.record("subtract", self, other)

    def __rsub__(self, other: Any) -> Any:
        return self.record("subtract", other, self)

    def __mul__(self, other: Any) -> Any:
        return self.record("multiply", self, other)

    def __rmul__(self, other: Any) -> Any:
        return self.record("multiply", other, self)

    def __truediv__(self, other: Any) -> Any:
        return self.record("divide", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.record("divide", other, self)

    def __neg__(self) -> Any:
        return self.record("negative", self)

    def __lt__(self, other: Any) -> Any:
        return self.record("less", self, other)

    def __le__(self, other: Any) -> Any:
        return self.record("less_equal", self, other)

    def __gt__(self, other: Any) -> Any:
        return self.record("greater", self, other)

    def __ge__(self, other: Any) -> Any:
        return self.record("greater_equal", self, other)

    def __and__(self, other: Any) -> Any:
        return self.record("logical_and", self, other)

    def __or__(self, other: Any) -> Any:
        return self.record("logical_or", self, other)

    __rand__ = __and__
    __ror__ = __or__

    def __bool__(self) -> bool:
        raise TypeError("a kernel value is not known until the kernel runs")


Operand = Value | Slot | Table | float | int | bool


@dataclass(eq=False, slots=True)
class Declare:
    """Brings a slot into being. Every element starts as `fill`, unless that is None."""

    slot: Slot
    fill: Operand | None


@dataclass(eq=False, slots=True)
class Store:
    """Sets a slot or its element, or combines a value into it by `add` or `maximum`."""

    slot: Slot
    index: Operand | None
    value: Operand
    combine: str | None = None


@dataclass(eq=False, slots=True)
class Guard:
    """A body that changes nothing where the condition is false, and so may be skipped there."""

    condition: Operand
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Loop:
    """The bounds are the same for every row."""

    counter: Value
    start: Operand
    stop: Operand
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Break:
    """Leaves the loop. Further rounds must change nothing for a row whose condition holds."""

    condition: Operand


@dataclass(eq=False, slots=True)
class Note:
    """A comment on what follows. A heading also opens a new paragraph."""

    text: str
    heading: bool = False


Statement = Value | Declare | Store | Guard | Loop | Break | Note


@dataclass(frozen=True, slots=True)
class Kernel:
    parameters: tuple[Value | Slot, ...]
    body: list[Statement]
    results: tuple[Operand, ...]


def kind_of(operand: Operand) -> Kind:
    if isinstance(operand, Value | Slot | Table):
        return operand.kind
    if isinstance(operand, bool):
        return "flag"
    return "index" if isinstance(operand, int) else "real"


def bounds_of(operand: Operand) -> Bounds:
    if isinstance(operand, Value | Slot):
        return operand.bounds
    if isinstance(operand, Table) or not math.isfinite(operand):
        return UNKNOWN
    return operand, operand


def operands_of(statement: Statement) -> tuple[Operand, ...]:
    """What a statement itself mentions, leaving out its body."""
    match statement:
        case Value():
            return statement.operands
        case Declare(_, fill):
            return () if fill is None else (fill,)
        case Store(slot, index, value):
            return (slot, value) if index is None else (slot, value, index)
        case Guard(condition) | Break(condition):
            return (condition,)
        case Loop(_, start, stop):
            return (start, stop)
        case Note():
            return ()


def made_by(statement: Statement) -> Value | Slot | None:
    """What a statement brings into being: its value, its slot or its counter."""
    match statement:
        case Value():
            return statement
        case Declare(slot):
            return slot
        case Loop(counter):
            return counter
    return None


def walk(body: list[Statement]) -> Iterator[Statement]:
    """Every statement in order, each guard or loop before its body."""
    for statement in body:
        yield statement
        if isinstance(statement, Guard | Loop):
            yield from walk(statement.body)


def varying(kernel: Kernel) -> set[Value | Slot]:
    """The values and slots that may differ from row to row."""
    found = set(kernel.parameters)
    for statement in walk(kernel.body):
        if isinstance(statement, Declare):
            found.add(statement.slot)
        elif isinstance(statement, Value) and any(
            isinstance(operand, Value | Slot) and operand in found for operand in statement.operands
        ):
            found.add(statement)
    return found

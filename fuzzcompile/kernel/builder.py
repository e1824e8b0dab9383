"""Records a kernel step by step. Constants fold, and an equal step in scope is shared."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any

from fuzzcompile.kernel.bounds import COMPARISONS, TESTS, hull, result_bounds, stays_in_domain
from fuzzcompile.kernel.folding import folded
from fuzzcompile.kernel.ir import (
    UNKNOWN,
    Bounds,
    Break,
    Declare,
    Guard,
    Kernel,
    Kind,
    Loop,
    Note,
    Operand,
    Slot,
    Statement,
    Store,
    Table,
    Value,
    bounds_of,
    kind_of,
)
from fuzzcompile.kernel.precision import DOUBLE, Precision
from fuzzcompile.kernel.prune import pruned

_COMMUTATIVE = ("add", "multiply", "logical_and", "logical_or")


@dataclass(frozen=True, slots=True)
class Machine:
    """What the code will run on, so that callers can choose between equal ways to an answer.

    Costs are in plain steps, such as one addition.
    """

    unroll_limit: int  # the size of kernel past which tables and loops replace further code
    guard_above: float  # the least work that is worth a branch to skip
    lookup_cost: float  # reading a table at a place that differs from row to row
    update_cost: float  # changing an array at such a place
    extra_ops: frozenset[str] = frozenset()  # search, halving, clip, distance, matmul, sum_rows
    slow_division: bool = False
    precision: Precision = DOUBLE
    most_selects: int = 0  # a table this short is read by a chain of choices
    walks: bool = True  # whether a loop can run for as long as each row needs
    skips_blocks: bool = False  # whether a rare guard is skipped where no row of a block needs it

    @property
    def branches(self) -> bool:
        """Whether a branch is cheaper than computing both of its sides."""
        return self.guard_above < 5


@dataclass(slots=True)
class Scope:
    body: list[Statement] = field(default_factory=list)
    known: dict[Hashable, Value] = field(default_factory=dict)


def _plain(operand: Any) -> Operand:
    plain: Operand = operand.item() if hasattr(operand, "item") else operand
    return plain


def _identity(operand: Operand) -> Hashable:
    """Equal for operands that are the same under another name; 0.0, -0.0 and 0 differ."""
    while isinstance(operand, Value) and operand.op == "copy":
        operand = operand.operands[0]
    return operand if isinstance(operand, Value | Table) else repr(operand)


def _result_kind(op: str, operands: Sequence[Operand]) -> Kind:
    if op in TESTS:
        return "flag"
    kinds = {kind_of(operand) for operand in (operands[1:] if op == "where" else operands)}
    if op == "truncate":
        return "index"
    return kinds.pop() if len(kinds) == 1 and op != "divide" else "real"


def _depends_on_row(index: Value) -> bool:
    """An index that is not made of loop counters comes from a choice or a conversion."""
    parts = [operand for operand in index.operands if isinstance(operand, Value)]
    return index.kind != "index" or index.op == "load" or any(map(_depends_on_row, parts))


class Builder:
    """Also an arithmetic namespace: a formula called with it records itself."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.precision = machine.precision
        self.tiny = -1 / machine.precision.never
        self.size = 0
        self.scopes = [Scope()]
        self._parameters: list[Value] = []

    def finish(self, results: Sequence[Any]) -> Kernel:
        return pruned(Kernel(tuple(self._parameters), self.scopes[0].body, tuple(results)))

    def can_unroll(self, steps: float) -> bool:
        return steps <= 12 or self.size + steps <= self.machine.unroll_limit

    def append(self, statement: Statement) -> None:
        self.size += 1
        self.scopes[-1].body.append(statement)

    def parameter(self, name: str) -> Value:
        self._parameters.append(Value("parameter", (), "real", self.call, name=name))
        return self._parameters[-1]

    def step(self, op: str, operands: tuple[Operand, ...], kind: Kind, bounds: Bounds) -> Any:
        """A pure step as it stands, with no folding."""
        parts = [_identity(operand) for operand in operands]
        key = (op, frozenset(parts) if op in _COMMUTATIVE else tuple(parts))
        # Where it decides a branch, a comparison is quicker to repeat than to keep.
        for scope in [] if op in COMPARISONS and self.machine.branches else self.scopes:
            if key in scope.known:
                return scope.known[key]
        value = self.scopes[-1].known[key] = Value(op, operands, kind, self.call, bounds)
        self.append(value)
        return value

    def call(self, function: str, *arguments: Any) -> Any:
        operands = tuple(map(_plain, arguments))
        if (simpler := folded(function, operands)) is not None:
            return simpler
        match function, operands:
            case "add" | "subtract", (a, float(b) | int(b)) if b < 0:
                return self.call("subtract" if function == "add" else "add", a, -b)
            case "add", (a, Value(op="negative") as b):
                return self.call("subtract", a, b.operands[0])
            case "power", (Value() as a, 2.0 | 3.0 | 4.0 as times):
                return a * a * a if times == 3 else a * a if times == 2 else (a * a) * (a * a)
            case "quotient", (a, b, _) if bounds_of(b)[0] > 0:
                return self.call("divide", a, b)
            case "where", (
                Value(op="greater", operands=(tested, 0.0)),
                Value(op="quotient", operands=(a, b, _)),
                otherwise,
            ) if tested is b:
                return self.call("quotient", a, b, otherwise)
            case "where", (condition, Value(op="where", operands=(inner, a, _)), b) if (
                inner is condition
            ):
                return self.call("where", condition, a, b)
            case "maximum", (Value(op="minimum", operands=(a, float(high))), float(low)) if (
                "clip" in self.machine.extra_ops and low <= high
            ):
                bounds = UNKNOWN if bounds_of(a) == UNKNOWN else (low, bounds_of(operands[0])[1])
                return self.step("clip", (a, low, high), "real", bounds)
        ranges = [bounds_of(operand) for operand in operands]
        bounds = result_bounds(function, ranges, operands[0] is operands[-1])
        value = self.step(function, operands, _result_kind(function, operands), bounds)
        value.in_domain = stays_in_domain(function, ranges, bounds)
        return value

    def where(self, condition: Any, chosen: Any, otherwise: Any) -> Any:
        return self.call("where", condition, chosen, otherwise)

    def minimum(self, *values: Any) -> Any:
        return reduce(lambda a, b: self.call("minimum", a, b), values)

    def maximum(self, *values: Any) -> Any:
        return reduce(lambda a, b: self.call("maximum", a, b), values)

    def selects(self, index: Value, count: int) -> bool:
        """Whether to choose among `count` values one by one, in place of reading an array."""
        return count <= self.machine.most_selects and _depends_on_row(index)

    def select(self, index: Value, choices: Sequence[Any]) -> Any:
        chosen = choices[0]
        for place, (before, choice) in enumerate(pairwise(choices), 1):
            if choice is not before and (isinstance(choice, Value) or choice != before):
                chosen = self.where(index >= place, choice, chosen)
        return chosen

    def quotient(self, dividend: Any, divisor: Any, otherwise: Any) -> Any:
        return self.call("quotient", dividend, divisor, otherwise)

    def fraction(self, part: Any, whole: float) -> Any:
        number = self.precision.number
        known = self.machine.slow_division and not isinstance(whole, Value)
        if known and number(whole) * number(1 / whole) == 1:
            return part * (1 / whole)
        return part / whole

    def clamp(self, value: Any, low: Any, high: Any) -> Any:
        """`value` held within `low..high`; NaN becomes `low`."""
        if bounds_of(value) != UNKNOWN or not isinstance(value, Value):
            return self.minimum(self.maximum(value if value == value else low, low), high)
        bounds = hull([bounds_of(low)[0], bounds_of(high)[1]])
        return self.step("clamp", (value, _plain(low), _plain(high)), "real", bounds)

    def within(self, value: Any, low: float, high: float) -> Any:
        """Records bounds that the caller knows and step-by-step reasoning does not."""
        if isinstance(value, Value):
            value.bounds = hull([max(low, value.bounds[0]), min(high, value.bounds[1])])
        return value

    def hint(self, value: Any, name: str) -> Any:
        """Suggests a name, in case the value needs one."""
        if isinstance(value, Value) and not value.name:
            value.name = name
        return value

    def named(self, value: Any, name: str, copy: bool = False) -> Any:
        """Gives a value a line under this name; with `copy`, even if it already has another."""
        if not isinstance(value, Value):
            return value
        body = self.scopes[-1].body
        taken = value.shown or value.op in ("parameter", "counter")
        if copy and (taken or not body or body[-1] is not value):
            value = Value("copy", (value,), value.kind, self.call, value.bounds)
            self.append(value)
        elif taken:
            return value
        value.name, value.shown = name, True
        return value

    def note(self, text: str, heading: bool = False) -> None:
        self.scopes[-1].body.append(Note(text, heading))

    def variable(self, name: str, start: Any, bounds: Bounds = UNKNOWN) -> Slot:
        slot = Slot(name, kind_of(_plain(start)), None, bounds)
        self.append(Declare(slot, _plain(start)))
        return slot

    def load(self, slot: Slot, index: Any = None) -> Any:
        operands = (slot,) if index is None else (slot, _plain(index))
        value = Value("load", operands, slot.kind, self.call, slot.bounds)
        self.append(value)
        return value

    def store(self, slot: Slot, value: Any, index: Any = None, combine: str | None = None) -> None:
        self.append(Store(slot, _plain(index), _plain(value), combine))

    def leave_if(self, condition: Any) -> None:
        self.append(Break(condition))

    @contextmanager
    def guard(self, condition: Any, work: float, rare: bool = False) -> Iterator[Any]:
        """Encloses about `work` steps that change nothing unless the condition holds.

        Gives the condition as it is within: plain True, if the machine does skip the steps.
        A `rare` condition is often false for thousands of rows together.
        """
        by_block = rare and self.machine.skips_blocks
        if not isinstance(condition, Value) or (work < self.machine.guard_above and not by_block):
            yield condition
            return
        self.scopes.append(Scope())
        yield condition if by_block else True
        self.append(Guard(condition, self.scopes.pop().body))

    @contextmanager
    def loop(self, name: str, stop: Any, start: Any = 0) -> Iterator[Any]:
        start, stop = _plain(start), _plain(stop)
        bounds = bounds_of(start)[0], bounds_of(stop)[1] - 1
        counter = Value("counter", (), "index", self.call, bounds, name)
        self.scopes.append(Scope())
        yield counter
        self.append(Loop(counter, start, stop, self.scopes.pop().body))

    @contextmanager
    def reopened(self, scope: Scope) -> Iterator[None]:
        """Records into an enclosing scope, ahead of the guard or loop that is being built."""
        inner = self.scopes
        self.scopes = inner[: [id(open_scope) for open_scope in inner].index(id(scope)) + 1]
        yield
        self.scopes = inner

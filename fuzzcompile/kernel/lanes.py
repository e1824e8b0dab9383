"""From a kernel for one row to a kernel for many, in loops that a compiler can vectorise.

Only innermost loops get vector instructions, so the loop over rows goes innermost:

    for rule in rules:                      for rule in rules:
        total += degree[rule]        ->         for i in block:
                                                    total[i] += degree[rule][i]

Whatever must outlive one such loop gets an array with a lane for each row of the block.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from fuzzcompile.kernel.bounds import TESTS
from fuzzcompile.kernel.builder import Builder, Machine
from fuzzcompile.kernel.ir import (
    Declare,
    Kernel,
    Loop,
    Note,
    Operand,
    Slot,
    Statement,
    Store,
    Value,
    made_by,
    operands_of,
    varying,
    walk,
)

_CACHE_VALUES = 6_000  # a block's arrays should stay in the fastest cache
_FEWEST_LANES, _MOST_LANES = 16, 128
_INDEXED = ("load", "lookup")
_VECTOR_OPS = {
    *TESTS,
    *("add", "subtract", "multiply", "divide", "negative", "abs", "sqrt", "exp"),
    *("minimum", "maximum", "clamp", "where", "quotient", "copy", "truncate", "floor", "ceil"),
}


@dataclass(eq=False, slots=True)
class _Sweep:
    """Statements that run in one loop over the rows, after those that are the same for all."""

    before: list[Statement] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)


_Plan = list["_Sweep | tuple[Loop, _Plan]"]


def _plan(body: list[Statement], differs: set[Value | Slot]) -> _Plan:
    plan: _Plan = []
    run: list[Statement] = []
    for statement in body:
        if isinstance(statement, Loop):
            plan += [*_sweeps(run, differs), (statement, _plan(statement.body, differs))]
            run = []
        else:
            run.append(statement)
    return [*plan, *_sweeps(run, differs)]


def _is_serial(statement: Statement, differs: set[Value | Slot]) -> bool:
    """Whether a statement would keep the loop that it is in from being vectorised."""
    if isinstance(statement, Store):
        return statement.index in differs
    if not isinstance(statement, Value) or statement not in differs:
        return False
    if statement.op in _INDEXED:
        return any(isinstance(o, Value) and o in differs for o in statement.operands)
    return statement.op not in _VECTOR_OPS


def _fits_anywhere(statement: Statement) -> bool:
    """Arithmetic on indexes stays beside the lookups that it joins."""
    return (
        isinstance(statement, Value)
        and statement.kind == "index"
        and statement.op in ("add", "multiply")
    )


def _sweeps(run: list[Statement], differs: set[Value | Slot]) -> list[_Sweep]:
    """Splits straight code so that what cannot be vectorised runs in loops of its own."""
    sweeps: list[_Sweep] = []
    ready: dict[Value | Slot, int] = {}
    notes: list[Statement] = []
    for statement in run:
        if isinstance(statement, Note):
            notes.append(statement)
            continue
        used = [o for o in operands_of(statement) if isinstance(o, Value | Slot)]
        place = max((ready.get(operand, 0) for operand in used), default=0)
        if isinstance(statement, Store) and statement.slot not in differs:
            place = max(place, len(sweeps) - 1)  # results are written last
        serial = _is_serial(statement, differs)
        if serial or not _fits_anywhere(statement):
            place += place % 2 != serial  # odd sweeps are serial
        sweeps += [_Sweep() for _ in range(place + 1 - len(sweeps))]
        once = isinstance(statement, Value) and statement not in differs
        if once or (isinstance(statement, Declare) and statement.slot.size):
            sweeps[place].before.append(statement)
        else:
            sweeps[place].body += [*notes, statement]
            notes = []
        written = statement if isinstance(statement, Value) else getattr(statement, "slot", None)
        for item in (written, *(o for o in used if isinstance(o, Slot))):
            if item is not None:
                ready[item] = place
    if notes:
        sweeps.append(_Sweep(before=notes))
    return sweeps


def _every_sweep(plan: _Plan) -> Iterator[_Sweep]:
    for part in plan:
        yield from [part] if isinstance(part, _Sweep) else _every_sweep(part[1])


def _length(item: Value | Slot) -> int:
    """How many numbers it holds for one row."""
    return item.size if isinstance(item, Slot) and item.size else 1


class _Spreader:
    def __init__(self, kernel: Kernel, machine: Machine) -> None:
        self.b = Builder(machine)
        self.rows, self.out = Slot("rows"), Slot("out")
        self.columns = {parameter: place for place, parameter in enumerate(kernel.parameters)}
        self.width = len(kernel.results)
        stores = [Store(self.out, place, result) for place, result in enumerate(kernel.results)]
        differs = varying(kernel)
        self.plan = _plan([*kernel.body, *stores], differs)
        self.kept = self._outliving(differs)
        values = sum(map(_length, self.kept))
        self.lanes = _MOST_LANES
        while self.lanes > _FEWEST_LANES and self.lanes * values > _CACHE_VALUES:
            self.lanes //= 2
        self.arrays = {
            item: Slot(f"{item.name or 'step'} lanes", item.kind, _length(item) * self.lanes)
            for item in self.kept
        }
        self.shared: dict[Value | Slot, Any] = {}

    def _outliving(self, differs: set[Value | Slot]) -> list[Value | Slot]:
        home: dict[Value | Slot, _Sweep] = {}
        kept: dict[Value | Slot, None] = {}
        for sweep in _every_sweep(self.plan):
            for statement in sweep.body:
                for operand in operands_of(statement):
                    made_here = isinstance(operand, Value | Slot) and home.get(operand) is sweep
                    if isinstance(operand, Value | Slot) and not made_here and operand in differs:
                        kept[operand] = None
                if (made := made_by(statement)) is not None:
                    home[made] = sweep
        return [item for item in kept if item not in self.columns]

    def block_kernel(self) -> Kernel:
        self._declare_lanes()
        self._spread(self.plan, 0, self.lanes)
        return Kernel((self.rows, self.out), self.b.finish([self.out]).body, ())

    def _declare_lanes(self) -> None:
        for item, array in self.arrays.items():
            if not getattr(item, "size", None):
                self.b.append(Declare(array, None))

    def kernel(self) -> Kernel:
        b = self.b
        count = Value("parameter", (), "index", b.call, name="count")
        self._declare_lanes()
        with b.loop("block", b.step("blocks", (count, self.lanes), "index", count.bounds)) as block:
            first = b.named(block * self.lanes, "first")
            self._spread(self.plan, first, b.named(b.minimum(count - first, self.lanes), "size"))
        return Kernel((self.rows, self.out, count), b.finish([self.out]).body, ())

    def _spread(self, plan: _Plan, first: Any, size: Any) -> None:
        b = self.b
        for part in plan:
            if isinstance(part, _Sweep):
                for statement in part.before:
                    self._once(statement)
                if part.body:
                    with b.loop("i", size) as lane:
                        local = dict(self.shared)
                        for statement in part.body:
                            self._in_lane(statement, local, first + lane, lane)
            else:
                loop, inner = part
                stop, start = (self._shared(bound) for bound in (loop.stop, loop.start))
                with b.loop(loop.counter.name, stop, start) as self.shared[loop.counter]:
                    self._spread(inner, first, size)

    def _shared(self, operand: Operand) -> Any:
        return self.shared[operand] if isinstance(operand, Value) else operand

    def _once(self, statement: Statement) -> None:
        if isinstance(statement, Value):
            operands = tuple(map(self._shared, statement.operands))
            self.shared[statement] = replace(statement, operands=operands, record=self.b.call)
            statement = self.shared[statement]
        elif isinstance(statement, Declare):
            statement = Declare(self.arrays[statement.slot], statement.fill)
        self.b.append(statement)

    def _in_lane(
        self, statement: Statement, local: dict[Value | Slot, Any], row: Value, lane: Value
    ) -> None:
        b = self.b

        def read(operand: Any) -> Any:
            if not isinstance(operand, Value):
                return operand
            if operand not in local:
                if operand in self.columns:
                    value = b.load(self.rows, row * len(self.columns) + self.columns[operand])
                else:
                    value = b.load(self.arrays[operand], lane)
                local[operand] = b.hint(value, operand.name)
            return local[operand]

        def place(slot: Slot, index: Any) -> tuple[Slot, Any]:
            if slot is self.out:
                return slot, row * self.width + index
            if slot in self.arrays:
                return self.arrays[slot], lane if index is None else read(index) * self.lanes + lane
            return slot, None

        match statement:
            case Value("load", (Slot() as slot, *index)):
                local[statement] = b.load(*place(slot, index[0] if index else None))
                local[statement].name = statement.name
            case Value():
                operands = tuple(map(read, statement.operands))
                local[statement] = replace(statement, operands=operands, record=b.call)
                b.append(local[statement])
            case Declare(slot, fill) if slot in self.arrays:
                b.store(self.arrays[slot], read(fill), lane)
            case Declare(slot, fill):
                b.append(Declare(slot, read(fill)))
            case Store(slot, index, value, combine):
                array, at = place(slot, index)
                b.store(array, read(value), at, combine)
            case _:
                b.append(statement)
        if isinstance(statement, Value) and statement in self.arrays:
            b.store(self.arrays[statement], local[statement], lane)


def can_spread(kernel: Kernel) -> bool:
    """Rows that leave a loop at different times are better run one by one."""
    return all(
        isinstance(statement, Value | Declare | Store | Loop | Note)
        for statement in walk(kernel.body)
    )


def spread(kernel: Kernel, machine: Machine) -> Kernel:
    """The kernel as a function of `rows`, `out` (both flat, row by row) and their `count`."""
    return _Spreader(kernel, machine).kernel()


def spread_over_block(kernel: Kernel, machine: Machine) -> tuple[Kernel, int]:
    """The same for one block of rows, and their number. Fixed loops vectorise best."""
    spreader = _Spreader(kernel, machine)
    return spreader.block_kernel(), spreader.lanes

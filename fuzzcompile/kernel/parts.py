"""From one long kernel to a short one that calls its parts, for compilers that slow with length.

    a = x * 2; ...; b = a + y; ...; return b   ->   a = part_1(x); b = part_2(a, y); return b

A call is a step whose `op` is the part's name, and its results are its `item`s.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from fuzzcompile.kernel.ir import (
    Declare,
    Guard,
    Kernel,
    Loop,
    Note,
    Operand,
    Slot,
    Statement,
    Value,
    made_by,
    operands_of,
    walk,
)

_LONGEST_WHOLE, _LONGEST_PART = 1600, 500  # in steps
_BLOCK_STEPS = 12  # what a loop or a guard counts as

Parts = dict[str, Kernel]


def in_parts(kernel: Kernel, stem: str) -> tuple[Kernel, Parts]:
    """The kernel and its parts, whose names start with `stem`. A short kernel has none."""
    if _length(kernel.body) <= _LONGEST_WHOLE:
        return kernel, {}
    *head, last = kernel.body
    if kernel.results or not isinstance(last, Loop):
        body, results, parts = _calls(kernel.body, kernel.results, stem)
        return Kernel(kernel.parameters, body, results), parts
    # A batch is one loop over blocks of rows, whose arrays carry nothing from block to block.
    body, _, parts = _calls([*filter(_is_movable, head), *last.body], (), stem)
    head = [statement for statement in head if not _is_movable(statement)]
    return replace(kernel, body=[*head, replace(last, body=body)]), parts


def _length(body: list[Statement]) -> int:
    return sum(_BLOCK_STEPS if isinstance(step, Guard | Loop) else 1 for step in walk(body))


def _is_movable(statement: Statement) -> bool:
    """Whether it declares an array, and could do so anywhere before its first use."""
    return (
        isinstance(statement, Declare)
        and bool(statement.slot.size)
        and not isinstance(statement.fill, Value)
    )


def _outside(body: list[Statement]) -> list[Value | Slot]:
    """What the statements use and do not make."""
    made = set(map(made_by, walk(body)))
    used = dict.fromkeys(
        o for step in walk(body) for o in operands_of(step) if isinstance(o, Value | Slot)
    )
    return [item for item in used if item not in made]


def _pieces(body: list[Statement]) -> list[list[Statement]]:
    """Cuts after a loop or before a heading, wherever no variable is in use."""
    last_use = {item: place for place, step in enumerate(body) for item in _outside([step])}
    pieces: list[list[Statement]] = [[]]
    length, busy_until = 0, -1
    for place, step in enumerate(body):
        seam = (isinstance(step, Note) and step.heading) or isinstance(body[place - 1], Loop)
        if seam and length >= _LONGEST_PART and place > busy_until:
            pieces.append([])
            length = 0
        pieces[-1].append(step)
        length += _length([step])
        if isinstance(step, Declare):
            busy_until = max(busy_until, last_use.get(step.slot, place))
    return [piece for piece in pieces if not all(isinstance(step, Note) for step in piece)]


def _calls(
    body: list[Statement], results: Sequence[Operand], stem: str
) -> tuple[list[Statement], tuple[Operand, ...], Parts]:
    arrays = {s.slot: s for s in body if isinstance(s, Declare) and _is_movable(s)}
    rest = [statement for statement in body if not _is_movable(statement)]
    calls = list(takewhile(lambda statement: isinstance(statement, Value), rest))
    pieces = _pieces(rest[len(calls) :])
    users: dict[Operand, list[int]] = defaultdict(list)
    for number, piece in enumerate(pieces):
        for item in _outside(piece):
            users[item].append(number)
    received: dict[Operand, Operand] = {}
    parts: Parts = {}
    for number, piece in enumerate(pieces):
        fresh = [declare for slot, declare in arrays.items() if users[slot][:1] == [number]]
        calls += [declare for declare in fresh if users[declare.slot][1:]]
        own = [*(declare for declare in fresh if not users[declare.slot][1:]), *piece]
        taken = tuple(_outside(own))
        given = [s for s in piece if isinstance(s, Value) and (users[s] or s in results)]
        name = f"{stem}_{number + 1}"
        parts[name] = Kernel(taken, own, tuple(given))
        arguments = tuple(received.get(item, item) for item in taken)
        call = Value(name, arguments, "real", _unrecorded, name="part", shown=True)
        items = [replace(v, op="item", operands=(call, n), shown=True) for n, v in enumerate(given)]
        received |= zip(given, items, strict=True)
        calls += [call, *items]
    return calls, tuple(received.get(result, result) for result in results), parts


def _unrecorded(*_: object) -> None:
    raise TypeError("a finished kernel takes no further steps")

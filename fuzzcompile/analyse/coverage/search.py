"""A place and a domain in, a cell of the domain that lies outside the place out, if there is one.

The place is taken apart into boxes, each one bit of an integer. Every variable is cut wherever a
box starts or stops. The search fixes one variable at a time, and keeps the bits of the boxes that
are still in reach. It passes over any cell that lies in all the boxes of another, so it reads a
grid of triangles at its peaks alone.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.places import Box, Joined, Place, Slab
from fuzzcompile.analyse.coverage.values import EVERYTHING, Run, Values
from fuzzcompile.bounding.clock import Clock

Cell = dict[str, Run]
Key = str | Joined
"""A variable, or a switch that stands for an `or` within an `and`."""

_ON: Values = (0.0,)
_OFF = values.complement(_ON)
_MOST_REMEMBERED = 1 << 30  # bits


class _Axis(NamedTuple):
    key: Key
    limited: int  # the boxes that have a side on this axis
    cells: dict[int, Run]  # for each different set of boxes, a run that lies in just those


def uncovered(place: Place, domain: Box, clock: Clock) -> Cell | None:
    sides, count = _sides(place, clock)
    every = (1 << count) - 1
    axes = [
        _axis(key, boxes, every, domain[key] if isinstance(key, str) else EVERYTHING, clock)
        for key, boxes in sides.items()
    ]
    chosen = _search(axes, every, clock)
    if chosen is None:
        return None
    return {name: chosen.get(name) or values.runs(whole)[0] for name, whole in domain.items()}


def _sides(place: Place, clock: Clock) -> tuple[dict[Key, dict[Values, list[int]]], int]:
    """For each axis, which boxes have each side; and the number of boxes.

    Multiplying out `a and (b or c)` could take for ever. It becomes `a and on`, `off and b` and
    `off and c` instead: to escape them all, the switch must be on wherever `b or c` holds.
    """
    sides: dict[Key, dict[Values, list[int]]] = defaultdict(lambda: defaultdict(list))
    waiting: list[tuple[Joined | None, Place]] = [(None, place)]
    count = 0
    while waiting:
        clock.tick()
        switch, part = waiting.pop()
        if isinstance(part, Joined) and not part.every:
            waiting += [(switch, each) for each in part.parts]
            continue
        if switch:
            sides[switch][_OFF].append(count)
        for factor in part.parts if isinstance(part, Joined) else (part,):
            if isinstance(factor, Slab):
                sides[factor.variable][factor.values].append(count)
            else:
                if factor not in sides:
                    waiting.append((factor, factor))
                sides[factor][_ON].append(count)
        count += 1
    return sides, count


def _axis(
    key: Key, sides: dict[Values, list[int]], every: int, domain: Values, clock: Clock
) -> _Axis:
    limited = 0
    flips = dict.fromkeys((-math.inf, *domain), 0)
    for side, numbers in sides.items():
        clock.tick()
        boxes = _bits(numbers)
        limited |= boxes
        for edge in side:
            flips[edge] = flips.get(edge, 0) ^ boxes
    inside = every & ~limited
    cells: dict[int, Run] = {}
    for first, stop in pairwise([*sorted(flips), math.inf]):
        inside ^= flips[first]
        if values.has(domain, first):
            cells.setdefault(inside, (first, values.before(stop)))
    return _Axis(key, limited, cells)


def _bits(numbers: list[int]) -> int:
    packed = bytearray(numbers[-1] // 8 + 1)
    for number in numbers:
        packed[number // 8] |= 1 << number % 8
    return int.from_bytes(packed, "little")


def _search(axes: list[_Axis], every: int, clock: Clock) -> dict[Key, Run] | None:
    # A step has the boxes in reach, the axes that are still free, and the runs chosen so far.
    axes = [axis._replace(cells=_least(axis.cells.items(), clock)) for axis in axes]
    steps: list[tuple[int, list[_Axis], dict[Key, Run]]] = [(every, axes, {})]
    seen: set[tuple[int, frozenset[Key]]] = set()
    while steps:
        clock.tick()
        alive, free, chosen = steps.pop()
        if not alive:
            return chosen
        free = [axis for axis in free if axis.limited & alive]
        if (state := (alive, frozenset(axis.key for axis in free))) in seen:
            continue
        if len(seen) * (every.bit_length() + 512 * len(axes) + 2048) < _MOST_REMEMBERED:
            seen.add(state)
        once = twice = 0
        for axis in free:
            twice |= once & axis.limited
            once |= axis.limited
        if alive & ~once:  # a box has no side left, so it holds all that remains
            continue
        axis, cells = _tightest(free, alive, alive & ~twice)
        others = [other for other in free if other is not axis]
        for boxes, run in reversed(_least(cells, clock).items()):
            steps.append((boxes, others, {**chosen, axis.key: run}))
    return None


def _tightest(free: list[_Axis], alive: int, last_side: int) -> tuple[_Axis, list[tuple[int, Run]]]:
    """The axis that most narrows the search, and those of its cells that complete no box."""

    def options() -> Iterator[tuple[float, _Axis, list[tuple[int, Run]]]]:
        for axis in free:
            fatal = last_side & axis.limited
            cells = [(boxes & alive, run) for boxes, run in axis.cells.items() if not boxes & fatal]
            if len(cells) < 2:
                yield 0, axis, cells
                return
            yield math.log(len(cells)) / (axis.limited & alive).bit_count(), axis, cells

    return min(options(), key=lambda option: option[0])[1:]


def _least(cells: Iterable[tuple[int, Run]], clock: Clock) -> dict[int, Run]:
    """Without the cells that lie in all the boxes of another, and with the emptiest first."""
    kept: dict[int, Run] = {}
    for boxes, run in sorted(cells, key=lambda cell: cell[0].bit_count()):
        clock.tick()
        if all(other & boxes != other for other in kept):
            kept[boxes] = run
    return kept

"""Sets of floats, as the sorted places at which a set starts and stops.

Floats are discrete, so a single point and an open interval are both runs from one float up to
another. A category is the float of its index.
"""

import math
import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from fuzzcompile.model.accuracy import significant

Values = tuple[float, ...]
Run = tuple[float, float]
"""The first and the last float of an unbroken stretch. An infinite end is never reached."""

NOTHING: Values = ()
EVERYTHING: Values = (-math.inf,)


def after(x: float) -> float:
    return math.nextafter(x, math.inf) if math.isfinite(x) else x


def before(x: float) -> float:
    return math.nextafter(x, -math.inf) if math.isfinite(x) else x


def between(first: float, last: float) -> Values:
    if first > last:
        return NOTHING
    return (first,) if last == math.inf else (first, after(last))


def runs(values: Values) -> list[Run]:
    pairs = zip_longest(values[::2], values[1::2], fillvalue=math.inf)
    return [(first, before(stop)) for first, stop in pairs]


def has(values: Values, x: float) -> bool:
    return bisect_right(values, x) % 2 == 1


def union(sets: Iterable[Values]) -> Values:
    return _shared(set(sets), 1)


def intersection(sets: Iterable[Values]) -> Values:
    distinct = set(sets)
    return _shared(distinct, len(distinct)) if distinct else EVERYTHING


def complement(values: Values) -> Values:
    return values[1:] if values[:1] == EVERYTHING else EVERYTHING + values


def includes(outer: Values, inner: Values) -> bool:
    return intersection((outer, inner)) == inner


def _shared(sets: set[Values], least: int) -> Values:
    """What lies in at least so many of the sets."""
    if len(sets) == 1:
        return sets.pop()
    steps: Counter[float] = Counter()
    for values in sets:
        steps.update(values[::2])
        steps.subtract(values[1::2])
    edges: list[float] = []
    depth = 0
    for x in sorted(steps):
        depth += steps[x]
        if (depth >= least) != (len(edges) % 2 == 1):
            edges.append(x)
    return tuple(edges)


def halfway(first: float, last: float) -> float:
    """The float with as many floats on either side, so that 64 halvings reach any single one."""
    rank = sum(_rank(x) for x in (first, last)) // 2
    size: float = struct.unpack("d", struct.pack("q", abs(rank)))[0]
    return math.copysign(size, rank)


def _rank(x: float) -> int:
    size: int = struct.unpack("q", struct.pack("d", abs(x)))[0]
    return -size if x < 0 else size


def inner(first: float, last: float) -> float:
    """The middle of a run or, if it has no end, a value some way into it."""
    if math.isinf(first):
        return 0.0 if math.isinf(last) else last - max(1.0, abs(last))
    if math.isinf(last):
        return first + max(1.0, abs(first))
    return min(max(first / 2 + last / 2, first), last)


def roundest(first: float, last: float) -> float:
    """A number of few digits in the middle half of a run."""
    middle = inner(first, last)
    reach = min(middle - first, last - middle) / 2
    shortened = (0.0, *(significant(middle, digits) for digits in range(1, 18)))
    return next(x for x in shortened if abs(x - middle) <= reach)

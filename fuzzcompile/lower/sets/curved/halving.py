"""A running area in; out, the place at which it reaches half of the whole."""

import math
from collections.abc import Callable

import numpy as np

from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import Floats
from fuzzcompile.model.arithmetic import Num

_FINEST = 3e-5  # of the range: a line fits the running area over so short a stretch


def bisected(
    fired: Fired,
    total: Num,
    area_up_to: Callable[[Num], Num],
    place: Callable[[Num], Num],
    edges: Floats,
    accuracy: float,
) -> Answer:
    """Both functions take a spot: the number of an edge plus a share of the cell after it.

    Areas that differ by the share `accuracy` count as equal, so the answer is midway between the
    places of that much less and more than half. That makes it the middle of a gap. Unless the set
    is low there, its height gives the second place.
    """
    b, last = fired.b, len(edges) - 1.0
    halvings = math.ceil(math.log2(last * np.diff(edges).max() / fired.universe.width / _FINEST))
    b.note("Close in on the place at which half of the area is reached", heading=True)
    tie = b.named(total * accuracy, "tie")

    def reach(wanted: Num) -> tuple[Num, Num, Num]:
        """The place, how much further it would be for a unit of area, and a spot just past it."""
        low, step = b.variable("low", 0.0, (0.0, last)), b.variable("step", last, (0.0, last))
        below, above = b.variable("below", 0.0), b.variable("above", total)
        with b.loop("halving", halvings):
            b.store(step, b.load(step) * 0.5)
            probe = b.named(b.load(low) + b.load(step), "probe")
            area = area_up_to(probe)
            short = b.named(area < wanted, "short")
            b.store(low, b.where(short, probe, b.load(low)))
            b.store(below, b.where(short, area, b.load(below)))
            b.store(above, b.where(short, b.load(above), area))
        start, end = place(b.load(low)), place(b.minimum(b.load(low) + b.load(step), last))
        run = b.named(b.quotient(end - start, b.load(above) - b.load(below), 0.0), "run")
        past = b.minimum(b.load(low) + 3.0 * b.load(step), last)
        return b.named(start + (wanted - b.load(below)) * run, "reach"), run, past

    first, run, past = reach(b.named(total * 0.5 - tie, "wanted"))
    answer = b.variable("middle", first + tie * run)
    beyond = b.named(total * 0.5 + tie, "beyond")
    with b.guard(area_up_to(past) < beyond, 1000, rare=True) as low_there:
        second, *_ = reach(beyond)
        b.store(answer, b.where(low_there, (first + second) * 0.5, b.load(answer)))
    return Answer.where(b, total > 0.0, fired.universe.origin + b.load(answer))

"""Proved bounds and found points in; out, numbers that are short to read and still true."""

import math
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.bounding.search import Extreme, Quantity

_KEPT = 0.99  # of the quantity at the point that was found
_STEPS = [Decimal(10) ** -power / parts for power in range(16) for parts in (1, 2, 4)]


def rounded_up(bound: float, digits: int = 3) -> float:
    return float(Context(digits, ROUND_CEILING).plus(Decimal(repr(bound))))


def tidied(quantity: Quantity, found: Extreme, limit: float, clock: Clock) -> Floats:
    """A point of round numbers at which the quantity is above `limit`, and nearly as great."""
    domain, point = quantity.domain, found.point
    least = min(found.attained, _KEPT * found.attained)
    numbers = np.flatnonzero(~domain.is_category[:, 0]).tolist()
    with np.errstate(all="ignore"):
        # All together first, since on a ridge no input can move alone.
        for places in (numbers, *([place] for place in numbers)):
            if not clock.left:
                break
            tried = np.repeat(point[:, None], 2 * len(_STEPS), axis=1)
            for place in places:
                tried[place] = _rounder(point[place], domain.widths[place, 0])
            values = quantity.at(tried)
            inside = (domain.held(tried) == tried).all(axis=0)
            if (good := inside & (values >= least) & (values > limit)).any():
                point = tried[:, good.argmax()]
    return point


def _rounder(value: float, width: float) -> list[float]:
    """The two neighbours of a value at each step, the roundest and then the nearest first."""
    unit = Decimal(10) ** math.floor(math.log10(max(width, abs(value), 1e-300)))
    exact = Decimal(repr(float(value)))
    return [
        float(near) + 0.0
        for step in (unit * share for share in _STEPS)
        for near in sorted(
            (math.floor(exact / step) * step, math.ceil(exact / step) * step),
            key=lambda near: abs(near - exact),
        )
    ]

"""Proved bounds and found points in; out, numbers that are short to read and still true."""

import math
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.search import Quantity
from fuzzcompile.tables.cells import Floats

_KEPT = 0.98  # of the quantity at the point that was found


def rounded_up(bound: float, digits: int = 3) -> float:
    return float(Context(digits, ROUND_CEILING).plus(Decimal(repr(bound))))


def tidied(quantity: Quantity, point: Floats, limit: float, budget: Budget) -> Floats:
    """A point of round numbers at which the quantity is above `limit`, and nearly as great."""
    with np.errstate(all="ignore"):
        least = min(best := quantity.at(point[:, None])[0], _KEPT * best)
        for place in np.tile(np.flatnonzero(~quantity.domain.is_category[:, 0]), 2):
            if not budget.has_time:
                break
            values = _rounder(point[place], quantity.domain.widths[place, 0])
            tried = np.repeat(point[:, None], len(values), axis=1)
            tried[place] = values
            found = quantity.at(tried)
            inside = (quantity.domain.held(tried) == tried).all(axis=0)
            if (good := inside & (found >= least) & (found > limit)).any():
                point = tried[:, good.argmax()]
    return point


def _rounder(value: float, width: float) -> list[float]:
    """Neighbours of a value, the roundest first."""
    first = math.floor(math.log10(max(width, abs(value), 1e-300)))
    steps = (Decimal(10) ** power / n for power in range(first, first - 16, -1) for n in (1, 2, 4))
    exact = Decimal(float(value))
    return [
        float(near) + 0.0
        for step in steps
        for near in sorted(
            (math.floor(exact / step) * step, math.ceil(exact / step) * step),
            key=lambda near: abs(near - exact),
        )
    ]

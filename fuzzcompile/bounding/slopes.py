"""The arithmetic namespace that bounds a value and also how fast it changes along each input.

Intervals alone close in on a function as fast as its box shrinks. With slopes they close in as the
square of that, and can show that a function never falls. A slope is NaN where the value may jump.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from fuzzcompile.bounding.intervals import (
    INTERVALS,
    Interval,
    Truth,
    chosen,
    concatenated,
    interval,
    truth,
)
from fuzzcompile.model.arithmetic import Num

FLAT, ROUGH = interval(0.0), interval(np.nan)


@dataclass(frozen=True, slots=True, eq=False)
class Sloped:
    """Values have the axes (item, box), and slopes (input, item, box). Any may be broadcast."""

    value: Interval
    slope: Interval = FLAT

    __array_ufunc__ = None

    def settled(self) -> "Sloped":
        """A value that cannot change has no slope, whatever went into it."""
        fixed = self.value.low == self.value.high
        return Sloped(self.value, chosen(fixed, FLAT, self.slope)) if np.any(fixed) else self

    def spread(self, inputs: int, items: int, boxes: int) -> "Sloped":
        return Sloped(
            self.value.each(lambda end: np.broadcast_to(end, (items, boxes))),
            self.slope.each(lambda end: np.broadcast_to(end, (inputs, items, boxes))),
        )

    def __len__(self) -> int:
        return len(self.value.low)

    def __getitem__(self, items: Any) -> "Sloped":
        return Sloped(self.value[items], self.slope[:, items])

    def __neg__(self) -> "Sloped":
        return Sloped(-self.value, -self.slope)

    def __add__(self, other: Num) -> "Sloped":
        other = sloped(other)
        slope = self.slope if other.slope is FLAT else self.slope + other.slope
        return Sloped(self.value + other.value, slope)

    def __sub__(self, other: Num) -> "Sloped":
        return self + -sloped(other)

    def __rsub__(self, other: Num) -> "Sloped":
        return sloped(other) - self

    def __mul__(self, other: Num) -> "Sloped":
        other = sloped(other)
        slope = self.slope * other.value
        if other.slope is not FLAT:
            slope = slope + other.slope * self.value
        return Sloped(self.value * other.value, slope).settled()

    def __truediv__(self, other: Num) -> "Sloped":
        other = sloped(other)
        ratio = self.value / other.value
        return Sloped(ratio, (self.slope - ratio * other.slope) / other.value)

    def __rtruediv__(self, other: Num) -> "Sloped":
        return sloped(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: Num) -> Truth:
        return self.value < sloped(other).value

    def __le__(self, other: Num) -> Truth:
        return self.value <= sloped(other).value

    def __gt__(self, other: Num) -> Truth:
        return self.value > sloped(other).value

    def __ge__(self, other: Num) -> Truth:
        return self.value >= sloped(other).value


def sloped(value: Num) -> Sloped:
    return value if isinstance(value, Sloped) else Sloped(interval(value))


def stacked(parts: Sequence[Sloped]) -> Sloped:
    """The items of values that are spread to their full shape, one after another."""
    values, slopes = [part.value for part in parts], [part.slope for part in parts]
    return Sloped(concatenated(values, 0), concatenated(slopes, 1))


def _root(x: Interval) -> Num:
    return INTERVALS.call("sqrt", x)


def _sign(x: Interval) -> Interval:
    return INTERVALS.where(Truth(x.low >= 0, x.high > 0), 1.0, -1.0)


_DERIVATIVES: dict[str, Callable[[Interval, Interval], Num]] = {
    "abs": lambda x, y: _sign(x),
    "sqrt": lambda x, y: 0.5 / y,
    "exp": lambda x, y: y,
    "log": lambda x, y: 1.0 / x,
    "log10": lambda x, y: 1.0 / (x * INTERVALS.call("log", 10.0)),
    "log1p": lambda x, y: 1.0 / (1.0 + x),
    "sin": lambda x, y: INTERVALS.call("cos", x),
    "cos": lambda x, y: -INTERVALS.call("sin", x),
    "tan": lambda x, y: 1.0 + y * y,
    "sinh": lambda x, y: INTERVALS.call("cosh", x),
    "cosh": lambda x, y: INTERVALS.call("sinh", x),
    "tanh": lambda x, y: 1.0 - y * y,
    "arcsin": lambda x, y: 1.0 / _root(1.0 - x * x),
    "arccos": lambda x, y: -1.0 / _root(1.0 - x * x),
    "arctan": lambda x, y: 1.0 / (1.0 + x * x),
    "arcsinh": lambda x, y: 1.0 / _root(1.0 + x * x),
    "arccosh": lambda x, y: 1.0 / _root(x * x - 1.0),
    "arctanh": lambda x, y: 1.0 / (1.0 - x * x),
}
"""From the argument and the result."""


def _slope_of(function: str, result: Interval, a: Sloped, b: Sloped | None = None) -> Num:
    x = a.value
    if b is None:
        return a.slope * _DERIVATIVES[function](x, result) if function in _DERIVATIVES else ROUGH
    y = b.value
    if function == "power":
        whole = (y.low == y.high) & (y.low % 1 == 0)
        lowered = chosen(whole, interval(y.low - 1.0), y - 1.0)
        slope = a.slope * (y * INTERVALS.call("power", x, lowered))
        return slope if b.slope is FLAT else slope + b.slope * (result * INTERVALS.call("log", x))
    if function == "arctan2":
        return ((a.slope * y - b.slope * x) / (x * x + y * y)).only(result.radius < 3)
    times = (x / y).each(np.trunc)  # of `fmod`
    return (a.slope - times * b.slope).only(times.low == times.high)


class SlopeArithmetic:
    tiny = INTERVALS.tiny

    def __init__(self, *, continuous: bool) -> None:
        self.continuous = continuous  # whether the two sides of every `where` are known to meet

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Sloped:
        test, a, b = truth(condition), sloped(chosen), sloped(otherwise)
        slope = INTERVALS.where(test, a.slope, b.slope)
        if not self.continuous:
            slope = slope.only(test.certain == test.possible)
        return Sloped(INTERVALS.where(test, a.value, b.value), slope).settled()

    def minimum(self, *values: Num) -> Sloped:
        return reduce(_lesser, map(sloped, values))

    def maximum(self, *values: Num) -> Sloped:
        return reduce(_greater, map(sloped, values))

    def quotient(self, dividend: Num, divisor: Num, otherwise: Num) -> Sloped:
        divisor = sloped(divisor)
        return self.where(divisor > 0.0, dividend / divisor, otherwise)

    def fraction(self, part: Num, whole: float) -> Sloped:
        return sloped(part) / whole

    def call(self, function: str, *arguments: Num) -> Num:
        given = [sloped(argument) for argument in arguments]
        if function == "divide":
            return given[0] / given[1]
        result = INTERVALS.call(function, *(argument.value for argument in given))
        if isinstance(result, Truth):
            return result
        return Sloped(result, _slope_of(function, result, *given).only(~result.unknown)).settled()


def _lesser(a: Sloped, b: Sloped) -> Sloped:
    first = Truth(a.value.high <= b.value.low, ~(b.value.high <= a.value.low))
    return Sloped(INTERVALS.minimum(a.value, b.value), INTERVALS.where(first, a.slope, b.slope))


def _greater(a: Sloped, b: Sloped) -> Sloped:
    first = Truth(a.value.low >= b.value.high, ~(b.value.low >= a.value.high))
    return Sloped(INTERVALS.maximum(a.value, b.value), INTERVALS.where(first, a.slope, b.slope))


SLOPES, CONTINUOUS = SlopeArithmetic(continuous=False), SlopeArithmetic(continuous=True)

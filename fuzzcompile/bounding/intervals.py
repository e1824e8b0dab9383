"""The arithmetic namespace that bounds: intervals in, an interval around every result out.

Ends are arrays, with an element for each box. They are rounded outwards, but for 0 and 1: there a
rule stops firing or a term is full, as in the emitted code. A NaN end means that nothing is known,
not even that the value is defined.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from fuzzcompile.model.arithmetic import Num

_ULP = 2.0**-52
_LIBRARY_ULPS = 8  # the error allowed to `exp`, `sin` and the like


@dataclass(frozen=True, slots=True)
class Truth:
    """Whether a comparison holds all over a box, and whether it may hold anywhere in it."""

    certain: Num
    possible: Num

    def __and__(self, other: "Truth") -> "Truth":
        return Truth(self.certain & other.certain, self.possible & other.possible)

    def __or__(self, other: "Truth") -> "Truth":
        return Truth(self.certain | other.certain, self.possible | other.possible)

    def __invert__(self) -> "Truth":
        return Truth(np.logical_not(self.possible), np.logical_not(self.certain))


@dataclass(frozen=True, slots=True, eq=False)
class Interval:
    low: Num
    high: Num

    __array_ufunc__ = None  # so that `array * interval` comes here

    @property
    def middle(self) -> Num:
        return 0.5 * self.low + 0.5 * self.high

    @property
    def radius(self) -> Num:
        return 0.5 * self.high - 0.5 * self.low

    @property
    def magnitude(self) -> Num:
        return np.maximum(-self.low, self.high)

    @property
    def unknown(self) -> Num:
        return np.isnan(self.low) | np.isnan(self.high)

    def each(self, change: Callable[[Num], Num]) -> "Interval":
        return Interval(change(self.low), change(self.high))

    def hull(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def hull_of(self, flags: Num) -> "Interval":
        """Of the flagged items along the first axis. With none, it runs from inf down to -inf."""
        return Interval(
            np.where(flags, self.low, np.inf).min(axis=0),
            np.where(flags, self.high, -np.inf).max(axis=0),
        )

    def within(self, other: "Interval") -> "Interval":
        """What two bounds on the same value say together."""
        return Interval(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def widened(self, margin: Num) -> "Interval":
        return Interval(self.low - margin, self.high + margin)

    def only(self, known: Num) -> "Interval":
        return self if np.all(known) else self.each(lambda end: np.where(known, end, np.nan))

    def sum(self, axis: int) -> "Interval":
        error = self.magnitude.sum(axis) * (self.low.shape[axis] * _ULP)
        return self.each(lambda end: end.sum(axis)).widened(error)

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index])

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __abs__(self) -> "Interval":
        return Interval(np.maximum(np.maximum(self.low, -self.high), 0.0), self.magnitude)

    def __add__(self, other: Num) -> "Interval":
        other = interval(other)
        return outward(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Num) -> "Interval":
        return self + -interval(other)

    def __rsub__(self, other: Num) -> "Interval":
        return interval(other) - self

    def __mul__(self, other: Num) -> "Interval":
        if other is self:
            other = self = abs(self)
        other = interval(other)
        product = _corners(np.multiply, self, other)
        if np.all(product.high):
            return product
        positive = (self.high > 0) & (other.high > 0)
        return Interval(product.low, np.where(positive, _above_zero(product.high), product.high))

    def __truediv__(self, other: Num) -> "Interval":
        other = interval(other)
        return _corners(np.divide, self, other).only((other.low > 0) | (other.high < 0))

    def __rtruediv__(self, other: Num) -> "Interval":
        return interval(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: Num) -> Truth:
        other = interval(other)
        known = ~(self.unknown | other.unknown)
        return Truth(known & (self.high < other.low), ~known | (self.low < other.high))

    def __le__(self, other: Num) -> Truth:
        other = interval(other)
        known = ~(self.unknown | other.unknown)
        return Truth(known & (self.high <= other.low), ~known | (self.low <= other.high))

    def __gt__(self, other: Num) -> Truth:
        return interval(other) < self

    def __ge__(self, other: Num) -> Truth:
        return interval(other) <= self


def interval(value: Num) -> Interval:
    if isinstance(value, Interval):
        return value
    exact = np.float64(value) if isinstance(value, int | float) else value
    return Interval(exact, exact)


def concatenated(parts: Sequence[Interval], axis: int) -> Interval:
    lows, highs = [part.low for part in parts], [part.high for part in parts]
    return Interval(np.concatenate(lows, axis), np.concatenate(highs, axis))


def truth(condition: Num) -> Truth:
    return condition if isinstance(condition, Truth) else Truth(condition, condition)


def outward(low: Num, high: Num, ulps: float = 1) -> Interval:
    step = ulps * _ULP
    return Interval(low - abs(low) * step * (low != 1), high + abs(high) * step * (high != 1))


def chosen(condition: Num, first: Interval, second: Interval) -> Interval:
    """By a plain condition, where `IntervalArithmetic.where` takes one that may be in doubt."""
    return Interval(
        np.where(condition, first.low, second.low), np.where(condition, first.high, second.high)
    )


def _above_zero(high: Num) -> Num:
    """A positive result that underflows is still above 0."""
    return np.maximum(high, np.finfo(np.result_type(high)).tiny)


def _corners(function: Callable[..., Num], a: Interval, b: Interval, ulps: float = 1) -> Interval:
    """For a function that is monotone in each argument while the other stays fixed."""
    firsts, seconds = ((v.low,) if v.low is v.high else (v.low, v.high) for v in (a, b))
    values = [function(x, y) for x in firsts for y in seconds]
    return outward(reduce(np.minimum, values), reduce(np.maximum, values), ulps)


def _rising(function: Callable[[Num], Num], ulps: float = _LIBRARY_ULPS) -> Callable[..., Interval]:
    def bound(x: Interval) -> Interval:
        result = outward(function(x.low), function(x.high), ulps)
        return result.only(~result.unknown)

    return bound


def _exp(x: Interval) -> Interval:
    result = _rising(np.exp)(x)
    return Interval(result.low, _above_zero(result.high))


def _passes(x: Interval, phase: float, period: float) -> Num:
    """Whether `x` may hold `phase` plus a whole number of periods."""
    turns = ((x - phase) / period).widened(1e-15 * (1 + x.magnitude))
    return np.floor(turns.high) >= turns.low


def _wave(function: Callable[[Num], Num], crest: float) -> Callable[..., Interval]:
    def bound(x: Interval) -> Interval:
        ends = function(x.low), function(x.high)
        result = outward(np.minimum(*ends), np.maximum(*ends), _LIBRARY_ULPS)
        low = np.where(_passes(x, crest + math.pi, math.tau), -1.0, result.low)
        high = np.where(_passes(x, crest, math.tau), 1.0, result.high)
        return Interval(low, high).only(np.isfinite(x.magnitude))

    return bound


def _power(base: Interval, exponent: Interval) -> Interval:
    whole = (exponent.low == exponent.high) & (exponent.low % 1 == 0)
    base = chosen(whole & (exponent.low % 2 == 0), abs(base), base)
    result = _corners(np.power, base, exponent, _LIBRARY_ULPS)
    result = Interval(result.low, np.where(base.high > 0, _above_zero(result.high), result.high))
    no_pole = (exponent.low >= 0) | (base.low > 0) | (base.high < 0)
    return result.only(no_pole & (whole | (base.low >= 0)))


def _arctan2(y: Interval, x: Interval) -> Interval:
    off_the_cut = (x.low > 0) | (y.low > 0) | (y.high < 0)
    result = chosen(off_the_cut, _corners(np.arctan2, y, x, _LIBRARY_ULPS), outward(-np.pi, np.pi))
    return result.only(~(x.unknown | y.unknown))


def _fmod(a: Interval, b: Interval) -> Interval:
    times = (a / b).each(np.trunc)
    anywhere = Interval(np.where(a.low < 0, -b.magnitude, 0), np.where(a.high > 0, b.magnitude, 0))
    result = chosen(times.low == times.high, (a - times * b).within(anywhere), anywhere)
    return result.only(np.isfinite(times.magnitude))


_RISING = ("log", "log10", "log1p", "sinh", "tanh", "arcsin", "arctan")
_FUNCTIONS: dict[str, Callable[..., Interval | Truth]] = {
    **{name: _rising(getattr(np, name)) for name in (*_RISING, "arcsinh", "arccosh", "arctanh")},
    "sqrt": _rising(np.sqrt, 1),
    "floor": _rising(np.floor, 0),
    "ceil": _rising(np.ceil, 0),
    "exp": _exp,
    "abs": abs,
    "cosh": lambda x: _rising(np.cosh)(abs(x)),
    "arccos": lambda x: _rising(np.arccos)(Interval(x.high, x.low)),
    "sin": _wave(np.sin, math.pi / 2),
    "cos": _wave(np.cos, 0.0),
    "tan": lambda x: _rising(np.tan)(x).only(~_passes(x, math.pi / 2, math.pi)),
    "divide": lambda a, b: a / b,
    "power": _power,
    "arctan2": _arctan2,
    "fmod": _fmod,
    "isnan": lambda x: Truth(np.False_, x.unknown),
    "less": lambda a, b: a < b,
    "less_equal": lambda a, b: a <= b,
    "greater": lambda a, b: a > b,
    "greater_equal": lambda a, b: a >= b,
    "equal": lambda a, b: (a <= b) & (a >= b),
    "not_equal": lambda a, b: ~((a <= b) & (a >= b)),
}


class IntervalArithmetic:
    """Callers silence warnings with `np.errstate`."""

    tiny = 1e-300

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Interval:
        return _either(truth(condition), interval(chosen), interval(otherwise))

    def minimum(self, *values: Num) -> Interval:
        return _endwise(np.minimum, values)

    def maximum(self, *values: Num) -> Interval:
        return _endwise(np.maximum, values)

    def quotient(self, dividend: Num, divisor: Num, otherwise: Num) -> Interval:
        divisor = interval(divisor)
        return self.where(divisor > 0.0, dividend / divisor, otherwise)

    def fraction(self, part: Num, whole: float) -> Interval:
        return interval(part) / whole

    def call(self, function: str, *arguments: Num) -> Num:
        return _FUNCTIONS[function](*map(interval, arguments))


def _either(condition: Truth, first: Interval, second: Interval) -> Interval:
    return chosen(condition.certain, first, chosen(condition.possible, first.hull(second), second))


def _endwise(pick: Callable[[Num, Num], Num], values: tuple[Num, ...]) -> Interval:
    bounds = [interval(value) for value in values]
    return Interval(reduce(pick, [b.low for b in bounds]), reduce(pick, [b.high for b in bounds]))


INTERVALS = IntervalArithmetic()

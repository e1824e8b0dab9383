"""Arrays of numbers whose exponent has no limit, and the namespace that computes on them.

Far from every Gaussian a strength may be 1e-5000, which a float holds as 0. The norms and hedges
run on these numbers as they are written, so the rules can still be ranked there.
"""

import math
from functools import reduce
from typing import Any

import numpy as np

from fuzzcompile.model.arithmetic import Arithmetic, Num

_EXPONENT_OF_ZERO = -1e300  # finite, so that differences of it are never NaN


class Wide:
    """`mantissa * 2 ** exponent`. Callers silence warnings with `np.errstate`."""

    __array_ufunc__ = None  # so that `array * wide` comes here

    def __init__(self, mantissa: Num, exponent: Num = 0.0) -> None:
        fraction, shift = np.frexp(np.asarray(mantissa, float))
        self.mantissa: Num = fraction
        self.exponent: Num = np.where(fraction == 0, _EXPONENT_OF_ZERO, exponent + shift)

    @staticmethod
    def exp(log: Num) -> "Wide":
        bits = np.maximum(log / math.log(2), _EXPONENT_OF_ZERO)
        return Wide(np.where(log > -np.inf, np.exp2(bits % 1), 0.0), np.floor(bits))

    def __getitem__(self, rows: Any) -> "Wide":
        return Wide(self.mantissa[rows], self.exponent[rows])

    def __setitem__(self, rows: Any, value: "Wide") -> None:
        self.mantissa[rows], self.exponent[rows] = value.mantissa, value.exponent

    def __add__(self, other: Num) -> "Wide":
        both = self, wide(other)
        top = np.maximum(both[0].exponent, both[1].exponent)
        return Wide(sum(each.mantissa * np.exp2(each.exponent - top) for each in both), top)

    def __mul__(self, other: Num) -> "Wide":
        other = wide(other)
        return Wide(self.mantissa * other.mantissa, self.exponent + other.exponent)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Num) -> "Wide":
        other = wide(other)
        return Wide(self.mantissa / other.mantissa, self.exponent - other.exponent)

    def __sub__(self, other: Num) -> "Wide":
        return self + wide(other) * -1.0

    def __rsub__(self, other: Num) -> "Wide":
        return wide(other) - self

    def __lt__(self, other: Num) -> Num:
        return (self - other).mantissa < 0

    def __le__(self, other: Num) -> Num:
        return (self - other).mantissa <= 0

    def __gt__(self, other: Num) -> Num:
        return (self - other).mantissa > 0

    def __ge__(self, other: Num) -> Num:
        return (self - other).mantissa >= 0


def wide(value: Num) -> Wide:
    return value if isinstance(value, Wide) else Wide(value)


def plain(value: Num) -> Num:
    """As floats, which may underflow."""
    return value.mantissa * np.exp2(value.exponent) if isinstance(value, Wide) else value


def log_of(value: Num) -> Num:
    if isinstance(value, Wide):
        return np.log(value.mantissa) + value.exponent * math.log(2)
    return np.log(value)


class _WideArithmetic:
    """As much as norms and hedges need."""

    tiny = 1e-300

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Num:
        a, b = wide(chosen), wide(otherwise)
        return Wide(
            np.where(condition, a.mantissa, b.mantissa), np.where(condition, a.exponent, b.exponent)
        )

    def minimum(self, *values: Num) -> Num:
        return reduce(lambda a, b: self.where(a < b, a, b), values)

    def maximum(self, *values: Num) -> Num:
        return reduce(lambda a, b: self.where(a > b, a, b), values)

    def quotient(self, dividend: Num, divisor: Num, otherwise: Num) -> Num:
        return self.where(divisor > 0.0, wide(dividend) / divisor, otherwise)

    def fraction(self, part: Num, whole: float) -> Num:
        return part / whole

    def call(self, function: str, *arguments: Num) -> Num:
        base, power = {"sqrt": (*arguments, 0.5), "power": arguments}[function]
        return Wide.exp(log_of(base) * power)


WIDE: Arithmetic = _WideArithmetic()

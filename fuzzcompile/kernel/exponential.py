"""A machine in; out, `exp` as a kernel of plain steps, which a compiler can vectorise.

A library's `exp` is a call, and keeps the whole loop that it is in from being vectorised. This one
is 2^n e^r with r small, and is right to the last digit or two. A target spells one step of its own:
`power_of_two`, of a whole number in the range of normal floats.
"""

import math
from functools import reduce
from typing import Any

import numpy as np

from fuzzcompile.kernel.builder import Builder, Machine
from fuzzcompile.kernel.ir import UNKNOWN, Kernel

# Log 2 in two parts. The first is short, so that its product with n is exact.
_LOG_TWO: dict[type, tuple[float, float]] = {
    np.float64: (0.6931471803691238, 1.9082149292705877e-10),
    np.float32: (0.693359375, -2.1219444005469057e-4),
}
_DEGREE: dict[type, int] = {np.float64: 13, np.float32: 7}


def exponential(machine: Machine) -> Kernel:
    b, number = Builder(machine), machine.precision.number
    floats = np.finfo(number)

    def nearest(value: Any) -> Any:
        # A sum this large has no fraction; `abs` keeps a compiler from cancelling the two steps.
        large = 1.5 * 2.0**floats.nmant
        return b.call("abs", value + large) - large

    def series(first: int, square: Any) -> Any:
        powers = reversed(range(first, _DEGREE[number] + 1, 2))
        coefficients = (1 / math.factorial(power) for power in powers)
        return reduce(lambda total, coefficient: coefficient + square * total, coefficients)

    low = float(math.floor((floats.minexp - floats.nmant - 2) * math.log(2)))
    high = float(math.ceil(floats.maxexp * math.log(2)))
    b.note("In this order, NaN passes through")
    held = b.named(b.minimum(high, b.maximum(low, b.parameter("x"))), "held")
    n = b.named(nearest(held * math.log2(math.e)), "n")
    r = b.named(held - n * _LOG_TWO[number][0] - n * _LOG_TWO[number][1], "r")
    square = b.named(r * r, "square")
    even, odd = b.named(series(2, square), "even"), b.named(series(3, square), "odd")
    result = b.named(1.0 + (r + square * (even + r * odd)), "series")
    b.note("2^n in two factors, since it may be too small for a normal float")
    half = b.named(nearest(n * 0.5), "half")
    for exponent in (half, n - half):
        result = result * b.step("power_of_two", (exponent,), "real", UNKNOWN)
    return b.finish([result])

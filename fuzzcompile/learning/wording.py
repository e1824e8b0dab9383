"""Counts and raw numbers in, the names and round numbers that a reader expects out."""

import math

# One word each, so that `very_low` is a term and never the hedge `very` on `low`.
_SCALES = {
    1: "typical",
    2: "low high",
    3: "low medium high",
    4: "very_low low high very_high",
    5: "very_low low medium high very_high",
    6: "very_low low fairly_low fairly_high high very_high",
    7: "very_low low fairly_low medium fairly_high high very_high",
    8: "lowest very_low low fairly_low fairly_high high very_high highest",
    9: "lowest very_low low fairly_low medium fairly_high high very_high highest",
}


def term_names(count: int) -> tuple[str, ...]:
    """Names for terms in rising order."""
    if count in _SCALES:
        return tuple(_SCALES[count].split())
    return tuple(f"level_{place + 1}" for place in range(count))


def rounded(value: float, precision: float) -> float:
    """`value` to the coarsest decimal place that is no coarser than `precision`."""
    if not 0 < precision < math.inf:
        return float(value)
    return round(float(value), -math.floor(math.log10(precision))) + 0.0  # adding 0 drops a -0


def tidy_range(low: float, high: float) -> tuple[float, float]:
    """A range with round ends that holds `low..high`, and is at most a fifth wider."""
    low, high = float(low), float(high)
    if low == high:
        reach = max(abs(low) / 10, 1.0)
        low, high = low - reach, high + reach
    step = 10.0 ** math.floor(math.log10(max((high - low) / 10, 1e-300)))
    start, end = rounded(low, step), rounded(high, step)
    if start > low:
        start = rounded(start - step, step)
    if end < high:
        end = rounded(end + step, step)
    return min(start, low), max(end, high)

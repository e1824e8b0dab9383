"""Fired entries in; out, the aggregated set as a function of its sets' heights.

Under product and probabilistic sum, a few entries of one set join to a polynomial in its height,
1 - (1 - u h)(1 - v h) = h (u + v - u v h), whose coefficients serve every place.
"""

from collections.abc import Callable, Sequence
from functools import partial

from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.model.arithmetic import Num

MOST_ENTRIES = 200
"""To write out in the body of a loop."""

_HIGHEST_DEGREE = 6  # the signs alternate, so each degree may cost a bit of accuracy


def blender(fired: Fired, capped: bool = True) -> Callable[[Sequence[Num]], Num]:
    """Call this before a loop over places, and its result within."""
    if fired.cut_off or not fired.uses("product", "probabilistic_sum"):
        return partial(fired.height, capped=capped)
    b, polynomials = fired.b, []
    for shape in range(len(fired.sets)):
        levels = [fired.level(n) for n, entry in enumerate(fired.entries) if entry.shape == shape]
        for start in range(0, len(levels), _HIGHEST_DEGREE):
            sums: list[Num] = []  # of the levels' products in ones, twos and so on
            for level in levels[start : start + _HIGHEST_DEGREE]:
                pairs = zip([*sums, 0.0], [1.0, *sums], strict=True)
                sums = [b.hint(old + level * lower, "products") for old, lower in pairs]
            polynomials.append((shape, sums))

    def height(own: Sequence[Num]) -> Num:
        parts = []
        for shape, sums in polynomials:
            value = sums[-1]
            for coefficient in reversed(sums[:-1]):
                value = coefficient - own[shape] * value
            parts.append(b.within(b.hint(own[shape] * value, "joined"), 0.0, 1.0))
        return fired.join(parts)

    return height

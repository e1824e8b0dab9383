"""A quick answer that needs some set to reach a height in; out, an answer for every row."""

from collections.abc import Callable

from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import turning_points, without_lone_points

LOWEST_CUT = 1e-4
"""Tables and panels follow the tails of cut sets down to this height."""

_WORK = 1000


def can_skip(fired: Fired) -> bool:
    """Whether a slow way costs nothing while no row needs it."""
    return fired.b.machine.skips_blocks or fired.b.machine.guard_above <= _WORK


def unless_faint(fired: Fired, quick: Answer, slow: Callable[[Fired], Answer | None]) -> Answer:
    """Scaling keeps a set's shape, so only cut sets can be too faint."""
    b, universe = fired.b, fired.universe
    if "min" not in fired.implications:
        return quick
    peaks = [
        without_lone_points([s], universe, turning_points(s, universe)).max() for s in fired.sets
    ]
    rows = [(place, peaks[entry.shape]) for place, entry in enumerate(fired.entries)]
    top = Total(b, "top", "maximum")
    for entry, peak in fired.rows("peaks", "entry peak", rows).each(b, 3, "entry"):
        top.add(b.minimum(fired.level(entry), peak))
    value = b.variable("answer", quick.value)
    with b.guard((top.value > 0.0) & (top.value < LOWEST_CUT), _WORK, rare=True) as faint:
        b.store(value, b.where(faint, (slow(fired) or quick).value, b.load(value)))
    answer = b.load(value)
    return Answer(answer, answer > b.precision.never)

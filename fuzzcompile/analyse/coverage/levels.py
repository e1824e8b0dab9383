"""What can be asked of a degree: that it is above, at least, below or at most some value."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzcompile.model import Hedge
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import hedged

_ROUNDING = 2.0**-50


class Level(NamedTuple):
    up: bool
    value: float
    strict: bool

    @property
    def opposite(self) -> "Level":
        """What holds exactly where this does not."""
        return Level(not self.up, self.value, not self.strict)

    @property
    def negated(self) -> "Level":
        """What this asks of `x`, when it is asked of `not x`."""
        if self == PARTIAL:  # taking a tiny degree from 1 leaves 1
            return POSITIVE.past_rounding
        return Level(not self.up, 1 - self.value, self.strict)

    @property
    def past_rounding(self) -> "Level":
        """For a degree that may have lost its last digits to a subtraction from 1."""
        if self in (POSITIVE, PARTIAL):
            return self._replace(value=abs(self.value - _ROUNDING))
        return self

    def under(self, hedges: Sequence[Hedge]) -> "Level | None":
        """What this asks of a degree before its hedges, or None if that is not plain."""
        level = self
        for hedge in hedges:
            if level not in (POSITIVE, ZERO, FULL, PARTIAL):
                return None
            level = level.negated if hedge == "not" else level  # the others keep 0 and 1 in place
        return level

    def admits(self, degree: Num) -> bool:
        if degree == self.value:
            return not self.strict
        return bool(degree > self.value if self.up else degree < self.value)

    def admits_hedged(self, hedges: Sequence[Hedge], degree: Num) -> bool:
        return self.admits(hedged(ARRAYS, hedges, degree))


POSITIVE = Level(True, 0.0, True)
ZERO = POSITIVE.opposite
FULL = Level(True, 1.0, False)
PARTIAL = FULL.opposite

STRICT_NORMS = frozenset(
    {"min", "product", "einstein_product", "hamacher_product"}
    | {"max", "probabilistic_sum", "einstein_sum", "hamacher_sum"}
)
"""These reach 0 (t-norms) or 1 (s-norms) only where an operand does."""

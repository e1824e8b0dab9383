"""How long a search may go on: by the clock, or by a count of work that is the same everywhere."""

import math

from fuzzcompile.bounding.clock import Clock, OutOfTimeError

WORK_PER_SECOND = 2e7
"""Work is counted in bounded array elements. One core does about this many."""


class Budget(Clock):
    def __init__(self, seconds: float = math.inf, work: float = math.inf) -> None:
        super().__init__(seconds)
        self._work = work

    def spend(self, work: float) -> None:
        """To be called before the work is done."""
        self.tick()
        self._work -= work
        if self._work < 0:
            raise OutOfTimeError

"""How long a search may go on: by the clock, or by a count of its work that every machine shares."""

import math
import time

WORK_PER_SECOND = 1e7
"""Work is counted in bounded array elements. One core does about this many."""


class OutOfBudgetError(Exception):
    """The step that was under way is abandoned."""


class Budget:
    def __init__(self, seconds: float = math.inf, work: float = math.inf) -> None:
        self._deadline, self._work = time.monotonic() + seconds, work

    def spend(self, work: float) -> None:
        """To be called before the work is done."""
        self._work -= work
        if self._work < 0 or time.monotonic() >= self._deadline:
            raise OutOfBudgetError

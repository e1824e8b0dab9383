"""How long a search may go on: by the clock, or by a count of work that is the same everywhere."""

import math
import time

WORK_PER_SECOND = 2e7
"""Work is counted in bounded array elements. One core does about this many."""


class OutOfBudgetError(Exception):
    """The step that was under way is abandoned."""


class Budget:
    def __init__(self, seconds: float = math.inf, work: float = math.inf) -> None:
        self._deadline, self._work = time.monotonic() + seconds, work

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def spend(self, work: float) -> None:
        """To be called before the work is done."""
        self._work -= work
        if self._work < 0 or not self.has_time:
            raise OutOfBudgetError

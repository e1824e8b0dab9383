"""The time that is left for a question."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTimeError(Exception):
    """The step that was under way is abandoned."""


class Clock:
    """Counts processor time, so that a busy machine gives the verdicts of an idle one."""

    def __init__(self, seconds: float) -> None:
        self._end = time.process_time() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.process_time(), 0.0)

    def tick(self) -> None:
        if time.process_time() >= self._end:
            raise OutOfTimeError

    @contextmanager
    def overtime(self) -> Iterator[None]:
        """For work that must be finished once begun, and grows only as the model does."""
        end, self._end = self._end, math.inf
        try:
            yield
        finally:
            self._end = end

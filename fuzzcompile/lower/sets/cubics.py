"""Tables of cubics for the area and moment of curved figures below a level.

Both, divided by the level h, are smooth in the depth sqrt(-log h), right down to the faintest
levels, but for a few kinks. Each table has pieces of its own, as long as its error allows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.precision import SINGLE, Precision
from fuzzcompile.kernel.tables import Rows, search_steps
from fuzzcompile.lower.sets.geometry import Floats, rounded
from fuzzcompile.model.arithmetic import Num

STEPS = 1024
"""Pieces begin at whole numbers of steps, of which this many make a unit of depth."""

SHORTEST = 4  # steps in a piece: one more than a cubic is sure to fit


def faintest(precision: Precision) -> float:
    """No strongest level lies below this, as strengths that might are raised together."""
    return float(precision.faint**1.3)


def leeway(precision: Precision) -> float:
    """How many times the error of double precision is promised."""
    return 10.0 if precision is SINGLE else 1.0


@dataclass(slots=True)
class Cubics:
    """Tables that stand end to end along one line of steps."""

    ends: list[int] = field(default_factory=list)  # of each piece
    rows: list[tuple[float, ...]] = field(default_factory=list)  # its first depth, and two cubics

    def add(self, true: Floats, allowed: Floats, slack: float | Floats) -> int | None:
        """Fits an area and a moment, given at every step. Gives the table's first step.

        At a kink, the shortest piece may have `slack` times the error; None if that is too little.
        """
        pieces = _pieces(true, allowed, slack)
        if not pieces:
            return None
        first = self.ends[-1] if self.ends else 0
        self.ends += [first + end for end in (*(start for start, _ in pieces[1:]), true.shape[1])]
        for start, cubics in pieces:
            cubics[abs(cubics) < allowed[:, start, None] * 1e-8] = 0.0
            self.rows.append((start / STEPS, *(rounded(c, 8) for c in cubics.ravel())))
        return first

    def reader(self, b: Builder, name: str) -> Callable[[Num, Num], tuple[Num, Num]]:
        """From a table's first step and a depth, to the area and moment per unit of level."""
        fields = " ".join(f"{letter}{power}" for letter in "am" for power in range(4))
        rows = Rows(f"{name} cubics", f"start {fields}", self.rows)

        def read(first: Num, depth: Num) -> tuple[Num, Num]:
            step = b.hint(first + b.call("truncate", depth * float(STEPS)), "step")
            piece = b.named(search_steps(b, f"{name} piece ends", self.ends, step), "piece")
            start, a0, a1, a2, a3, m0, m1, m2, m3 = rows.at(b, piece)
            t = b.hint(depth - start, "t")
            return a0 + t * (a1 + t * (a2 + t * a3)), m0 + t * (m1 + t * (m2 + t * m3))

        return read


def _cubic(true: Floats, allowed: Floats, start: int, stop: int) -> Floats | None:
    """Coefficients, in depth past `start`, of cubics that stay within the error up to `stop`."""
    steps = stop - start
    nodes = np.array([0, round(steps / 4), steps - round(steps / 4), steps])
    cubics = np.linalg.solve(np.vander(nodes / steps, 4, True), true[:, start + nodes].T)
    some = np.arange(0, steps + 1, 1 + steps // 128)
    error = (np.vander(some / steps, 4, True) @ cubics).T - true[:, start + some]
    if (abs(error) > allowed[:, start + some]).any():
        return None
    scaled: Floats = cubics.T * (STEPS / steps) ** np.arange(4)
    return scaled


def _pieces(
    true: Floats, allowed: Floats, slack: float | Floats
) -> list[tuple[int, Floats]] | None:
    """From left to right, about the longest piece that fits."""
    pieces: list[tuple[int, Floats]] = []
    start, end, guess = 0, true.shape[1] - 1, STEPS // 2
    # The last few steps are as good as constant, and the piece before covers them.
    while end - start >= SHORTEST:
        best, fits, fails = None, 0, end - start + 1
        while fails - fits > max(1, fits // 12):
            guess = min(max(guess, SHORTEST, fits + 1), fails - 1)
            if guess < SHORTEST:
                break
            cubics = _cubic(true, allowed, start, start + guess)
            best, fits, fails = (best, fits, guess) if cubics is None else (cubics, guess, fails)
            guess = min(2 * fits or fails // 2, (fits + fails + 1) // 2)
        if best is None:
            best, fits = _cubic(true, slack * allowed, start, start + SHORTEST), SHORTEST
        if best is None:
            return None
        pieces.append((start, best))
        start, guess = start + fits, fits
    return pieces

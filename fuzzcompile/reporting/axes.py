"""Values in, places on a plot out: axes with round ticks, paths and legends."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding import domain
from fuzzcompile.model import Variable
from fuzzcompile.reporting.rendering import shortened, text_width

WIDTH, LEFT, RIGHT = 440, 62, 420
LINE = 19  # from one line of text to the next

_MOST_KEYS = 60


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True, slots=True)
class Axis:
    """`low` stands at the coordinate `start`, and `high` at `end`."""

    title: str
    low: float
    high: float
    start: float
    end: float
    categories: tuple[str, ...] = ()

    def at(self, value: Any) -> Any:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    @property
    def scale(self) -> str:
        """For a page's script, which places values on the same axis."""
        return " ".join(repr(float(n)) for n in (self.low, self.high, self.start, self.end))

    @property
    def ticks(self) -> list[Tick]:
        length = abs(self.end - self.start)
        if self.categories:
            stride = math.ceil(len(self.categories) * 40 / length)
            room = length / len(self.categories) * stride
            named = list(enumerate(self.categories))[::stride]
            return [Tick(self.at(place), shortened(name, room)) for place, name in named]
        for count in (max(length // 55, 4), 3, 2):
            step = round_step((self.high - self.low) / count)
            first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
            values = [n * step for n in range(first, last + 1)]
            ticks = [Tick(self.at(value), _label(value, step)) for value in values]
            if sum(text_width(tick.label) + 8 for tick in ticks) < length:
                break
        return ticks


def _label(value: float, step: float) -> str:
    digits = math.ceil(math.log10(abs(value) / step + 1)) + 2
    return f"{value:.{min(max(digits, 6), 15)}g}".replace("e+0", "e").replace("e-0", "e-")


def round_step(about: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(about))
    return min((m * power for m in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / about)))


def spanning(values: Iterable[float]) -> tuple[float, float]:
    """A stretch that holds the finite values, and is wide enough to divide."""
    finite = [float(value) for value in values if abs(value) < 1e300]
    low, high = min(finite, default=0.0), max(finite, default=1.0)
    if high - low > max(abs(low) * 1e-13, 1e-290):
        return low, high
    margin = max(abs(low) / 10, 1.0)
    return low - margin, high + margin


def extent(variable: Variable) -> tuple[float, float]:
    """The range or, without one, the stretch where the shapes vary. A category has unit width."""
    if variable.categories:
        return -0.5, len(variable.categories) - 0.5
    return spanning(domain.extent(variable))


def title_of(variable: Variable) -> str:
    return f"{variable.name} ({variable.unit})" if variable.unit else variable.name


def axis_of(variable: Variable, start: float = LEFT, end: float = RIGHT) -> Axis:
    return Axis(title_of(variable), *extent(variable), start, end, variable.categories)


def line_path(x: Floats, y: Floats) -> str:
    """Through the points, without those inside a level run, and broken where one is not finite."""
    y, known = np.round(y, 1), np.isfinite(y)
    level = np.r_[False, (y[1:-1] == y[:-2]) & (y[1:-1] == y[2:]), False]
    joined = np.r_[False, known[:-1]]
    return "".join(
        f"{'L' if joined[n] else 'M'}{x[n]:.1f} {y[n]:g}" for n in np.flatnonzero(known & ~level)
    )


class Key(NamedTuple):
    place: int  # among the names; -1 for the count of those left out
    label: str
    x: float
    y: float


def legend(names: Sequence[str], top: float) -> list[Key]:
    """The names in lines, each after room for a sample."""
    entries = list(enumerate(names[:_MOST_KEYS]))
    if len(names) > _MOST_KEYS:
        entries.append((-1, f"and {len(names) - _MOST_KEYS:,} more"))
    keys, x, y = [], float(LEFT), top
    for place, name in entries:
        label = shortened(name, RIGHT - LEFT - 24)
        width = 24 + text_width(label)
        if x + width > WIDTH:
            x, y = LEFT, y + LINE
        keys.append(Key(place, label, x, y))
        x += width + 12
    return keys

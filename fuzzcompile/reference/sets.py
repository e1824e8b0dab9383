"""Fired sets in; out, their union as a function, and the pieces on which that function is smooth.

Every kink and jump comes from a choice (a `where`, a minimum, an `abs`) in some formula. So the
formulas are run while their choices are noted, and we close in on each place where one changes.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from fuzzcompile.model import Definition, Hedge, Shape
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, ArrayArithmetic, Num
from fuzzcompile.model.operators import S_NORMS, T_NORMS, hedged
from fuzzcompile.model.terms import landmarks

MAX_STRETCHES = 4000
"""More than this at once is rounding noise, such as `a + b < 1` on terms that sum to one."""

_NEVER_FLAT = frozenset(
    {"gaussian", "bell", "cosine", "spike", "semi_ellipse"}
    | {"sigmoid", "sigmoid_difference", "sigmoid_product"}
)
_STEPPED = frozenset(
    {"less", "less_equal", "greater", "greater_equal", "equal", "not_equal"}
    | {"floor", "ceil", "isnan"}
)
_EPSILON = np.finfo(np.longdouble).eps


class FiredSet(NamedTuple):
    definition: Definition
    hedges: tuple[Hedge, ...]
    implication: str
    strength: Num

    def implied(self, m: Arithmetic, degree: Num) -> Num:
        return T_NORMS[self.implication](m, self.strength, hedged(m, self.hedges, degree))


class Union:
    """The aggregated set of one output."""

    def __init__(
        self,
        sets: Sequence[FiredSet],
        aggregation: str,
        limits: tuple[float, float],
        degree: Callable[[Arithmetic, Definition, Num], Num],
    ) -> None:
        if aggregation == "max":  # a set then hides its weaker copies
            sets = list({s[:3]: s for s in sorted(sets, key=lambda s: s.strength)}.values())
        self.sets, self.norm, self.degree = sets, S_NORMS[aggregation], degree
        self.low, self.high = limits
        self.own_marks = {s.definition: landmarks(s.definition) for s in sets}
        marks = {x for each in self.own_marks.values() for x in each if self.low < x < self.high}
        self.marks = np.array(sorted({*limits, *marks}), np.longdouble)
        self.resolution = 16 * _EPSILON * max(abs(self.low), abs(self.high))

    def __call__(self, x: Num, m: Arithmetic = ARRAYS, sag: float = 0.0) -> Num:
        """The heights at `x`. `sag` lowers the curves that have no flat stretch by that share."""
        degrees = {}
        for definition, marks in self.own_marks.items():
            degree = self.degree(m, definition, x)
            if isinstance(definition, Shape) and definition.kind in _NEVER_FLAT:
                # Rounding would give a bell or a sigmoid a flat top that it does not have.
                below_top = np.minimum(degree, definition.height * (1 - 8 * _EPSILON))
                degree = ARRAYS.where(np.isin(x, marks), degree, below_top) * (1 - sag)
            degrees[definition] = degree
        implied = (fired.implied(m, degrees[fired.definition]) for fired in self.sets)
        return reduce(lambda a, b: self.norm(m, a, b), implied, np.zeros_like(x))

    def at_samples(self, x: Num) -> Num:
        """The heights as a sampling tool finds them: from degrees in double precision."""
        implied = (s.implied(ARRAYS, self.degree(ARRAYS, s.definition, x)) for s in self.sets)
        return reduce(
            lambda a, b: self.norm(ARRAYS, a, b), implied, np.zeros(len(x), np.longdouble)
        )

    def pieces(self) -> tuple[Num, Num]:
        """The starts and ends of the smooth pieces. Only slivers lie between them."""
        starts, ends = np.nextafter(self.marks[:-1], np.inf), np.nextafter(self.marks[1:], -np.inf)
        before, after = self._changes(starts, ends)
        starts, ends = np.sort(np.append(starts, after)), np.sort(np.append(ends, before))
        wide = ends - starts > 4 * self.resolution
        return starts[wide], ends[wide]

    def _changes(self, starts: Num, ends: Num) -> tuple[Num, Num]:
        """Narrow brackets around the places where a choice changes."""
        parts = max(32, 1024 // len(starts))  # enough to see curves that cross twice
        # `1 - degree` has an absolute error, which would show as countless kinks near a foot.
        negated = [fired.strength for fired in self.sets if "not" in fired.hedges]
        margin = min(4 * _EPSILON, 1e-9 * max(negated, default=0))
        families: Num = None  # for each bracket, the first one that it descends from
        while len(starts) and (ends - starts).max() > self.resolution:
            x = spaced(starts, ends, np.linspace(0, 1, parts + 1))
            watcher = _Watcher(x.shape, margin)
            self(x, watcher)
            rows, columns = np.nonzero(watcher.changed)
            families = np.arange(len(rows)) if families is None else families[rows]
            if len(rows) > MAX_STRETCHES:  # noise multiplies, where a true kink stays single
                few = np.bincount(families)[families] < 8
                rows, columns, families = rows[few], columns[few], families[few]
            starts, ends = x[rows, columns], x[rows, columns + 1]
            parts = max(4, 256 // max(len(starts), 1))
        return starts, ends


def spaced(starts: Num, ends: Num, shares: Num) -> Num:
    """A row of points for each stretch, at `shares` of the way from 0 to 1, with exact ends."""
    x = starts[:, None] + (ends - starts)[:, None] * shares
    x[:, -1] = ends
    return x


class _Watcher(ArrayArithmetic):
    """Evaluates on rows of points, and notes between which neighbours any choice changes."""

    def __init__(self, shape: tuple[int, int], margin: Num) -> None:
        self.margin = margin
        self.changed = np.zeros((shape[0], shape[1] - 1), bool)

    def _note(self, choice: Num) -> None:
        if np.ndim(choice):
            self.changed |= choice[:, 1:] != choice[:, :-1]

    def _extreme(self, pick: Callable[[Num, Num], Num], first: Num, *rest: Num) -> Num:
        for value in rest:
            # The margin keeps rounding noise between two equal curves from counting as kinks.
            self._note(first > value * (1 + 2.0**-48) + self.margin)
            first = pick(first, value)
        return first

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Num:
        self._note(condition)
        return super().where(condition, chosen, otherwise)

    def minimum(self, *values: Num) -> Num:
        return self._extreme(np.minimum, *values)

    def maximum(self, *values: Num) -> Num:
        return self._extreme(np.maximum, *values)

    def call(self, function: str, *arguments: Num) -> Num:
        result = super().call(function, *arguments)
        if function in _STEPPED:
            self._note(np.nan_to_num(result))
        elif function in ("abs", "arctan2"):
            self._note(arguments[0] < 0)
        elif function == "fmod":
            self._note(np.nan_to_num(np.trunc(np.divide(*arguments))))
        return result

"""The two scales on which strengths are computed: as they are, and as logarithms.

Logarithms keep a product of far Gaussians from underflowing into "no rule fires", and turn its
many exponentials into one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import pairwise

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import Value, bounds_of
from fuzzcompile.kernel.precision import SINGLE
from fuzzcompile.kernel.tally import Combine
from fuzzcompile.model import Definition, Hedge, Shape
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.operators import S_NORMS, T_NORMS, hedged
from fuzzcompile.model.shapes import Point
from fuzzcompile.model.terms import corners, curve, degree, line, polyline

HUGE = 1e100
"""A bound on any sum of strengths."""

_MOST_EDGES = 64  # each is tried at every corner
_ABOUT_ONE = 1.001
_POWERS: dict[Hedge, float] = {"very": 2.0, "somewhat": 0.5}
POWERS_NEAR_ZERO = _POWERS | {"extremely": 2.0, "seldom": 0.5}


def _least_of(m: Arithmetic, edges: Sequence[tuple[Point, Point]], x: Num) -> Num:
    return m.maximum(m.minimum(*(line(m, start, end, x) for start, end in edges)), 0.0)


@lru_cache(maxsize=4096)
def _edges(points: tuple[Point, ...], low: float, high: float) -> list[tuple[Point, Point]]:
    """The lines whose least is the outline over `low..high`; none if there are no such lines."""
    outline = [(-math.inf, points[0][1]), *points, (math.inf, points[-1][1])]
    edges = [
        (start, end)
        for start, end in pairwise(outline)
        if max(start[0], low) < min(end[0], high) and (start[1] or end[1])
    ]
    if len(edges) > _MOST_EDGES:
        return []
    edges.sort(key=lambda edge: edge[0][1] == edge[1][1])  # a level top comes last, as a cap
    stops = np.unique([low, high, *(at for at, _ in points if low < at < high)])
    probes = np.r_[stops, *(stops[:-1] + np.diff(stops) * share for share in (1e-9, 0.5, 1 - 1e-9))]
    same = edges and np.all(_least_of(ARRAYS, edges, probes) == polyline(ARRAYS, points, probes))
    return edges if same else []


def _without_branches(b: Builder, points: Sequence[Point], x: Num) -> Num | None:
    """A straight term as the least of its lines, cut off at any vertical sides; else None."""
    if edges := _edges(tuple(points), *bounds_of(x)):
        return _least_of(b, edges, x)
    if len(points) < 3:
        return None
    if points[0][0] == points[1][0] and points[0][1] < points[1][1]:
        rest, outside, beyond = points[1:], x < points[0][0], points[0][1]
    elif points[-1][0] == points[-2][0] and points[-1][1] < points[-2][1]:
        rest, outside, beyond = points[:-1], x > points[-1][0], points[-1][1]
    else:
        return None
    inside = _without_branches(b, rest, x)
    return None if inside is None else b.where(outside, beyond, inside)


@dataclass(frozen=True, slots=True)
class Linear:
    b: Builder

    @property
    def zero(self) -> float:
        return 0.0

    def of(self, strength: Num) -> Num:
        """A plain strength on this scale."""
        return strength

    def degree(self, definition: Definition, x: Num) -> Num:
        points = None if self.b.machine.branches else corners(definition)
        value = _without_branches(self.b, points, x) if points else None
        value = degree(self.b, definition, x) if value is None else value
        if isinstance(value, Value) and self.b.precision is SINGLE:
            value.bounds = 0.0, _ABOUT_ONE  # constants are rounded apart, so a peak may overshoot
            return value
        return self.b.within(value, 0.0, 1.0)

    def both(self, norm: str, first: Num, second: Num) -> Num:
        return self._kept(T_NORMS[norm](self.b, first, second), first, second)

    def either(self, norm: str, first: Num, second: Num) -> Num:
        value = S_NORMS[norm](self.b, first, second)
        return value if norm == "sum" else self._kept(value, first, second)

    def joining(self, norm: str) -> Combine:
        """An s-norm as a way to combine into a tally."""
        return {"max": "maximum", "sum": "add"}.get(norm) or partial(self.either, norm)

    def hedged(self, hedges: Sequence[Hedge], strength: Num) -> Num:
        return self._kept(hedged(self.b, hedges, strength), strength)

    def _kept(self, value: Num, *operands: Num) -> Num:
        ordinary = all(bounds_of(operand)[1] <= _ABOUT_ONE for operand in operands)
        # Rounding may leave a norm a hair above 1, so that bound is not claimed exactly.
        return self.b.within(value, 0.0, _ABOUT_ONE if ordinary else HUGE)


@dataclass(frozen=True, slots=True)
class Logarithmic:
    b: Builder

    @property
    def zero(self) -> float:
        """Stands for log 0; it is finite, so that sums and differences of it are never NaN."""
        return self.b.precision.never

    @property
    def _small(self) -> float:
        """Below this a norm is linear in its operand, to all digits."""
        return round(math.log(self.b.precision.faint) / 4, 0)

    def of(self, strength: Num) -> Num:
        b = self.b
        return b.where(
            strength > 0.0, b.call("log", b.maximum(strength, b.precision.least)), self.zero
        )

    def degree(self, definition: Definition, x: Num) -> Num:
        kind = curve(definition)
        if isinstance(definition, Shape) and kind and kind.log_degree:
            value = kind.log_degree(self.b, x, *definition.parameters)
            return self.b.within(value + math.log(definition.height), self.zero, 0.0)
        return self.of(Linear(self.b).degree(definition, x))

    def both(self, norm: str, first: Num, second: Num) -> Num:
        b = self.b
        if norm == "min":
            return b.minimum(first, second)
        if norm == "product":
            return first + second
        first, second = b.minimum(first, 0.0), b.minimum(second, 0.0)
        least, most = b.minimum(first, second), b.maximum(first, second)
        # Lift each operand into the range of plain numbers, apply the norm, and lower the result.
        if norm == "hamacher_product":  # scales with both operands together
            lifted = self._lifted(most)
            other = b.maximum(least - most, self._small) + lifted
            return self._through(Linear(b).both, norm, other, lifted) - other + least
        low, high = self._lifted(least), self._lifted(most)
        return self._through(Linear(b).both, norm, low, high) + (least - low) + (most - high)

    def either(self, norm: str, first: Num, second: Num) -> Num:
        b = self.b
        most = b.maximum(first, second)
        if norm == "max":
            return most
        least = b.minimum(first, second)
        if norm == "drastic_sum":
            return b.where(least > self.zero / 2, 0.0, b.minimum(most, 0.0))
        lifted = self._lifted(most)
        joined = self._through(Linear(b).either, norm, least - most + lifted, lifted)
        return joined + (most - lifted)

    def joining(self, norm: str) -> Combine:
        return "maximum" if norm == "max" else partial(self.either, norm)

    def hedged(self, hedges: Sequence[Hedge], strength: Num) -> Num:
        return reduce(lambda value, hedge: self._hedged(hedge, value), reversed(hedges), strength)

    def _hedged(self, hedge: Hedge, strength: Num) -> Num:
        b = self.b
        if power := _POWERS.get(hedge, None if isinstance(hedge, str) else hedge):
            return b.where(strength > self.zero / 2, strength * power, self.zero)
        lifted = strength if hedge == "not" else self._lifted(strength)
        plain = self.of(Linear(b).hedged((hedge,), b.call("exp", lifted)))
        if hedge == "not":
            return plain
        return plain + self._hedged(POWERS_NEAR_ZERO[hedge], strength - lifted)

    def _lifted(self, strength: Num) -> Num:
        return self.b.maximum(strength, self._small)

    def _through(self, join: Callable[..., Num], norm: str, first: Num, second: Num) -> Num:
        plain = (self.b.call("exp", first), self.b.call("exp", second))
        return self.of(join(norm, *plain))


Scale = Linear | Logarithmic

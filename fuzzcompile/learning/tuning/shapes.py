"""A variable's shapes and a level of constraint in; out, the ways its parameters may move.

Symmetry and summing to one are kept by the directions on offer: a whole variable shifts and
stretches, or equal corners move as one. Order and overlap are checked after each move.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.learning.options import Constraints
from fuzzcompile.learning.tuning.edits import Edits
from fuzzcompile.learning.tuning.knobs import NARROWEST, Knobs, to_digits
from fuzzcompile.model import Input, Shape, Variable
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.editing import TermKey
from fuzzcompile.model.shapes import SHAPES
from fuzzcompile.model.terms import corners, degree, landmarks, shape_fault, singleton_position

# A slope is held as its reciprocal, which stretches with the variable as a width does.
_Role = Literal["position", "width", "slope", "exponent", "fixed"]


def _roles(shape: Shape) -> Iterator[_Role]:
    names = SHAPES[shape.kind].parameters or ("x", "degree") * (len(shape.parameters) // 2)
    for name, value in zip(names, shape.parameters, strict=True):
        if name == "degree" or math.isinf(value):
            yield "fixed"
        elif name.endswith(("sigma", "width")):
            yield "width"
        elif name.endswith("slope"):
            yield "exponent" if shape.kind == "bell" else "slope"
        else:
            yield "position"


class ShapeKnobs(Knobs):
    def __init__(
        self,
        variable: Variable,
        shapes: dict[TermKey, Shape],
        frozen: set[TermKey],
        extent: tuple[float, float],
        constraints: Constraints,
    ) -> None:
        self._shapes, self._constraints = shapes, constraints
        self._low, self._high = extent
        self._span = self._high - self._low
        ends = np.cumsum([0, *(len(shape.parameters) for shape in shapes.values())])
        self._parts = [slice(a, b) for a, b in pairwise(ends)]
        self._owner = np.repeat(np.arange(len(shapes)), np.diff(ends))
        self._role = np.array([role for shape in shapes.values() for role in _roles(shape)])
        self._written = np.array([p for shape in shapes.values() for p in shape.parameters], float)
        self._is_fixed = self._role == "fixed"
        self._is_position, self._is_slope = self._role == "position", self._role == "slope"
        self.start = self._flipped(self._written)
        self._last: tuple[bytes, list[Shape]] = b"", []
        self._feet = [_has_feet(shape, self._span) for shape in shapes.values()]
        self._outline = self._outlines(self.start)
        still = np.array([key in frozen for key in shapes])[self._owner]
        self._moves = ~self._is_fixed & ~still & ~self._holds_an_end(variable)
        self.stages = [stage for stage in self._stages() if len(stage)]
        if constraints in ("ordered", "free") and isinstance(variable, Input):
            left, right = self._foot_places()
            self.widening = self._span * self._is_position * (1.0 * right - left)
        self._limits, self._least = self._linear_limits()

    def allows(self, values: Floats) -> bool:
        finite = np.where(self._is_fixed, 0.0, values)
        if (self._limits @ finite < self._least).any():
            return False
        if any(map(shape_fault, self._built(values))):
            return False
        return self._constraints == "free" or self._keeps_order(self._outlines(values))

    def edits(self, values: Floats) -> Edits:
        return Edits(dict(zip(self._shapes, self._built(values), strict=True)))

    def rounded(self, values: Floats, digits: int) -> Floats:
        result = self._flipped(values)
        for place in np.flatnonzero(self._moves):
            value = result[place]
            if values[place] != self.start[place] or value != float(f"{value:.5g}"):
                unit = self._span if self._is_position[place] else abs(value)
                result[place] = to_digits(value, unit, digits)
        positions = self._moves & self._is_position
        marks, rank = np.unique(values[positions], return_inverse=True)
        gaps = np.diff(marks)
        if self._constraints == "symmetric" and len(gaps) and np.allclose(gaps, gaps[0], atol=0):
            # Rounding each corner by itself would space them unevenly.
            first, gap = (to_digits(value, self._span, digits) for value in (marks[0], gaps[0]))
            result[positions] = [to_digits(first + gap * k, self._span, digits) for k in rank]
        return self._flipped(result)

    def _flipped(self, values: Floats) -> Floats:
        flipped = values.copy()
        flipped[self._is_slope] = 1 / values[self._is_slope]
        return flipped

    def _built(self, values: Floats) -> list[Shape]:
        """A move is checked, outlined and then made, so the last answer is kept."""
        if self._last[0] != values.tobytes():
            flipped = self._flipped(values)
            # Taking a reciprocal twice leaves a trace in the last digit of a rounded slope.
            flipped[self._is_slope] = [float(f"{v:.12g}") for v in flipped[self._is_slope]]
            parameters = np.where(values == self.start, self._written, flipped).tolist()
            shapes = [
                Shape(shape.kind, tuple(parameters[part]), shape.height)
                for shape, part in zip(self._shapes.values(), self._parts, strict=True)
            ]
            self._last = values.tobytes(), shapes
        return self._last[1]

    def _holds_an_end(self, variable: Variable) -> Flags:
        """The corners with which a term covers an end of the range, and so must stay."""
        held = np.zeros(len(self.start), bool)
        for shape, part, feet in zip(self._shapes.values(), self._parts, self._feet, strict=True):
            if not variable.range or not all(feet) or singleton_position(shape) is not None:
                continue
            for end, side in ((self._low, -1), (self._high, 1)):
                if degree(ARRAYS, shape, np.float64(end)) > 0:
                    held[part] |= self._is_position[part] & (side * (self.start[part] - end) >= 0)
        return held

    def _stages(self) -> Iterator[Floats]:
        positions = self._moves & self._is_position
        sizes = self._moves & ((self._role == "width") | self._is_slope)
        start = np.where(self._moves, self.start, 0.0)

        def shifts(groups: Sequence[Flags]) -> list[Floats]:
            return [self._span * (group & positions) for group in groups if any(group & positions)]

        if positions.any() and (self._moves | self._is_fixed).all():
            first, last = start[positions].min(), start[positions].max()
            pivots = dict.fromkeys(((first + last) / 2, first, last))
            stretches = [2 * ((start - pivot) * positions + start * sizes) for pivot in pivots]
            yield np.array([self._span * positions, *(each for each in stretches if each.any())])
        if self._constraints == "symmetric":
            return
        fixed_marks = set(self.start[self._is_position & ~self._moves])
        marks = [mark for mark in np.unique(start[positions]) if mark not in fixed_marks]
        others = list(np.diag(2 * start)[self._moves & ~self._is_position])
        yield np.array([*shifts([start == mark for mark in marks]), *others])
        if self._constraints == "sum-to-one":
            return
        # Equal parameters of one term are a vertical edge or a point, and stay equal.
        own = dict.fromkeys(zip(self._owner[positions], start[positions], strict=True))
        corner_moves = shifts([(self._owner == term) & (start == at) for term, at in own])
        yield np.array([*shifts(self._foot_places()), *corner_moves, *others])

    def _foot_places(self) -> list[Flags]:
        """Which parameters are left feet, and which right. No foot can pass its neighbour's."""
        left, peak, right = self._outline[:, self._owner]
        return [self._moves & (self.start == foot) & (foot != peak) for foot in (left, right)]

    def _linear_limits(self) -> tuple[Floats, Floats]:
        """`limits @ values >= least`: no term flips, collapses or leaves for far away."""
        unit, narrow = np.eye(len(self.start)), NARROWEST * self._span
        limits: list[tuple[Floats, float]] = []
        for part in self._parts:
            places = [p for p in range(part.start, part.stop) if self._is_position[p]]
            places.sort(key=lambda place: self.start[place])
            limits += [(unit[b] - unit[a], narrow) for a, b in pairwise(places)]
        for place in np.flatnonzero(self._moves):
            size = unit[place] * np.sign(self.start[place])
            if self._is_position[place]:
                limits.append((unit[place], self._low - self._span))
                limits.append((-unit[place], -self._high - self._span))
            elif self._role[place] == "exponent":
                limits += [(size, 0.5), (-size, -20.0)]
            else:
                limits.append((size, narrow / 4 if self._is_slope[place] else narrow))
                limits.append((-size, -4 * self._span))
        matrix = np.array([row for row, _ in limits]).reshape(-1, len(self.start))
        at_start = matrix @ np.where(self._is_fixed, 0.0, self.start)
        return matrix, np.minimum([least for _, least in limits], at_start) - 1e-12 * abs(at_start)

    def _outlines(self, values: Floats) -> Floats:
        """Rows of left feet, peaks and right feet, with a column for each term."""
        found = []
        for shape, part, feet in zip(self._built(values), self._parts, self._feet, strict=True):
            if points := corners(shape):
                top = max(height for _, height in points)
                summit = [at for at, height in points if height == top]
                first, peak, last = points[0][0], (summit[0] + summit[-1]) / 2, points[-1][0]
            else:
                marks = landmarks(shape)
                first, peak, last = (
                    marks[0],
                    values[part][self._is_position[part]].mean(),
                    marks[-1],
                )
            found.append((first if feet[0] else -math.inf, peak, last if feet[1] else math.inf))
        return np.array(found).T

    def _keeps_order(self, outline: Floats) -> bool:
        left, peak, right = outline
        old_left, old_peak, old_right = self._outline
        if (peak < np.minimum(old_peak, self._low)).any():
            return False
        if (peak > np.maximum(old_peak, self._high)).any():
            return False
        narrow, slack = NARROWEST * self._span, 1e-12 * self._span
        apart = old_peak - old_peak[:, None]  # [i, j] > 0: term i comes before term j
        overlap = old_right[:, None] - old_left
        kept = peak - peak[:, None] >= np.minimum(apart, narrow) - slack
        kept &= (old_left[:, None] > old_left) | (left[:, None] <= left)
        kept &= (old_right[:, None] > old_right) | (right[:, None] <= right)
        before = apart > 0
        joined = (overlap >= 0) & ~(before @ before)  # neighbours that met at the start
        kept &= ~joined | (right[:, None] - left >= np.minimum(overlap, narrow) - slack)
        return bool(kept[before].all())


def _has_feet(shape: Shape, span: float) -> tuple[bool, bool]:
    """Whether the shape comes down to 0 on its left, and on its right."""
    marks = landmarks(shape)
    beyond = np.array([marks[0] - 1e-9 * span, marks[-1] + 1e-9 * span])
    left, right = np.broadcast_to(degree(ARRAYS, shape, beyond), 2) == 0
    return bool(left), bool(right)

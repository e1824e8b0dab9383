"""Conditions in; out, what is certain of their degrees over every value that an input can take.

A clamped input stays within its range, and any other can be anywhere. Between two landmarks a
straight shape is linear, and a shape with feet is either zero or positive throughout, so a few
points there decide.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from fuzzcompile.facts.conditions import by_variable, operands
from fuzzcompile.model import And, Condition, Definition, Is, Model, Not, Or, Shape
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import TIE, hedged
from fuzzcompile.model.terms import corners, degree, landmarks

_CURVES_WITH_FEET = ("s_shape", "z_shape", "pi_shape", "cosine", "arc", "semi_ellipse")


def deciding_points(shapes: Sequence[Definition], low: float, high: float) -> Num:
    """The ends, the landmarks between them, and two points in each stretch that those leave."""
    marks = (mark for shape in shapes for mark in landmarks(shape))
    edges = sorted({low, high, *(mark for mark in marks if low < mark < high)})
    inner = [a + (b - a) * share for a, b in pairwise(edges) for share in (0.25, 0.75)]
    return np.array(edges + inner)


class Degrees:
    def __init__(self, model: Model) -> None:
        self._inputs = {variable.name: variable for variable in model.inputs}
        self._definitions = {(v.name, t.name): t.definition for v in model.inputs for t in v.terms}
        self._never_together = cache(self._exclude_each_other)
        self.sum_to_one = cache(self._sum_to_one)
        self._shortfall = cache(self._least_shortfall)

    def never(self, condition: Condition | None) -> bool:
        """Whether its degree is always 0."""
        if condition is None:
            return False
        if isinstance(condition, Is):
            return self._never_together((condition,))
        if isinstance(condition, Not):
            return self.always(condition.operand)
        if isinstance(condition, Or):
            return all(map(self.never, condition.operands))
        parts = operands(And, condition)
        return any(map(self.never, parts)) or any(
            self._never_together(same) for same in by_variable(parts) if len(same) > 1
        )

    def fall_short_by_one(self, parts: Sequence[Condition]) -> bool:
        """Whether, all together, they always lack 1 or more of being fully true."""
        return sum(map(self._shortfall, by_variable(parts))) >= 1 - TIE

    def _least_shortfall(self, tests: tuple[Is, ...]) -> float:
        linear = list(filter(self._is_linear, tests))
        return float((1 - self._sampled(linear, edges=True)).sum(axis=0).min()) if linear else 0.0

    def always(self, condition: Condition) -> bool:
        """Whether it is one test that is always 1, or a choice of all an input's categories."""
        if isinstance(condition, Is):
            return self.sum_to_one((condition,))
        ways = operands(Or, condition)
        tests = tuple(way for way in ways if isinstance(way, Is))
        if len(tests) < len(ways) or len({test.variable for test in tests}) > 1:
            return False
        return self.is_category(tests[0].variable) and self.sum_to_one(tests)

    def is_category(self, variable: str) -> bool:
        return variable in self._inputs and bool(self._inputs[variable].categories)

    def _exclude_each_other(self, tests: tuple[Is, ...]) -> bool:
        known = [t for t in tests if self._is_linear(t) or self._has_feet(t)]
        if any(test.term is None and hedged(ARRAYS, test.hedges, 1.0) == 0 for test in tests):
            return True
        return bool(known) and not np.all(self._sampled(known) > 0, axis=0).any()

    def _sum_to_one(self, tests: tuple[Is, ...]) -> bool:
        """For tests of one variable."""
        if len(tests) == 1 and tests[0].term is None:
            return bool(hedged(ARRAYS, tests[0].hedges, 1.0) == 1)
        if len(tests) == 2 and tests[0].term == tests[1].term and tests[0].variable in self._inputs:
            return {test.hedges for test in tests} == {(), ("not",)}
        if not all(map(self._is_linear, tests)):
            return False
        rounding = TIE if len(tests) > 1 else 0.0
        return bool(np.all(abs(self._sampled(tests).sum(axis=0) - 1) <= rounding))

    def _is_linear(self, test: Is) -> bool:
        if test.term is None or test.variable not in self._inputs:
            return False
        if self.is_category(test.variable):
            return True
        straight = corners(self._definitions[test.variable, test.term]) is not None
        return straight and test.hedges in ((), ("not",))

    def _has_feet(self, test: Is) -> bool:
        shape = self._definitions.get((test.variable, test.term or ""))
        if not isinstance(shape, Shape) or "not" in test.hedges:
            return False
        return shape.kind in _CURVES_WITH_FEET or corners(shape) is not None

    def _sampled(self, tests: Sequence[Is], edges: bool = False) -> Num:
        """A row for each test of one input, with its degree at each deciding point.

        With `edges`, the points just beside those count too: a jump's far end is there.
        """
        variable = self._inputs[tests[0].variable]
        if variable.categories:
            labels = variable.categories
            return np.array(
                [[hedged(ARRAYS, t.hedges, float(c == t.term)) for c in labels] for t in tests]
            )
        shapes = [self._definitions[test.variable, test.term or ""] for test in tests]
        reach = 2 * max(abs(mark) for shape in shapes for mark in landmarks(shape)) + 1
        low, high = variable.range if variable.range and variable.clamped else (-reach, reach)
        x = deciding_points(shapes, low, high)
        if edges:
            x = np.concatenate([x, np.nextafter(x, low), np.nextafter(x, high)])
        with np.errstate(all="ignore"):
            rows = [np.broadcast_to(degree(ARRAYS, shape, x), x.shape) for shape in shapes]
        # Other hedges leave zeros where they are, and a high power would underflow into more.
        pairs = zip(tests, rows, strict=True)
        return np.array([1 - row if test.hedges == ("not",) else row for test, row in pairs])

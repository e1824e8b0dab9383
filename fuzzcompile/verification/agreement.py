"""A model, a row and a target's answers in; out, how each compares with the reference evaluator.

Each output is judged given the target's own values for the outputs that it reads, so that an error
within the promise is not blamed again further down a chain. A mismatch is forgiven only if the
reference's own answer moves as much when it rounds as the target might.
"""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzcompile.bounding.domain import extent, finite_range
from fuzzcompile.model import Condition, Definition, Input, Model, Operators, Output
from fuzzcompile.model.accuracy import EXACT, promised_share
from fuzzcompile.model.arithmetic import Arithmetic, Num
from fuzzcompile.model.operators import MAXIMA, SET_DEFUZZIFIERS
from fuzzcompile.model.terms import corners
from fuzzcompile.model.values import Value
from fuzzcompile.reference import Inference

_TRIALS = 12
_SUM_ULPS = 32  # that a weighted sum may lose


class Precision(NamedTuple):
    number: type[np.float32] | type[np.float64]
    least_share: float  # the promise is never closer than this
    smallest_clip: float  # below this level, nothing is promised of a clipped curve
    widest_nudge: float  # as a share of an input's range; rounding beyond it is no excuse


DOUBLE = Precision(np.float64, EXACT, 1e-200, 1e-11)
SINGLE = Precision(np.float32, 1e-4, 1e-20, 1e-5)


class Agreement:
    """One row. `got` and `expected` are by output name, with None for no answer."""

    def __init__(
        self,
        model: Model,
        row: Sequence[Value],
        answers: Sequence[Value],
        precision: Precision = DOUBLE,
    ) -> None:
        self.model, self.row, self.precision = model, row, precision
        self.got = {o.name: _plain(value) for o, value in zip(model.outputs, answers, strict=True)}
        self._exact = _Following(model, row, self.got)
        self.expected = self._exact.own

    def error(self, output: Output) -> float:
        """Infinite for another class, or where only one side has an answer."""
        return _distance(self.got[output.name], self.expected[output.name])

    def allowed(self, output: Output) -> float:
        return tolerance(self.model, output, self.expected[output.name], self.precision)

    def forgives(self, output: Output) -> bool:
        """Whether rounding decides the answer here, as at a jump or a tie."""
        if self._clips_below_the_promise(output) or self._as_high(output):
            return True
        trials = (
            _Rounding(self.model, self.row, self.got, self.precision, seed)
            for seed in range(_TRIALS)
        )
        return any(self._explains(output, trial.own[output.name]) for trial in trials)

    def _explains(self, output: Output, moved: Value) -> bool:
        """Whether rounding moved the reference about as far as the target's value is off."""
        got, expected = self.got[output.name], self.expected[output.name]
        if _distance(moved, got) <= self.allowed(output):
            return True
        if not (isinstance(moved, float) and isinstance(got, float)):
            return False
        return self.error(output) <= 4 * _distance(moved, expected)

    def _clips_below_the_promise(self, output: Output) -> bool:
        fired = self._exact.fired.get(output.name, [])
        return (
            bool(fired)
            and output.defuzzifier in SET_DEFUZZIFIERS
            and max(firing.strength for firing in fired) < self.precision.smallest_clip
            and any(firing.implication != "product" for firing in fired)
            and not all(corners(term.definition) for term in output.terms)
        )

    def _as_high(self, output: Output) -> bool:
        """Where maxima have no closed form, heights within 1e-9 of the top count as the top."""
        both = self.got[output.name], self.expected[output.name]
        if output.defuzzifier not in MAXIMA or output.aggregation == "max" or None in both:
            return False
        if promised_share(self.model, output) == EXACT:
            return False
        with np.errstate(all="ignore"):
            got, top = self._exact.union(output)(np.array(both, np.longdouble))
        return bool(top > 0 and abs(got - top) <= 3 * self.precision.least_share * top)


def tolerance(
    model: Model, output: Output, expected: Value, precision: Precision = DOUBLE
) -> float:
    """The promised accuracy in the output's own units, but no finer than its last digits."""
    if output.categories:
        return 0.0
    low, high = finite_range(output) or (0.0, 1.0)
    share = max(promised_share(model, output), precision.least_share)
    if not (isinstance(expected, float) and math.isfinite(expected)):
        return (high - low) * share
    if output.defuzzifier in SET_DEFUZZIFIERS:
        return max((high - low) * share, 2 * math.ulp(expected))
    # A formula may leave the range. A range that is merely far from 0 earns only rounding.
    size = max(high - low, min(abs(expected), abs(expected - low)))
    rounding = _SUM_ULPS * float(np.finfo(precision.number).eps) * abs(expected)
    return max(size * share, min(rounding, size / 1000))


def _plain(value: Value) -> Value:
    if value is None or isinstance(value, str):
        return value
    return None if math.isnan(value) else float(value)


def _distance(a: Value, b: Value) -> float:
    if a == b:
        return 0.0
    return abs(a - b) if isinstance(a, float) and isinstance(b, float) else math.inf


class _Following(Inference):
    """Notes its own answers, but passes the target's on to the outputs that read them."""

    def __init__(self, model: Model, row: Sequence[Value], given: Mapping[str, Value]) -> None:
        super().__init__(model, row)
        self.given = given
        self.own: dict[str, Value] = dict.fromkeys(given)
        self.run()

    def answer(self, output: Output) -> Value:
        self.own[output.name] = super().answer(output)
        return self.given[output.name]


class _Rounding(_Following):
    """Rounds degrees to the target's digits, after moving them and the inputs by a few ulps.

    Inputs at a corner or a range's end, and degrees of 0 and 1, are exact in every target and stay.
    """

    def __init__(
        self,
        model: Model,
        row: Sequence[Value],
        given: Mapping[str, Value],
        precision: Precision,
        seed: int,
    ) -> None:
        self.number, self.rng = precision.number, random.Random(seed)
        self.widest_nudge = precision.widest_nudge
        self.errors: dict[Definition, float] = {}
        self.ulps = 4 if seed else 0
        row = [self._nudged(v, x) for v, x in zip(model.inputs, row, strict=True)]
        super().__init__(model, row, given)

    def degree(self, m: Arithmetic, definition: Definition, x: Num) -> Num:
        degree = np.longdouble(super().degree(m, definition, x))
        error = self.errors.setdefault(definition, self._error())
        return self._rounded(np.where(degree < 1, np.minimum(degree * (1 + error), 1), degree))

    def truth(self, condition: Condition | None, operators: Operators) -> Num:
        return self._rounded(super().truth(condition, operators))

    def _error(self) -> float:
        return self.rng.randint(-self.ulps, self.ulps) * float(np.finfo(self.number).eps)

    def _nudged(self, variable: Input, value: Value) -> Value:
        exact = [x for term in variable.terms for x, _ in corners(term.definition) or ()]
        if not isinstance(value, float) or value in (*exact, *(variable.range or ())):
            return value
        low, high = extent(variable)
        most = (high - low) * self.widest_nudge
        return value + min(max(value * self._error(), -most), most)

    def _rounded(self, value: Num) -> Num:
        """With the wide exponent, so that underflow is never an excuse."""
        mantissa, exponent = np.frexp(np.longdouble(value))
        return np.ldexp(np.longdouble(self.number(mantissa)), exponent)

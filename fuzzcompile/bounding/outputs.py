"""A model and boxes of its inputs in; out, bounds on an output that hold all over each box.

Interval arithmetic gives a first bound, and bounds on the slopes. The emitted code's answer at the
box's centre, give or take its promised accuracy and what the slopes allow, then gives a second.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.domain import Domain, finite_range, recoded
from fuzzcompile.bounding.inference import Bounds, Inference
from fuzzcompile.bounding.intervals import Interval, Truth, concatenated
from fuzzcompile.bounding.plan import Plan
from fuzzcompile.model import Shape, terms
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import MAXIMA
from fuzzcompile.scoring.evaluator import Evaluator

_ELEMENTS = 60_000  # in one array, so that it stays in the cache
_FEWEST_CELLS, _MOST_CELLS, _MOST_CELLS_FOR_MAXIMA = 32, 2048, 16_384
_NEAR_UNDERFLOW = -500.0  # a logarithm


class Subject:
    """A compiled model, and the domain in which its points and boxes lie."""

    def __init__(self, evaluator: Evaluator, domain: Domain) -> None:
        self.model, self.domain, self._evaluator = evaluator.model, domain, evaluator
        # Every search opens on the same points, even with no time left, and a model may be slow.
        self._latest: tuple[bytes, dict[str, Floats]] | None = None

    def answers(self, points: Floats) -> dict[str, Floats]:
        """A class is its index, and NaN is no answer."""
        key = points.tobytes()
        if not self._latest or self._latest[0] != key:
            self._latest = key, self._run(points)
        return self._latest[1]

    def _run(self, points: Floats) -> dict[str, Floats]:
        columns = []
        for variable in self.model.inputs:
            place = self.domain.places[variable.name]
            labels = self.domain.inputs[place].categories
            columns.append(recoded(np.array(points[place], float), labels, variable.categories))
        values = self._evaluator.outputs(columns)
        return {o.name: value for o, value in zip(self.model.outputs, values, strict=True)}


class Bounder:
    """For one output, and those that it reads."""

    def __init__(self, subject: Subject, output: str) -> None:
        self.subject, self.domain = subject, subject.domain
        self.plan = Plan(subject.model, output)
        self.output = self.plan.outputs[-1]
        self.reads = np.array([[v.name in self.plan.inputs] for v in self.domain.inputs])
        self._number: Literal["float64", "longdouble"] = (
            "longdouble" if self._faintest() < _NEAR_UNDERFLOW else "float64"
        )

    def at(self, points: Floats) -> Floats:
        return self.subject.answers(points)[self.output.name]

    def span(self) -> float:
        """The width of the output's range or, if it has none, of some of its answers."""
        if ends := finite_range(self.output):
            return ends[1] - ends[0]
        values = self.at(self.domain.points(256, np.random.default_rng(0)))
        values = values[np.isfinite(values)]
        return float(np.ptp(values) or abs(values[0])) if len(values) else 0.0

    def over(self, boxes: Interval, budget: Budget) -> Bounds:
        order = np.lexsort(boxes.low)  # neighbours fire the same rules, so they go together
        back = np.argsort(order)
        with np.errstate(all="ignore"):
            parts = list(self._parts(boxes[:, order], budget))

        def numbers(bounds: list[Interval]) -> Interval:
            return concatenated(bounds, -1)[..., back].each(lambda end: end.astype(float))

        def flags(arrays: list[Num]) -> Num:
            return np.concatenate(arrays, axis=-1)[..., back]

        return Bounds(
            numbers([part.value for part in parts]),
            numbers([part.slope[: len(boxes.low)] for part in parts]),
            numbers([part.centre for part in parts]),
            Truth(
                flags([part.answers.certain for part in parts]),
                flags([part.answers.possible for part in parts]),
            ),
            flags([part.classes for part in parts]),
        )

    def _parts(self, boxes: Interval, budget: Budget) -> Iterator[Bounds]:
        cells = self._cells(boxes)
        step = max(_ELEMENTS // (self.plan.breadth(cells) * len(boxes.low)), 8)
        budget.spend(0)
        at_centres = self.subject.answers(self.domain.centres(boxes))
        for start in range(0, boxes.low.shape[1], step):
            part = boxes[:, start : start + step]
            answers = {name: each[start : start + step] for name, each in at_centres.items()}
            wide = part.each(lambda end: end.astype(self._number))
            yield Inference(self.plan, self.domain, wide, cells, budget).run(answers)

    def _cells(self, boxes: Interval) -> int:
        """The smaller the boxes, the finer an output's range is cut."""
        shares = self.domain.shares(boxes)
        size = float(np.median(np.where(shares > 0, shares, np.inf).min(axis=0)))
        peaked = any(output.defuzzifier in MAXIMA for output in self.plan.outputs)
        most = _MOST_CELLS_FOR_MAXIMA if peaked else _MOST_CELLS
        wanted = min(2 / size, most) if size < math.inf else most
        return max(1 << math.ceil(math.log2(wanted)), _FEWEST_CELLS)

    def _faintest(self) -> float:
        """The logarithm of the least product of tails, one for each input."""
        total = 0.0
        for variable in self.plan.inputs.values():
            box = self.domain.box[self.domain.places[variable.name]]
            logs = [
                kind.log_degree(ARRAYS, np.append(box.low, box.high), *shape.parameters).min()
                for shape in (term.definition for term in variable.terms)
                if isinstance(shape, Shape) and (kind := terms.curve(shape))
                if kind.log_degree
            ]
            total += min(logs, default=0.0)
        return total

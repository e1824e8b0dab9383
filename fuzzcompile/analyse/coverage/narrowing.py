"""Cells that supports could not settle in; out, points of them at which the model may be silent.

Each cell is halved until interval bounds show that some rule fires all over every part.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzcompile.analyse.coverage.search import Cell
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.bounding.domain import Domain
from fuzzcompile.bounding.inference import Inference
from fuzzcompile.bounding.intervals import Interval, Truth
from fuzzcompile.bounding.plan import Plan
from fuzzcompile.model import Formula, Model, Number, Output
from fuzzcompile.model.arithmetic import Num

_OUTPUT_CELLS = 64  # how finely a set is bounded
_ELEMENTS = 30_000  # in one array
_MOST_BOXES = 40_000


class Narrowing:
    def __init__(self, model: Model, output: Output) -> None:
        outputs = tuple(_bare(each) if each is output else each for each in model.outputs)
        self._plan = Plan(replace(model, outputs=outputs), output.name)
        self._domain = Domain(model.inputs)
        self._names = [variable.name for variable in model.inputs]
        self._matters = np.array([[name in self._plan.inputs] for name in self._names])
        self._batch = min(max(_ELEMENTS // self._plan.breadth(_OUTPUT_CELLS), 4), 512)
        self.complete = True  # until a search gives up

    def suspects(self, cells: Sequence[Cell], clock: Clock) -> Iterator[Cell]:
        """While `complete`, the cells have no gap unless at one of the suspects."""
        runs = dict.fromkeys(tuple(cell[name] for name in self._names) for cell in cells)
        low, high = np.nan_to_num(np.array(list(runs))).T
        high = np.where(self._domain.is_category, np.floor(high), high)
        waiting, count = Interval(low, np.where(self._matters, high, low)), 0
        while waiting.low.size:
            clock.tick()
            boxes, waiting = waiting[:, : self._batch], waiting[:, self._batch :]
            answers = self._answers(boxes)
            single = (boxes.low == boxes.high).all(axis=0)
            yield from self._cells(boxes[:, single & ~answers.certain])
            yield from self._cells(boxes[:, ~single & ~answers.possible][:, :1])
            boxes = boxes[:, ~single & ~answers.certain]
            if not boxes.low.size:
                continue
            yield from self._cells(self._likeliest(boxes))
            if (count := count + boxes.low.shape[1]) > _MOST_BOXES:
                self.complete = False
                return
            with np.errstate(all="ignore"):
                widths = np.where(self._domain.widths > 0, self._domain.widths, 1.0)
                shares = np.where(boxes.low < boxes.high, boxes.radius / widths, -1.0)
                parts = self._domain.halves(boxes, shares.argmax(axis=0))
            waiting = Interval(
                np.hstack([waiting.low, parts.low]), np.hstack([waiting.high, parts.high])
            )

    def _likeliest(self, boxes: Interval) -> Interval:
        """Of the boxes' centres and far corners, the one that is most plainly silent, if any."""
        points = np.hstack([self._domain.centres(boxes), boxes.low, boxes.high])
        points = points[:, (abs(points) < 1e100).all(axis=0)]
        if points.size:
            answers = self._answers(Interval(points, points))
            points = points[:, ~answers.certain if answers.possible.all() else ~answers.possible]
        return Interval(points[:, :1], points[:, :1])

    def _answers(self, boxes: Interval) -> Truth:
        unknown: Num = np.full(boxes.low.shape[1], math.nan)  # the model is not run at the centres
        with np.errstate(all="ignore"):
            inference = Inference(self._plan, self._domain, boxes, _OUTPUT_CELLS, Budget())
            answers = inference.run({each.name: unknown for each in self._plan.outputs}).answers
        return Truth(*np.broadcast_arrays(answers.certain, answers.possible, unknown)[:2])

    def _cells(self, boxes: Interval) -> Iterator[Cell]:
        for low, high in zip(boxes.low.T.tolist(), boxes.high.T.tolist(), strict=True):
            yield dict(zip(self._names, zip(low, high, strict=True), strict=True))


def _bare(output: Output) -> Output:
    """An output that has an answer just where a rule fires: no default, no undefined formula."""
    terms = tuple(
        replace(term, definition=Formula(Number(0.0)))
        if isinstance(term.definition, Formula)
        else term
        for term in output.terms
    )
    return replace(output, terms=terms, default=None)

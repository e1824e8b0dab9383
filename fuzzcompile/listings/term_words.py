"""A term in, a plain description of where it is true out."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import expression_text
from fuzzcompile.listings.words import number
from fuzzcompile.model import Formula, Input, Membership, Shape, Term, Variable
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.shapes import SHAPES, Point
from fuzzcompile.model.terms import corners, degree, landmarks

Stretch = tuple[float, float]


def describe_term(term: Term, variable: Variable) -> str:
    definition = term.definition
    if isinstance(definition, Formula):
        return expression_text(definition.expression)
    if isinstance(definition, Membership):
        text = f"true to the degree {expression_text(definition.expression)}, kept between 0 and 1"
        if variable.range is None:
            return text
        return f"{text}; within the range, {_curve(definition, variable.range)}"
    text = _shape(replace(definition, height=1.0), _reach(variable))
    if definition.height < 1:
        return f"{text}; all scaled down, so that its degree is at most {number(definition.height)}"
    return text


def _reach(variable: Variable) -> Stretch:
    """The values at which the variable's terms are ever read."""
    if variable.range is None or (isinstance(variable, Input) and not variable.clamped):
        return -math.inf, math.inf
    return variable.range


def _shape(shape: Shape, reach: Stretch) -> str:
    if points := corners(shape):
        return _plateau(points, reach) or _corner_list(points)
    marks = sorted(set(landmarks(shape)))
    margin = marks[-1] - marks[0] or 1.0
    named = zip(SHAPES[shape.kind].parameters, shape.parameters, strict=True)
    parameters = ", ".join(f"{name} {number(value)}" for name, value in named)
    exact = f"{shape.kind} curve: {parameters}".replace("_", " ")
    return f"{_curve(shape, [marks[0] - margin / 8, *marks, marks[-1] + margin / 8])} ({exact})"


def _where(stretches: Sequence[Stretch]) -> str:
    def one(start: float, end: float) -> str:
        if start == end:
            return f"at {number(start)}"
        if start == -math.inf:
            return "everywhere" if end == math.inf else f"up to {number(end)}"
        return f"from {number(start)} " + ("upwards" if end == math.inf else f"to {number(end)}")

    return series([one(*stretch) for stretch in stretches])


def _plateau(points: Sequence[Point], reach: Stretch) -> str | None:
    """Words for a shape with one top and one straight flank on either side, or None."""
    top = [place for place, (_, y) in enumerate(points) if y == 1]
    if not top or top[-1] - top[0] >= len(top) or any(0 < y < 1 for _, y in points):
        return None
    start, end = -math.inf, math.inf
    feet, edges = [], []
    if top[0] > 0:
        start, foot = points[top[0]][0], points[top[0] - 1][0]
        feet += [number(foot)] if foot < start else []
        edges += ["below"] if foot == start > reach[0] else []
    if top[-1] < len(points) - 1:
        end, foot = points[top[-1]][0], points[top[-1] + 1][0]
        feet += [number(foot)] if foot > end else []
        edges += ["above"] if foot == end < reach[1] else []
    text = f"fully true {_where([(start, end)])}"
    if len(edges) == 2:
        return f"{text}, and false elsewhere"
    if edges:
        text += f" and false {edges[0]} that"
    return f"{text}; fades out at {' and at '.join(feet)}" if feet else text


def _corner_list(points: Sequence[Point]) -> str:
    listed = series([f"{number(y)} at {number(x)}" for x, y in points])
    return f"true to the degree {listed}; changes evenly in between, and stays level beyond"


def _curve(definition: Shape | Membership, marks: Sequence[float]) -> str:
    """Where a curve is fully, half and at all true, searched between the first and last mark.

    Reading these off the curve itself means that a new shape needs no words of its own.
    """
    samples = np.unique([np.linspace(left, right, 201) for left, right in pairwise(marks)])
    scale = statistics.median(right - left for left, right in pairwise(marks))
    decimals = 3 - math.floor(math.log10(scale))

    def stretches(test: Callable[[Num], Num]) -> list[Stretch]:
        def holds(x: Num) -> Num:
            with np.errstate(all="ignore"):
                return np.broadcast_to(test(degree(ARRAYS, definition, x)), x.shape)

        return [(round(a, decimals), round(b, decimals)) for a, b in _where_true(holds, samples)]

    full, half = stretches(lambda d: d >= 1), stretches(lambda d: d >= 0.5)
    if max(len(full), len(half)) > 4:
        return "rises and falls many times"
    words = [f"fully true {_where(full)}"] if full else []
    if half != full or not half:
        words.append(f"at least half true {_where(half)}" if half else "never as much as half true")
    # A curve that only approaches 0 has no foot, though its tail underflows somewhere.
    visible = {x for stretch in stretches(lambda d: d > 0) for x in stretch}
    feet = [number(x) for x in sorted(set(marks[1:-1])) if round(x, decimals) in visible]
    if feet:
        words.append(f"fades out at {' and at '.join(feet)}")
    return "; ".join(words)


def _where_true(holds: Callable[[Num], Num], samples: Num) -> list[Stretch]:
    """The stretches on which `holds` is true. One that reaches an end of `samples` is endless."""

    def change(left: float, right: float) -> float:
        for _ in range(2):
            finer = np.linspace(left, right, 1001)
            truth = holds(finer)
            place = max(int(np.argmax(truth != truth[0])), 1)
            left, right = finer[place - 1], finer[place]
        return float(left if truth[0] else right)

    truth = holds(samples)
    ends = [change(*samples[at : at + 2]) for at in np.flatnonzero(truth[1:] != truth[:-1])]
    ends = [-math.inf] * int(truth[0]) + ends + [math.inf] * int(truth[-1])
    return list(zip(ends[::2], ends[1::2], strict=True))

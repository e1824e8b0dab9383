"""The gaps that `check` proved in; out, the boxes that mark them on a map."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzcompile.analyse.coverage.gaps import Gap
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.model import Model, Output
from fuzzcompile.model.nodes import Within
from fuzzcompile.model.values import as_number
from fuzzcompile.reporting.axes import extent

_MOST_MARKED = 500


class Hole(NamedTuple):
    """The inputs as numbers. Whether a map passes through it is left to running the model."""

    box: list[tuple[float, float]]
    inside: list[float]


def numbers_of(model: Model, point: Point) -> list[float]:
    given = dict(point)
    return [as_number(variable, given[variable.name]) for variable in model.inputs]


def holes_in(model: Model, output: Output, gaps: Sequence[Gap]) -> list[Hole]:
    own = [gap for gap in gaps if gap.output == output.name]
    return [_hole(model, gap) for gap in own[:_MOST_MARKED]]


def _hole(model: Model, gap: Gap) -> Hole:
    inside = numbers_of(model, gap.witness)
    limits = {constraint.variable: constraint for constraint in gap.region}
    # Where the region rests on another output, only the witness is known in terms of the inputs.
    is_boxed = limits.keys() <= {variable.name for variable in model.inputs}
    box = []
    for variable, at in zip(model.inputs, inside, strict=True):
        (low, high), limit = extent(variable), limits.get(variable.name)
        if variable.categories and (limit or not is_boxed):
            low, high = at - 0.5, at + 0.5
        elif not is_boxed:
            low = high = at
        elif isinstance(limit, Within):
            low, high = (min(max(end, low), high) for end in (limit.low, limit.high))
        box.append((low, high))
    return Hole(box, inside)

"""A model and a point in; out, a map of one output as one or two inputs vary about that point."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, groupby

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.arrays import Floats
from fuzzcompile.model import Input, Model, Output
from fuzzcompile.model.accuracy import digits_of
from fuzzcompile.model.dependencies import reads
from fuzzcompile.model.values import as_number
from fuzzcompile.reporting import axes, palette
from fuzzcompile.reporting.axes import LEFT, RIGHT, Axis, Key
from fuzzcompile.reporting.holes import Hole
from fuzzcompile.reporting.rendering import Figure, figure
from fuzzcompile.scoring.evaluator import Evaluator

TOP, BOTTOM = 12.0, 282.0
LINE_BOTTOM, HELD_HEIGHT = 356, 18
DIGITS = 6  # of a value, besides those that its whole range shares
THIN = 6
"""A gap narrower than this is drawn as a line or a dot, since hatching would not show."""

_UNFIRED, _BLANK = -1, -2  # in place of a cell's colour
_COLUMNS, _ROWS, _ALONG_A_LINE = 36, 27, 179  # at the coarsest
_SECONDS_TO_REFINE = 0.5
_BANDS = 18
_POLE = 1e3  # times the largest value seen


@dataclass(frozen=True, slots=True)
class Colouring:
    """Equal bands of an output's values between round numbers, or one for each class."""

    title: str
    low: float
    high: float
    colours: list[str]
    keys: list[Key]  # of classes

    @property
    def bar(self) -> Axis:
        return Axis(self.title, self.low, self.high, LEFT, RIGHT)

    @property
    def upright(self) -> Axis:
        margin = (self.high - self.low) / 40
        return Axis(self.title, self.low - margin, self.high + margin, BOTTOM, TOP)

    @property
    def bottom(self) -> float:
        return self.keys[-1].y + 12 if self.keys else BOTTOM + 112

    def bands(self, values: Floats) -> Floats:
        count = len(self.colours)
        # Rounding noise would speckle a plateau that lies on the edge of a band.
        bands = np.floor((values - self.low) / (self.high - self.low) * count + 1e-7)
        return np.where(np.isfinite(values), np.clip(bands, 0, count - 1), _BLANK)


def colouring(output: Output, seen: Sequence[float], reached: Iterable[float] = ()) -> Colouring:
    """Over what a map shows and what others may, short of a pole that would flatten them all."""
    title = axes.title_of(output)
    if classes := output.categories:
        keys = axes.legend(classes, BOTTOM + 86)
        return Colouring(title, *axes.extent(output), palette.for_classes(len(classes)), keys)
    pole = _POLE * max(map(abs, [*axes.spanning(seen), *(output.range or ())]))
    low, high = axes.spanning([*seen, *(end for end in reached if abs(end) < pole)])
    step = axes.round_step((high - low) / _BANDS)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return Colouring(title, first * step, last * step, palette.shades(last - first), [])


def starting_point(model: Model) -> list[float]:
    """The inputs of the first `expect` line, else each one's default, else its middle."""
    given = dict(model.expectations[0].inputs) if model.expectations else {}
    point = []
    for variable in model.inputs:
        low, high = axes.extent(variable)
        known = [as_number(variable, each) for each in (given.get(variable.name), variable.default)]
        digits = 2 - math.floor(math.log10(high - low))
        middle = 0.0 if variable.categories else round(low / 2 + high / 2, digits)
        point.append(next((number for number in known if low <= number <= high), middle))
    return point


def varied_for(model: Model, output: Output) -> list[int]:
    """The places of the two inputs to show first: numbers that the output reads, if it has any."""
    read = set(reads(model)[output.name])

    def rank(place: int) -> tuple[bool, bool]:
        return model.inputs[place].name not in read, bool(model.inputs[place].categories)

    return sorted(sorted(range(len(model.inputs)), key=rank)[:2])


@dataclass(frozen=True, slots=True)
class Survey:
    """An output's values, by row from the top and column from the left."""

    output: Output
    point: Sequence[float]
    varied: list[int]
    values: Floats
    unfired: NDArray[np.bool_]
    holes: list[Hole]  # those that it passes through

    @property
    def ends(self) -> list[float]:
        known = self.values[np.isfinite(self.values)]
        return [known.min(), known.max()] if known.size else list(axes.extent(self.output))


def survey(evaluator: Evaluator, place: int, holes: Sequence[Hole]) -> Survey:
    """About the starting point. A model that has no closed form is slow, and gets fewer cells."""
    varied = varied_for(evaluator.model, evaluator.model.outputs[place])
    for detail in (1, 2, 4):
        shape = (_ROWS * detail, _COLUMNS * detail) if varied[1:] else (1, _ALONG_A_LINE * detail)
        started = time.process_time()
        found = _surveyed(evaluator, place, holes, varied, shape)
        if time.process_time() - started > _SECONDS_TO_REFINE:
            break
    return found


def _surveyed(
    evaluator: Evaluator,
    place: int,
    holes: Sequence[Hole],
    varied: list[int],
    shape: tuple[int, int],
) -> Survey:
    model, output = evaluator.model, evaluator.model.outputs[place]
    point = starting_point(model)
    columns = [np.full(shape, held) for held in point]
    columns[varied[0]][:] = _centres(model.inputs[varied[0]], shape[1])
    if varied[1:]:
        columns[varied[1]][:] = _centres(model.inputs[varied[1]], shape[0])[::-1, None]
    inputs = [
        np.append(column, [hole.inside[n] if n in varied else point[n] for hole in holes])
        for n, column in enumerate(columns)
    ]
    values = evaluator.outputs(inputs)[place]
    unfired, cells = evaluator.unfired(place, inputs, values), math.prod(shape)
    met = list(compress(holes, unfired[cells:]))
    return Survey(
        output, point, varied, values[:cells].reshape(shape), unfired[:cells].reshape(shape), met
    )


def _centres(variable: Input, count: int) -> Floats:
    low, high = axes.extent(variable)
    centres = low + (np.arange(count) + 0.5) / count * (high - low)
    return np.floor(centres + 0.5) if variable.categories else centres


def response_plot(model: Model, found: Survey, scale: Colouring) -> Figure:
    output, (first, *second) = found.output, found.varied
    across = axes.axis_of(model.inputs[first])
    up = axes.axis_of(model.inputs[second[0]], BOTTOM, TOP) if second else None
    is_line = not second and not output.categories
    bands = np.full(found.values.shape, _BLANK) if is_line else scale.bands(found.values)
    line = ""
    if is_line:
        x = across.at(_centres(model.inputs[first], found.values.size))
        line = axes.line_path(x, scale.upright.at(found.values[0]))
    marks, points = [], []
    for box, _ in found.holes:
        left, right = map(across.at, box[first])
        bottom, top = map(up.at, box[second[0]]) if up else (BOTTOM, TOP)
        if max(right - left, bottom - top) < THIN:
            points.append((left, top))
        elif min(right - left, bottom - top) < THIN:
            marks.append((left, right, top, bottom))
    names = " and ".join(model.inputs[place].name for place in found.varied)
    held = ", ".join(
        f"{v.name} = {_shown(v, number)}"
        for place, (v, number) in enumerate(zip(model.inputs, found.point, strict=True))
        if place not in found.varied
    )
    return figure(
        "response",
        f"response {output.name}",
        title=f"{output.name} against {names}{held and f', at {held}'}",
        bottom=LINE_BOTTOM if is_line else scale.bottom,
        held=held and f"at {held}",
        held_height=HELD_HEIGHT,
        across=across,
        up=scale.upright if is_line else up,
        scale=scale,
        shape=found.values.shape,
        cells=_runs(np.where(found.unfired, _UNFIRED, bands)),
        is_line=is_line,
        line=line,
        marks=marks,
        points=points,
        has_gaps=bool(found.holes) or found.unfired.any(),
    )


def _shown(variable: Input, number: float) -> str:
    labels = variable.categories
    return labels[int(number)] if labels else f"{number:.{digits_of(variable, DIGITS)}g}"


def _runs(bands: Floats) -> dict[int, list[tuple[int, int, int]]]:
    """For each band, the column, row and length of each run of its cells. A gap has none."""
    runs: dict[int, list[tuple[int, int, int]]] = {}
    for row, cells in enumerate(bands.astype(int).tolist()):
        column = 0
        for band, run in groupby(cells):
            length = len(list(run))
            if band != _UNFIRED:
                runs.setdefault(band, []).append((column, row, length))
            column += length
    return runs

"""What a term means, whichever way it is defined: its degree, corners, landmarks and inverse."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from fuzzcompile.limits import LARGEST_NUMBER
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.formulas import evaluate, names
from fuzzcompile.model.nodes import Definition, Formula, Membership, Output, Shape, Term
from fuzzcompile.model.shapes import SHAPES, Curved, Point, Straight

_MAY_BE_OPEN = ("triangle", "trapezoid", "rectangle")

_MOST_TRIED = 32  # lines of a shape; among more, arrays are searched


def shape_fault(shape: Shape) -> str | None:
    """Why a shape of a known kind is impossible, or None."""
    kind, values = SHAPES[shape.kind], shape.parameters
    if kind.parameters and len(values) != len(kind.parameters):
        wanted = ", ".join(kind.parameters)
        return f"it takes {len(kind.parameters)} ({wanted}), but has {len(values)} parameters"
    if not 0 < shape.height <= 1:
        return f"its height must be above 0 and at most 1, but it is {shape.height:g}"
    half = len(values) // 2
    for place, value in enumerate(values):
        shoulder = place < half if value < 0 else place >= len(values) - half
        if math.isnan(value) or (
            math.isinf(value) and not (shape.kind in _MAY_BE_OPEN and shoulder)
        ):
            return f"its parameters must be finite, but one is {value:g}"
        if LARGEST_NUMBER < abs(value) < math.inf:
            return f"its parameters must lie within ±{LARGEST_NUMBER:g}, but one is {value:g}"
    return kind.fault(*values)


def even_partition(term_names: Sequence[str], low: float, high: float) -> tuple[Term, ...]:
    """Two or more evenly spaced triangles that sum to one over `low..high`."""
    last = len(term_names) - 1
    peaks = [low, low, *(low + (high - low) * step / last for step in range(1, last)), high, high]
    return tuple(
        Term(name, Shape("triangle", tuple(peaks[place : place + 3])))
        for place, name in enumerate(term_names)
    )


def _flushed(value: float) -> float:
    """A slope over less than this would overflow."""
    return value if abs(value) > 1e-100 else 0.0


def corners(definition: Definition) -> list[Point] | None:
    """The corners of a straight shape, or None for anything else."""
    if isinstance(definition, Shape) and isinstance(kind := SHAPES[definition.kind], Straight):
        points = kind.corners(*definition.parameters)
        return [(_flushed(x), _flushed(y * definition.height)) for x, y in points]
    return None


def curve(definition: Definition) -> Curved | None:
    """The catalogue's entry for a curved shape, or None for anything else."""
    if isinstance(definition, Shape) and isinstance(kind := SHAPES[definition.kind], Curved):
        return kind
    return None


def landmarks(definition: Definition) -> list[float]:
    """The corners, joints, peaks and steep places of a shape. A formula has no known ones."""
    if isinstance(definition, Shape) and (kind := curve(definition)):
        return sorted(kind.landmarks(*definition.parameters))
    return [x for x, _ in corners(definition) or ()]


def landmarks_of(terms: Iterable[Term]) -> list[float]:
    return [mark for term in terms for mark in landmarks(term.definition)]


def degree(m: Arithmetic, definition: Definition, x: Num) -> Num:
    """The degree to which `x` belongs to a shape or membership formula."""
    assert not isinstance(definition, Formula), "a conclusion's formula has no degrees"
    if isinstance(definition, Membership):
        expression = definition.expression
        value = evaluate(m, expression, {name.name: x for name in names(expression)})
        return m.minimum(m.maximum(m.where(m.call("isnan", value), 0.0, value), 0.0), 1.0)
    if kind := curve(definition):
        return kind.degree(m, x, *definition.parameters) * definition.height
    return polyline(m, corners(definition) or (), x)


def line(m: Arithmetic, start: Point, end: Point, x: Num) -> Num:
    """The line through two points, measured from the lower so that a foot is exactly 0."""
    (low_x, low), (high_x, high) = sorted((start, end), key=lambda point: point[1])
    if low == high:
        return low
    part = x - low_x if low_x < high_x else low_x - x
    return m.fraction(part, abs(high_x - low_x)) * (high - low) + low


def polyline(m: Arithmetic, points: Sequence[Point], x: Num) -> Num:
    """The height at `x` of straight lines through `points`."""
    columns = [(at, [y for _, y in group]) for at, group in groupby(points, lambda p: p[0])]
    if m is ARRAYS and len(columns) > _MOST_TRIED:
        return _searched(columns, x)
    stretches = [
        columns[0][1][0],
        *(line(m, (a, left[-1]), (b, right[0]), x) for (a, left), (b, right) in pairwise(columns)),
    ]
    result = columns[-1][1][-1]
    for (at, heights), before in zip(reversed(columns), reversed(stretches), strict=True):
        top = max(heights)
        if top == heights[-1]:
            result = m.where(x < at, before, result)
        elif top == heights[0]:
            result = m.where(x <= at, before, result)
        else:
            result = m.where(x < at, before, m.where(x <= at, top, result))
    return result


def _searched(columns: list[tuple[float, list[float]]], x: Num) -> Num:
    """`polyline` on arrays, without trying every line on every value."""
    import numpy as np

    at, first, top, last = np.array([(a, ys[0], max(ys), ys[-1]) for a, ys in columns]).T
    after = np.searchsorted(at, x, "right")
    a, b = np.maximum(after - 1, 0), np.minimum(after, len(at) - 1)
    with np.errstate(all="ignore"):
        part = np.where(last[a] <= first[b], x - at[a], at[b] - x)
        between = part / (at[b] - at[a]) * abs(first[b] - last[a]) + np.minimum(last[a], first[b])
    outside = np.where(after == 0, first[0], last[-1])
    return np.where(x == at[a], top[a], np.where(a == b, outside, between))


def is_monotone(definition: Definition) -> bool:
    """Whether the term can be a Tsukamoto conclusion: it only rises, or only falls."""
    return _slope(definition) is not None or bool((kind := curve(definition)) and kind.monotone)


def _slope(definition: Definition) -> list[Point] | None:
    """The foot-to-top corners of a straight shape with one flank, not counting vertical edges."""
    flanks = [
        (a, b) for a, b in pairwise(corners(definition) or ()) if a[0] < b[0] and a[1] != b[1]
    ]
    joined = all(first[1] == second[0] for first, second in pairwise(flanks))
    if not joined or len({a[1] < b[1] for a, b in flanks}) != 1:
        return None
    return sorted([flanks[0][0], *(b for _, b in flanks)], key=lambda point: point[1])


def inverse(m: Arithmetic, definition: Definition, level: Num, low: float, high: float) -> Num:
    """Where a monotone term reaches a positive level.

    A sigmoid never reaches its height, so there the answer is the end of `low..high`.
    """
    if points := _slope(definition):
        mirrored = [(y, x) for x, y in points]
        if len(points) > 2:
            return polyline(m, mirrored, level)
        foot, top = mirrored
        return line(m, foot, top, m.minimum(m.maximum(level, foot[0]), top[0]))
    kind = curve(definition)
    assert isinstance(definition, Shape) and kind and kind.cut
    share = m.minimum(m.maximum(level / definition.height, m.tiny), 1.0)
    left, right = kind.cut(m, share, *definition.parameters)
    rising = isinstance(right, float) and right == math.inf
    edge = left if rising else right
    if definition.kind == "sigmoid":
        return m.where(share < 1.0, edge, high if rising else low)
    return edge


def singleton_position(definition: Definition) -> float | None:
    """Where a term of zero width stands, or None for any other."""
    points = corners(definition)
    if points and points[0][0] == points[-1][0] and points[0][1] == points[-1][1] == 0:
        return points[0][0]
    return None


def has_only_singletons(output: Output) -> bool:
    """Such an output is read as weighted points, since its sets have no area."""
    positions = (singleton_position(term.definition) for term in output.terms)
    return bool(output.terms) and None not in positions

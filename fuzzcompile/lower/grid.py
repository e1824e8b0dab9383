"""Rules on a grid: find the cell that the inputs are in, and fire only the rules at its corners.

Where no more than two neighbouring terms of each input overlap, at most 2^n rules fire, so the
cost no longer depends on how many rules there are.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzcompile.kernel.ir import Value, bounds_of
from fuzzcompile.kernel.precision import Precision
from fuzzcompile.kernel.tables import Rows, search
from fuzzcompile.lower.scale import Linear
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.model import And, Is
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.shapes import Point
from fuzzcompile.model.terms import corners, polyline

_FEWEST_RULES = 33  # a smaller grid is quick anyway, and reads better rule by rule
_MOST_AXES = 12
_SPARSEST = 8  # table entries for each rule
_MOST_OVERLAP = 16  # terms at an average stop, past which they are surely no partition
_UNROLLED_AXES = 4

Line = tuple[float, float, float]
"""`base + slope * (x - origin)`, as origin, slope, base. The origin is the line's lower end."""
_NOTHING: Line = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class _Axis:
    variable: str
    terms: list[str]  # from left to right
    stops: list[float]  # where each cell but the first begins
    cells: list[tuple[float, ...]]  # the first of two terms, then the line of each


def _line_after(points: list[Point], x: float) -> Line:
    place = bisect_right(points, x, key=lambda point: point[0])
    if place in (0, len(points)) or points[place - 1][1] == points[place][1]:
        return 0.0, 0.0, points[max(place - 1, 0)][1]
    (x0, y0), (x1, y1) = points[place - 1 : place + 1]
    slope = (y1 - y0) / (x1 - x0)
    return (x0, slope, y0) if y0 < y1 else (x1, slope, y1)


def _cells(
    shapes: list[list[Point]], low: float, high: float, precision: Precision
) -> list[tuple[float, dict[int, Line]]] | None:
    """Where each cell begins, and the lines of the terms in it. A vertical edge is a cell too."""
    stops = sorted({low, high, *(x for points in shapes for x, _ in points if low < x < high)})
    reaches = [
        slice(
            0 if points[0][1] else bisect_left(stops, points[0][0]),
            len(stops) if points[-1][1] else bisect_right(stops, points[-1][0]),
        )
        for points in shapes
    ]
    if sum(reach.stop - reach.start for reach in reaches) > _MOST_OVERLAP * len(stops):
        return None
    exact: list[dict[int, float]] = [{} for _ in stops]
    for term, (points, reach) in enumerate(zip(shapes, reaches, strict=True)):
        within = np.array(stops[reach])
        found = polyline(ARRAYS, points, within) + np.zeros(len(within))
        for heights, height in zip(exact[reach], found.tolist(), strict=True):
            heights[term] = height
    cells: list[tuple[float, dict[int, Line]]] = []
    for stop, heights in zip(stops, exact, strict=True):
        lines = {t: _line_after(shapes[t], stop) for t in heights} if stop < high else cells[-1][1]
        reached = {t: base + slope * (stop - origin) for t, (origin, slope, base) in lines.items()}
        if any(abs(reached.get(t, 0.0) - heights.get(t, 0.0)) > 1e-12 for t in reached | heights):
            cells.append((stop, {term: (0.0, 0.0, height) for term, height in heights.items()}))
            stop = precision.after(stop)
        if stop < high:
            cells.append((stop, lines))
    return [(at, {t: line for t, line in lines.items() if line != _NOTHING}) for at, lines in cells]


def _axis(scene: Scene, variable: str, terms: list[str]) -> _Axis | None:
    if categories := scene.variables[variable].categories:
        return _Axis(variable, list(categories), [], [])
    shapes = [points for term in terms if (points := corners(scene.definitions[variable, term]))]
    if len(shapes) < max(len(terms), 2):
        return None
    cells = _cells(shapes, *bounds_of(scene.values[variable]), scene.b.precision)
    if cells is None:
        return None
    spans: list[list[int]] = [[] for _ in terms]
    for place, (_, lines) in enumerate(cells):
        for term in lines:
            spans[term].append(place)
    ends = [(span[0], span[-1]) if span else (len(cells), len(cells)) for span in spans]
    order = sorted(range(len(terms)), key=ends.__getitem__)
    ranks = {term: rank for rank, term in enumerate(order)}
    rows: list[tuple[float, ...]] = []
    for _, lines in cells:
        raised = [ranks[term] for term in lines]
        first = min([*raised, len(terms) - 2])
        if raised and max(raised) > first + 1:
            return None
        (origin, slope, base), upper = (lines.get(t, _NOTHING) for t in order[first : first + 2])
        rows.append((first, origin, 0.0 - slope, base, *upper))
    return _Axis(variable, [terms[term] for term in order], [stop for stop, _ in cells[1:]], rows)


def _corner(firing: Firing) -> dict[str, str] | None:
    """The term of each variable, if the rule is a plain conjunction."""
    condition = firing.rule.condition
    if firing.operators.conjunction not in ("min", "product") or firing.conclusion.degree_hedges:
        return None
    tests = condition.operands if isinstance(condition, And) else (condition,)
    corner = {
        test.variable: test.term
        for test in tests
        if isinstance(test, Is)
        and test.term is not None
        and not (test.hedges or test.by_activation)
    }
    return corner if len(corner) == len(tests) else None


def fire_grids(
    scene: Scene, firings: Sequence[Firing], sink: Callable[[Num, Num], None], tallied: bool
) -> list[Firing]:
    """Fires the rules that form grids worth a table, and returns the others."""
    grids: dict[tuple[tuple[str, ...], str], dict[tuple[str, ...], Firing]] = defaultdict(dict)
    for firing in firings:
        if corner := _corner(firing):
            variables = scene.as_declared(corner)
            key = tuple(corner[name] for name in variables)
            grids[variables, firing.operators.conjunction].setdefault(key, firing)
    fired: set[int] = set()
    for (variables, norm), grid in grids.items():
        if len(grid) < _FEWEST_RULES or len(variables) > _MOST_AXES:
            continue
        axes = [
            axis
            for name, terms in zip(variables, zip(*grid, strict=True), strict=True)
            if isinstance(scene.values[name], Value)
            and (axis := _axis(scene, name, list(dict.fromkeys(terms))))
        ]
        if len(axes) == len(variables) and _pays(scene, axes, len(grid), tallied):
            _fire_grid(scene, axes, norm, grid, sink)
            fired |= {id(firing) for firing in grid.values()}
    return [firing for firing in firings if id(firing) not in fired]


def _pays(scene: Scene, axes: list[_Axis], rules: int, tallied: bool) -> bool:
    machine = scene.b.machine
    sizes = [len(axis.terms) for axis in axes]
    corner_count = 2 ** sum(bool(axis.cells) for axis in axes)
    by_cell = len(axes) * (3 * machine.lookup_cost + 8)
    by_cell += corner_count * (2 + machine.lookup_cost + machine.update_cost * tallied)
    by_rule = 6 * sum(sizes) + rules * (2 if scene.b.can_unroll(rules * 3) else len(axes) + 3)
    return by_cell < by_rule and math.prod(sizes) <= _SPARSEST * rules


def _locate(scene: Scene, axis: _Axis) -> tuple[Num, list[Num]]:
    """The first term that the input may belong to, and the degrees of it and the next."""
    b, name, x = scene.b, axis.variable, scene.values[axis.variable]
    if not axis.cells:
        return b.call("truncate", b.clamp(x, 0.0, len(axis.terms) - 1.0)), [1.0]
    b.note(f"The two terms that {name} lies between, and how well it fits each", heading=True)
    cell = b.named(search(b, f"{name} stops", axis.stops, x), f"{name} cell")
    rows = Rows(f"{name} cells", "term right fall floor left rise base", axis.cells)
    first, right, fall, floor, left, rise, base = rows.at(b, cell)
    lower = b.named(b.within((right - x) * fall + floor, 0.0, 1.0), f"{name} lower")
    upper = b.named(b.within((x - left) * rise + base, 0.0, 1.0), f"{name} upper")
    return first, [lower, upper]


def _fire_grid(
    scene: Scene,
    axes: list[_Axis],
    norm: str,
    grid: dict[tuple[str, ...], Firing],
    sink: Callable[[Num, Num], None],
) -> None:
    b, scale = scene.b, Linear(scene.b)
    sizes = [len(axis.terms) for axis in axes]
    strides = [math.prod(sizes[place + 1 :]) for place in range(len(axes))]
    offsets = [
        {term: place * stride for place, term in enumerate(axis.terms)}
        for axis, stride in zip(axes, strides, strict=True)
    ]
    empty_cell = next(iter(grid.values())).entry, 0.0  # any entry will do, with no weight
    table = [empty_cell] * math.prod(sizes)
    for corner, firing in grid.items():
        place = sum(offset[term] for offset, term in zip(offsets, corner, strict=True))
        table[place] = firing.entry, float(firing.rule.weight)
    rows = Rows("grid", "entry weight", table)
    located = [_locate(scene, axis) for axis in axes]
    b.note(f"Of {len(grid)} rules, only those at the corners of this cell can fire", heading=True)
    origin = sum(first * stride for (first, _), stride in zip(located, strides, strict=True))
    sides = [(degrees, stride) for (_, degrees), stride in zip(located, strides, strict=True)]
    sides = [side for side in sides if len(side[0]) == 2]

    def visit(depth: int, base: Num, offset: int, strength: Num) -> None:
        if depth == len(sides):
            entry, weight = rows.at(b, b.hint(base + offset, "corner"))
            sink(entry, b.hint(strength * weight, "strength"))
            return
        (lower, upper), stride = sides[depth]
        left = len(sides) - depth
        if left <= 2 or (left <= _UNROLLED_AXES and b.can_unroll(6 * 2**left)):
            for side, degree in enumerate((lower, upper)):
                joined = b.hint(scale.both(norm, strength, degree), "strength")
                visit(depth + 1, base, offset + side * stride, joined)
        else:
            with b.loop("side", 2) as side:
                joined = b.hint(
                    scale.both(norm, strength, b.where(side > 0, upper, lower)), "strength"
                )
                visit(depth + 1, b.hint(base + side * stride, "cell"), offset, joined)

    visit(0, b.named(origin, "cell"), 0, 1.0)

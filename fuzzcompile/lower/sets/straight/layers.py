"""The centroid of straight sets under min implication, with no sampling.

The area of a straight figure below a level is a quadratic in that level, piece by piece, and its
moment a cubic. Under sum aggregation the figures are the sets. Under max they are either the sets
less their overlaps, where few overlap, or else the faces.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, groupby

import numpy as np

from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.faces import Members, face_levels, faces
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import NOISE, Cells, Floats, tidy
from fuzzcompile.model.arithmetic import Num

_MOST_OVERLAPPING = 4
_MOST_FOR_FACES = 10  # sets over one place; past that, following the outline is quicker
_MOST_PAIRS = 100_000  # of a level and an edge, in memory at once
_WORK = 14  # steps for one slab

_FIELDS = "floor depth area_1 area_2 moment_1 moment_2 moment_3"


@dataclass(frozen=True, slots=True)
class Slab:
    """Filled to h above its floor: area a1 h + a2 h^2, and moment m1 h + m2 h^2 + m3 h^3."""

    floor: float
    depth: float
    coefficients: tuple[float, ...]  # a1, a2, m1, m2, m3

    def row(self) -> tuple[float, ...]:
        return self.floor, self.depth, *self.coefficients


def _coefficients(edges: Floats, floor: Floats, ceiling: Floats) -> Floats:
    x0, x1, y0, y1, sign = edges.T
    middle = (floor + ceiling) / 2
    whole, cut = np.minimum(y0, y1) > middle, (y0 > middle) != (y1 > middle)
    run = np.divide(x1 - x0, y1 - y0, out=np.zeros_like(x0), where=y1 != y0)
    # The part of an edge above the level has one fixed end, and one that moves with the level.
    moving, rising = x0 + (floor - y0) * run, y1 > y0
    start, end = np.where(cut & rising, moving, x0), np.where(cut & ~rising, moving, x1)
    speed = np.where(cut, abs(run), 0.0)
    terms = (
        end - start,
        -speed / 2,
        (end - start) * (end + start) / 2,
        -speed * moving / 2,
        -speed * run / 6,
    )
    return np.column_stack([np.where(whole | cut, term, 0.0) @ sign for term in terms])


def _slabs(edges: Floats, width: float) -> list[Slab]:
    """The figure under the edges of sign 1 and above those of sign -1; rows: x0 x1 y0 y1 sign."""
    knots = np.unique([0.0, *edges[:, 2], *edges[:, 3]])
    knots = knots[np.r_[True, np.diff(knots) > NOISE]]
    floor, ceiling = knots[:-1, None], knots[1:, None]
    parts = 1 + len(knots) * len(edges) // _MOST_PAIRS
    blocks = zip(np.array_split(floor, parts), np.array_split(ceiling, parts), strict=True)
    table = np.concatenate([_coefficients(edges, *block) for block in blocks])
    scales = np.array([width, width, width**2, width**2, width**2])
    slabs: list[list[Num]] = []
    for low, high, row in zip(knots[:-1], knots[1:], table, strict=True):
        if slabs and slabs[-1][1] == low and _continues(slabs[-1], row, scales):
            slabs[-1][1] = high
        elif (abs(row) > NOISE * scales).any():
            slabs.append([low, high, row])
    return [
        Slab(tidy(low, 1), tidy(high - low, 1), tuple(map(tidy, row, scales)))
        for low, high, row in slabs
    ]


def _continues(below: list[Num], above: Floats, scales: Floats) -> bool:
    low, high, (a1, a2, m1, m2, m3) = below
    h = high - low
    carried = (a1 + 2 * a2 * h, a2, m1 + h * (2 * m2 + 3 * m3 * h), m2 + 3 * m3 * h, m3)
    return bool((abs(above - carried) < 1e-12 * scales).all())


def _edges(cells: Cells, columns: slice, left: Floats, right: Floats, sign: float) -> Floats:
    x0, x1 = cells.edges[:-1][columns], cells.edges[1:][columns]
    edges = np.column_stack([x0, x1, left[columns], right[columns], np.full(len(x0), sign)])
    kept: Floats = edges[(edges[:, 2] > 0) | (edges[:, 3] > 0)]
    return kept


def _overlap(cells: Cells, members: Members, width: float) -> list[Slab]:
    """What lies under all of the members; negative for an even number of them."""
    left, right = cells.left[list(members)].min(axis=0), cells.right[list(members)].min(axis=0)
    return _slabs(_edges(cells, slice(None), left, right, (-1) ** (len(members) + 1)), width)


def _overlaps(cells: Cells, width: float) -> dict[Members, list[Slab]] | None:
    groups = {tuple(np.flatnonzero(column).tolist()) for column in cells.raised.T}
    if max(map(len, groups)) > _MOST_OVERLAPPING:
        return None
    subsets = {s for g in groups for size in range(len(g)) for s in combinations(g, size + 1)}
    return {members: _overlap(cells, members, width) for members in sorted(subsets)}


def _face_slabs(cells: Cells, width: float) -> dict[Members, list[Slab]]:
    found = {}
    for members, strips in faces(cells.left + cells.right).items():
        edges = [
            _edges(
                cells, slice(strip.start, strip.stop), cells.left[curve], cells.right[curve], sign
            )
            for strip in strips
            for curve, sign in ((strip.upper, 1), (strip.lower, -1))
            if curve is not None
        ]
        found[members] = _slabs(np.concatenate(edges), width)
    return found


def _size(figures: dict[Members, list[Slab]]) -> int:
    return sum(map(len, figures.values()))


def centroid_by_layers(fired: Fired) -> Answer | None:
    if not (fired.uses("min", "max") or fired.uses("min", "sum")) or fired.cells is None:
        return None
    if fired.aggregation == "max" and fired.cells.raised.sum(axis=0).max() > _MOST_FOR_FACES:
        return None
    b, width = fired.b, fired.universe.width
    area, moment = Total(b, "area"), Total(b, "moment")

    def fill(level: Num, row: tuple[Num, ...]) -> None:
        floor, depth, a1, a2, m1, m2, m3 = row
        h = b.hint(b.minimum(b.maximum(b.hint(level - floor, "h"), 0.0), depth), "h")
        area.add(h * (a1 + h * a2))
        moment.add(h * (m1 + h * (m2 + h * m3)))

    origin = fired.universe.origin
    fired.announce("Centroid of {name}: the exact area and moment of the cut sets")
    if fired.aggregation == "sum":
        own = [_overlap(fired.cells, (shape,), width) for shape in range(len(fired.sets))]
        rows = [
            (n, *slab.row()) for n, entry in enumerate(fired.entries) for slab in own[entry.shape]
        ]
        _fill_rows(fired, rows, fired.level, fill)
    else:
        cells = fired.cells.uncrossed()
        overlaps = _overlaps(cells, width)
        if overlaps is not None and b.can_unroll(_size(overlaps) * _WORK):
            for level, slab in _unrolled_overlaps(fired, overlaps):
                fill(level, slab.row())
        else:
            by_face = {members: s for members, s in _face_slabs(cells, width).items() if s}
            tops, places = face_levels(fired, list(by_face), fired.level, 0.0)
            rows = [(places[face], *slab.row()) for face in by_face for slab in by_face[face]]
            _fill_rows(fired, rows, tops.__getitem__, fill)
    b.note("", heading=True)
    return Answer.mean(b, moment.value, area.value, origin)


def _fill_rows(
    fired: Fired,
    rows: list[tuple[Num, ...]],
    level_of: Callable[[Num], Num],
    fill: Callable[[Num, tuple[Num, ...]], None],
) -> None:
    for place, *row in fired.rows("slabs", f"place {_FIELDS}", rows).each(fired.b, _WORK, "slab"):
        level = fired.b.hint(level_of(place), "level")
        with fired.b.guard(level > row[0], _WORK):
            fill(level, tuple(row))


def _unrolled_overlaps(
    fired: Fired, overlaps: dict[Members, list[Slab]]
) -> Iterator[tuple[Num, Slab]]:
    """An overlap is filled to the least of its levels, so one zero level skips many."""
    b = fired.b
    for first, group in groupby(overlaps.items(), lambda item: item[0][0]):
        with b.guard(fired.level(first) > 0.0, _WORK):
            for members, slabs in group:
                levels = [fired.level(member) for member in members]
                names = " and ".join(fired.sets[member].name for member in members)
                verb = "Less the overlap of" if len(members) % 2 == 0 else "Plus the overlap of"
                b.note(f"{verb} {names}" if members[1:] else f"Under {names}")
                with b.guard(reduce(lambda a, c: a & (c > 0.0), levels[1:], True), _WORK):
                    level = b.hint(b.minimum(*levels), "h")
                    for slab in slabs:
                        with b.guard(level > slab.floor if slab.floor else True, _WORK):
                            yield level, slab

"""Mean, smallest and largest of maxima under max aggregation, from one cut of the strongest sets.

Each set is split at its valleys into humps, so that a cut of a hump is one interval.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from fuzzcompile.kernel.sorting import in_order
from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    FuzzySet,
    Universe,
    sample,
    straight_cells,
    turning_points,
)
from fuzzcompile.model import Shape
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.operators import T_NORMS
from fuzzcompile.model.shapes import Point
from fuzzcompile.model.terms import curve, polyline

_MOST_SORTED = 12
_WORK = 16

Cut = tuple[Num, Num, Num]
"""Whether a stretch is among the highest, and its ends."""


@dataclass(frozen=True, slots=True)
class Hump:
    entry: int
    set: FuzzySet
    implication: str
    height: float
    core: tuple[float, float]
    rise: list[Point]  # from the left foot to the core
    fall: list[Point]  # from the right foot to the core


def _outline(fuzzy_set: FuzzySet, universe: Universe) -> list[Point]:
    """Points between which the set is monotone, with both ends of any vertical edge."""
    x = turning_points(fuzzy_set, universe)
    at = sample([fuzzy_set], universe, x)[0]
    if cells := straight_cells([fuzzy_set], universe):
        before, after = np.r_[at[0], cells.right[0]], np.r_[cells.left[0], at[-1]]
    else:
        sides = (np.clip(x + step, *universe.ends) for step in (-universe.grain, universe.grain))
        near = (sample([fuzzy_set], universe, side)[0] for side in sides)
        before, after = (np.where(abs(y - at) > 1e-2, y, at) for y in near)
    columns = np.column_stack([x, before, at, after]).tolist()
    if cells:  # the same corner, reached from either side, may differ in the last digit
        columns = [[x, *(round(y, 15) for y in ys)] for x, *ys in columns]
    return [point for point, _ in groupby((x, y) for x, *ys in columns for y in ys)]


def humps_of(fired: Fired, entry: int) -> Iterator[Hump]:
    fuzzy_set, universe = fired.sets[fired.entries[entry].shape], fired.universe
    points = _outline(fuzzy_set, universe)
    parts, falling = [points[:1]], False
    for before, point in pairwise(points):
        if falling and point[1] > before[1]:
            parts.append([before])
        falling = point[1] < before[1] or (falling and point[1] == before[1])
        parts[-1].append(point)
    for part in parts:
        height = max(y for _, y in part)
        tops = [place for place, (_, y) in enumerate(part) if y == height]
        core = part[tops[0]][0], part[tops[-1]][0]
        if _has_formula_cut(fuzzy_set):  # rounding makes a flat-topped curve look level
            with np.errstate(all="ignore"):
                left, right = _formula_cut(ARRAYS, fuzzy_set, universe, np.float64(math.inf))
            core = float(min(left, part[-1][0])), float(max(right, part[0][0]))
        if height > 0:
            rise, fall = part[: tops[0] + 1], part[tops[-1] :][::-1]
            yield Hump(entry, fuzzy_set, fired.entries[entry].implication, height, core, rise, fall)


def _has_formula_cut(fuzzy_set: FuzzySet) -> bool:
    kind = curve(fuzzy_set.definition)
    return bool(kind and kind.cut and not fuzzy_set.hedges)


def _formula_cut(m: Arithmetic, fuzzy_set: FuzzySet, universe: Universe, level: Num) -> list[Num]:
    shape, kind = fuzzy_set.definition, curve(fuzzy_set.definition)
    assert isinstance(shape, Shape) and kind and kind.cut
    share = m.minimum(m.maximum(level / shape.height, m.tiny), 1.0)
    return [
        m.minimum(m.maximum(end, universe.low), universe.high) - universe.origin
        for end in kind.cut(m, share, *shape.parameters)
    ]


def _straight_cut(m: Arithmetic, hump: Hump, level: Num) -> list[Num]:
    # A level stretch on a flank counts from its outer end, and `polyline` takes the top of an edge.
    left = -polyline(m, [(y, -x) for x, y in hump.rise], level)
    return [left, polyline(m, [(y, x) for x, y in hump.fall], level)]


def _halved_cut(fired: Fired, hump: Hump, level: Num) -> list[Num]:
    b, ends = fired.b, []
    for flank in (hump.rise, hump.fall):
        outside, inside = (b.variable(n, flank[i][0]) for n, i in (("outside", 0), ("inside", -1)))
        with b.loop("halving", 40 if flank[1:] else 0):
            x = b.hint((b.load(outside) + b.load(inside)) * 0.5, "x")
            at = b.within(x + fired.universe.origin, fired.universe.low, fired.universe.high)
            reached = b.hint(hump.set.height(b, at) >= level, "reached")
            b.store(inside, b.where(reached, x, b.load(inside)))
            b.store(outside, b.where(reached, b.load(outside), x))
        ends.append(b.where(level < hump.height, b.load(inside), flank[-1][0]))
    return ends


def cut_at(fired: Fired, hump: Hump, top: Num) -> list[Num]:
    """Where a hump is highest. Any implication but min leaves that at its core."""
    b, fuzzy_set = fired.b, hump.set
    if hump.implication != "min":
        return list(hump.core)
    if fuzzy_set.corners:
        return _straight_cut(b, hump, top)
    if _has_formula_cut(fuzzy_set):
        return _formula_cut(b, fuzzy_set, fired.universe, top)
    return _halved_cut(fired, hump, top)


def _always_in_order(fired: Fired, humps: list[Hump]) -> bool:
    """Whether, at every level, both ends of the cuts come in the order of the humps."""
    if "min" not in fired.implications:
        return all(a.core[1] <= c.core[1] for a, c in pairwise(humps))
    if fired.cells is None or fired.implications[1:]:
        return len(humps) == 1
    knots = np.unique([y for hump in humps for _, y in (*hump.rise, *hump.fall)])
    levels = np.r_[knots[1:], knots[:-1] + np.diff(knots) * 1e-9, knots[-1] * 1e-9]
    reach = np.full((2, len(levels)), -np.inf)
    for hump in humps:
        ends = np.array(
            [end + np.zeros_like(levels) for end in _straight_cut(ARRAYS, hump, levels)]
        )
        there = levels <= hump.height
        if (ends < reach - fired.universe.grain)[:, there].any():
            return False
        reach = np.where(there, ends, reach)
    return True


def maxima_by_cuts(fired: Fired) -> Answer | None:
    if fired.aggregation != "max" or "nilpotent_min" in fired.implications:
        return None
    b, kind = fired.b, fired.output.defuzzifier
    humps = [hump for entry in range(len(fired.entries)) for hump in humps_of(fired, entry)]
    humps.sort(key=lambda hump: hump.core)
    ordered = kind != "mean_of_maxima" or not humps or _always_in_order(fired, humps)
    if not humps or not (ordered or len(humps) <= _MOST_SORTED):
        return None
    fired.announce("The {kind} of {name}: cut the strongest sets at their top")
    peaks = [T_NORMS[hump.implication](b, fired.level(hump.entry), hump.height) for hump in humps]
    top = b.named(b.maximum(*(b.hint(peak, "peak") for peak in peaks)), "top")
    enough = b.named(top * (1 - b.precision.tie), "enough")

    def cuts() -> Iterator[Cut]:
        for hump, peak in zip(humps, peaks, strict=True):
            b.note(f"Is {hump.set.name} among the strongest?")
            with b.guard(peak >= enough, _WORK) as strongest:
                left, right = cut_at(fired, hump, top)
                yield b.hint(strongest, "strongest"), b.hint(left, "left"), b.hint(right, "right")

    return of_cuts(fired, cuts() if ordered else _in_order(fired, cuts(), len(humps)), top)


def of_cuts(fired: Fired, cuts: Iterator[Cut], top: Num, apart: float = 0.0) -> Answer:
    """For the mean, cuts come from left to right, and points within the share `apart` are one."""
    b, far, kind = fired.b, fired.universe.far, fired.output.defuzzifier
    if kind == "mean_of_maxima":
        place = _mean(fired, cuts, max(apart, b.precision.fine) * fired.universe.width)
    else:
        sign = 1.0 if kind == "largest_of_maxima" else -1.0
        outermost = Total(b, "outermost", "maximum", -far)
        for strongest, left, right in cuts:
            outermost.add(b.where(strongest, right if sign > 0 else -left, -far))
        place = outermost.value * sign
    return Answer.where(b, top > 0.0, fired.universe.origin + place)


def _in_order(fired: Fired, cuts: Iterator[Cut], count: int) -> Iterator[Cut]:
    """Left and right ends sorted apart from each other cover the same points as before."""
    b, far = fired.b, fired.universe.far
    ends = [[Total(b, name, "maximum", -far) for _ in range(count)] for name in ("left", "right")]
    for place, (strongest, *pair) in enumerate(cuts):
        for side, end in zip(ends, pair, strict=True):
            side[place].add(b.where(strongest, end, -far))
    lefts, rights = (in_order(b, [end.value for end in side]) for side in ends)
    for left, right in zip(lefts, rights, strict=True):
        with b.guard(right > -far, _WORK) as strongest:
            yield strongest, left, right


def _mean(fired: Fired, cuts: Iterator[Cut], apart: float) -> Num:
    """By length where there is any, else over the points; cuts come from left to right."""
    b = fired.b
    reach = Total(b, "reach", "maximum", -fired.universe.far)
    length, moment, count, points = (Total(b, n) for n in ("length", "moment", "count", "points"))
    for strongest, left, right in cuts:
        covered = reach.so_far()
        start = b.hint(b.maximum(left, covered), "start")
        end = b.hint(b.where(strongest, right, covered), "end")
        stretch = b.hint(b.maximum(end - start, 0.0), "stretch")
        length.add(stretch)
        moment.add(stretch * (start + end))
        new = b.hint(b.where(end > covered + apart, 1.0, 0.0), "new")
        count.add(new)
        points.add(new * end)
        reach.add(end)
    b.note("", heading=True)
    # Stretches shorter than this in all are points that rounding has widened.
    spread = length.value > apart
    mass = b.where(spread, length.value * 2.0, count.value)
    return b.quotient(b.where(spread, moment.value, points.value), b.hint(mass, "mass"), 0.0)

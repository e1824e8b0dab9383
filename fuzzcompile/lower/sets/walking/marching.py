"""Walks along any output set from left to right, and hands it over piece by piece.

Straight sets under min or product, with max or a sum, are walked from kink to kink, exactly.
Anything else is walked in steps that shrink until a parabola fits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import Slot
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.scale import Linear
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    Floats,
    corner_heights,
    fine_mesh,
    joints_of,
    sample,
)
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import MAXIMA

_MOST_STEPS = 100_000  # in one cell; only a bound, since every walk ends far sooner


@dataclass(frozen=True, slots=True)
class Piece:
    """A line or parabola through three heights. Where `counts` is false its width is zero."""

    counts: Num
    start: Num
    width: Num
    first: Num
    middle: Num
    last: Num
    peak: Num
    peak_at: Num


def _ends(fired: Fired, edges: Floats) -> tuple[Floats, Floats]:
    """The ends of the cells. For maxima each edge is a cell too: a lone point can be highest."""
    if fired.output.defuzzifier in MAXIMA:
        edges = np.repeat(edges, 2)
    return edges[:-1], edges[1:]


def _walk(fired: Fired, starts: Floats, stops: Floats) -> Iterator[tuple[Num, Num, Num, Slot]]:
    """Runs the caller's body for each cell, with its number, its ends and the walker's position."""
    b = fired.b
    with b.loop("cell", len(starts)) as cell:
        left, right = fired.rows("cells", "left right", list(zip(starts, stops, strict=True))).at(
            b, cell
        )
        yield cell, left, right, b.variable("position", left, fired.universe.ends)


def _lines(fired: Fired, with_points: bool) -> Rows:
    """Every set's line in every cell: its height at the left end, and its slope."""
    cells = fired.cells
    assert cells
    heights, slopes = cells.left.T, ((cells.right - cells.left) / np.diff(cells.edges)).T
    if with_points:
        points = corner_heights(fired.sets, fired.universe)[1].T
        between = np.arange(1, len(points))
        heights = np.insert(points, between, heights, axis=0)
        slopes = np.insert(np.zeros_like(points), between, slopes, axis=0)
    return fired.rows(
        "lines", "height slope", list(zip(heights.ravel(), slopes.ravel(), strict=True))
    )


class _Step:
    """The output set's line just past the walker, and how far it goes before the next kink."""

    def __init__(self, fired: Fired, lines: Rows, cell: Num, walked: Num, room: Num) -> None:
        self.fired, self.b = fired, fired.b
        self.lines, self.cell, self.walked, self.room = lines, cell, walked, room
        self.nudge = self.b.precision.fine / 10 * fired.universe.width
        self.width = self.b.variable("width", room)
        self.height, self.slope = self._joined()
        if fired.aggregation == "max":
            self._stop_where_overtaken()
        elif fired.aggregation == "bounded_sum":
            self._cap()

    def _line(self, shape: Num) -> tuple[Num, Num]:
        height, slope = self.lines.at(self.b, self.cell * len(self.fired.sets) + shape)
        return self.b.hint(self.b.maximum(height + slope * self.walked, 0.0), "height"), slope

    def _stop_where_closed(self, gap: Num, rate: Num) -> None:
        b = self.b
        ahead = b.quotient(b.where(rate < 0.0, -gap, gap), b.call("abs", rate), b.precision.huge)
        kink = (b.hint(ahead, "ahead") > self.nudge) & (ahead < self.room - self.nudge)
        b.store(self.width, b.minimum(b.load(self.width), b.where(kink, ahead, b.precision.huge)))

    def _joined(self) -> tuple[Num, Num]:
        b = self.b
        value, rise = b.variable("value", 0.0), b.variable("rise", 0.0)
        for level, shape, implication in self.fired.each_entry(20):
            height, slope = self._line(shape)
            if implication == "min":
                self._stop_where_closed(level - height, b.where(level > 0.0, slope, 0.0))
                flat = b.hint(height + slope * b.minimum(self.nudge, self.room) >= level, "flat")
                height = b.where(flat, level, b.minimum(height, level))
                slope = b.where(flat | (level <= 0.0), 0.0, slope)
            else:
                height, slope = level * height, level * slope
            if self.fired.aggregation == "max":
                higher = height - b.load(value) > (b.load(rise) - slope) * self.nudge
                b.store(value, b.where(b.hint(higher, "higher"), height, b.load(value)))
                b.store(rise, b.where(higher, slope, b.load(rise)))
            else:
                b.store(value, height, combine="add")
                b.store(rise, slope, combine="add")
        return b.hint(b.load(value), "first"), b.hint(b.load(rise), "gradient")

    def _stop_where_overtaken(self) -> None:
        for level, shape, implication in self.fired.each_entry(20):
            height, slope = self._line(shape)
            if implication == "min":
                self._stop_where_closed(level - self.height, self.slope)
                rate = self.b.where(level > 0.0, self.slope - slope, 0.0)
                self._stop_where_closed(height - self.height, rate)
            else:
                self._stop_where_closed(level * height - self.height, self.slope - level * slope)

    def _cap(self) -> None:
        b = self.b
        self._stop_where_closed(1.0 - self.height, self.slope)
        full = b.hint(self.height + self.slope * self.nudge >= 1.0, "full")
        self.height = b.where(full, 1.0, b.minimum(self.height, 1.0))
        self.slope = b.where(full, 0.0, self.slope)


def exact_pieces(fired: Fired) -> Iterator[Piece]:
    b, cells = fired.b, fired.cells
    assert cells
    starts, stops = _ends(fired, cells.edges)
    lines = _lines(fired, with_points=len(starts) >= len(cells.edges))
    for cell, left, right, position in _walk(fired, starts, stops):
        with b.loop("step", _MOST_STEPS):
            x = b.named(b.load(position), "x")
            room = b.named(right - x, "room")
            step = _Step(fired, lines, cell, b.hint(x - left, "walked"), room)
            first, span = step.height, b.named(b.load(step.width), "span")
            last = b.named(first + step.slope * span, "last")
            closing = b.named(span >= room, "closing")
            # At a kink the next piece starts from the exact height, where `last` may overshoot it.
            ends_higher = closing & (last > first)
            peak, peak_at = b.where(ends_higher, last, first), b.where(ends_higher, right, x)
            counts = (room > 0.0) | (right <= left)
            yield Piece(counts, x, span, first, (first + last) * 0.5, last, peak, peak_at)
            b.store(position, b.where(closing, right, x + span))
            b.leave_if(closing)


def _adaptive_edges(fired: Fired) -> Floats:
    """Turning points, and crossings too: a narrow dip between two cut sets is always at one."""
    universe = fired.universe
    mesh = fine_mesh(fired.sets, universe, 1e-3)
    highest = np.argsort(-sample(fired.sets, universe, mesh), axis=0, kind="stable")[:3]
    crossings = mesh[1:][(highest[:, 1:] != highest[:, :-1]).any(axis=0)]
    turns = joints_of(fired.sets, universe)
    if fired.aggregation == "nilpotent_max":
        # A faint set lifts a narrow stretch beside a peak to 1.
        near = np.outer((-1, 1), universe.width * 8.0 ** -np.arange(2, 7)).ravel()
        turns = np.unique(np.clip([*turns, *(turns[:, None] + near).ravel()], *universe.ends))
    apart = abs(crossings[:, None] - turns).min(axis=1, initial=np.inf) > 1e-4 * universe.width
    return np.unique([*turns, *crossings[apart]])


def _height_at(fired: Fired, x: Num) -> Num:
    b, universe, scale = fired.b, fired.universe, Linear(fired.b)
    at = b.named(
        b.within(
            x + universe.origin, universe.low - universe.width, universe.high + universe.width
        ),
        "at",
    )
    heights = [b.within(fuzzy_set.height(b, at), 0.0, 1.0) for fuzzy_set in fired.sets]
    own = Tally.of(b, "set heights", heights)
    total = Total(b, "height", scale.joining(fired.aggregation))
    for level, shape, implication in fired.each_entry(8):
        total.add(scale.both(implication, level, own[shape]))
    return total.value


def _vertex(b: Builder, first: Num, middle: Num, last: Num) -> tuple[Num, Num]:
    """The highest point of a parabola over 0..1: its height and its place."""
    bend, rise = 4.0 * middle - 2.0 * (first + last), 4.0 * middle - 3.0 * first - last
    t = b.quotient(rise, bend * 2.0, b.where(last > first, 1.0, 0.0))
    t = b.hint(b.clamp(t, 0.0, 1.0), "t")
    return first + t * (rise - t * bend), t


def adaptive_pieces(fired: Fired, tallest: Num) -> Iterator[Piece]:
    """`tallest` is about the set's greatest height, or zero in a first, rough walk to find it."""
    b, universe = fired.b, fired.universe
    fine, farthest = b.precision.fine, max(abs(universe.low), abs(universe.high))
    grain = max(
        universe.grain, 2 * (b.precision.after(farthest) - float(b.precision.number(farthest)))
    )
    for_maxima = fired.output.defuzzifier in MAXIMA
    for _, left, right, position in _walk(fired, *_ends(fired, _adaptive_edges(fired))):
        longest = b.named((right - left) * b.where(tallest > 0.0, 0.25, 1.0), "longest")
        margin = b.named(b.minimum((right - left) * 0.5, grain), "margin")
        stride = b.variable("stride", longest)
        with b.loop("step", _MOST_STEPS):
            x = b.named(b.load(position), "x")
            room = b.named(right - x, "room")
            span = b.named(b.minimum(b.load(stride), room), "span")
            probes = Tally(b, "probes", [f"probe {n}" for n in range(5)])
            with b.loop("quarter", 5) as quarter:
                inside = b.minimum(
                    b.maximum(x + span * (quarter * 0.25), left + margin), right - margin
                )
                probes.update(quarter, "add", _height_at(fired, inside))
            first, early, middle, late, last = (probes[n] for n in range(5))
            misfit = b.maximum(
                b.call("abs", 8.0 * early - (3.0 * first + 6.0 * middle - last)),
                b.call("abs", 8.0 * late - (3.0 * last + 6.0 * middle - first)),
            )
            highest = b.hint(b.maximum(first, early, middle, late, last), "highest")
            vertex, t = _vertex(b, first, middle, last)
            allowed = tallest * max(1e-6, 4 * fine)
            if for_maxima:  # only the neighbourhood of the top has to be exact
                allowed = b.maximum(tallest * fine, (tallest - b.maximum(highest, vertex)) * 0.01)
            else:  # far from zero, the rounding of positions makes every slope rough
                roughness = b.quotient(b.call("abs", last - first), span, 0.0) * (5 * grain)
                misfit = misfit - b.hint(roughness, "roughness")
            fits = (misfit <= allowed) | (span <= 10 * grain) | (tallest <= 0.0)
            closing = b.named(b.named(fits, "fits") & (span >= room), "closing")
            smooth = (misfit <= allowed) & (tallest > 0.0)
            peak, t = b.where(smooth, vertex, highest), b.where(smooth, t, 0.5)
            counts = fits & ((room > 0.0) | (right <= left))
            yield Piece(
                counts, x, b.where(fits, span, 0.0), first, middle, last, peak, x + span * t
            )
            b.store(position, b.where(closing, right, b.where(fits, x + span, x)))
            easy = b.where(misfit * 8.0 <= allowed, 2.0, 1.0)
            b.store(stride, b.minimum(span * b.where(fits, easy, 0.5), longest))
            b.leave_if(closing)

"""Curved sets under a sum, as a sorted list of knots between which the aggregated set is smooth.

The knots are the edges of fixed panels and the places at which levels cut the sets. Where it
matters, the set's turning points and the places at which a bounded sum passes 1 come between them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fuzzcompile.kernel.ir import Slot
from fuzzcompile.kernel.sorting import sort
from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.sets.curved.blending import blender
from fuzzcompile.lower.sets.curved.faint import LOWEST_CUT, can_skip
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    Floats,
    beside_jumps,
    gauss_nodes,
    gauss_rule,
    joints_of,
    sample,
)
from fuzzcompile.lower.sets.maxima import Hump, cut_at, humps_of
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import MAXIMA

_ORDER = 3
_MOST_PANELS = 300
_BESIDE = 1e-4  # of a piece: how far from its ends the slope is taken
_ROUNDS, _ROUNDS_FOR_AREAS = 14, 7  # of halving the stretch that holds a turn
_HALVINGS = 10


def panel_edges(fired: Fired, error: float) -> Floats | None:
    """Panels on which Gauss's rule holds to this share of the area. None if a set jumps."""
    universe, sets = fired.universe, fired.sets
    edges = joints_of(sets, universe)
    if len(beside_jumps(sets, universe, edges)):
        return None
    counts = np.bincount([entry.shape for entry in fired.entries])[:, None]

    def means(edges: Floats, order: int) -> Floats:
        own = sample(sets, universe, gauss_nodes(edges, order)[0])
        if fired.aggregation == "probabilistic_sum":  # with every rule at full strength
            own = np.vstack([own, 1 - np.prod((1 - own) ** counts, axis=0)])
        return own.reshape(len(own), -1, order) @ gauss_rule(order)[1]

    while len(edges) <= _MOST_PANELS:
        sizes, true = np.diff(edges), means(edges, 12)
        whole, peaks = (true @ sizes)[:, None], true.max(axis=1, keepdims=True) + 1e-300
        if fired.implications == ["min"]:  # a cut set has about its level times its width
            whole = whole / peaks * np.maximum(true, LOWEST_CUT)
        split = (abs(means(edges, _ORDER) - true) * sizes > error * whole).any(axis=0)
        split |= sizes > universe.width / (2 * len(sets) + 6)
        if not split.any():
            return edges
        edges = np.sort(np.r_[edges, (edges[:-1] + sizes / 2)[split]])
    return None


@dataclass(frozen=True, slots=True)
class Chain:
    """Places in order, and the set's heights there before any cap."""

    places: Tally
    heights: Tally


class Knots:
    def __init__(self, fired: Fired, edges: Floats) -> None:
        self.fired, self.b, self.edges = fired, fired.b, edges
        self.work = 10 * len(fired.sets) + 3 * len(fired.entries)
        self._blend = blender(fired, capped=False)

    def height(self, x: Num) -> Num:
        b, universe = self.b, self.fired.universe
        at = b.named(b.within(x + universe.origin, universe.low, universe.high), "at")
        own = [b.hint(b.within(s.height(b, at), 0.0, 1.0), s.name) for s in self.fired.sets]
        return self._blend(own)

    def masses(self, start: Num, stop: Num) -> Iterator[tuple[Num, Num]]:
        """Runs the caller's loop body with each of Gauss's places, and the mass there."""
        b, nodes = self.b, np.transpose(gauss_rule(_ORDER)).tolist()
        span = b.hint(stop - start, "span")
        with b.loop("node", _ORDER) as node:
            share, weight = self.fired.rows("gauss", "share weight", nodes).at(b, node)
            x = b.hint(start + span * share, "x")
            height = self.height(x)
            capped = b.minimum(height, 1.0) if self.fired.aggregation == "bounded_sum" else height
            yield x, b.hint(capped * span * weight, "mass")

    def places(self) -> Tally:
        """The panels' edges and the ends of every cut, in order."""
        fired, b, edges = self.fired, self.b, self.edges
        shapes = [entry.shape for entry in fired.entries]
        firsts = map(shapes.index, range(len(fired.sets))) if fired.implications == ["min"] else ()
        humps = [hump for first in firsts for hump in humps_of(fired, first)]
        counts = [shapes.count(shapes[hump.entry]) for hump in humps]
        knots, filled = Tally(b, "knots", ["knot"] * (len(edges) + 2 * sum(counts))), len(edges)
        with b.loop("edge", len(edges)) as edge:
            x = fired.rows("edges", "x", [(x,) for x in edges]).at(b, edge)[0]
            knots.update(edge, "add", x)
        for hump, count in zip(humps, counts, strict=True):
            b.note(f"Where each level cuts {hump.set.name}")
            with b.loop("entry", count) as entry:
                level = fired.level(hump.entry + entry)
                for side, end in enumerate(self._cut(hump, level)):
                    knots.update(
                        filled + 2 * entry + side, "add", b.where(level > 0.0, end, edges[0])
                    )
            filled += 2 * count
        if humps:
            sort(b, knots.array())
        return knots

    def _cut(self, hump: Hump, level: Num) -> list[Num]:
        """For maxima, the ends must be as high as the level, however they are rounded."""
        fired, b, universe = self.fired, self.b, self.fired.universe
        left, right = cut_at(fired, hump, b.minimum(level, hump.height))
        if fired.output.defuzzifier not in MAXIMA:
            return [left, right]
        return [b.clamp(x, *universe.ends) for x in (left + universe.grain, right - universe.grain)]

    def with_turns(self, knots: Tally) -> Chain:
        """With a place in each piece, so that the set only rises or falls between neighbours."""
        b, count = self.b, len(knots)
        chain = Chain(*(Tally(b, name, [name] * (2 * count - 1)) for name in ("places", "heights")))
        known = b.variable("known", 0.0)
        with b.loop("knot", count) as knot:
            x, before = knots[knot], knots[knot - b.where(knot > 0, 1, 0)]
            with b.guard((x > before) | (knot < 1), self.work) as moved:
                b.store(known, b.where(moved, self.height(x), b.load(known)))
            chain.places.update(2 * knot, "add", x)
            chain.heights.update(2 * knot, "add", b.load(known))
        with b.loop("piece", count - 1) as piece:
            start, span = knots[piece], b.hint(knots[piece + 1] - knots[piece], "span")
            first, last = (chain.heights.current(2 * piece + side) for side in (0, 2))
            t, height = b.variable("turn", 0.5, (0.0, 1.0)), b.variable("turn height", first)
            with b.guard(span > 0.0, self.work):
                b.store(height, self.height(start + span * 0.5))
                self._close_in(t, height, start, span, first, last)
            chain.places.update(2 * piece + 1, "add", start + span * b.load(t))
            chain.heights.update(2 * piece + 1, "add", b.load(height))
        return chain

    def _close_in(self, t: Slot, height: Slot, start: Num, span: Num, *ends: Num) -> None:
        """From the middle of a piece to its peak. Under a bounded sum, a dip counts too."""
        b, (first, last), middle = self.b, ends, self.b.load(height)
        beside = Tally(b, "beside", ["beside"] * 2)
        with b.loop("side", 2) as side:
            share = _BESIDE + side * (1 - 2 * _BESIDE)
            beside.update(side, "add", self.height(start + span * share))
        early, late = beside[0], beside[1]
        turns = ((early > first) & (late > last)) | (middle > b.maximum(first, last))
        sign = 1.0
        if self.fired.aggregation == "bounded_sum":
            sign = b.named(b.where(turns, 1.0, -1.0), "sign")
            turns = turns | ((early < first) & (late < last)) | (middle < b.minimum(first, last))

        def consider(share: Num, probe: Num) -> None:
            better = b.named(turns & ((probe - b.load(height)) * sign > 0.0), "better")
            b.store(t, b.where(better, share, b.load(t)))
            b.store(height, b.where(better, probe, b.load(height)))

        turns = b.named(turns & (span > 0.0), "turns")
        with b.guard(turns, 2 * _ROUNDS * self.work, rare=True):
            consider(0.0, first)
            consider(1.0, last)
            reach = b.variable("reach", 0.5)
            rounds = _ROUNDS if self.fired.output.defuzzifier in MAXIMA else _ROUNDS_FOR_AREAS
            with b.loop("round", rounds):
                b.store(reach, b.load(reach) * 0.5)
                centre = b.named(b.load(t), "centre", copy=True)
                with b.loop("side", 2) as side:
                    share = b.clamp(centre + b.load(reach) * (2.0 * side - 1.0), 0.0, 1.0)
                    consider(share, b.named(self.height(start + span * share), "probe"))
                if not can_skip(self.fired):  # as in `_full_at`
                    b.leave_if(b.where(turns, 1.0, 0.0) < 1.0)

    def with_caps(self, chain: Chain) -> Chain:
        """With the place at which the set passes 1 in each piece, or else its end once more."""
        b, count = self.b, len(chain.places)
        capped = Chain(*(Tally(b, name, [name] * (2 * count - 1)) for name in ("joints", "tops")))
        capped.places.update(0, "add", chain.places[0])
        capped.heights.update(0, "add", chain.heights[0])
        with b.loop("piece", count - 1) as piece:
            start, stop = chain.places[piece], chain.places[piece + 1]
            first, last = chain.heights[piece], chain.heights[piece + 1]
            passes = b.named((first - 1.0) * (last - 1.0) < 0.0, "passes")
            joint = b.variable("joint", stop)
            with b.guard(passes, _HALVINGS * self.work, rare=True) as here:
                b.store(joint, b.where(here, self._full_at(start, stop, first, last), stop))
            for step, x, y in ((1, b.load(joint), b.where(passes, 1.0, last)), (2, stop, last)):
                capped.places.update(2 * piece + step, "add", x)
                capped.heights.update(2 * piece + step, "add", y)
        return capped

    def _full_at(self, start: Num, stop: Num, first: Num, last: Num) -> Num:
        b = self.b
        low, high, before, after = [
            b.variable(name, value)
            for name, value in (("low", start), ("high", stop), ("before", first), ("after", last))
        ]
        with b.loop("halving", _HALVINGS):
            x = b.named((b.load(low) + b.load(high)) * 0.5, "x")
            y = b.named(self.height(x), "height")
            early = b.named((y - 1.0) * (first - 1.0) > 0.0, "early")
            for left, right, value in ((low, high, x), (before, after, y)):
                b.store(left, b.where(early, value, b.load(left)))
                b.store(right, b.where(early, b.load(right), value))
            if not can_skip(self.fired):  # few pieces need this, so rows are quicker one by one
                b.leave_if((first - 1.0) * (last - 1.0) >= 0.0)
        lack, excess = (b.call("abs", b.load(slot) - 1.0) for slot in (before, after))
        return b.load(low) + (b.load(high) - b.load(low)) * b.quotient(lack, lack + excess, 0.0)

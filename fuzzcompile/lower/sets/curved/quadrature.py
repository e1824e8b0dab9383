"""Centroids from Gauss quadrature on nodes that are chosen while compiling.

Product with sum needs only each set's own area and moment. Other operators join the sets node by
node, touching only the nodes under a set that fired.
"""

import math
from functools import reduce

import numpy as np

from fuzzcompile.kernel.bounds import hull
from fuzzcompile.kernel.ir import Table
from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.scale import HUGE
from fuzzcompile.lower.sets.curved.blending import MOST_ENTRIES, blender
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    FAINT,
    Floats,
    fine_mesh,
    gauss_nodes,
    gauss_rule,
    joints_of,
    rounded,
    sample,
    tidy,
)
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import S_NORMS, T_NORMS

_SMOOTH_IMPLICATIONS = {"product", "einstein_product"}
_SMOOTH_AGGREGATIONS = {"sum", "probabilistic_sum", "einstein_sum"}
# These bend the set at places that depend on the inputs, but never make it jump or vanish.
_BENDING_IMPLICATIONS = {*_SMOOTH_IMPLICATIONS, "min", "hamacher_product"}
_BENDING_AGGREGATIONS = {*_SMOOTH_AGGREGATIONS, "max", "bounded_sum"}

_ARRAY_COST = 3  # joining into an array of nodes, beside joining in a variable

_DIGITS = 10
_ORDERS = (1, 2, 3, 4, 6, 8)
_ERROR = 1e-7  # of a probe's area, in one panel


def centroid_by_constants(fired: Fired) -> Answer | None:
    if not fired.uses("product", "sum"):
        return None
    b, universe = fired.b, fired.universe
    if cells := fired.cells:
        x, weights = gauss_nodes(cells.edges, 2)
        share = (x.reshape(-1, 2) - cells.edges[:-1, None]) / np.diff(cells.edges)[:, None]
        heights = cells.left[..., None] * (1 - share) + cells.right[..., None] * share
        heights = heights.reshape(len(fired.sets), -1)
    else:
        x, weights = gauss_nodes(fine_mesh(fired.sets, universe, 1e-3), 4)
        heights = sample(fired.sets, universe, x)
    areas, moments = heights @ weights, heights @ (weights * x)
    rows = [
        (n, tidy(a, 0), tidy(m, a * universe.width))
        for n, (a, m) in enumerate(zip(areas, moments, strict=True))
    ]
    fired.announce("Centroid of {name}: each set's own area and moment, scaled by its level")
    area, moment = Total(b, "area"), Total(b, "moment")
    for entry, own_area, own_moment in fired.rows("sets", "entry own_area own_moment", rows).each(
        b, 4
    ):
        level = fired.level(entry)
        area.add(level * own_area)
        moment.add(level * own_moment)
    return Answer.mean(b, moment.value, area.value, universe.origin)


def probes_of(fired: Fired, x: Floats) -> Floats:
    """Output sets as hard to integrate as any that can arise: each alone, and all together."""
    heights = sample(fired.sets, fired.universe, x)
    join = S_NORMS[fired.aggregation]
    probes = list(heights)
    for level in (1.0, 0.3):
        cut = {
            e: T_NORMS[e.implication](ARRAYS, level, heights[e.shape]) for e in set(fired.entries)
        }
        # Hardly more than a few rules fire strongly at once.
        strong = [
            cut[e]
            for e in dict.fromkeys(fired.entries)
            for _ in range(min(fired.entries.count(e), 4))
        ]
        probes += [
            *(cut[e] for e in dict.fromkeys(fired.entries)),
            reduce(lambda a, c: join(ARRAYS, a, c), strong),
        ]
    return np.array(probes)


def is_smooth(fired: Fired) -> bool:
    """Whether the set bends only where its terms do."""
    smooth = set(fired.implications) <= _SMOOTH_IMPLICATIONS
    return smooth and fired.aggregation in _SMOOTH_AGGREGATIONS and not fired.cut_off


def _smooth_nodes(fired: Fired) -> tuple[Floats, Floats]:
    """Between the sets' joints, the lowest order that will do; where none does, halve."""
    universe = fired.universe
    edges = joints_of(fired.sets, universe)
    x, weights = gauss_nodes(edges, 16)
    allowed = _ERROR * (probes_of(fired, x) @ weights)[:, None, None] + 1e-300
    start, end = edges[:-1], edges[1:]
    found = []
    while len(start):

        def integrals(order: int, start: Floats = start, end: Floats = end) -> tuple[Floats, ...]:
            unit, unit_weights = gauss_rule(order)
            width = (end - start)[:, None]
            x, weights = start[:, None] + width * unit, width * unit_weights
            parts = probes_of(fired, x.ravel()).reshape(-1, *x.shape) * weights
            return x, weights, np.stack([parts.sum(-1), (parts * x).sum(-1) / universe.width], -1)

        true, open_panels = integrals(24)[2], np.ones(len(start), bool)
        for order in _ORDERS:
            x, weights, estimate = integrals(order)
            good = (abs(estimate - true) <= allowed).all(axis=(0, 2))
            good |= end - start < 1e3 * universe.grain
            found.append((x[good & open_panels].ravel(), weights[good & open_panels].ravel()))
            open_panels &= ~good
        start, end = start[open_panels], end[open_panels]
        start, end = np.r_[start, (start + end) / 2], np.r_[(start + end) / 2, end]
    x, weights = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return x[np.argsort(x)], weights[np.argsort(x)]


def centroid_by_quadrature(fired: Fired) -> Answer | None:
    b, universe, implications = fired.b, fired.universe, set(fired.implications)
    if not (implications <= _BENDING_IMPLICATIONS and fired.aggregation in _BENDING_AGGREGATIONS):
        return None
    # Only under max and sum is more accuracy promised than these nodes give.
    if fired.piecewise_linear and (b.machine.walks or fired.aggregation != "bounded_sum"):
        return None
    if is_smooth(fired):
        x, weights = _smooth_nodes(fired)
    else:
        # Scaling keeps a tail as faint beside its peak as it is, where a cut may raise it.
        faint = 1e-3 if implications <= _SMOOTH_IMPLICATIONS else FAINT
        x, weights = gauss_nodes(fine_mesh(fired.sets, universe, 3e-4, faint), 2)
    heights = sample(fired.sets, universe, x)
    if implications <= _SMOOTH_IMPLICATIONS:  # a tail stays as faint beside its peak at any level
        heights[heights < 1e-10 * heights.max(axis=1, keepdims=True)] = 0.0
    used = heights.any(axis=0)
    if not used.any():
        return None
    x, weights, heights = x[used], weights[used], heights[:, used]
    fired.announce("Centroid of {name}: join the fired sets at Gauss nodes, then add those up")
    if _node_by_node(fired, heights):
        return _by_rows(fired, np.vstack([weights, weights * x, heights]))
    joined = fired.joined_at(heights, _DIGITS)
    area, moment = Total(b, "area"), Total(b, "moment")
    rows = [
        (rounded(w, _DIGITS), rounded(w * at, _DIGITS)) for at, w in zip(x, weights, strict=True)
    ]
    with b.loop("node", len(rows)) as node:
        weight, lever = fired.rows("nodes", "weight lever", rows).at(b, node)
        height = b.hint(joined[node], "height")
        area.add(height * weight)
        moment.add(height * lever)
    return Answer.mean(b, moment.value, area.value, universe.origin)


def _node_by_node(fired: Fired, heights: Floats) -> bool:
    """Whether to join all entries at each node, or each fired entry at the nodes under its set."""
    machine, count = fired.b.machine, len(fired.entries)
    if not machine.walks:
        plain = fired.aggregation in ("max", "sum", "bounded_sum")
        return plain and "sum_rows" in machine.extra_ops
    share = np.mean(heights[[entry.shape for entry in fired.entries]] > 0)
    if machine.guard_above < math.inf:
        share *= fired.at_once / count
    return count <= MOST_ENTRIES and share * _ARRAY_COST > 1


def _by_rows(fired: Fired, columns: Floats) -> Answer:
    """The same sums over a table with a row for each node: weight, lever and each set's height."""
    b, blend = fired.b, blender(fired)
    fields = ["weight", "lever", *(f"height_{n + 1}" for n in range(len(fired.sets)))]
    cells = tuple(tuple(rounded(cell, _DIGITS) for cell in column) for column in columns)
    if b.machine.walks:
        area, moment = Total(b, "area"), Total(b, "moment")
        rows = fired.rows("nodes", " ".join(fields), list(zip(*cells, strict=True)))
        with b.loop("node", rows.count) as node:
            weight, lever, *own = rows.at(b, node)
            height = blend(own)
            area.add(height * weight)
            moment.add(height * lever)
        return Answer.mean(b, moment.value, area.value, fired.universe.origin)
    table = Table(cells, "real", f"{fired.output.name} nodes", ", ".join(fields))
    weight, lever, *own = (
        b.step("cell", (table, place), "real", hull(column)) for place, column in enumerate(cells)
    )
    height = blend(own)
    sums = (
        b.named(b.step("sum_rows", (table, height * factor), "real", (-HUGE, HUGE)), name)
        for name, factor in (("moment", lever), ("area", weight))
    )
    return Answer.mean(b, next(sums), next(sums), fired.universe.origin)

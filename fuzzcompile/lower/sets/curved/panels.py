"""The bisector of a set without kinks, from a polynomial for its running area in each panel."""

import numpy as np

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.curved.blending import MOST_ENTRIES, blender
from fuzzcompile.lower.sets.curved.halving import bisected
from fuzzcompile.lower.sets.curved.quadrature import is_smooth, probes_of
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import (
    Floats,
    gauss_nodes,
    gauss_rule,
    joints_of,
    sample,
)
from fuzzcompile.model.arithmetic import Num

_ORDER = 7
_MOST_PANELS = 300
_ERRORS = np.array([1e-7, 1e-7, 1e-7, 2e-10])  # of the area, at the end of each quarter of a panel
_TIE = 1e-9
_NODES = gauss_rule(_ORDER)[0]
_POWERS = np.arange(1, _ORDER + 1)
_INTEGRAL = np.linalg.inv(np.vander(_NODES, increasing=True)) / _POWERS[:, None]
"""From heights at the nodes to the running area's coefficients of t, t^2 and so on."""


def _edges(fired: Fired) -> Floats | None:
    """Panels are halved until their polynomials follow every probe."""
    universe = fired.universe
    edges = joints_of(fired.sets, universe)
    x, weights = gauss_nodes(edges, 16)
    allowed = _ERRORS * (probes_of(fired, x) @ weights)[:, None, None] + 1e-300
    quarters = np.linspace(0.0, 1.0, 5)
    unit, unit_weights = gauss_nodes(quarters, _ORDER)
    while len(edges) <= _MOST_PANELS:
        start, width = edges[:-1, None], np.diff(edges)[:, None]
        rough, fine = (
            probes_of(fired, (start + width * t).ravel()).reshape(-1, len(start), len(t)) * width
            for t in (_NODES, unit)
        )
        true = np.cumsum(fine * unit_weights, axis=-1)[..., _ORDER - 1 :: _ORDER]
        fitted = rough @ _INTEGRAL.T @ quarters[1:] ** _POWERS[:, None]
        split = (abs(fitted - true) > allowed).any(axis=(0, 2))
        if not split.any():
            return edges
        edges = np.sort(np.r_[edges, (start + width / 2)[split, 0]])
    return None


def bisector_by_panels(fired: Fired) -> Answer | None:
    b = fired.b
    if not fired.has_room or len(fired.entries) > MOST_ENTRIES:
        return None
    if fired.piecewise_linear or not is_smooth(fired) or (edges := _edges(fired)) is None:
        return None
    fired.announce("Bisector of {name}: in each panel, a polynomial for the running area")
    count, blend = len(edges) - 1, blender(fired)
    panels = fired.rows("panels", "start width", [*zip(edges, [*np.diff(edges), 0.0], strict=True)])
    heights = sample(fired.sets, fired.universe, gauss_nodes(edges, _ORDER)[0])
    nodes = fired.rows(
        "nodes", " ".join(f"height_{n + 1}" for n in range(len(heights))), heights.T.tolist()
    )
    terms = [Tally(b, f"area terms {n}", ["term"] * (count + 1)) for n in range(_ORDER + 1)]
    total = Total(b, "area")
    with b.loop("panel", count) as panel:
        width, joined = panels.at(b, panel)[1], Tally(b, "heights", ["height"] * _ORDER)
        with b.loop("node", _ORDER) as node:
            joined.update(node, "add", blend(nodes.at(b, panel * _ORDER + node)) * width)
        for tally, factors in zip(terms[1:], _INTEGRAL.tolist(), strict=True):
            term = b.hint(sum(joined[n] * factor for n, factor in enumerate(factors)), "term")
            tally.update(panel, "add", term)
            total.add(term)
        terms[0].update(panel + 1, "add", total.so_far())

    def located(spot: Num) -> tuple[Num, Num]:
        panel = b.hint(b.call("truncate", b.within(spot, 0.0, count)), "panel")
        return panel, b.hint(spot - panel, "t")

    def place(spot: Num) -> Num:
        panel, t = located(spot)
        start, width = panels.at(b, panel)
        return start + width * t

    def area_up_to(spot: Num) -> Num:
        (panel, t), area = located(spot), 0.0
        for tally in reversed(terms):
            area = b.hint(tally[panel] + area * t, "area so far")
        return area

    return bisected(fired, total.value, area_up_to, place, edges, _TIE)

"""Maxima of scaled straight sets under a sum or probabilistic sum, with no walk along the set.

Within a cell the sum is a line, and the probabilistic sum is one less a product of lines, which is
log-concave. Either way the set is highest at an edge, and as high midway only if it is level.
"""

import numpy as np

from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import corner_heights
from fuzzcompile.lower.sets.points.masses import Masses

_MOST_LINES = 600  # of all entries in all cells, as each is written out


def maxima_at_edges(fired: Fired) -> Answer | None:
    b, cells, kind = fired.b, fired.cells, fired.output.defuzzifier
    scaled = fired.uses("product", "sum") or fired.uses("product", "probabilistic_sum")
    if cells is None or not scaled or fired.cut_off:
        return None
    if b.machine.walks and cells.raised[[e.shape for e in fired.entries]].sum() > _MOST_LINES:
        return None
    fired.announce("The {kind} of {name}: compare the set at its corners")
    universe = fired.universe
    edges, points = corner_heights(fired.sets, universe)
    # At a vertical edge, the heights just before and just after count too.
    sides = (np.c_[points[:, :1], cells.right], points, np.c_[cells.left, points[:, -1:]])
    heights = [
        b.hint(b.maximum(*(fired.height(side[:, edge].round(15)) for side in sides)), "height")
        for edge in range(len(edges))
    ]
    at_edges = Masses(fired, Tally.of(b, "heights", heights), edges.tolist()).defuzzified(kind)
    if kind != "mean_of_maxima":
        return at_edges
    enough = b.named(b.maximum(*heights) * (1 - b.precision.tie), "enough")
    length = moment = 0.0
    for cell, (start, width) in enumerate(zip(cells.edges[:-1], np.diff(cells.edges), strict=True)):
        level = fired.height((cells.left[:, cell] + cells.right[:, cell]) / 2) >= enough
        length += b.where(level, width, 0.0)
        moment += b.where(level, width * (start + width / 2), 0.0)
    mean = b.where(length > 0.0, universe.origin + b.quotient(moment, length, 0.0), at_edges.value)
    return Answer.where(b, at_edges.fired, mean)

"""The centroid of straight sets under product implication and max aggregation.

In each cell the output set is the upper envelope of a few scaled lines. Scaling does not change
the order in which the lines can come on top from left to right, so no sorting is left for run time.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.geometry import tidy
from fuzzcompile.model.arithmetic import Num

_MOST_LINES = 8

Line = tuple[Num, Num]
"""Heights at the left and right end of a cell."""


def centroid_by_envelope(fired: Fired) -> Answer | None:
    cells = fired.cells
    if not fired.uses("product", "max") or cells is None:
        return None
    b, universe = fired.b, fired.universe
    counts = cells.raised.sum(axis=0)
    if counts.max() > _MOST_LINES:
        return None
    fired.announce("Centroid of {name}: in each cell, the exact area under the highest scaled line")
    area, moment = Total(b, "area"), Total(b, "moment")
    for count in sorted(set(counts.tolist()) - {0}):
        rows = []
        for cell in np.flatnonzero(counts == count):
            left, right = cells.left[:, cell], cells.right[:, cell]
            shapes = sorted(
                np.flatnonzero(cells.raised[:, cell]), key=lambda s: np.arctan2(right[s], left[s])
            )
            start, width = cells.edges[cell], cells.edges[cell + 1] - cells.edges[cell]
            ends = [item for s in shapes for item in (s, left[s], right[s])]
            sizes = [tidy(x, 0) for x in (width / 2, start * width / 2, width * width / 6)]
            rows.append((*sizes, *ends))
        fields = " ".join(f"shape_{n} left_{n} right_{n}" for n in range(count))
        work = 10 * count + 5 * count * (count - 1) * (count > 2)
        for half, lever, sixth, *parts in fired.rows(
            "cells", f"half lever sixth {fields}", rows
        ).each(b, work, "cell"):
            levels = [fired.level(shape) for shape in parts[::3]]
            with b.guard(sum(levels[1:], levels[0]) > 0.0, work):
                lines = [
                    (w * y0, w * y1)
                    for w, y0, y1 in zip(levels, parts[1::3], parts[2::3], strict=True)
                ]
                for doubled, sixfold in _under(b, lines):
                    area.add(half * b.hint(doubled, "twice"))
                    moment.add(lever * doubled + sixth * sixfold)
    b.note("", heading=True)
    return Answer.mean(b, moment.value, area.value, universe.origin)


def _crossing(b: Builder, earlier: Line, later: Line, uncrossed: Num = None) -> tuple[Num, Num]:
    """How far along the cell the later line takes over, and its lead at the right end."""
    lead = b.hint(b.maximum(earlier[0] - later[0], 0.0), "lead")
    lag = b.hint(b.maximum(later[1] - earlier[1], 0.0), "lag")
    if uncrossed is None:  # where the lines meet only at the right end
        uncrossed = b.where(later[0] > earlier[0], 0.0, 1.0)
    return b.hint(b.quotient(lead, b.hint(lead + lag, "gap"), uncrossed), "t"), lag


def _under(b: Builder, lines: Sequence[Line]) -> Iterator[tuple[Num, Num]]:
    """Twice the area and six times the moment of parts of the envelope, in a cell of width 1."""
    if len(lines) <= 2:  # the chord between the highest ends, less the notch at the crossing
        left, right = (b.maximum(*ends) for ends in zip(*lines, strict=True))
        t, lag = _crossing(b, lines[0], lines[1], 1.0) if lines[1:] else (0.0, 0.0)
        notch = b.hint(t * lag, "notch")
        doubled = left + right - notch
        yield doubled, doubled + right - notch * t
        return
    for place, line in enumerate(lines):
        start = b.maximum(0.0, *(_crossing(b, other, line)[0] for other in lines[:place]))
        stop = b.minimum(1.0, *(_crossing(b, line, other)[0] for other in lines[place + 1 :]))
        start, stop = b.hint(start, "start"), b.hint(b.maximum(start, stop), "stop")
        first, last = (line[0] + (line[1] - line[0]) * t for t in (start, stop))
        doubled = (stop - start) * (first + last)
        yield doubled, doubled * (start + stop) + (stop - start) * (first * start + last * stop)

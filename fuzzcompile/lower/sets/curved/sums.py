"""Any defuzzifier of curved sets under a sum, from the pieces between their `knots`."""

from collections.abc import Iterator

import numpy as np

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.curved.blending import MOST_ENTRIES
from fuzzcompile.lower.sets.curved.faint import can_skip, unless_faint
from fuzzcompile.lower.sets.curved.halving import bisected
from fuzzcompile.lower.sets.curved.knots import Knots, panel_edges
from fuzzcompile.lower.sets.curved.quadrature import centroid_by_quadrature
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.maxima import Cut, of_cuts
from fuzzcompile.lower.sets.walking.pieces import by_marching
from fuzzcompile.model.arithmetic import Num

_ERRORS = {"centroid": 1e-6, "bisector": 1e-8}  # of the area, in one panel
_MAXIMA_ERROR = 1e-6
_APART = 1e-4  # of the range: nearer peaks are one


def by_knots(fired: Fired) -> Answer | None:
    kind = fired.output.defuzzifier
    if not fired.has_room or len(fired.entries) > MOST_ENTRIES:
        return None
    if fired.cells or fired.aggregation not in ("sum", "bounded_sum", "probabilistic_sum"):
        return None
    if fired.cut_off or fired.implications not in (["min"], ["product"]):
        return None
    if kind == "centroid" and not _beats_fixed_nodes(fired):
        return None
    if (edges := panel_edges(fired, _ERRORS.get(kind, _MAXIMA_ERROR))) is None:
        return None
    fired.announce("The {kind} of {name}: smooth pieces between sorted knots")
    answer = {"centroid": _centroid, "bisector": _bisector}.get(kind, _maxima)(Knots(fired, edges))
    return unless_faint(
        fired, answer, centroid_by_quadrature if kind == "centroid" else by_marching
    )


def _beats_fixed_nodes(fired: Fired) -> bool:
    """Those are kept for faint rows. Finding where a sum passes 1 takes many branches."""
    if fired.uses("min", "bounded_sum"):
        return fired.b.machine.branches
    return fired.uses("min", "probabilistic_sum") and can_skip(fired)


def _joints(knots: Knots) -> Tally:
    if knots.fired.aggregation != "bounded_sum":
        return knots.places()
    return knots.with_caps(knots.with_turns(knots.places())).places


def _masses(knots: Knots, joints: Tally, piece: Num) -> Iterator[tuple[Num, Num]]:
    start, stop = joints[piece], joints[piece + 1]
    with knots.b.guard(stop > start, 3 * knots.work, rare=True):
        yield from knots.masses(start, stop)


def _centroid(knots: Knots) -> Answer:
    b, joints = knots.b, _joints(knots)
    area, moment = Total(b, "area"), Total(b, "moment")
    with b.loop("piece", len(joints) - 1) as piece:
        for x, mass in _masses(knots, joints, piece):
            area.add(mass)
            moment.add(mass * x)
    return Answer.mean(b, moment.value, area.value, knots.fired.universe.origin)


def _bisector(knots: Knots) -> Answer:
    b, joints = knots.b, _joints(knots)
    count = len(joints) - 1
    total, running = Total(b, "area"), Tally(b, "areas", ["area"] * count)
    with b.loop("piece", count) as piece:
        running.update(piece, "add", total.so_far())
        for _, mass in _masses(knots, joints, piece):
            total.add(mass)

    def piece_at(spot: Num) -> Num:
        return b.hint(b.call("truncate", b.clamp(spot, 0.0, count - 1.0)), "piece")

    def place(spot: Num) -> Num:
        piece = piece_at(spot)
        return joints[piece] + (joints[piece + 1] - joints[piece]) * (spot - piece)

    def area_up_to(spot: Num) -> Num:
        area = Total(b, "area so far", start=running[piece_at(spot)])
        for _, mass in knots.masses(joints[piece_at(spot)], place(spot)):
            area.add(mass)
        return area.value

    widest = np.arange(count + 1) * np.diff(knots.edges).max()
    return bisected(knots.fired, total.value, area_up_to, place, widest, 2 * _ERRORS["bisector"])


def _maxima(knots: Knots) -> Answer:
    fired, b = knots.fired, knots.b
    chain, capped = knots.with_turns(knots.places()), fired.aggregation == "bounded_sum"
    chain = knots.with_caps(chain) if capped else chain
    highest = Total(b, "top", "maximum")
    with b.loop("knot", len(chain.heights)) as knot:
        highest.add(chain.heights[knot])
    top = b.named(b.minimum(highest.value, 1.0) if capped else highest.value, "top")
    enough = b.named(top * (1 - b.precision.fine), "enough")

    def cuts() -> Iterator[Cut]:
        with b.loop("piece", len(chain.places) - 1) as piece:
            first, last = chain.heights[piece], chain.heights[piece + 1]
            with b.guard(b.maximum(first, last) >= enough, 20) as reached:
                start, stop = chain.places[piece], chain.places[piece + 1]
                left = b.hint(b.where(first >= enough, start, stop), "left")
                yield reached, left, b.hint(b.where(last >= enough, stop, start), "right")

    return of_cuts(fired, cuts(), top, _APART)

"""Any defuzzifier of straight sets, from the stretches between the kinks that `kinks` finds."""

from collections.abc import Iterator

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.maxima import Cut, of_cuts
from fuzzcompile.lower.sets.straight.bisector import halfway_cells, unless_in_gap
from fuzzcompile.lower.sets.straight.kinks import Cell, Layout, laid_out
from fuzzcompile.model.arithmetic import Num

_MOST_WRITTEN = 8  # entries in a cell, past which a sum over a table of nodes is shorter
_HALVINGS = 8  # after which a line fits what is left of a curved stretch


def by_kinks(fired: Fired) -> Answer | None:
    if not (layout := laid_out(fired)):
        return None
    kind = fired.output.defuzzifier
    by_rows = "sum_rows" in fired.b.machine.extra_ops and fired.aggregation == "bounded_sum"
    if kind == "centroid" and by_rows and layout.cuts > _MOST_WRITTEN:
        return None
    fired.announce("The {kind} of {name}: in each cell, from kink to kink")
    return {"centroid": _centroid, "bisector": _bisector}.get(kind, _maxima)(layout)


def _centroid(layout: Layout) -> Answer:
    b = layout.fired.b
    area, moment = Total(b, "area"), Total(b, "moment")
    with b.loop("cell", layout.count) as index:
        for cell in layout.raised(index):
            own_area, own_moment = Total(b, "cell area"), Total(b, "cell moment")
            for start, stop in cell.spans():
                for t, mass in cell.masses(start, stop, 1):
                    own_area.add(mass)
                    own_moment.add(mass * t)
            area.add(own_area.value * cell.width)
            moment.add((own_area.value * cell.start + own_moment.value * cell.width) * cell.width)
    return Answer.mean(b, moment.value, area.value, layout.fired.universe.origin)


def _bisector(layout: Layout) -> Answer:
    fired, b = layout.fired, layout.fired.b
    total = Total(b, "area")
    running = Tally(b, "areas", [f"area {n}" for n in range(layout.count + 1)])
    with b.loop("cell", layout.count) as index:
        for cell in layout.raised(index):
            for span in cell.spans():
                total.add(_area(cell, *span) * cell.width)
        running.update(index + 1, "add", total.so_far())
    half = b.named(total.so_far() * 0.5, "half")
    first, last = halfway_cells(fired, running, half)
    b.note("Within that cell, the stretch in which half of the area is reached", True)
    cell = layout.at(first)
    wanted = b.named((half - running[first]) / cell.width, "wanted")
    inside = cell.start + cell.width * _reach(cell, wanted)
    end = cell.start + cell.width
    place = unless_in_gap(fired, inside, end, layout.cells.edges[:-1], first, last)
    return Answer.where(b, half > 0.0, fired.universe.origin + place)


def _area(cell: Cell, start: Num, stop: Num) -> Num:
    area = Total(cell.layout.fired.b, "piece area")
    for _, mass in cell.masses(start, stop, 0):
        area.add(mass)
    return area.value


def _reach(cell: Cell, wanted: Num) -> Num:
    """The share of the cell's width that holds this much area."""
    b = cell.layout.fired.b
    passed = Total(b, "passed")
    low, high, behind = (Total(b, name, "maximum") for name in ("low", "high", "behind"))
    for start, stop in cell.spans():
        before, area = passed.so_far(), _area(cell, start, stop)
        begun = b.hint((before < wanted) & (stop > start), "begun")
        for total, value in ((low, start), (high, stop), (behind, before)):
            total.add(b.where(begun, value, 0.0))
        passed.add(area)
    start, stop, wanted = low.value, high.value, b.named(wanted - behind.value, "wanted")
    if cell.layout.degree > 1:
        start, stop, wanted = _narrowed(cell, start, stop, wanted)
    reach = start
    for part in cell.stretches(start, stop):
        width, mean = part.stop - part.start, (part.first + part.last) * 0.5
        share = b.clamp(b.quotient(wanted, width * mean, 0.0), 0.0, 1.0)
        # In shares of the mean height, so that the squares of faint heights do not underflow.
        first = b.hint(b.clamp(b.quotient(part.first, mean, 1.0), 0.0, 2.0), "first")
        reached = b.call("sqrt", b.maximum(first * first + 4.0 * (1.0 - first) * share, 0.0))
        reach = reach + width * b.quotient(2.0 * share, first + reached, 0.0)
        wanted = wanted - width * mean
    return b.named(reach, "reach")


def _narrowed(cell: Cell, start: Num, stop: Num, wanted: Num) -> tuple[Num, Num, Num]:
    b = cell.layout.fired.b
    low, step, rest = (
        b.variable(name, value)
        for name, value in (("low", start), ("step", stop - start), ("rest", wanted))
    )
    with b.loop("halving", _HALVINGS):
        at, half, lacking = b.load(low), b.hint(b.load(step) * 0.5, "half"), b.load(rest)
        area = _area(cell, at, at + half)
        short = b.named(area < lacking, "short")
        b.store(low, b.where(short, at + half, at))
        b.store(rest, b.where(short, lacking - area, lacking))
        b.store(step, half)
    return b.load(low), b.load(low) + b.load(step), b.load(rest)


def _maxima(layout: Layout) -> Answer:
    """Between kinks the set is a line, or one less a product of lines: highest at an end."""
    fired, b = layout.fired, layout.fired.b
    # A line must reach the level that makes its kink, however the kink's place is rounded.
    margin = 2 * (b.precision.after(1.0) - 1.0)
    kinks = layout.kinks
    size = layout.count * (kinks + 2)
    places, heights, middles = (Tally(b, name, [name] * size) for name in ("at", "ends", "middle"))
    dips = layout.degree > 1 and fired.output.defuzzifier == "mean_of_maxima"
    highest = Total(b, "top", "maximum")
    with b.loop("cell", layout.count) as index:
        for cell in layout.raised(index):
            ends = cell.ends()
            with b.loop("kink", kinks + 2) as kink:
                t, slot = b.hint(ends[kink], "t"), b.hint(index * (kinks + 2) + kink, "slot")
                height = cell.height(t, margin)
                places.update(slot, "add", cell.start + cell.width * t)
                heights.update(slot, "add", height)
                highest.add(height)
            with b.loop("piece", kinks + 1) as piece:
                middle = cell.height((ends[piece] + ends[piece + 1]) * 0.5, margin)
                middles.update(index * (kinks + 2) + piece, "add", middle)
    capped = fired.aggregation == "bounded_sum"
    top = b.named(b.minimum(highest.value, 1.0) if capped else highest.value, "top")
    enough = b.named(b.maximum(top * (1 - b.precision.tie), b.precision.least), "enough")

    def cuts() -> Iterator[Cut]:
        with b.loop("cell", layout.count) as index, b.loop("piece", kinks + 1) as piece:
            slot = b.hint(index * (kinks + 2) + piece, "slot")
            first, last = b.hint(heights[slot], "first"), b.hint(heights[slot + 1], "last")
            with b.guard(b.maximum(first, last) >= enough, layout.work) as reached:
                start, stop = b.hint(places[slot], "from"), b.hint(places[slot + 1], "to")
                inner = b.where(first >= enough, start, stop)
                if capped:  # the top may begin or end anywhere on the line
                    lack = b.where(last > first, 1.0 - first, first - 1.0)
                    share = b.clamp(b.quotient(lack, b.call("abs", last - first), 0.0), 0.0, 1.0)
                    inner = start + (stop - start) * share
                left = b.hint(b.where(first >= enough, start, inner), "left")
                right = b.hint(b.where(last >= enough, stop, inner), "right")
                if dips:
                    yield reached, left, b.where(middles[slot] >= enough, right, left)
                yield reached, right if dips else left, right

    return of_cuts(fired, cuts(), top)

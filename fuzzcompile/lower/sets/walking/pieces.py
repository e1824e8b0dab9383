"""Any defuzzifier, from the pieces that `marching` walks along.

The walk is repeated: each round learns what the next one needs, such as the total area.
"""

from collections.abc import Iterator
from typing import Any

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.walking.marching import Piece, adaptive_pieces, exact_pieces
from fuzzcompile.model.arithmetic import Num

_AREA_TIE = 1e-7  # of the whole: what adaptive steps can tell apart


class _State:
    """Variables that start afresh in each round."""

    def __init__(self, b: Builder, **starts: float) -> None:
        self._b, self._starts = b, starts
        self._slots = {name: b.variable(name, start) for name, start in starts.items()}

    def __getitem__(self, name: str) -> Any:
        return self._b.load(self._slots[name])

    def restart(self) -> None:
        for name, start in self._starts.items():
            self._b.store(self._slots[name], start)

    def add(self, name: str, value: Num, combine: str = "add") -> None:
        self._b.store(self._slots[name], value, combine=combine)

    def set_where(self, condition: Num, **values: Num) -> None:
        for name, value in values.items():
            self._b.store(self._slots[name], self._b.where(condition, value, self[name]))


def _rounds(fired: Fired, state: _State, count: int, learned: str) -> Iterator[tuple[Piece, Num]]:
    """Each piece of each round, with what `learned` came to in the round before."""
    b, exact = fired.b, fired.piecewise_linear
    tallest = b.variable("tallest", 0.0)
    with b.loop("round", count + (not exact)):
        known = b.named(state[learned], f"known {learned}")
        scale = b.named(b.load(tallest), "scale")
        state.restart()
        for piece in exact_pieces(fired) if exact else adaptive_pieces(fired, scale):
            # Only the first round sets the scale, so that all later ones take the same steps.
            b.store(tallest, b.where(scale > 0.0, 0.0, piece.peak), combine="maximum")
            yield piece, known


def _area(piece: Piece) -> Num:
    return piece.width * (piece.first + 4.0 * piece.middle + piece.last) * (1 / 6)


def by_marching(fired: Fired) -> Answer:
    kind = fired.output.defuzzifier
    fired.announce("The {kind} of {name}: walk along the set, piece by piece")
    return {"centroid": _centroid, "bisector": _bisector}.get(kind, _maxima)(fired)


def _centroid(fired: Fired) -> Answer:
    state = _State(fired.b, area=0.0, moment=0.0)
    for piece, _ in _rounds(fired, state, 1, "area"):
        area = _area(piece)
        state.add("area", area)
        own = piece.width * piece.width * (2.0 * piece.middle + piece.last) * (1 / 6)
        state.add("moment", area * piece.start + own)
    return Answer.mean(fired.b, state["moment"], state["area"], fired.universe.origin)


def _bisector(fired: Fired) -> Answer:
    b, far = fired.b, fired.universe.far
    tie = b.precision.tie if fired.piecewise_linear else max(_AREA_TIE, 2 * b.precision.tie)
    state = _State(b, area=0.0, gap_start=far, gap_end=-far)
    found = _State(b, wanted=0.0, at=0.0, across=0.0, y0=0.0, y1=0.0, y2=0.0)
    for piece, total in _rounds(fired, state, 2, "area"):
        area = b.named(_area(piece), "piece area")
        wanted = b.named(total * 0.5 - state["area"], "lacking")
        here = b.named((wanted > 0.0) & (wanted <= area), "here")
        found.set_where(here, wanted=wanted, at=piece.start, across=piece.width)
        found.set_where(here, y0=piece.first, y1=piece.middle, y2=piece.last)
        balanced = b.named(piece.counts & (b.call("abs", wanted - area) <= total * tie), "balanced")
        end = piece.start + piece.width
        state.set_where(balanced, gap_start=b.minimum(state["gap_start"], end), gap_end=end)
        state.add("area", area)
    b.note("Close in on the place within the piece at which half of the area is reached", True)
    y0, y1, y2 = found["y0"], found["y1"], found["y2"]
    rise, bend = (4.0 * y1 - 3.0 * y0 - y2) * 0.5, (y0 + y2 - 2.0 * y1) * (2 / 3)
    ends = _State(b, low=0.0, high=1.0)
    with b.loop("halving", 44):
        t = b.named((ends["low"] + ends["high"]) * 0.5, "t")
        reached = found["across"] * t * (y0 + t * (rise + t * bend))
        ends.set_where(reached < found["wanted"], low=t)
        ends.set_where(reached >= found["wanted"], high=t)
    gap = (state["gap_start"] + state["gap_end"]) * 0.5
    place = b.where(state["gap_end"] > -far, gap, found["at"] + found["across"] * ends["low"])
    return Answer.where(b, state["area"] > 0.0, fired.universe.origin + place)


def _maxima(fired: Fired) -> Answer:
    b, far, exact = fired.b, fired.universe.far, fired.piecewise_linear
    width = fired.universe.width
    tie, apart = (
        (b.precision.tie, b.precision.fine * width)
        if exact
        else (b.precision.fine, max(1e-4, b.precision.fine**0.5) * width)
    )
    state = _State(
        b, top=0.0, length=0.0, moment=0.0, count=0.0, points=0.0, smallest=far, largest=-far
    )
    for piece, top in _rounds(fired, state, 2, "top"):
        enough = top * (1 - tie)
        least = b.hint(b.minimum(piece.first, piece.middle, piece.last), "least")
        level = b.named((least >= enough) & (least >= piece.peak * (1 - b.precision.tie)), "level")
        stretch = b.named(b.where(level, piece.width, 0.0), "stretch")
        state.add("length", stretch)
        state.add("moment", stretch * (piece.start + piece.width * 0.5))
        hit = b.named(piece.counts & (piece.peak >= enough), "hit")
        opening = b.named(hit & (state["count"] <= 0.0), "opening")
        new = b.named(opening | (hit & (piece.peak_at > state["largest"] + apart)), "new")
        state.add("count", b.where(new, 1.0, 0.0))
        state.add("points", b.where(new, piece.peak_at, 0.0))
        state.set_where(opening, smallest=b.where(level, piece.start, piece.peak_at))
        state.set_where(hit, largest=b.where(level, piece.start + piece.width, piece.peak_at))
        state.add("top", b.where(piece.counts, piece.peak, 0.0), "maximum")
    spread = (
        state["length"] > (b.precision.fine if exact else max(1e-6, 100 * b.precision.fine)) * width
    )
    mean = b.where(
        spread,
        b.quotient(state["moment"], state["length"], 0.0),
        b.quotient(state["points"], state["count"], 0.0),
    )
    side = fired.output.defuzzifier.removesuffix("_of_maxima")
    place = mean if side == "mean" else state[side]
    return Answer.where(b, state["top"] > 0.0, fired.universe.origin + place)

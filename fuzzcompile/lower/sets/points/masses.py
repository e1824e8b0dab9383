"""Masses at fixed places in, a defuzzified answer out. Singletons and samples both end here."""

from collections.abc import Iterator, Sequence

from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.model.arithmetic import Num


class Masses:
    """`places` are in order. Those given to and by the methods are from the universe's origin."""

    def __init__(
        self, fired: Fired, masses: Tally, places: Sequence[float], weights: Sequence[float] = ()
    ) -> None:
        self.b, self.universe, self._masses = fired.b, fired.universe, masses
        pairs = zip(places, weights or [1.0] * len(places), strict=True)
        rows = [(n, x - self.universe.origin, weight) for n, (x, weight) in enumerate(pairs)]
        self._points = fired.rows("places", "point place weight", rows)
        b = self.b
        total, moment, top = Total(b, "total"), Total(b, "moment"), Total(b, "top", "maximum")
        for mass, place in self.each():
            total.add(mass)
            moment.add(mass * place)
            top.add(mass)
        self.total, self._moment, self._top = total.value, moment.value, top.value

    def each(self) -> Iterator[tuple[Num, Num]]:
        for point, place, weight in self._points.each(self.b, 6, "point"):
            yield self.b.hint(self._masses[point] * weight, "mass"), place

    def running(self) -> Iterator[tuple[Num, Num, Num]]:
        """The mass before each point, its own mass, and its place."""
        running = Total(self.b, "running")
        for mass, place in self.each():
            before = running.so_far()
            running.add(mass)
            yield before, mass, place

    def highest(self) -> Iterator[tuple[Num, Num]]:
        """Whether each point is among the highest, and its place."""
        for mass, place in self.each():
            yield mass >= self._top * (1 - self.b.precision.tie), place

    def among(self, choices: Iterator[tuple[Num, Num]]) -> tuple[Num, Num, Num]:
        """The least, the mean and the greatest of the chosen places."""
        b, far = self.b, self.universe.far
        # Negated, so that both are maxima.
        first, last = Total(b, "first", "maximum", -far), Total(b, "last", "maximum", -far)
        count, chosen_sum = Total(b, "count"), Total(b, "chosen")
        for chosen, place in choices:
            first.add(b.where(chosen, -place, -far))
            last.add(b.where(chosen, place, -far))
            count.add(b.where(chosen, 1.0, 0.0))
            chosen_sum.add(b.where(chosen, place, 0.0))
        return -first.value, b.quotient(chosen_sum.value, count.value, 0.0), last.value

    def at(self, place: Num) -> Answer:
        return Answer.where(self.b, self.total > 0.0, self.universe.origin + place)

    def defuzzified(self, kind: str) -> Answer:
        if kind == "centroid":
            return Answer.mean(self.b, self._moment, self.total, self.universe.origin)
        if kind == "bisector":
            low, high = (
                self.total * (0.5 * (1 - self.b.precision.tie)),
                self.total * (0.5 * (1 + self.b.precision.tie)),
            )
            first, _, last = self.among(
                ((mass > 0.0) & (before <= high) & (before + mass >= low), place)
                for before, mass, place in self.running()
            )
            return self.at((first + last) * 0.5)
        first, mean, last = self.among(self.highest())
        return self.at({"smallest_of_maxima": first, "largest_of_maxima": last}.get(kind, mean))

"""A block with an activation method: all its strengths first, and then which of them count."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.rules import fire
from fuzzcompile.lower.scale import Linear, Logarithmic, Scale
from fuzzcompile.lower.scene import Contest, Firing, Scene, Selection
from fuzzcompile.lower.underflow import may_underflow
from fuzzcompile.model import Activation
from fuzzcompile.model.activation import COMPARISONS, band
from fuzzcompile.model.arithmetic import Num

_WORK = 12  # steps for each rule, in each round


def select(scene: Scene, contest: Contest) -> Selection:
    b, block, activation = scene.b, contest.block, contest.activation
    firings = [
        Firing(contest.first + n, rule, block.operators, plain, n)
        for n, rule in enumerate(block.rules)
        for plain in [replace(rule.conclusions[0], degree_hedges=())]
    ]
    # As logarithms, strengths too faint for a float keep their order and their ratios.
    scale = Logarithmic(b) if may_underflow(scene, firings) else Linear(b)
    strengths = Tally(b, "strengths", [f"rule {f.number}" for f in firings], scale.zero)

    def record(entry: Num, strength: Num) -> None:
        if isinstance(scale, Logarithmic):  # so that zero has one spelling
            strength = b.where(strength > b.precision.never / 2, strength, b.precision.never)
        strengths.update(entry, "maximum", strength)

    fire(scene, scale, firings, record)
    b.note(f"Which of these rules fire, by the method `{activation.method}`", heading=True)
    chooser = _Chooser(scale, strengths, activation, [firing.number for firing in firings])
    if activation.method == "threshold":
        chooser.by_threshold()
    elif activation.method in ("first", "last"):
        chooser.in_order()
    elif activation.method == "proportional":
        chooser.all_above_zero()
        strengths = chooser.shares()
    elif activation.count < len(firings):
        chooser.by_rank()
    else:
        chooser.all_above_zero()
    return Selection(scale, strengths, chooser.kept)


class _Chooser:
    def __init__(
        self, scale: Scale, strengths: Tally, activation: Activation, numbers: list[int]
    ) -> None:
        self.b, self.scale, self.strengths = scale.b, scale, strengths
        self.activation, self.numbers = activation, numbers
        self.low, self.high = map(scale.of, band(activation))
        self.kept = Tally(self.b, "kept", [f"rule {number} fires" for number in numbers])
        self.rounds = activation.count if activation.method in ("highest", "lowest") else 1
        # Decided once, since `kept` cannot become an array while a loop is reading it.
        self.work = 0.0 if self.b.can_unroll(_WORK * len(numbers) * self.rounds) else math.inf
        if self.work:
            self.kept.array()

    def each(self) -> Iterator[tuple[Num, Num]]:
        order = range(len(self.numbers))[:: -1 if self.activation.method == "last" else 1]
        for (place,) in Rows("order", "place", [(n,) for n in order]).each(self.b, self.work):
            yield place, self.b.hint(self.strengths[place], "strength")

    def keep(self, place: Num, condition: Num) -> Num:
        flag = self.b.where(condition, 1.0, 0.0)
        self.kept.update(place, "maximum", flag)
        return flag

    def all_above_zero(self) -> None:
        for place, strength in self.each():
            self.keep(place, strength > self.scale.zero)

    def by_threshold(self) -> None:
        passes = COMPARISONS[self.activation.comparison]
        for place, strength in self.each():
            self.keep(place, passes(strength, self.low, self.high))

    def in_order(self) -> None:
        taken = Total(self.b, "taken")
        for place, strength in self.each():
            reaches = (strength > self.scale.zero) & (strength >= self.low)
            taken.add(self.keep(place, reaches & (taken.so_far() < float(self.activation.count))))

    def by_rank(self) -> None:
        """Each round takes the first of the best that are left."""
        b, sign = self.b, 1.0 if self.activation.method == "highest" else -1.0

        def waiting(place: Num, strength: Num) -> Num:
            return (strength > self.scale.zero) & (self.kept.current(place) < 1.0)

        for _ in Rows("rounds", "round", [(n,) for n in range(self.rounds)]).each(b, self.work):
            best, taken = Total(b, "best", "maximum", b.precision.never), Total(b, "taken")
            for place, strength in self.each():
                best.add(b.where(waiting(place, strength), strength * sign, b.precision.never))
            slack = (
                b.call("abs", best.value) * b.precision.tie
                if isinstance(self.scale, Linear)
                else b.precision.tie
            )
            enough = b.named(best.value - slack, "enough")
            for place, strength in self.each():
                wins = waiting(place, strength) & (strength * sign >= enough)
                taken.add(self.keep(place, wins & (taken.so_far() < 1.0)))

    def shares(self) -> Tally:
        b, scale = self.b, self.scale
        shares = Tally(b, "shares", [f"rule {number} share" for number in self.numbers], scale.zero)
        total = Total(b, "total")
        if isinstance(scale, Linear):
            for _, strength in self.each():
                total.add(strength)
            for place, strength in self.each():
                share = b.quotient(strength, total.value, 0.0)
                shares.update(place, "maximum", b.within(share, 0.0, 1.0))
            return shares
        top = Total(b, "strongest", "maximum", b.precision.never)
        for _, strength in self.each():
            top.add(strength)
        for _, strength in self.each():
            total.add(b.call("exp", b.minimum(strength - top.value, 0.0)))
        log_total = b.named(b.call("log", b.maximum(total.value, 1.0)), "log total")
        for place, strength in self.each():
            shares.update(place, "maximum", b.minimum(strength - top.value - log_total, 0.0))
        return shares

"""An activation method and a block's strengths in; out, those that fire, by their places."""

from collections.abc import Sequence

from fuzzcompile.model import Activation
from fuzzcompile.model.activation import COMPARISONS, band
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.operators import TIE


def selected(activation: Activation, strengths: Sequence[Num]) -> dict[int, Num]:
    method, (low, high) = activation.method, band(activation)
    if method == "threshold":
        passes = COMPARISONS[activation.comparison]
        return {n: each for n, each in enumerate(strengths) if passes(each, low, high)}
    waiting = {n: each for n, each in enumerate(strengths) if each > 0}
    if method == "proportional":
        total = sum(waiting.values())
        return {n: each / total for n, each in waiting.items()}
    if method in ("first", "last"):
        reaching = [(n, each) for n, each in waiting.items() if each >= low]
        return dict((reaching if method == "first" else reaching[::-1])[: activation.count])
    chosen: dict[int, Num] = {}
    while waiting and len(chosen) < activation.count:
        best = (max if method == "highest" else min)(waiting.values())
        place = next(n for n, each in waiting.items() if abs(each - best) <= TIE * best)
        chosen[place] = waiting.pop(place)
    return chosen

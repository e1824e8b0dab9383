"""A compiled model in; out, what each output can reach: values that it takes, and proved limits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.bounding.domain import Domain, is_endless
from fuzzcompile.bounding.outputs import Bounder, Subject
from fuzzcompile.bounding.quantities import Excess, Stray
from fuzzcompile.bounding.search import Search
from fuzzcompile.model import Output
from fuzzcompile.scoring.evaluator import Evaluator

_CLOSE_ENOUGH = 1e-4  # of the range


@dataclass(frozen=True, slots=True)
class Reach:
    """A default counts as an answer. Inputs are taken within their ranges."""

    output: str
    attained: tuple[float, float] | None = None  # the least and greatest answers that were found
    proved: tuple[float, float] | None = None  # no answer lies outside; an end may be infinite
    classes: tuple[str, ...] = ()  # those that were found
    possible_classes: tuple[str, ...] = ()  # any other is proved never to be the answer
    endless: tuple[str, ...] = ()  # inputs that are not clamped, and may take it further


def reach(evaluator: Evaluator, seconds: float = 2.0, *, work: float = math.inf) -> list[Reach]:
    """One for each output. A limit on `work` gives the same result on every machine."""
    model = evaluator.model
    subject = Subject(evaluator, Domain(model.inputs))
    searches = sum(len(output.categories) or 2 for output in model.outputs)
    clock = Clock(seconds)
    # Each takes its share of the time that those before it have left.
    budgets = (Budget(clock.left / to_go, work / searches) for to_go in range(searches, 0, -1))
    return [_reach(subject, output, budgets) for output in model.outputs]


def _reach(subject: Subject, output: Output, budgets: Iterator[Budget]) -> Reach:
    bounder = Bounder(subject, output.name)
    endless = tuple(name for name, v in bounder.plan.inputs.items() if is_endless(v))
    if output.categories:
        found = {
            label: Search(Stray(bounder, [place], 0.0), next(budgets)).below(0.0)
            for place, label in enumerate(output.categories)
        }
        return Reach(
            output.name,
            classes=tuple(label for label, each in found.items() if each.attained > 0),
            possible_classes=tuple(label for label, each in found.items() if each.bound > 0),
            endless=endless,
        )
    gap = _CLOSE_ENOUGH * bounder.span()
    down, up = (
        Search(Excess(bounder, low, high, -math.inf), next(budgets)).within(gap)
        for low, high in ((0.0, math.inf), (-math.inf, 0.0))
    )
    attained = _stretch(down.attained, up.attained)
    return Reach(output.name, attained, _stretch(down.bound, up.bound), endless=endless)


def _stretch(below_zero: float, above_zero: float) -> tuple[float, float] | None:
    return (0.0 - below_zero, above_zero) if -below_zero <= above_zero else None

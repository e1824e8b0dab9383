"""A model in; out, what each output can reach: values that it takes, and proved limits."""

import math
from dataclasses import dataclass
from functools import partial

from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.domain import Domain, finite_range, is_endless
from fuzzcompile.bounding.outputs import Bounder, Subject
from fuzzcompile.bounding.quantities import Excess, Stray
from fuzzcompile.bounding.search import Search
from fuzzcompile.model import Model, Output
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


def reach(model: Model, seconds: float = 2.0, *, work: float = math.inf) -> list[Reach]:
    """One for each output. A limit on `work` gives the same result on every machine."""
    subject = Subject(Evaluator(model), Domain(model.inputs))
    searches = sum(len(output.categories) or 2 for output in model.outputs)
    budget = partial(Budget, seconds / searches, work / searches)
    return [_reach(subject, output, budget) for output in model.outputs]


def _reach(subject: Subject, output: Output, budget: partial[Budget]) -> Reach:
    bounder = Bounder(subject, output.name)
    endless = tuple(name for name, v in bounder.plan.inputs.items() if is_endless(v))
    if output.categories:
        found = {
            label: Search(Stray(bounder, [place], 0.0)).below(0.0, budget())
            for place, label in enumerate(output.categories)
        }
        return Reach(
            output.name,
            classes=tuple(label for label, each in found.items() if each.attained > 0),
            possible_classes=tuple(label for label, each in found.items() if each.bound > 0),
            endless=endless,
        )
    searches = [
        Search(Excess(bounder, *ends, -math.inf)) for ends in ((0, math.inf), (-math.inf, 0))
    ]
    low, high = finite_range(output) or (-searches[0].attained, searches[1].attained)
    gap = _CLOSE_ENOUGH * (high - low) if math.isfinite(high - low) else 0.0
    down, up = (search.within(gap, budget()) for search in searches)
    attained = (
        (0.0 - down.attained, up.attained) if min(down.attained, up.attained) > -math.inf else None
    )
    proved = (0.0 - down.bound, up.bound) if -down.bound <= up.bound else None
    return Reach(output.name, attained, proved, endless=endless)

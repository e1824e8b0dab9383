"""Samples of classes in; out, a classifier of the grid rules with the best performance index."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import quoted, refusal
from fuzzcompile.learning.grid.candidates import Candidate, ranked
from fuzzcompile.learning.grid.finish import Settings, finished, rows_to_score
from fuzzcompile.learning.grid.narration import narrated
from fuzzcompile.learning.grid.partition import Partition, partition
from fuzzcompile.learning.grid.selection import Selection, non_redundant, top
from fuzzcompile.learning.samples import Samples, commonest
from fuzzcompile.model import Conclusion, Model, Rule

_Select = Callable[[Sequence[Candidate], int, Collection[int]], Selection]

_MOST_RULES = 30
_RULE_PRICE = 0.005  # the share of rows that one more rule has to put right


def norfrea(samples: Samples, **options: Any) -> Model:
    """The best rules, with redundant ones traded for others. The options are `Settings`."""
    return _learned(non_redundant, samples, Settings(**options))


def nefclass(samples: Samples, **options: Any) -> Model:
    """The best rules, redundant or not. The options are `Settings`."""
    return _learned(top, samples, Settings(**options))


def _learned(select: _Select, samples: Samples, settings: Settings) -> Model:
    count, trace, progress = settings.rules, settings.trace, settings.progress
    output = replace(samples.output, defuzzifier="strongest", aggregation=None, priors=())
    if not output.categories:
        message = f"this method learns classes, but {quoted(output.name)} is a number"
        raise refusal(message, "`wang-mendel` learns numbers on a grid")
    scored = rows_to_score(samples, settings)
    progress("ranking rules", 0.0)
    grid = partition(scored, settings.labels, to_the_ends=False)
    candidates = ranked(grid, scored.y)
    unordered = {place for place, variable in enumerate(grid.inputs) if variable.categories}
    classes = len(output.categories)
    sizes = [count] if count else range(classes, max(_MOST_RULES, 2 * classes) + 1)
    selections = [select(candidates, size, unordered) for size in sizes]
    selection = _best_value(selections, grid, candidates, scored.y)
    progress("ranking rules", 1.0)

    def rule(candidate: Candidate) -> Rule:
        conclusion = Conclusion(output.name, output.categories[candidate.conclusion])
        return Rule(grid.condition(candidate.cell), (conclusion,))

    if trace:
        for line in narrated(grid, candidates, rule, selection):
            trace(line)
    rules = [rule(candidates[rank]) for rank in selection.rules]
    if not rules:  # no cell has a class that outweighs the others
        label = output.categories[commonest(samples.y)]
        rules = [Rule(None, (Conclusion(output.name, label),))]
    return finished(grid.inputs, output, rules, "min", samples, settings)


def _best_value(
    selections: list[Selection], grid: Partition, candidates: list[Candidate], y: Floats
) -> Selection:
    """The one with the fewest errors before tuning, at a price for each rule."""
    activation = cache(lambda rank: grid.activation(candidates[rank].cell, "min"))

    def cost(selection: Selection) -> float:
        if not selection.rules:
            return 1.0
        fired = np.array([activation(rank) for rank in selection.rules])
        concluded = np.array([candidates[rank].conclusion for rank in selection.rules])
        right = (concluded[fired.argmax(axis=0)] == y) & (fired.max(axis=0) > 0)
        return float(1 - right.mean() + max(_RULE_PRICE, 1.5 / len(y)) * len(selection.rules))

    return min(selections, key=cost)

"""A model in; out, what firing its rules on columns needs to know beforehand."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from fuzzcompile.model import Block, Formula, Model, Output, Rule
from fuzzcompile.model.editing import definitions_of
from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import curve
from fuzzcompile.model.values import term_names

_MOST_CELLS = 4_000_000  # degrees and strengths held at once
_MOST_ROWS = 131_072


class Rulebook:
    def __init__(self, model: Model) -> None:
        self.model, self.variables = model, model.variables
        self.definitions = definitions_of(model)
        tests = [test for rule in model.rules for test in propositions(rule.condition)]
        uses = Counter((test.variable, test.term) for test in tests)
        self.shared = {term for term, count in uses.items() if count > 1}
        self.has_tails = any(curve(self.definitions[key]) for key in self.definitions if uses[key])
        self._activated = {test.variable for test in tests if test.by_activation}

    def blocks(self) -> Iterator[tuple[int, Block]]:
        """Each block, with the place of its first rule among the model's."""
        first = 0
        for block in self.model.blocks:
            yield first, block
            first += len(block.rules)

    @cached_property
    def rows_at_once(self) -> int:
        rivals = sum(4 * len(block.rules) for block in self.model.blocks if block.activation)
        levels = sum(len(term_names(o)) for o in self.model.outputs if o.name in self._activated)
        return min(max(_MOST_CELLS // (1 + len(self.shared) + rivals + levels), 1), _MOST_ROWS)

    @cached_property
    def needs(self) -> dict[str, set[tuple[str, bool]]]:
        """For each output, the variables that it reads, and whether by their activation."""
        found: dict[str, set[tuple[str, bool]]] = {o.name: set() for o in self.model.outputs}
        for block in self.model.blocks:
            rivals = _tested(*block.rules) if block.activation else set()
            for rule in block.rules:
                for conclusion in rule.conclusions:
                    needed = found[conclusion.variable]
                    needed |= rivals or _tested(rule)
                    definition = self.definitions.get((conclusion.variable, conclusion.term))
                    if isinstance(definition, Formula):
                        needed |= {(name.name, False) for name in names(definition.expression)}
        return found


def default_value(output: Output) -> float:
    """As the emitted code gives it: a class's index, a number held to its range, or else NaN."""
    if isinstance(output.default, str):
        return output.categories.index(output.default)
    if output.default is None:
        return math.nan
    low, high = output.range if output.clamped and output.range else (-math.inf, math.inf)
    return float(min(max(output.default, low), high))


def concludes(rule: Rule, output: Output) -> bool:
    return any(conclusion.variable == output.name for conclusion in rule.conclusions)


def _tested(*rules: Rule) -> set[tuple[str, bool]]:
    tests = (test for rule in rules for test in propositions(rule.condition))
    return {(test.variable, test.by_activation) for test in tests if test.term is not None}

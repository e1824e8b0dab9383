"""A model and columns of values in; out, rule by rule, the rows where it fires and how strongly.

No table of rules by rows is ever held. A conjunction goes on only with the rows that it still holds
for, and neighbouring rules share their common opening, so a large grid costs little for each rule.
Callers silence warnings with `np.errstate`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.kernel.precision import DOUBLE
from fuzzcompile.model import And, Block, Conclusion, Condition, Is, Operators, Output, Rule, Shape
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import S_NORMS, T_NORMS, activation_norm, hedged
from fuzzcompile.model.terms import curve, degree
from fuzzcompile.model.values import term_names
from fuzzcompile.scoring.rulebook import Rulebook, concludes
from fuzzcompile.scoring.selection import selected
from fuzzcompile.scoring.truth import truth
from fuzzcompile.scoring.wide import WIDE, Wide, log_of, plain, wide

Rows = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Fired:
    """One rule's part in one output. The arrays follow `rows`, and may still hold zeros."""

    place: int
    rows: Rows
    truth: Num  # of the condition alone
    levels: list[tuple[Conclusion, Num]]  # after the weight, activation method and hedges
    strength: Num  # the highest of the levels


class Firing:
    """`column` gives a variable's values by name: a category is its index, and a gap is NaN.

    With `widely`, degrees and strengths are `Wide` and never underflow.
    """

    def __init__(
        self, book: Rulebook, column: Callable[[str], Floats], size: int, *, widely: bool = False
    ) -> None:
        self.book, self.size, self._column, self._widely = book, size, column, widely
        self._m = WIDE if widely else ARRAYS
        self._ones = self._lifted(np.ones(size))
        self._values: dict[str, Floats] = {}
        self._degrees: dict[tuple[str, str], Num] = {}
        self._levels: dict[str, dict[str, Num]] = {}
        self._totals: dict[str, Num] = {}
        self._missing: dict[str, Flags] = {}

    def values(self, name: str) -> Floats:
        """As the rules see them: after the default, and within the range."""
        if name not in self._values:
            variable, values = self.book.variables[name], self._column(name)
            if not isinstance(variable, Output) and (default := variable.default) is not None:
                number = variable.categories.index(default) if isinstance(default, str) else default
                values = np.where(np.isnan(values), number, values)
            huge = DOUBLE.huge
            limits = variable.range if variable.clamped and variable.range else (-huge, huge)
            self._values[name] = np.clip(values, *limits)
        return self._values[name]

    def missing(self, name: str) -> Flags:
        """The rows that lack something which this output needs."""
        if name not in self._missing:
            gaps = (self.lacks(*needed) for needed in self.book.needs[name])
            self._missing[name] = reduce(np.logical_or, gaps, np.zeros(self.size, bool))
        return self._missing[name]

    def lacks(self, name: str, by_activation: bool) -> Flags:
        """An output for which no rule fired has no value, but its activations can be read."""
        return self.missing(name) if by_activation else np.isnan(self.values(name))

    def degree(self, name: str, term: str, rows: Rows) -> Num:
        if (key := (name, term)) not in self.book.shared:
            return self._degree(name, term, self._at(self.values(name), rows))
        if key not in self._degrees:
            self._degrees[key] = self._degree(name, term, self.values(name))
        return self._at(self._degrees[key], rows)

    def truths(
        self, rules: Iterable[Rule], operators: Operators, rows: Rows
    ) -> Iterator[tuple[Rows, Num]]:
        """For each rule, how true its condition is on some of the rows. It is false on the rest."""
        opening: list[tuple[Condition | None, Rows, Num]] = []
        for rule in rules:
            condition = rule.condition
            operands = condition.operands if isinstance(condition, And) else (condition,)
            left, held = rows, None
            for depth, operand in enumerate(operands):
                if depth >= len(opening) or opening[depth][0] != operand:
                    opening[depth:] = [(operand, *self._narrowed(operand, operators, left, held))]
                _, left, held = opening[depth]
                if not len(left):
                    break
            yield left, held

    def fired(self, output: Output) -> Iterator[Fired]:
        """The rules that conclude an output, on the rows that have all that it needs."""
        complete = np.flatnonzero(~self.missing(output.name))
        for first, block in self.book.blocks():
            places = [place for place, rule in enumerate(block.rules) if concludes(rule, output)]
            weigh = self._contested if block.activation and places else self._uncontested
            for place, (rows, held, strength) in zip(
                places, weigh(block, places, complete), strict=True
            ):
                if len(rows):
                    levels = [
                        (conclusion, hedged(self._m, conclusion.degree_hedges, strength))
                        for conclusion in block.rules[place].conclusions
                        if conclusion.variable == output.name
                    ]
                    highest = self._m.maximum(*(level for _, level in levels))
                    yield Fired(first + place, rows, held, levels, highest)

    def levels(self, output: Output) -> dict[str, Num]:
        """How strongly the rules together conclude each term or class, without priors."""
        if output.name not in self._levels:
            norm = S_NORMS[activation_norm(output)]
            joined = {label: self._zeros() for label in term_names(output)}
            for fired in self.fired(output):
                for conclusion, level in fired.levels:
                    so_far = joined[conclusion.term]
                    so_far[fired.rows] = norm(self._m, self._at(so_far, fired.rows), level)
            self._levels[output.name] = joined
        return self._levels[output.name]

    def total(self, output: Output) -> Num:
        """The sum of the strengths of an output's rules."""
        if output.name not in self._totals:
            total = self._zeros()
            for fired in self.fired(output):
                rows = fired.rows if len(fired.rows) < self.size else slice(None)
                total[rows] += fired.strength
            self._totals[output.name] = total
        return self._totals[output.name]

    def share(self, output: Output, fired: Fired) -> Num:
        """A rule's part of the total, as floats."""
        total = self._at(self.total(output), fired.rows)
        return plain(self._m.quotient(fired.strength, total, 0.0))

    def _uncontested(
        self, block: Block, places: list[int], complete: Rows
    ) -> Iterator[tuple[Rows, Num, Num]]:
        rules = [block.rules[place] for place in places]
        truths = self.truths(rules, block.operators, complete)
        for rule, (rows, held) in zip(rules, truths, strict=True):
            if any("not" in conclusion.degree_hedges for conclusion in rule.conclusions):
                rows, held = complete, self._spread(rows, held)[complete]  # it fires where false
            yield rows, held, held if rule.weight == 1 else held * rule.weight

    def _contested(
        self, block: Block, places: list[int], complete: Rows
    ) -> Iterator[tuple[Rows, Num, Num]]:
        assert block.activation
        truths = [
            self._spread(*each) for each in self.truths(block.rules, block.operators, complete)
        ]
        strengths = [held * rule.weight for held, rule in zip(truths, block.rules, strict=True)]
        kept = selected(block.activation, np.array([log_of(each) for each in strengths]))
        shared = block.activation.method == "proportional"
        whole = sum(strengths, self._zeros()) if shared else self._ones
        for place in places:
            rows = complete[kept[place, complete]]
            yield rows, truths[place][rows], strengths[place][rows] / whole[rows]

    def _narrowed(
        self, operand: Condition | None, operators: Operators, rows: Rows, so_far: Num
    ) -> tuple[Rows, Num]:
        always = self._ones[: len(rows)]
        held = truth(operand, operators, partial(self._tested, rows), always, m=self._m)
        if so_far is not None:
            held = T_NORMS[operators.conjunction](self._m, so_far, held)
        holds = held > 0.0
        if np.count_nonzero(holds) > 0.7 * len(rows):  # picking rows would cost more than it saves
            return rows, held
        picked = holds.nonzero()[0]
        return rows[picked], held[picked]

    def _tested(self, rows: Rows, test: Is) -> Num:
        assert test.term is not None
        if not test.by_activation:
            return self.degree(test.variable, test.term, rows)
        output = self.book.variables[test.variable]
        assert isinstance(output, Output)
        return self._at(self.levels(output)[test.term], rows)

    def _degree(self, name: str, term: str, values: Floats) -> Num:
        if categories := self.book.variables[name].categories:
            return self._lifted((values == categories.index(term)).astype(float))
        shape = self.book.definitions[name, term]
        if self._widely and isinstance(shape, Shape) and (kind := curve(shape)) and kind.log_degree:
            return Wide.exp(kind.log_degree(ARRAYS, values, *shape.parameters)) * shape.height
        return self._lifted(np.broadcast_to(degree(ARRAYS, shape, values), values.shape))

    def _lifted(self, values: Floats) -> Num:
        return wide(values) if self._widely else values

    def _zeros(self) -> Num:
        return self._lifted(np.zeros(self.size))

    def _at(self, values: Num, rows: Rows) -> Num:
        return values if len(rows) == self.size else values[rows]

    def _spread(self, rows: Rows, values: Num) -> Num:
        everywhere = self._zeros()
        everywhere[rows] = values
        return everywhere


def firings(
    book: Rulebook, output: Output, columns: Mapping[str, Floats], size: int
) -> Iterator[tuple[Rows, Firing]]:
    """All rows in parts that fit in memory. Those where floats would underflow are fired widely."""

    def part(rows: Rows, widely: bool) -> Firing:
        return Firing(book, lambda name: columns[name][rows], len(rows), widely=widely)

    # An activation method may pick the faintest rule, however strong the others are.
    picky = book.has_tails and any(block.activation for block in book.model.blocks)
    for start in range(0, size, book.rows_at_once):
        rows = np.arange(start, min(start + book.rows_at_once, size))
        firing = part(rows, picky)
        if book.has_tails and not picky:
            faint = (firing.total(output) < DOUBLE.faint) & ~firing.missing(output.name)
            if faint.any():
                yield rows[faint], part(rows[faint], True)
                rows, firing = rows[~faint], part(rows[~faint], False)
        yield rows, firing

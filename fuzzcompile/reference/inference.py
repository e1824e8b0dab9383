"""A Model and one row in; out, the strength of every rule, and from those each output's value."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Condition,
    Definition,
    Formula,
    Input,
    Is,
    Model,
    Not,
    Operators,
    Or,
    Output,
    Rule,
    Variable,
    terms,
)
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.dependencies import evaluation_order, reads
from fuzzcompile.model.formulas import evaluate, names
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import (
    S_NORMS,
    T_NORMS,
    TIE,
    WEIGHTED_DEFUZZIFIERS,
    activation_norm,
    hedged,
)
from fuzzcompile.model.sampling import sampling_of
from fuzzcompile.model.values import Value
from fuzzcompile.reference.activation import selected
from fuzzcompile.reference.defuzzify import of_points, of_samples, of_set
from fuzzcompile.reference.sets import FiredSet, Union

Wide = np.longdouble


class Firing(NamedTuple):
    conclusion: Conclusion
    strength: Num
    implication: str


class Inference:
    """The evaluation of one row. `verify` overrides the public steps to probe its rounding."""

    def __init__(self, model: Model, row: Sequence[Value]) -> None:
        if len(row) != len(model.inputs):
            raise ValueError(f"expected {len(model.inputs)} inputs, but got {len(row)}")
        self.model = model
        self.variables = model.variables
        self.values = {v.name: _admitted(v, x) for v, x in zip(model.inputs, row, strict=True)}
        self.missing = {name for name, value in self.values.items() if value is None}
        self.fired: dict[str, list[Firing]] = {}
        self._degrees: dict[tuple[str, str], Num] = {}

    def run(self) -> tuple[Value, ...]:
        sources = reads(self.model)
        with np.errstate(all="ignore"):
            for output in evaluation_order(self.model):
                blanks = [name for name in sources[output.name] if self.values[name] is None]
                if any(name in self.missing or self._needs_value(output, name) for name in blanks):
                    self.missing.add(output.name)
                    self.values[output.name] = None
                else:
                    self.fired[output.name] = self._fire(output)
                    self.values[output.name] = self.answer(output)
        return tuple(
            math.nan if self.values[o.name] is None and not o.categories else self.values[o.name]
            for o in self.model.outputs
        )

    def degree(self, m: Arithmetic, definition: Definition, x: Num) -> Num:
        return terms.degree(m, definition, x)

    def answer(self, output: Output) -> Value:
        """The output's value after its default and clamping, or None."""
        value = self._class(output) if output.categories else self._number(output)
        if value is None:
            value = output.default
        return None if _is_blank(value) else _held(output, value)

    def _blocks_for(self, output: Output) -> list[Block]:
        return [b for b in self.model.blocks if any(_about(output, rule) for rule in b.rules)]

    def _needs_value(self, output: Output, source: str) -> bool:
        """Whether `output` reads the crisp value of `source`, and not only its activation."""
        blocks = self._blocks_for(output)
        for rule in (r for b in blocks for r in b.rules if b.activation or _about(output, r)):
            for read in propositions(rule.condition):
                if read.variable == source and read.term is not None and not read.by_activation:
                    return True
            for conclusion in () if output.categories else _about(output, rule):
                formula = _definition(output, conclusion.term)
                if isinstance(formula, Formula) and source in (
                    n.name for n in names(formula.expression)
                ):
                    return True
        return False

    def _fire(self, output: Output) -> list[Firing]:
        fired = []
        for block in self._blocks_for(output):
            rules = [rule for rule in block.rules if block.activation or _about(output, rule)]
            strengths = [self.truth(r.condition, block.operators) * Wide(r.weight) for r in rules]
            firing = dict(enumerate(strengths))
            if block.activation:
                firing = selected(block.activation, strengths)
            for place, weighted in sorted(firing.items()):
                for conclusion in _about(output, rules[place]):
                    strength = Wide(hedged(ARRAYS, conclusion.degree_hedges, weighted))
                    if strength > 0:
                        fired.append(Firing(conclusion, strength, block.operators.implication))
        return fired

    def truth(self, condition: Condition | None, operators: Operators) -> Num:
        match condition:
            case None:
                return Wide(1)
            case Is():
                return hedged(ARRAYS, condition.hedges, self._proposition(condition))
            case Not(operand):
                return hedged(ARRAYS, ("not",), self.truth(operand, operators))
            case And(operands):
                norm = T_NORMS[operators.conjunction]
            case Or(operands):
                norm = S_NORMS[operators.disjunction]
        truths = (self.truth(operand, operators) for operand in operands)
        return reduce(lambda a, b: norm(ARRAYS, a, b), truths)

    def _proposition(self, read: Is) -> Num:
        variable, value = self.variables[read.variable], self.values.get(read.variable)
        if read.term is None:
            return Wide(1)
        if read.by_activation:
            assert isinstance(variable, Output)
            return self._activation(variable, read.term)
        if variable.categories:
            return Wide(value == read.term)
        if (key := (read.variable, read.term)) not in self._degrees:
            definition = _definition(variable, read.term)
            self._degrees[key] = Wide(self.degree(ARRAYS, definition, Wide(value)))
        return self._degrees[key]

    def _activation(self, output: Output, term: str) -> Num:
        strengths = [f.strength for f in self.fired[output.name] if f.conclusion.term == term]
        return _joined(activation_norm(output), strengths)

    def _class(self, output: Output) -> str | None:
        if not self.fired[output.name]:
            return None
        scores = np.array([self._activation(output, label) for label in output.categories])
        if output.defuzzifier == "vote" and output.priors:
            scores += output.priors
        return output.categories[np.argmax(scores >= scores.max() * (1 - TIE))]

    def _number(self, output: Output) -> float | None:
        """None where no rule fires, and NaN where the formula of one that fires is undefined."""
        if not self.fired[output.name]:
            return None
        if output.defuzzifier in WEIGHTED_DEFUZZIFIERS:
            return self._weighted(output)
        if terms.has_only_singletons(output):
            return of_points(output.defuzzifier, self._masses(output, self._sets(output)))
        if sampling := sampling_of(output):
            return of_samples(output.defuzzifier, self.union(output), sampling)
        return of_set(output.defuzzifier, self.union(output))

    def union(self, output: Output) -> Union:
        """The output's aggregated set."""
        assert output.range and output.aggregation
        return Union(self._sets(output), output.aggregation, output.range, self.degree)

    def _sets(self, output: Output) -> list[FiredSet]:
        return [
            FiredSet(_definition(output, c.term), c.hedges, implication, strength)
            for c, strength, implication in self.fired[output.name]
        ]

    def _masses(self, output: Output, sets: list[FiredSet]) -> dict[float, Num]:
        assert output.range and output.aggregation
        shares: dict[float, list[Num]] = {}
        # The points are the whole universe, so `not a` is all the points but a.
        for at in {terms.singleton_position(term.definition) for term in output.terms}:
            if at is not None and output.range[0] <= at <= output.range[1]:
                for fired in sets:
                    height = Wide(self.degree(ARRAYS, fired.definition, Wide(at)))
                    shares.setdefault(at, []).append(fired.implied(ARRAYS, height))
        return {at: _joined(output.aggregation, parts) for at, parts in shares.items()}

    def _weighted(self, output: Output) -> float | None:
        weights = [(f.conclusion.term, f.strength) for f in self.fired[output.name]]
        if output.aggregation:
            weights = [(term, self._activation(output, term)) for term in dict(weights)]
        total = sum(weight * self._concluded(output, term, weight) for term, weight in weights)
        if output.defuzzifier == "weighted_average":
            total /= sum(weight for _, weight in weights)
        return float(total)

    def _concluded(self, output: Output, term: str, strength: Num) -> Num:
        definition = _definition(output, term)
        if isinstance(definition, Formula):
            expression = definition.expression
            values = {n.name: np.float64(self.values[n.name]) for n in names(expression)}
            return evaluate(ARRAYS, expression, values)
        low, high = output.range or (-math.inf, math.inf)
        return terms.inverse(ARRAYS, definition, strength, low, high)


def _about(output: Output, rule: Rule) -> list[Conclusion]:
    return [conclusion for conclusion in rule.conclusions if conclusion.variable == output.name]


def _joined(norm: str, degrees: Sequence[Num]) -> Num:
    return Wide(reduce(lambda a, b: S_NORMS[norm](ARRAYS, a, b), degrees, Wide(0)))


def _definition(variable: Variable, term: str) -> Definition:
    return next(each.definition for each in variable.terms if each.name == term)


def _is_blank(value: Value) -> bool:
    return value is None or (not isinstance(value, str) and math.isnan(value))


def _admitted(variable: Input, value: Value) -> Value:
    if _is_blank(value):
        value = variable.default
    if variable.categories and value is not None and value not in variable.categories:
        known = ", ".join(variable.categories)
        raise ValueError(f"{variable.name} has no category {value!r}; it has {known}")
    return _held(variable, value)


def _held(variable: Variable, value: Value) -> Value:
    if value is None or variable.categories:
        return value
    if variable.clamped and variable.range:
        return float(min(max(float(value), variable.range[0]), variable.range[1]))
    return float(value)

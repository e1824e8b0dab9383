"""A model and rows in; out, one output for all rows, redoing only what an edit touches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.edits import Edits, merged, settings_of
from fuzzcompile.learning.tuning.sampled import POINTS, FiredSet, defuzzified
from fuzzcompile.model import (
    Conclusion,
    Condition,
    Formula,
    Is,
    Model,
    Operators,
    Output,
    Variable,
    terms,
)
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.dependencies import evaluation_order, reads
from fuzzcompile.model.editing import TermKey
from fuzzcompile.model.formulas import evaluate
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import (
    S_NORMS,
    SET_DEFUZZIFIERS,
    TIE,
    activation_norm,
    hedged,
)
from fuzzcompile.model.values import term_names
from fuzzcompile.scoring.rulebook import default_value
from fuzzcompile.scoring.truth import truth

_CALL = 1500  # starting an array operation costs as much as this many elements


class Drawn(NamedTuple):
    """A conclusion, and the place of the rule that draws it."""

    rule: int
    conclusion: Conclusion


@dataclass(slots=True)
class State:
    """Settings, and all that follows from them. Arrays are shared, so never written to."""

    settings: Edits
    values: dict[str, Floats]  # a category is its index, and no answer is NaN
    degrees: dict[TermKey, Floats] = field(default_factory=dict)
    truths: dict[int, Floats] = field(default_factory=dict)
    levels: dict[TermKey, Floats] = field(default_factory=dict)
    concluded: dict[TermKey, Floats] = field(default_factory=dict)
    answered: dict[str, Num] = field(default_factory=dict)  # by rules, rather than by default


def upstream(model: Model, outputs: Iterable[str], short_of: str | None = None) -> set[str]:
    """These outputs, and all the outputs that they need, not going through `short_of`."""
    sources, found = reads(model), set(outputs)
    for output in reversed(evaluation_order(model)):
        if output.name in found:
            found |= {name for name in sources[output.name] if name in sources and name != short_of}
    return found


class Network:
    """Callers silence NumPy's warnings."""

    def __init__(self, model: Model, target: str, x: Floats) -> None:
        needed = upstream(model, [target])
        self.outputs = [output for output in evaluation_order(model) if output.name in needed]
        self.target = self.outputs[-1]
        self.rows = len(x)
        self._always = np.ones(self.rows)
        self.work = 0.0  # array elements computed so far: a clock that repeats from run to run
        self._variables, self._sources = model.variables, reads(model)
        self._rules = [(rule, block.operators) for block in model.blocks for rule in block.rules]
        self.drawn: dict[TermKey, list[Drawn]] = defaultdict(list)
        self.readers: dict[TermKey, set[int]] = defaultdict(set)
        for place, (rule, _) in enumerate(self._rules):
            for conclusion in rule.conclusions:
                if conclusion.variable in needed:
                    key = conclusion.variable, conclusion.term
                    self.drawn[key].append(Drawn(place, conclusion))
                    for test in propositions(rule.condition):
                        if test.term is not None:
                            self.readers[test.variable, test.term].add(place)
        columns = {
            variable.name: _held(variable, column.copy())
            for variable, column in zip(model.inputs, x.T, strict=True)
        }
        self.start = State(settings_of(model), columns)
        for output in self.outputs:
            self._answer(self.start, output)

    def after(self, old: State, edits: Edits) -> State:
        state = State(
            merged((old.settings, edits)),
            dict(old.values),
            dict(old.degrees),
            dict(old.truths),
            dict(old.levels),
            dict(old.concluded),
            dict(old.answered),
        )
        self.work += 40 * _CALL + 100 * len(self._rules)
        moved = [
            key for key, new in edits.definitions.items() if new != old.settings.definitions[key]
        ]
        for key in moved:
            state.concluded.pop(key, None)
        stale = {name for name, _ in moved} | set(edits.priors)
        stale |= self._forget_degrees(state, moved) | self._forget_levels(state, edits.weights)
        redone: set[str] = set()
        for output in self.outputs:
            if not redone.isdisjoint(self._sources[output.name]):
                stale.add(output.name)
                for key in _keys(output):
                    state.concluded.pop(key, None)
            if output.name in stale:
                self._answer(state, output)
                redone.add(output.name)
                if output is not self.target:
                    stale |= self._forget_degrees(state, _keys(output))
        return state

    def scores(self, state: State, output: Output) -> Floats:
        """A row for each class."""
        scores = np.array([self.level(state, output, label) for label in output.categories])
        priors = state.settings.priors[output.name]
        return scores + np.array(priors)[:, None] if priors else scores

    def level(self, state: State, output: Output, term: str) -> Floats:
        """How strongly rules conclude a term or class."""
        if (key := (output.name, term)) not in state.levels:
            strengths = [self._strength(state, drawn) for drawn in self.drawn.get(key, ())]
            state.levels[key] = self._joined(activation_norm(output), strengths)
        return state.levels[key]

    def divisor(self, state: State, output: Output) -> Num:
        """What a weighted output's sum is divided by."""
        if output.defuzzifier == "weighted_sum":
            return 1.0
        return self._joined("sum", [self.level(state, output, t.name) for t in output.terms])

    def _forget_degrees(self, state: State, keys: Iterable[TermKey]) -> set[str]:
        rules: set[int] = set()
        for key in keys:
            state.degrees.pop(key, None)
            rules.update(self.readers.get(key, ()))
        for place in rules:
            state.truths.pop(place, None)
        return self._forget_levels(state, rules)

    def _forget_levels(self, state: State, rules: Iterable[int]) -> set[str]:
        """Gives the outputs that the rules conclude."""
        keys = {(c.variable, c.term) for place in rules for c in self._rules[place][0].conclusions}
        for key in keys:
            state.levels.pop(key, None)
        return {name for name, _ in keys}

    def _spend(self, operations: float) -> None:
        self.work += operations * (self.rows + _CALL)

    def _joined(self, norm: str, degrees: list[Floats]) -> Floats:
        self._spend(len(degrees))
        if not degrees:
            return np.zeros(self.rows)
        return reduce(lambda a, b: S_NORMS[norm](ARRAYS, a, b), degrees)

    def _strength(self, state: State, drawn: Drawn) -> Floats:
        if drawn.rule not in state.truths:
            rule, operators = self._rules[drawn.rule]
            state.truths[drawn.rule] = self._truth(state, rule.condition, operators)
        held, weight = state.truths[drawn.rule], state.settings.weights[drawn.rule]
        weighted = held if weight == 1 else held * weight
        strength: Floats = hedged(ARRAYS, drawn.conclusion.degree_hedges, weighted)
        return strength

    def _truth(self, state: State, condition: Condition | None, operators: Operators) -> Num:
        degree, on_step = partial(self._degree, state), partial(self._spend, 1.5)
        return truth(condition, operators, degree, self._always, on_step)

    def _degree(self, state: State, test: Is) -> Floats:
        assert test.term is not None
        variable = self._variables[test.variable]
        if test.by_activation:
            assert isinstance(variable, Output)
            return self.level(state, variable, test.term)
        if (key := (test.variable, test.term)) not in state.degrees:
            self._spend(15)
            value = state.values[test.variable]
            if variable.categories:
                found = value == variable.categories.index(test.term)
            else:
                found = terms.degree(ARRAYS, state.settings.definitions[key], value)
            if isinstance(variable, Output):
                found = np.where(np.isnan(value), np.nan, found)
            state.degrees[key] = found + np.zeros(self.rows)
        return state.degrees[key]

    def _answer(self, state: State, output: Output) -> None:
        self._spend(15 + 4 * len(output.categories))
        levels = [self.level(state, output, term) for _, term in _keys(output)]
        total = self._joined("sum", levels)
        if output.categories:
            scores = self.scores(state, output)
            value = np.argmax(scores >= scores.max(axis=0) * (1 - TIE), axis=0)
        elif output.defuzzifier in SET_DEFUZZIFIERS:
            shapes = {key[1]: state.settings.definitions[key] for key in _keys(output)}
            fired = list(self._fired_sets(state, output))
            self._spend(POINTS * (2 + len(fired)) + 25 * len(shapes))
            value = defuzzified(output, shapes, fired, self.rows)
        else:
            value = self._joined("sum", list(self._weighted_parts(state, output)))
            value = value / total if output.defuzzifier == "weighted_average" else value
        state.answered[output.name] = answered = (total > 0) & np.isfinite(value)
        state.values[output.name] = np.where(answered, _held(output, value), default_value(output))

    def _fired_sets(self, state: State, output: Output) -> Iterator[FiredSet]:
        assert output.aggregation
        for key in _keys(output):
            alike = defaultdict(list)
            for drawn in self.drawn.get(key, ()):
                form = drawn.conclusion.hedges, self._rules[drawn.rule][1].implication
                alike[form].append(self._strength(state, drawn))
            for (hedges, implication), strengths in alike.items():
                adds = output.aggregation == "sum" and implication == "product"
                if adds or output.aggregation == "max":
                    strengths = [self._joined(output.aggregation, strengths)]
                yield from (FiredSet(key[1], hedges, implication, each) for each in strengths)

    def _weighted_parts(self, state: State, output: Output) -> Iterator[Floats]:
        low, high = output.range or (-np.inf, np.inf)
        for key in _keys(output):
            definition, level = state.settings.definitions[key], state.levels[key]
            if isinstance(definition, Formula):
                if key not in state.concluded:
                    self._spend(3 * len(self._sources[output.name]))
                    state.concluded[key] = evaluate(ARRAYS, definition.expression, state.values)
                self._spend(4)
                yield np.where(level > 0, level * state.concluded[key], 0.0)
                continue
            by_rule = (self._strength(state, drawn) for drawn in self.drawn.get(key, ()))
            for weight in [level] if output.aggregation else by_rule:
                self._spend(15)
                value = terms.inverse(ARRAYS, definition, weight, low, high)
                yield np.where(weight > 0, weight * value, 0.0)


def _held(variable: Variable, value: Num) -> Num:
    return np.clip(value, *variable.range) if variable.clamped and variable.range else value


def _keys(output: Output) -> list[TermKey]:
    return [(output.name, label) for label in term_names(output)]

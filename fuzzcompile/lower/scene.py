"""A model in; out, what its rules can see: values, their terms' degrees, and what is missing."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

from fuzzcompile.kernel.builder import Builder, Machine
from fuzzcompile.kernel.ir import Slot
from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.scale import Logarithmic, Scale
from fuzzcompile.model import (
    Activation,
    Block,
    Conclusion,
    Definition,
    Formula,
    Input,
    Is,
    Model,
    Operators,
    Output,
    Rule,
)
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import corners
from fuzzcompile.model.values import as_number, term_names


@dataclass(frozen=True, slots=True, eq=False)
class Contest:
    """A block whose activation method decides which rules fire. `first` numbers its first rule."""

    block: Block
    activation: Activation
    first: int


@dataclass(frozen=True, slots=True)
class Selection:
    """For each rule of a contest, its strength on `scale`, and 1 if it fires or else 0."""

    scale: Scale
    strengths: Tally
    kept: Tally


@dataclass(frozen=True, slots=True)
class Firing:
    """One conclusion of one rule, and the entry of a tally that its strength goes to."""

    number: int
    rule: Rule
    operators: Operators
    conclusion: Conclusion
    entry: int = 0
    contest: Contest | None = None


class Scene:
    def __init__(
        self,
        model: Model,
        machine: Machine,
        activations: Callable[["Scene", Output, Scale], Tally],
        select: Callable[["Scene", Contest], Selection],
        commented: bool = True,
        checks_categories: bool = False,
    ) -> None:
        self.b = Builder(machine)
        self.variables = model.variables
        self._ranks = {name: rank for rank, name in enumerate(self.variables)}
        self.commented = commented
        self.definitions: dict[tuple[str, str], Definition] = {
            (variable.name, term.name): term.definition
            for variable in self.variables.values()
            for term in variable.terms
        }
        self.smooth = {key for key, shape in self.definitions.items() if not corners(shape)}
        self.firings: dict[str, list[Firing]] = {output.name: [] for output in model.outputs}
        first = 1
        for block in model.blocks:
            contest = Contest(block, block.activation, first) if block.activation else None
            for number, rule in enumerate(block.rules, first):
                for conclusion in rule.conclusions:
                    self.firings[conclusion.variable].append(
                        Firing(number, rule, block.operators, conclusion, contest=contest)
                    )
            first += len(block.rules)
        self.values: dict[str, Num] = {}
        self._missing: dict[tuple[str, bool], Num] = {}
        self._degrees: dict[tuple[str, str, bool, bool], Num] = {}
        self.degree_arrays: dict[type, tuple[Slot, dict[Is, int]]] = {}  # by the type of scale
        self._activations: dict[tuple[str, type], Tally] = {}
        self.faint: set[str] = set()  # finished outputs whose rules' strengths may underflow
        self._find_activations, self._select = activations, select
        self._selections: dict[Contest, Selection] = {}
        raw = [self.b.parameter(variable.name) for variable in model.inputs]
        if checks_categories:
            raw = [self._known(v, value) for v, value in zip(model.inputs, raw, strict=True)]
        for variable, value in zip(model.inputs, raw, strict=True):
            if variable.default is None:
                self._missing[variable.name, False] = self.b.call("isnan", value)
        if len(model.outputs) == 1:  # before the inputs are clamped, so that they keep their names
            self.missing(model.outputs[0])
        else:
            for (name, _), flag in self._missing.items():
                self.b.named(flag, f"{name} missing")
        for variable, value in zip(model.inputs, raw, strict=True):
            self._admit(variable, value)

    def _known(self, variable: Input, value: Num) -> Num:
        """A number that is no category's index counts as missing."""
        if not variable.categories:
            return value
        b = self.b
        whole = b.call("equal", value, b.call("floor", value))
        known = whole & (value >= 0.0) & (value < float(len(variable.categories)))
        return b.named(b.where(known, value, math.nan), variable.name)

    def _admit(self, variable: Input, value: Num) -> None:
        b = self.b
        if variable.default is not None:
            value = b.where(b.call("isnan", value), as_number(variable, variable.default), value)
        low, high = (
            variable.range
            if variable.range and variable.clamped
            else (-b.precision.huge, b.precision.huge)
        )
        if not variable.categories:
            value = b.clamp(
                b.hint(value, variable.name),
                max(float(low), -b.precision.huge),
                min(float(high), b.precision.huge),
            )
        self.values[variable.name] = b.named(value, variable.name)

    def publish(self, output: Output, value: Num, faint: bool) -> None:
        b = self.b
        if faint:
            self.faint.add(output.name)
        self._missing[output.name, False] = b.call("isnan", value)
        self.values[output.name] = b.named(
            b.clamp(value, -b.precision.huge, b.precision.huge), f"{output.name} value"
        )

    def missing(self, output: Output) -> Num:
        """Whether anything that the output's rules read is missing."""
        if (output.name, True) not in self._missing:
            read: dict[tuple[str, bool], None] = {}
            firings = self.firings[output.name]
            rivals = (r for c in {f.contest for f in firings} if c for r in c.block.rules)
            for rule in (*(firing.rule for firing in firings), *rivals):
                for test in propositions(rule.condition):
                    if test.term is not None:
                        read[test.variable, test.by_activation] = None
            for firing in firings:
                definition = self.definitions.get((output.name, firing.conclusion.term))
                if isinstance(definition, Formula):
                    read |= {(name.name, False): None for name in names(definition.expression)}
            flags = (flag for key, flag in self._missing.items() if key in read)
            flag = reduce(lambda a, c: self.b.call("logical_or", a, c), flags, False)
            self._missing[output.name, True] = self.b.named(flag, f"{output.name} missing")
        return self._missing[output.name, True]

    def selection(self, contest: Contest) -> Selection:
        """Computed once, for all the outputs that the block concludes."""
        if contest not in self._selections:
            with self.b.reopened(self.b.scopes[0]):
                self._selections[contest] = self._select(self, contest)
        return self._selections[contest]

    def as_declared(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=self._ranks.__getitem__))

    def prepare(self, scale: Scale, tests: Iterable[Is]) -> None:
        """Computes the degrees that `tests` need, in the order in which the model declares them."""
        wanted = {(test.variable, test.term, test.by_activation) for test in tests}
        for name in self.as_declared({name for name, _, _ in wanted}):
            variable = self.variables[name]
            terms = term_names(variable)
            crisp = [term for term in terms if (variable.name, term, False) in wanted]
            if crisp:
                self.b.note(f"How well {variable.name} fits each of its terms", heading=True)
            for term in crisp:
                self.degree(scale, Is(variable.name, term))
            for term in terms:
                if (variable.name, term, True) in wanted:
                    self.degree(scale, Is(variable.name, term, by_activation=True))

    def degree_steps(self, scale: Scale, tests: Iterable[Is]) -> int:
        """About how many steps `prepare` would add."""
        logarithmic = isinstance(scale, Logarithmic)
        keys = {(test.variable, test.term, test.by_activation, logarithmic) for test in tests}
        return 5 * len(keys - self._degrees.keys())

    def degree(self, scale: Scale, test: Is) -> Num:
        """The degree of `x is t` before any hedges."""
        if test.term is None:
            return scale.of(1.0)
        logarithmic = isinstance(scale, Logarithmic)
        key = (test.variable, test.term, test.by_activation, logarithmic)
        if key not in self._degrees:
            b, variable = self.b, self.variables[test.variable]
            with b.reopened(b.scopes[0]):
                if test.by_activation:
                    value = self._activation(scale, test.variable, test.term)
                elif variable.categories:
                    same = b.call(
                        "equal", self.values[variable.name], as_number(variable, test.term)
                    )
                    value = b.where(same, scale.of(1.0), scale.zero)
                else:
                    definition = self.definitions[variable.name, test.term]
                    value = scale.degree(definition, self.values[variable.name])
                prefix = "log " if logarithmic else ""
                self._degrees[key] = b.named(value, f"{prefix}{variable.name} {test.term}")
        return self._degrees[key]

    def _activation(self, scale: Scale, name: str, term: str) -> Num:
        output, key = self.variables[name], (name, type(scale))
        assert isinstance(output, Output)
        if key not in self._activations:
            self._activations[key] = self._find_activations(self, output, scale)
        return self._activations[key][term_names(output).index(term)]

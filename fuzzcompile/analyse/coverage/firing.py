"""A model in, the places where an output surely has an answer, and surely has none, out.

Nearly always the two are each other's complement. They leave a remainder where an operator trades
one degree against another, as the bounded difference does.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.conclusions import strength_needed
from fuzzcompile.analyse.coverage.degrees import where_degree_is
from fuzzcompile.analyse.coverage.levels import FULL, PARTIAL, POSITIVE, STRICT_NORMS, ZERO, Level
from fuzzcompile.analyse.coverage.places import (
    EVERYWHERE,
    NOWHERE,
    Box,
    Joined,
    Place,
    all_of,
    any_of,
    slab,
)
from fuzzcompile.analyse.coverage.values import Values
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.facts.laws import within_one
from fuzzcompile.model import (
    Activation,
    And,
    Block,
    Conclusion,
    Condition,
    Hedge,
    Is,
    Model,
    Not,
    Operators,
    Output,
    Rule,
)
from fuzzcompile.model.activation import COUNTING, band
from fuzzcompile.model.operators import activation_norm


class Firing:
    def __init__(self, model: Model, domain: Box, clock: Clock) -> None:
        self.model, self.domain, self.clock = model, domain, clock
        self.variables = model.variables
        self.definitions = {
            (variable.name, term.name): term.definition
            for variable in self.variables.values()
            for term in variable.terms
        }
        self.need = cache(self._need)
        self.values = cache(self._values)
        self._read = cache(self._proposition)
        self._unrivalled: dict[tuple[int, ...], Place] = {}

    def answered(self, output: Output, blocks: Sequence[Block] | None = None) -> Place:
        return any_of(
            self._concluded(block, rule, conclusion, need, any_term=True)
            for block, rule, conclusion in self.about(output, blocks)
            if (need := self.need(conclusion, block.operators.implication))
        )

    def silent(self, output: Output, weighty: bool = True) -> Place:
        """Where none of the rules fires that can give an answer or, unless `weighty`, cannot."""
        return all_of(
            self._concluded(block, rule, conclusion, ZERO)
            for block, rule, conclusion in self.about(output)
            if bool(self.need(conclusion, block.operators.implication)) == weighty
        )

    def about(
        self, output: Output, blocks: Sequence[Block] | None = None
    ) -> Iterator[tuple[Block, Rule, Conclusion]]:
        if not blocks:
            for found in self.model.concluding[output.name]:
                self.clock.tick()
                yield found
        for block in blocks or ():
            for rule in block.rules:
                self.clock.tick()
                for conclusion in rule.conclusions:
                    if conclusion.variable == output.name:
                        yield block, rule, conclusion

    def _need(self, conclusion: Conclusion, implication: str) -> Level | None:
        output = self.variables[conclusion.variable]
        assert isinstance(output, Output)
        definition = self.definitions.get((output.name, conclusion.term))
        return strength_needed(output, definition, conclusion.hedges, implication)

    def _concluded(
        self, block: Block, rule: Rule, conclusion: Conclusion, level: Level, any_term: bool = False
    ) -> Place:
        """Where the strength that a rule gives a conclusion is surely at a level.

        With `any_term`, it may instead give way to a rule that gives the output another answer.
        """
        activation = block.activation
        inner = level.under(conclusion.degree_hedges)
        shared_out = activation and activation.method == "proportional"
        rescaled = shared_out and inner not in (POSITIVE, ZERO)
        place = NOWHERE if rescaled or not inner else self._strength(block, rule, inner)
        if not activation:
            return place
        if not level.up:
            return any_of([place, self._passed_over(block, activation, rule)])
        passing = any_of(
            all_of(self._strength(block, rule, each) for each in levels)
            for levels in _passing(activation)
        )
        rivals = [
            other
            for other in _ahead(block, activation, rule)
            if level != POSITIVE or not self._serves(block, other, conclusion, any_term)
        ]
        if len(rivals) < activation.count:
            return all_of([place, passing])
        # Many rules have the same rivals. Held in an `or`, that place is shared and not copied.
        if (key := (id(block), *map(id, rivals))) not in self._unrivalled:
            idle = all_of(self._passed_over(block, activation, rival) for rival in rivals)
            self._unrivalled[key] = idle if idle is NOWHERE else Joined(False, (idle,))
        return all_of([place, passing, self._unrivalled[key]])

    def _serves(self, block: Block, rule: Rule, wanted: Conclusion, any_term: bool) -> bool:
        """Whether the rule, if it is chosen, does as well as the wanted conclusion."""
        return any(
            each.variable == wanted.variable
            and POSITIVE.under(each.degree_hedges) == POSITIVE
            and (
                self.need(each, block.operators.implication) == POSITIVE
                if any_term
                else each.term == wanted.term
            )
            for each in rule.conclusions
        )

    def _passed_over(self, block: Block, activation: Activation, rule: Rule) -> Place:
        return all_of(
            any_of(self._strength(block, rule, each.opposite) for each in levels)
            for levels in _passing(activation)
        )

    def _strength(self, block: Block, rule: Rule, level: Level) -> Place:
        if rule.condition is None or rule.weight == 0:
            return EVERYWHERE if level.admits(rule.weight) else NOWHERE
        if level.value and rule.weight != 1:
            level = level._replace(value=level.value / rule.weight)
        if level.value > 1 or (level.value == 1 and level.up == level.strict):
            if level.up:
                return NOWHERE
            if within_one(rule.condition, block.operators):
                return EVERYWHERE
            level = PARTIAL
        if level.value == 0 and level.up != level.strict:
            return EVERYWHERE if level.up else NOWHERE
        return self._truth(rule.condition, block.operators, level)

    def _truth(self, condition: Condition, operators: Operators, level: Level) -> Place:
        if isinstance(condition, Is):
            return self._read(condition, level)
        if isinstance(condition, Not):
            return self._truth(condition.operand, operators, level.negated)
        conjunction = isinstance(condition, And)
        norm = operators.conjunction if conjunction else operators.disjunction
        if norm == "product" and not level.up and level != ZERO:
            level = level if within_one(condition, operators) else ZERO
        operands = condition.operands
        parts = [self._truth(operand, operators, level) for operand in operands]
        if conjunction != level.up:
            return any_of(parts)
        if _is_exact(norm, level):
            return all_of(parts)
        extreme = FULL if level.up else ZERO
        place = _one_apart(parts, [self._truth(each, operators, extreme) for each in operands])
        if norm not in ("product", "hamacher_product"):  # the second is never less than the first
            return place
        root = level._replace(value=level.value ** (1 / len(operands)), strict=True)
        return any_of([place, all_of(self._truth(each, operators, root) for each in operands)])

    def _proposition(self, read: Is, level: Level) -> Place:
        if read.term is not None and not read.by_activation:
            return slab(read.variable, self.values(read.variable, read.term, read.hedges, level))
        if read.term is None:
            return EVERYWHERE if level.admits_hedged(read.hedges, 1.0) else NOWHERE
        output = self.variables[read.variable]
        assert isinstance(output, Output)
        if not (inner := level.under(read.hedges)):
            return NOWHERE
        sources = [source for source in self.about(output) if source[2].term == read.term]
        parts = [self._concluded(*source, inner) for source in sources]
        if inner.up:
            return any_of(parts)
        if _is_exact(activation_norm(output), inner):
            return all_of(parts)
        return _one_apart(parts, [self._concluded(*source, ZERO) for source in sources])

    def _values(self, name: str, term: str, hedges: tuple[Hedge, ...], level: Level) -> Values:
        if categories := self.variables[name].categories:
            index = float(categories.index(term))
            named = values.between(index, index)
            sides = ((named, 1.0), (values.complement(named), 0.0))
            return values.union(among for among, y in sides if level.admits_hedged(hedges, y))
        definition = self.definitions[name, term]
        return where_degree_is(definition, hedges, level, self.domain[name], self.clock)


def _is_exact(norm: str, level: Level) -> bool:
    """Whether the norm is at the level wherever all its operands are."""
    at_an_end = level.value in (0, 1) and norm in STRICT_NORMS
    return norm in ("min", "max") or level in (FULL, ZERO) or at_an_end


def _one_apart(parts: list[Place], neutral: list[Place]) -> Place:
    """Where all operands but one are the norm's identity, so that it equals that one."""
    if len(parts) < 2:
        return all_of(parts)
    half = len(parts) // 2
    left = all_of([_one_apart(parts[:half], neutral[:half]), *neutral[half:]])
    return any_of([left, all_of([*neutral[:half], _one_apart(parts[half:], neutral[half:])])])


def _ahead(block: Block, activation: Activation, rule: Rule) -> Sequence[Rule]:
    """The rules that the method may choose in this one's place."""
    if activation.method not in COUNTING:
        return ()
    place = next(n for n, other in enumerate(block.rules) if other is rule)
    earlier, later = block.rules[:place], block.rules[place + 1 :]
    return {"first": earlier, "last": later}.get(activation.method, earlier + later)


def _passing(activation: Activation) -> list[list[Level]]:
    """The strengths that a method considers: those at every level of any one list."""
    low, high = band(activation)
    at_least, above = Level(True, low, False), Level(True, high, True)
    if activation.method != "threshold":
        limited = activation.method in ("first", "last") and low > 0
        return [[at_least if limited else POSITIVE]]
    return {
        ">=": [[at_least]],
        ">": [[above]],
        "<": [[at_least.opposite]],
        "<=": [[above.opposite]],
        "==": [[at_least, above.opposite]],
        "!=": [[at_least.opposite], [above]],
    }[activation.comparison]

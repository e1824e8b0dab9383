"""Operators in; out, which of the laws that simplification relies on hold under them."""

from collections.abc import Sequence

from fuzzcompile.model import (
    Conclusion,
    Condition,
    Formula,
    Hedge,
    Is,
    Model,
    Not,
    Operators,
    Or,
    Rule,
)
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import SET_DEFUZZIFIERS, activation_norm, hedged


def keeps_zero(hedges: Sequence[Hedge]) -> bool:
    return not hedges or bool(hedged(ARRAYS, hedges, 0.0) == 0)


def negated_outputs(model: Model) -> set[str]:
    """Those of which some rule concludes `not` a term."""
    drawn = (conclusion for rule in model.rules for conclusion in rule.conclusions)
    return {conclusion.variable for conclusion in drawn if not keeps_zero(conclusion.hedges)}


def within_one(condition: Condition | None, operators: Operators) -> bool:
    """Whether its degree cannot pass 1, as a plain sum or an activation can."""
    if condition is None or isinstance(condition, Not):
        return True
    if isinstance(condition, Is):
        return not condition.by_activation
    if isinstance(condition, Or) and operators.disjunction == "sum":
        return False
    return all(within_one(operand, operators) for operand in condition.operands)


class Laws:
    """How the strengths of the rules that draw one conclusion combine."""

    def __init__(self, model: Model) -> None:
        self._outputs = {output.name: output for output in model.outputs}
        self._formulas = {
            (output.name, term.name)
            for output in model.outputs
            for term in output.terms
            if isinstance(term.definition, Formula)
        }

    def ignores_repeats(self, conclusion: Conclusion) -> bool:
        return activation_norm(self._outputs[conclusion.variable]) == "max"

    def takes_strongest(self, conclusion: Conclusion) -> bool:
        """Whether only the strongest rule counts. Every hedge but `not` keeps their order."""
        return self.ignores_repeats(conclusion) and "not" not in conclusion.degree_hedges

    def adds(self, conclusion: Conclusion, operators: Operators) -> bool:
        """Whether only the sum of the rules' strengths counts."""
        output = self._outputs[conclusion.variable]
        if conclusion.degree_hedges or activation_norm(output) not in ("sum", "bounded_sum"):
            return False
        if output.defuzzifier in SET_DEFUZZIFIERS:
            return operators.implication == "product"
        if output.categories or output.aggregation:
            return True
        # Weighed by itself, a Tsukamoto rule's value depends on its own strength.
        return (output.name, conclusion.term) in self._formulas

    def all_add(self, rule: Rule, operators: Operators) -> bool:
        return all(self.adds(conclusion, operators) for conclusion in rule.conclusions)

"""A model and changes to its sets in; out, the model whose rules and variables follow them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from fuzzcompile.facts.usage import uses
from fuzzcompile.model import And, Condition, Is, Model, Not, Or, Rule, Term, Variable
from fuzzcompile.model.editing import TermKey, with_terms
from fuzzcompile.simplification.rule_edits import joined


def merged(model: Model, keepers: Mapping[TermKey, str]) -> Model:
    """Each of these sets is gone, and the rules name its keeper."""
    return _without_terms(redirected(model, keepers), keepers)


def renamed(model: Model, names: Mapping[TermKey, str]) -> Model:
    def terms(variable: Variable) -> tuple[Term, ...]:
        return tuple(
            replace(term, name=names.get((variable.name, term.name), term.name))
            for term in variable.terms
        )

    return with_terms(redirected(model, names), terms)


def without_tests(model: Model, holds: Callable[[Is], bool]) -> Model:
    """These tests count as true, except under a `not`. A set goes with the last test of it."""

    def rest(condition: Condition | None) -> Condition | None:
        match condition:
            case Is() if holds(condition):
                return None
            case And(operands) | Or(operands):
                kept = tuple(part for operand in operands if (part := rest(operand)))
                if isinstance(condition, Or) and len(kept) < len(operands):
                    return None
                return joined(type(condition), kept)
        return condition

    shorter = _with_rules(model, lambda rule: replace(rule, condition=rest(rule.condition)))
    inputs = {variable.name for variable in model.inputs}
    unread = uses(model).keys() - uses(shorter).keys()
    return _without_terms(shorter, {key for key in unread if key[0] in inputs})


def _without_terms(model: Model, gone: Collection[TermKey]) -> Model:
    return with_terms(model, lambda v: tuple(t for t in v.terms if (v.name, t.name) not in gone))


def _with_rules(model: Model, change: Callable[[Rule], Rule]) -> Model:
    blocks = (replace(block, rules=tuple(map(change, block.rules))) for block in model.blocks)
    return replace(model, blocks=tuple(blocks))


def redirected(model: Model, names: Mapping[TermKey, str]) -> Model:
    """The rules name other terms, and the variables stay as they are."""

    def tested(condition: Condition) -> Condition:
        match condition:
            case Is(variable, str(term)) if (variable, term) in names:
                return replace(condition, term=names[variable, term])
            case Not(operand):
                return replace(condition, operand=tested(operand))
            case And(operands) | Or(operands):
                return replace(condition, operands=tuple(map(tested, operands)))
        return condition

    def changed(rule: Rule) -> Rule:
        conclusions = tuple(
            replace(each, term=names.get((each.variable, each.term), each.term))
            for each in rule.conclusions
        )
        condition = rule.condition and tested(rule.condition)
        return replace(rule, condition=condition, conclusions=conclusions)

    return _with_rules(model, changed) if names else model

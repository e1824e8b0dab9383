"""Rules and their operators in, plain sentences out."""

from collections.abc import Iterator, Sequence

from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.words import norm, number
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
    Or,
    Rule,
)
from fuzzcompile.model.operators import SET_DEFUZZIFIERS

_HEDGES = {
    "not": "is 1 minus the degree",
    "very": "squares the degree, which makes a term stricter",
    "somewhat": "takes the square root of the degree, which makes a term looser",
    "extremely": "pushes the degree away from one half, towards 0 or 1",
    "seldom": "pulls the degree towards one half",
}
_IMPLICATIONS = {
    "min": "is cut off at the rule's strength",
    "product": "is scaled down by the rule's strength",
}

_COMPARISONS = {
    "<": "below",
    "<=": "at most",
    "==": "exactly",
    "!=": "other than",
    ">=": "at least",
    ">": "above",
}


def describe_rule(rule: Rule) -> str:
    result = series([_conclusion(conclusion) for conclusion in rule.conclusions])
    opening = "In every case," if rule.condition is None else f"If {_test(rule.condition)}, then"
    weight = "" if rule.weight == 1 else f" This rule has a weight of {number(rule.weight)}."
    return f"{opening} {result}.{weight}"


def _test(condition: Condition) -> str:
    match condition:
        case Is(variable, term, hedges, by_activation):
            verb = "has been concluded to be" if by_activation else "is"
            tested = "anything" if term is None else name_text(term)
            return f"{name_text(variable)} {verb} {_hedged(hedges, tested)}"
        case Not(operand):
            return f"it is not true that {_grouped(operand)}"
        case And(operands):
            return " and ".join(map(_grouped, operands))
        case Or(operands):
            return " or ".join(map(_grouped, operands))


def _grouped(condition: Condition) -> str:
    """Readers need not know which word binds tighter."""
    return _test(condition) if isinstance(condition, Is) else f"({_test(condition)})"


def _hedged(hedges: Sequence[Hedge], text: str) -> str:
    for depth, hedge in enumerate(reversed(hedges)):
        if isinstance(hedge, str):
            text = f"{hedge} {text}"
        else:
            text = f"({f'({text})' if depth else text} to the power {number(hedge)})"
    return text


def _conclusion(conclusion: Conclusion) -> str:
    term = _hedged(conclusion.hedges, name_text(conclusion.term))
    text = f"{name_text(conclusion.variable)} is {term}"
    if conclusion.degree_hedges:
        strength = _hedged(conclusion.degree_hedges, "strong")
        return f"{text} (to the degree that this rule is {strength})"
    return text


def _parts(condition: Condition | None) -> Iterator[Condition]:
    if condition is not None:
        yield condition
    if isinstance(condition, Not):
        yield from _parts(condition.operand)
    elif isinstance(condition, And | Or):
        for operand in condition.operands:
            yield from _parts(operand)


def describe_operators(block: Block, model: Model) -> list[str]:
    """What each word that the block's rules use does to degrees."""
    parts = [part for rule in block.rules for part in _parts(rule.condition)]
    conclusions = [conclusion for rule in block.rules for conclusion in rule.conclusions]
    kinds = set(map(type, parts))
    hedges = {hedge for part in parts if isinstance(part, Is) for hedge in part.hedges}
    hedges |= {hedge for c in conclusions for hedge in (*c.hedges, *c.degree_hedges)}
    if Not in kinds:
        hedges.add("not")

    operators, sentences = block.operators, []
    if And in kinds:
        sentences.append(f'"and" takes {norm(operators.conjunction)} of the degrees that it joins.')
    if Or in kinds:
        sentences.append(f'"or" takes {norm(operators.disjunction)} of the degrees that it joins.')
    sentences += [f'"{hedge}" {effect}.' for hedge, effect in _HEDGES.items() if hedge in hedges]
    if any(isinstance(part, Is) and part.by_activation for part in parts):
        sentences.append('"has been concluded to be" is the joint strength of the rules saying so.')
    if any(rule.weight != 1 for rule in block.rules):
        sentences.append("A weight multiplies the rule's strength.")
    with_sets = {output.name for output in model.outputs if output.defuzzifier in SET_DEFUZZIFIERS}
    if any(conclusion.variable in with_sets for conclusion in conclusions):
        other = f"is limited by taking {norm(operators.implication)} of it and the rule's strength"
        sentences.append(f"A concluded shape {_IMPLICATIONS.get(operators.implication, other)}.")
    return sentences


def describe_activation(activation: Activation) -> str:
    method, threshold = activation.method, number(activation.threshold)
    if method == "proportional":
        return "The strength of each of these rules is divided by the sum of all their strengths."
    if method == "threshold":
        comparison = _COMPARISONS[activation.comparison]
        return f"Of these rules, only those whose strength is {comparison} {threshold} fire."
    rank = {"highest": "strongest", "lowest": "weakest"}.get(method)
    count = activation.count
    chosen = f"{rank or method} fires" if count == 1 else f"{rank or method} {count} fire"
    least = f"at least {threshold}" if activation.threshold and not rank else "above 0"
    tie = " In a tie, the earlier rule wins." if rank else ""
    return f"Of these rules whose strength is {least}, only the {chosen}.{tie}"

"""Parts of a model in, the words that spell them out. Each result is one line of printable text."""

import math
from collections.abc import Iterable

from fuzzcompile.formats.dsl.vocabulary import ESCAPES, QUOTED_WHEN_PRINTED
from fuzzcompile.model import (
    Among,
    And,
    Apply,
    Conclusion,
    Condition,
    Constraint,
    Definition,
    Expression,
    Formula,
    Hedge,
    Is,
    Membership,
    Name,
    Not,
    Number,
    Or,
    Requirement,
    Rule,
    Trend,
)
from fuzzcompile.model.formulas import OPERATORS

_COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(6)
_BINDING = {"+": _SUM, "*": _PRODUCT, "/": _PRODUCT, "neg": _SIGN, "^": _POWER}
_ESCAPED = {character: "\\" + letter for letter, character in ESCAPES.items()}


def name_text(name: str) -> str:
    bare = name.isidentifier() and name.isprintable() and name.lower() not in QUOTED_WHEN_PRINTED
    return name if bare else string_text(name)


def string_text(text: str) -> str:
    return '"' + "".join(map(_character_text, text)) + '"'


def _character_text(character: str) -> str:
    if character in _ESCAPED or character.isprintable():
        return _ESCAPED.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def number_text(value: float) -> str:
    """The shortest spelling that reads back exactly."""
    digits, _, exponent = repr(float(value)).partition("e")
    return digits.removesuffix(".0") + (f"e{int(exponent)}" if exponent else "")


def value_text(value: float | str) -> str:
    return name_text(value) if isinstance(value, str) else number_text(value)


def rule_text(rule: Rule) -> str:
    return " ".join(rule_clauses(rule))


def rule_clauses(rule: Rule) -> list[str]:
    """A rule cut at the places where a line may break, with its conclusions last."""
    outcome = " and ".join(map(conclusion_text, rule.conclusions))
    if rule.weight != 1:
        outcome += f" with {number_text(rule.weight)}"
    if rule.condition is None:
        return [f"always {outcome}"]
    first, *rest = _condition_clauses(rule.condition)
    return [f"if {first}", *rest, f"then {outcome}"]


def condition_text(condition: Condition) -> str:
    return " ".join(_condition_clauses(condition))


def _condition_clauses(condition: Condition) -> list[str]:
    match condition:
        case Is(variable, term, hedges, by_activation):
            words = [name_text(variable), "is", *_hedge_words(hedges)]
            words.append("any" if term is None else name_text(term))
            return [" ".join(words) + (" by activation" if by_activation else "")]
        case Not(operand):
            return [f"not ({condition_text(operand)})"]
        case And(operands) | Or(operands):
            word = "and" if isinstance(condition, And) else "or"
            first, *rest = (
                f"({condition_text(part)})" if isinstance(part, (And, Or)) else condition_text(part)
                for part in operands
            )
            return [first, *(f"{word} {text}" for text in rest)]


def conclusion_text(conclusion: Conclusion) -> str:
    words = [name_text(conclusion.variable), "is", *_hedge_words(conclusion.hedges)]
    words.append(name_text(conclusion.term))
    if conclusion.degree_hedges:
        words += ["at", *_hedge_words(conclusion.degree_hedges), "strength"]
    return " ".join(words)


def requirement_text(requirement: Requirement) -> str:
    return " ".join(requirement_clauses(requirement))


def requirement_clauses(requirement: Requirement) -> list[str]:
    """A `require` line cut at the places where it may break."""
    claim = f"require {constraint_text(requirement.claim)}"
    if requirement.tolerance is not None:
        claim += f" +- {number_text(requirement.tolerance)}"
    when = enumerate(map(constraint_text, requirement.when))
    return [claim, *(f"{'and' if number else 'when'} {text}" for number, text in when)]


def constraint_text(constraint: Constraint | Trend) -> str:
    name = name_text(constraint.variable)
    match constraint:
        case Trend(_, along, rising):
            return f"{name} {'rises' if rising else 'falls'} with {name_text(along)}"
        case Among(_, (category,), negated):
            return f"{name} is {'not ' * negated}{name_text(category)}"
        case Among(_, categories, negated):
            return f"{name} {'not ' * negated}in {{{', '.join(map(name_text, categories))}}}"
    low, high = number_text(constraint.low), number_text(constraint.high)
    if constraint.high == math.inf:
        return f"{name} {'>' if constraint.low_open else '>='} {low}"
    if constraint.low == -math.inf:
        return f"{name} {'<' if constraint.high_open else '<='} {high}"
    return f"{name} = {low}" if low == high else f"{name} in {low}..{high}"


def _hedge_words(hedges: Iterable[Hedge]) -> list[str]:
    return [hedge if isinstance(hedge, str) else f"power({number_text(hedge)})" for hedge in hedges]


def definition_text(definition: Definition) -> str:
    return " ".join(definition_clauses(definition))


def definition_clauses(definition: Definition) -> list[str]:
    """A term's definition cut at the places where a line may break."""
    if isinstance(definition, Formula):
        return _expression_clauses(definition.expression)
    if isinstance(definition, Membership):
        return [f"membership({expression_text(definition.expression)})"]
    values = [number_text(value) for value in definition.parameters]
    if definition.kind == "points":
        values = [f"({x}, {y})" for x, y in zip(values[::2], values[1::2], strict=True)]
    if definition.height != 1:
        values.append(f"height = {number_text(definition.height)}")
    return comma_clauses(values, f"{definition.kind}(", ")")


def comma_clauses(items: Iterable[str], opening: str = "", closing: str = "") -> list[str]:
    """One or more items as a list that may break after any comma."""
    clauses = [f"{item}," for item in items]
    clauses[-1] = clauses[-1][:-1] + closing
    clauses[0] = opening + clauses[0]
    return clauses


def expression_text(expression: Expression) -> str:
    return " ".join(_expression_clauses(expression))


def _expression_clauses(expression: Expression) -> list[str]:
    if isinstance(expression, Number):
        return [number_text(expression.value)]
    if isinstance(expression, Name):
        return [name_text(expression.name)]
    match expression.function, expression.arguments:
        case "+", (first, *rest):
            return [_operand(first, _PRODUCT), *map(_addend, rest)]
        case "neg", (Number(value),) if _binding(Number(value)) == _ATOM:
            return [f"-({number_text(value)})"]  # `-3` is a number, not an operation
        case "neg", (operand,):
            return [f"-{_operand(operand, _POWER)}"]
        case "^", (base, exponent):
            return [f"{_operand(base, _ATOM)}^{_operand(exponent, _SIGN)}"]
        case "*" | "/" as operator, (left, right):
            return [_operand(left, _PRODUCT), f"{operator} {_operand(right, _SIGN)}"]
        case operator, (left, right) if operator in OPERATORS:
            return [_operand(left, _SUM), f"{operator} {_operand(right, _SUM)}"]
        case function, arguments:
            return comma_clauses(map(expression_text, arguments), f"{function}(", ")")


def _addend(expression: Expression) -> str:
    if isinstance(expression, Apply) and expression.function == "neg":
        return f"- {_operand(expression.arguments[0], _PRODUCT)}"
    return f"+ {_operand(expression, _PRODUCT)}"


def _operand(expression: Expression, least: int) -> str:
    text = expression_text(expression)
    return text if _binding(expression) >= least else f"({text})"


def _binding(expression: Expression) -> int:
    if isinstance(expression, Apply) and expression.function in OPERATORS:
        return _BINDING.get(expression.function, _COMPARISON)
    negative = isinstance(expression, Number) and number_text(expression.value).startswith("-")
    return _SIGN if negative else _ATOM

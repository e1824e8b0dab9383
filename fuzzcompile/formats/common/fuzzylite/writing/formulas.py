"""An Expression -> a formula in fuzzylite's notation."""

from collections.abc import Sequence
from decimal import Decimal

from fuzzcompile.formats.rewriting import number
from fuzzcompile.model import Apply, Expression, Name, Number
from fuzzcompile.model.formulas import FUNCTIONS

_COMPARISONS = {">": "gt", ">=": "ge", "<": "lt", "<=": "le", "==": "eq", "!=": "neq"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {"+": _SUM, "*": _PRODUCT, "/": _PRODUCT, "neg": _PRODUCT, "^": _POWER}

FORMULA_WORDS = frozenset((*FUNCTIONS, *_COMPARISONS.values(), "pow", "fabs", "pi"))


def formula_text(expression: Expression, own: str | None = None) -> str:
    """`own` is the variable whose term this is, which fuzzylite calls `x`."""

    def operand(part: Expression, least: int) -> str:
        text = formula_text(part, own)
        return text if _binding(part) >= least else f"({text})"

    def addend(part: Expression) -> str:
        if isinstance(part, Apply) and part.function == "neg":
            return f"- {operand(part.arguments[0], _PRODUCT)}"
        return f"+ {operand(part, _PRODUCT)}"

    if isinstance(expression, Number):
        # Version 6 has no leading `-`, and would split `1e-07` at its sign.
        digits = format(Decimal(number(abs(expression.value))), "f")
        return f"~{digits}" if expression.value < 0 else digits
    if isinstance(expression, Name):
        return "x" if expression.name == own else expression.name
    match expression.function, expression.arguments:
        case "+", (first, *rest):
            return " ".join([operand(first, _PRODUCT), *map(addend, rest)])
        case "neg", (part,):
            return f"~{operand(part, _ATOM)}"
        case "^", (base, exponent):
            return f"{operand(base, _ATOM)} ^ {operand(exponent, _ATOM)}"
        case "*" | "/" as operator, (left, right):
            return f"{operand(left, _PRODUCT)} {operator} {operand(right, _POWER)}"
        case function, arguments:
            texts = [formula_text(argument, own) for argument in arguments]
            return _call(_COMPARISONS.get(function, function), texts)


def _call(function: str, arguments: Sequence[str]) -> str:
    """`min` and `max` take two arguments. Halving keeps a long list shallow."""
    if len(arguments) > 2:
        halves = arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]
        arguments = [_call(function, half) if half[1:] else half[0] for half in halves]
    return f"{function}({', '.join(arguments)})"


def _binding(expression: Expression) -> int:
    if isinstance(expression, Apply):
        return _BINDING.get(expression.function, _ATOM)
    return _PRODUCT if isinstance(expression, Number) and expression.value < 0 else _ATOM

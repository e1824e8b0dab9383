"""The functions that a formula may use, and how a formula is evaluated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from fuzzcompile.limits import MAX_DEPTH
from fuzzcompile.model.arithmetic import Arithmetic, Num
from fuzzcompile.model.nodes import Apply, Expression, Name, Number

Factor = TypeVar("Factor")

_LONGEST_CHAIN = MAX_DEPTH - 10  # leaves some depth for what is around and within a product


@dataclass(frozen=True, slots=True)
class Function:
    arity: int | None  # None: two or more
    apply: Callable[..., Num]


def _plain(name: str, arity: int = 1) -> Function:
    return Function(arity, lambda m, *arguments: m.call(name, *arguments))


def _test(name: str) -> Function:
    return Function(2, lambda m, a, b: m.where(m.call(name, a, b), 1.0, 0.0))


def _extreme(pick: Callable[[Arithmetic], Callable[..., Num]]) -> Function:
    def apply(m: Arithmetic, *values: Num) -> Num:
        # Targets disagree on the minimum of NaN and a number, so it is spelled out.
        result = pick(m)(*values)
        for value in values:
            result = m.where(m.call("isnan", value), value, result)
        return result

    return Function(None, apply)


def _round(m: Arithmetic, value: Num) -> Num:
    """Halves round away from zero, as in C and MATLAB."""
    return m.where(value < 0.0, m.call("ceil", value - 0.5), m.call("floor", value + 0.5))


OPERATORS: dict[str, Function] = {
    "+": Function(None, lambda m, first, *rest: sum(rest, first)),
    "neg": Function(1, lambda m, value: -value),
    "*": Function(2, lambda m, a, b: a * b),
    "/": _plain("divide", 2),
    "^": _plain("power", 2),
    "<": _test("less"),
    "<=": _test("less_equal"),
    ">": _test("greater"),
    ">=": _test("greater_equal"),
    "==": _test("equal"),
    "!=": _test("not_equal"),
}
"""Comparisons give 1 or 0."""

FUNCTIONS: dict[str, Function] = {
    **{
        name: _plain(name)
        for name in ("abs", "sqrt", "exp", "log", "log10", "log1p", "floor", "ceil")
    },
    **{name: _plain(name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"a" + name: _plain("arc" + name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "atan2": _plain("arctan2", 2),
    "fmod": _plain("fmod", 2),  # takes the sign of the dividend
    "round": Function(1, _round),
    "min": _extreme(lambda m: m.minimum),
    "max": _extreme(lambda m: m.maximum),
}


def function_named(name: str) -> Function:
    return OPERATORS.get(name) or FUNCTIONS[name]


def evaluate(m: Arithmetic, expression: Expression, values: Mapping[str, Num]) -> Num:
    match expression:
        case Number(value):
            return value
        case Name(name):
            return values[name]
        case Apply(name, arguments):
            function = function_named(name)
            return function.apply(m, *(evaluate(m, argument, values) for argument in arguments))


def names(expression: Expression) -> Iterator[Name]:
    """Every mention of a variable, from left to right."""
    if isinstance(expression, Name):
        yield expression
    elif isinstance(expression, Apply):
        for argument in expression.arguments:
            yield from names(argument)


def product(
    factors: Sequence[Factor],
    operators: Sequence[str],
    apply: Callable[[int, str, Factor, Factor], Factor],
) -> Factor:
    """`a * b / c ...` from left to right, or by halves where that would nest too deep.

    `apply` gets the place of an operator, what it comes to, and its two sides.
    """

    def part(start: int, end: int, inverted: bool) -> Factor:
        def operator(place: int) -> str:
            return "/" if (operators[place] == "/") != inverted else "*"

        if len(factors) > _LONGEST_CHAIN and end - start > 8:
            cut = (start + end) // 2
            sides = part(start, cut, inverted), part(cut, end, operators[cut - 1] == "/")
            return apply(cut - 1, operator(cut - 1), *sides)
        result = factors[start]
        for place in range(start, end - 1):
            result = apply(place, operator(place), result, factors[place + 1])
        return result

    return part(0, len(factors), False)


def linear(constant: float, slopes: Mapping[str, float]) -> Expression:
    """`constant + slope * name + ...`, as a person would write it."""
    parts: list[Expression] = [Number(constant)] if constant else []
    for name, slope in slopes.items():
        if slope:
            part = Apply("*", (Number(abs(slope) if parts else slope), Name(name)))
            parts.append(Apply("neg", (part,)) if parts and slope < 0 else part)
    if len(parts) > 1:
        return Apply("+", tuple(parts))
    return parts[0] if parts else Number(0.0)


def as_linear(expression: Expression) -> tuple[float, dict[str, float]] | None:
    """The constant and the slopes of a linear formula, or None for any other."""
    if isinstance(expression, Number):
        return expression.value, {}
    if isinstance(expression, Name):
        return 0.0, {expression.name: 1.0}
    parts = [part for argument in expression.arguments if (part := as_linear(argument))]
    if len(parts) < len(expression.arguments):
        return None
    match expression.function, parts:
        case "+", _:
            slopes: dict[str, float] = {}
            for _, addend in parts:
                for name, slope in addend.items():
                    slopes[name] = slopes.get(name, 0.0) + slope
            return sum(constant for constant, _ in parts), slopes
        case "neg", [(constant, slopes)]:
            factor = -1.0
        case "*", [(factor, first), (constant, slopes)] if not first:
            pass
        case "*", [(constant, slopes), (factor, second)] if not second:
            pass
        case _:
            return None
    return factor * constant, {name: factor * slope for name, slope in slopes.items()}

"""The grammar's actions for terms: tokens in, shapes and formulas out.

Each method is called with the parts of the grammar rule that has its name. Trees are built from
the leaves up, so no depth of nesting recurses here.
"""

import math
from dataclasses import dataclass
from typing import Any

from fuzzcompile.diagnostics import did_you_mean, listed, quoted
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.tokens import NUMBER, Token
from fuzzcompile.formats.dsl.vocabulary import FOREIGN_SHAPES
from fuzzcompile.model import (
    Apply,
    Definition,
    Expression,
    Formula,
    Membership,
    Name,
    Number,
    Shape,
    Span,
    Term,
)
from fuzzcompile.model.formulas import FUNCTIONS, product
from fuzzcompile.model.shapes import SHAPES


@dataclass(frozen=True, slots=True)
class _Argument:
    values: tuple[Expression, ...]  # one, or the two of a pair
    span: Span | None
    label: Token | None = None


@dataclass(frozen=True, slots=True)
class _Call:
    function: Token
    arguments: list[_Argument]
    span: Span


_Operand = Token | _Call | Expression


class DefinitionActions:
    def term(self, parts: list[Any]) -> Term:
        name, body = parts
        return Term(name.name, _definition(body), span=name.span)

    def operation(self, parts: list[Any]) -> Expression:
        left, operator, right = parts
        return Apply(operator.key, (_expression(left), _expression(right)), span=operator.span)

    def product(self, parts: list[Any]) -> Expression:
        signs = parts[1::2]
        return product(
            [_expression(part) for part in parts[::2]],
            [sign.key for sign in signs],
            lambda place, operator, *sides: Apply(operator, sides, span=signs[place].span),
        )

    def sum(self, parts: list[Any]) -> Expression:
        addends = [_expression(parts[0])]
        for sign, part in zip(parts[1::2], parts[2::2], strict=True):
            addends.append(_signed(sign, _expression(part)))
        return Apply("+", tuple(addends), span=addends[0].span)

    def signed(self, parts: list[Any]) -> Expression:
        sign, operand = parts
        if isinstance(operand, Token) and operand.type == NUMBER:
            return Number(float(sign.key + operand.text), span=sign.through(operand))
        return _signed(sign, _expression(operand))

    def group(self, parts: list[Any]) -> Expression:
        return _expression(parts[1])

    def named(self, parts: list[Any]) -> _Argument:
        label, value = parts
        return _Argument((_expression(value),), label.span, label)

    def pair(self, parts: list[Any]) -> _Argument:
        opening, first, _, second, closing = parts
        return _Argument((_expression(first), _expression(second)), opening.through(closing))

    def call(self, parts: list[Any]) -> _Call:
        function, _, *inside, closing = parts
        arguments = [_argument(part) for part in inside[::2] if part is not None]
        return _Call(function, arguments, function.through(closing))


def _signed(sign: Token, value: Expression) -> Expression:
    return Apply("neg", (value,), span=sign.span) if sign.key == "-" else value


def _argument(part: _Argument | _Operand) -> _Argument:
    if isinstance(part, _Argument):
        return part
    value = _expression(part)
    return _Argument((value,), value.span)


def _expression(operand: _Operand) -> Expression:
    if isinstance(operand, Token):
        if operand.type == NUMBER:
            return Number(float(operand.text), span=operand.span)
        return Name(operand.name, span=operand.span)
    if not isinstance(operand, _Call):
        return operand
    function = operand.function
    if function.key in SHAPES or function.key == "membership":
        message = f"`{function.key}` defines a whole term, and cannot be part of a formula"
        help = "to scale a shape, give it a height: `triangle(0, 5, 10, height = 0.5)`"
        raise Mistake(message, function.span, help if function.key in SHAPES else "")
    return Apply(function.key, _plain_arguments(operand), span=function.span)


def _plain_arguments(call: _Call) -> tuple[Expression, ...]:
    for argument in call.arguments:
        if argument.label or len(argument.values) > 1:
            message = f"{quoted(call.function.key)} takes plain values, without names or pairs"
            raise Mistake(message, argument.span)
    return tuple(argument.values[0] for argument in call.arguments)


def _definition(body: _Operand) -> Definition:
    if not isinstance(body, _Call) or body.function.key in FUNCTIONS:
        expression = _expression(body)
        return Formula(expression, span=expression.span)
    kind = body.function.key
    if kind in SHAPES:
        return _shape(body)
    if kind == "membership":
        if len(body.arguments) != 1:
            raise Mistake("`membership` takes one formula", body.span)
        return Membership(_plain_arguments(body)[0], span=body.span)
    if ours := FOREIGN_SHAPES.get(kind):
        help = f"here it is `{ours}({', '.join(SHAPES[ours].parameters) or '(x, degree), ...'})`"
    else:
        help = did_you_mean(kind, [*SHAPES, *FUNCTIONS, "membership"])
    message = f"there is no shape or function {quoted(body.function.text)}"
    raise Mistake(message, body.function.span, help or f"the shapes are {listed(SHAPES)}")


def _shape(call: _Call) -> Shape:
    kind = call.function.key
    names = SHAPES[kind].parameters
    values: list[float] = []
    by_name: dict[str, float] = {}
    for argument in call.arguments:
        numbers = [_parameter(value) for value in argument.values]
        if len(numbers) > 1 and (names or len(values) % 2):
            raise Mistake(f"`{kind}` takes a number here, not a pair", argument.span)
        if argument.label:
            label = argument.label.key
            if label not in (known := (*names, "height")):
                help = did_you_mean(label, known) or f"it has {listed(known)}"
                raise Mistake(f"`{kind}` has no parameter {quoted(label)}", argument.span, help)
            if label in by_name or label in names[: len(values)]:
                raise Mistake(f"`{label}` is given twice", argument.span)
            by_name[label] = numbers[0]
        elif by_name:
            raise Mistake("a parameter without a name cannot follow a named one", argument.span)
        else:
            values += numbers
    height = by_name.pop("height", 1.0)
    if by_name:
        if absent := [name for name in names[len(values) :] if name not in by_name]:
            raise Mistake(f"this {kind} lacks {listed(absent)}", call.span)
        values += [by_name[name] for name in names[len(values) :]]
    return Shape(kind, tuple(values), height, span=call.span)


def _parameter(value: Expression) -> float:
    match value:
        case Number(number):
            return number
        case Name(word) if word.lower() == "inf":
            return math.inf
        case Apply("neg", (Name(word),)) if word.lower() == "inf":
            return -math.inf
    raise Mistake("a shape's parameter must be a plain number", value.span)

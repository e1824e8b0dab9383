"""A formula in fuzzylite's notation -> an Expression."""

import math
import re
from collections.abc import Callable

from fuzzcompile.diagnostics import did_you_mean
from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.formats.common.nesting import FormulaReader, Nested
from fuzzcompile.formats.common.text import Mistake, Text
from fuzzcompile.model import Expression, Name, Number
from fuzzcompile.model.formulas import FUNCTIONS, function_named, product

_TOKEN = re.compile(r"\.[+-]|\*\*|[\d.]+[eE][+-]\d+|[\w.]+|\S")
_POWER = 5
_INFIX = {"or": 1, "and": 2, "+": 3, "-": 3, "*": 4, "/": 4, "%": 4, "^": _POWER, "**": _POWER}
# `~` and `!` bind tighter than a power, so `~x^2` is a square, while `-x^2` is its negative.
_PREFIX = {"~": _POWER + 1, "!": _POWER + 1, **dict.fromkeys((".-", ".+", "-", "+"), _POWER)}
_ZERO: Nested = Number(0.0), 0
_RENAMED = {"%": "fmod", "**": "^"}
_CALLS = {
    **{name: name for name in FUNCTIONS},
    "gt": ">",
    "ge": ">=",
    "lt": "<",
    "le": "<=",
    "eq": "==",
    "neq": "!=",
    "pow": "^",
    "fabs": "abs",
}


def read_formula(text: Text, resolve: Callable[[Text], str | None]) -> Expression:
    """`resolve` gives the variable that a word stands for, if there is one."""
    reader = _Reader(Cursor(text, _TOKEN), resolve)
    expression, _ = reader.expression(0, 0)
    reader.words.expect("", "an operator")
    return expression


class _Reader(FormulaReader):
    def __init__(self, words: Cursor, resolve: Callable[[Text], str | None]) -> None:
        super().__init__(words)
        self.resolve = resolve

    def expression(self, weakest: int, depth: int) -> Nested:
        self.words.limit(depth)
        left = self.operand(depth)
        addends: list[Nested] = []  # gathered first, so that a long sum is flat and cheap
        while (binding := _INFIX.get(self.words.keyword, -1)) >= weakest:
            operator = self.words.take()
            symbol, span = operator.text.lower(), operator.span
            right = self.expression(binding + (binding != _POWER), depth + 1)
            if symbol in ("+", "-"):
                addends.append(right if symbol == "+" else self.apply("neg", right, span=span))
                continue
            left, addends = self.total(left, addends), []
            if symbol in ("and", "or"):
                truths = [self.apply("!=", side, _ZERO, span=span) for side in (left, right)]
                left = self.apply("min" if symbol == "and" else "max", *truths, span=span)
            elif symbol in ("*", "/"):
                left = self.product([left, right], [operator], depth)
            else:
                left = self.apply(_RENAMED.get(symbol, symbol), left, right, span=span)
        return self.total(left, addends)

    def product(self, factors: list[Nested], signs: list[Text], depth: int) -> Nested:
        while self.words.keyword in ("*", "/"):
            signs.append(self.words.take())
            factors.append(self.expression(_POWER, depth + 1))
        return product(
            factors,
            [sign.text for sign in signs],
            lambda place, operator, *sides: self.apply(operator, *sides, span=signs[place].span),
        )

    def total(self, first: Nested, addends: list[Nested]) -> Nested:
        return self.apply("+", first, *addends) if addends else first

    def operand(self, depth: int) -> Nested:
        word = self.words.take()
        if word.text in _PREFIX:
            return self.prefixed(word, self.expression(_PREFIX[word.text], depth + 1))
        if word.text == "(":
            inner = self.expression(0, depth + 1)
            self.words.expect(")")
            return inner
        if not re.match(r"[\w.]", word.text):
            raise word.unexpected("a number, a variable or a function")
        if self.words.accept("("):
            return self.call(word, depth)
        if word.is_number():
            return Number(word.number(), span=word.span), 0
        variable = self.resolve(word)
        if not variable and word.text.lower() == "pi":
            return Number(math.pi, span=word.span), 0
        return Name(variable or word.text, span=word.span), 0

    def prefixed(self, operator: Text, operand: Nested) -> Nested:
        if operator.text == "!":
            return self.apply("==", operand, _ZERO, span=operator.span)
        if operator.text.endswith("+"):
            return operand
        if isinstance(operand[0], Number):
            return Number(-operand[0].value, span=operator.span), 0
        return self.apply("neg", operand, span=operator.span)

    def call(self, name: Text, depth: int) -> Nested:
        if name.text.lower() == "pi":
            self.words.expect(")")
            return Number(math.pi, span=name.span), 0
        if not (function := _CALLS.get(name.text.lower())):
            hint = did_you_mean(name.text, list(_CALLS))
            raise Mistake(f"unknown function `{name.text}`", name.span, hint)
        arguments = [self.expression(0, depth + 1)]
        while self.words.accept(","):
            arguments.append(self.expression(0, depth + 1))
        self.words.expect(")", "`,` or `)`")
        arity = function_named(function).arity or 2
        if len(arguments) != arity:
            wanted = "1 argument" if arity == 1 else f"{arity} arguments"
            raise Mistake(f"`{name.text}` takes {wanted}, but has {len(arguments)}", name.span)
        return self.apply(function, *arguments, span=name.span)

"""A `FUNCTION` in jFuzzyLogic's notation -> an Expression.

Unlike in fuzzylite's, `^` and `%` bind alike and from the left, a sign belongs to its number, and
`LOG` is to base 10.
"""

import re

from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.formats.common.nesting import FormulaReader, Nested
from fuzzcompile.formats.common.text import Text
from fuzzcompile.formats.fcl.dialects import Spellings
from fuzzcompile.formats.fcl.words import is_name
from fuzzcompile.model import Expression, Name, Number
from fuzzcompile.model.formulas import product

_TOKEN = re.compile(r"[\d.]+[eE][+-]\d+|[\w.]+|\S")
_FUNCTIONS = {
    **{name.upper(): name for name in ("abs", "cos", "exp", "sin", "tan")},
    "LN": "log",
    "LOG": "log10",
}


def read_function(text: Text, variables: Spellings) -> Expression:
    reader = _Reader(Cursor(text, _TOKEN), variables)
    expression, _ = reader.sum(0)
    reader.words.expect("", "an operator")
    return expression


class _Reader(FormulaReader):
    def __init__(self, words: Cursor, variables: Spellings) -> None:
        super().__init__(words)
        self.variables = variables

    def sum(self, depth: int) -> Nested:
        addends = [self.product(depth)]
        while self.words.keyword in ("+", "-"):
            sign, addend = self.words.take().text, self.product(depth)
            addends.append(addend if sign == "+" else self.apply("neg", addend))
        return self.apply("+", *addends) if addends[1:] else addends[0]

    def product(self, depth: int) -> Nested:
        factors, operators = [self.power(depth)], []
        while self.words.keyword in ("*", "/"):
            operators.append(self.words.take().text)
            factors.append(self.power(depth))
        return product(factors, operators, lambda _, operator, *sides: self.apply(operator, *sides))

    def power(self, depth: int) -> Nested:
        left = self.operand(depth)
        while self.words.keyword in ("^", "%"):
            function = "^" if self.words.take().text == "^" else "fmod"
            left = self.apply(function, left, self.operand(depth))
        return left

    def operand(self, depth: int) -> Nested:
        self.words.limit(depth)
        word = self.words.take()
        if word.text in ("+", "-"):
            if self.words.next.is_number():
                return Number(float(word.text + self.words.take().text), span=word.span), 0
            inner = self.power(depth + 1)
            return inner if word.text == "+" else self.apply("neg", inner)
        if word.is_number():
            return Number(word.number(), span=word.span), 0
        if word.text == "(":
            return self.bracketed(depth)
        if not is_name(word):
            raise word.unexpected("a number, a variable or a function")
        if self.words.accept("("):
            return self.apply(word.choice("function", _FUNCTIONS), self.bracketed(depth))
        return Name(self.variables.declared(word.text), span=word.span), 0

    def bracketed(self, depth: int) -> Nested:
        inner = self.sum(depth + 1)
        self.words.expect(")")
        return inner

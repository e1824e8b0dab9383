"""Any valid model prints as text that reads back equal."""

import random
import subprocess
import sys
from dataclasses import replace

import pytest
from locations import TEST_DATA

from fuzzcompile.diagnostics import Source
from fuzzcompile.formats import dumps, load, parse
from fuzzcompile.formats.dsl import format_text, rule_text
from fuzzcompile.formats.dsl.vocabulary import OPTIONS, RESERVED, STATEMENTS
from fuzzcompile.model import (
    And,
    Apply,
    Block,
    Conclusion,
    Expectation,
    Expected,
    Formula,
    Input,
    Is,
    Membership,
    Model,
    Name,
    Not,
    Number,
    Operators,
    Or,
    Output,
    Rule,
    Shape,
    Term,
)
from fuzzcompile.model.formulas import FUNCTIONS, OPERATORS
from fuzzcompile.model.grids import two_input_grid
from fuzzcompile.model.operators import HEDGES, S_NORMS, SET_DEFUZZIFIERS, T_NORMS
from fuzzcompile.model.terms import even_partition

EVERYTHING = TEST_DATA / "everything.fuzz"
NAMES = [
    *RESERVED,
    *STATEMENTS,
    *OPTIONS,
    *("at", "By", "no", "answer", "missing", "very", "power", "strength", "inf", "triangle", "max"),
    *("x-1", "1", "a b", 'say "hi"', "a\\", "a\nb", "\r", "#", "|", "-", " ", "\x1b", "\ud800"),
    *("température", "温度", "e\u0301", "\u2028", "\U000e0001", "😀", "term", "row", "long" * 20),
]
NUMBERS = [0.0, -0.0, 1.0, -3.0, 0.1 + 0.2, 1e-300, -1e22, 5e-324, 1 / 3, 1e16, 12.5]


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def some(self, make, least=0, most=3):
        return tuple(make() for _ in range(self.random.randint(least, most)))

    def names(self):
        return tuple(self.random.sample(NAMES, self.pick([2, 3, 12])))

    def comment(self):
        return self.pick(["", "", "", self.pick(NAMES)])

    def hedges(self):
        return self.some(lambda: self.pick([*HEDGES, 2.0, 1e-9]), most=self.pick([0, 2]))

    def expression(self, names, depth=4):
        if depth == 0 or self.random.random() < 0.2:
            return self.pick([Number(self.pick(NUMBERS)), Name(self.pick(names))])
        name = self.pick([*OPERATORS, *["+", "neg", "*", "^"] * 3, "abs", "min"])
        arity = (OPERATORS.get(name) or FUNCTIONS[name]).arity or self.pick([2, 3])
        return Apply(name, self.some(lambda: self.expression(names, depth - 1), arity, arity))

    def sets(self, owner):
        if self.pick([True, False]):
            return even_partition(self.names(), -1.0, 0.7)
        return tuple(Term(n, self.definition(owner), comment=self.comment()) for n in self.names())

    def definition(self, owner):
        values = sorted(self.some(lambda: self.pick(NUMBERS), 3, 3))
        return self.pick(
            [
                Shape("triangle", tuple(values), self.pick([1.0, 1 / 3])),
                Shape("trapezoid", (*values, float("inf"))),
                Shape("points", tuple(v for x in values for v in (x, 1 / 3))),
                Membership(self.expression([owner])),
            ]
        )

    def condition(self, variables, depth=3):
        if depth == 0 or self.random.random() < 0.4:
            variable = self.pick(variables)
            activation = isinstance(variable, Output) and self.pick([True, False])
            return Is(
                variable.name, self.pick([None, *labels(variable)]), self.hedges(), activation
            )
        operands = self.some(lambda: self.condition(variables, depth - 1), 2)
        return self.pick([Not(operands[0]), And(operands), Or(operands)])

    def rules(self, inputs, outputs):
        output = self.pick(outputs)
        if self.random.random() < 0.2:
            a, b = inputs[:2]
            return [
                Rule(
                    And((Is(a.name, row), Is(b.name, column))),
                    (Conclusion(output.name, self.pick(labels(output))),),
                )
                for row in labels(a)[:3]
                for column in labels(b)[:3]
                if self.random.random() < 0.9
            ]
        has_sets = output is outputs[0]
        condition = self.condition(inputs if has_sets else [*inputs, outputs[0]])
        conclusions = self.some(
            lambda: Conclusion(
                output.name, self.pick(labels(output)), self.hedges() * has_sets, self.hedges()
            ),
            least=1,
        )
        weight = self.pick([1.0, 0.0, 1 / 3])
        return [Rule(self.pick([None, condition]), conclusions, weight, comment=self.comment())]

    def block(self, inputs, outputs):
        norms = self.pick([*T_NORMS]), self.pick([*S_NORMS]), self.pick([*T_NORMS])
        rules = tuple(
            rule for run in self.some(lambda: self.rules(inputs, outputs)) for rule in run
        )
        operators = self.pick([Operators(), Operators(), Operators(*norms)])
        return Block(rules, operators, self.comment(), comment=self.comment())

    def model(self):
        pick, number = self.pick, self.pick(NUMBERS)
        a, b, c, y, z, k = self.random.sample(NAMES, 6)
        kinds, classes = self.names(), self.names()
        formulas = tuple(Term(n, Formula(self.expression([a, c, y]))) for n in self.names())
        inputs = (
            Input(a, (-1.0, 0.7), self.sets(a), (), pick(NAMES), number, pick([True, False])),
            Input(b, categories=kinds, default=pick([None, *kinds]), comment=self.comment()),
            Input(c, pick([None, (0.5, 1e22)]), self.sets(c)),
        )
        methods = pick(SET_DEFUZZIFIERS), pick([*S_NORMS])
        flags = pick([True, False]), pick([True, False])
        priors = pick([(), tuple(n / 7 for n in range(len(classes)))])
        outputs = (
            Output(y, (-1.0, 0.7), self.sets(y), (), pick(NAMES), number, *methods, (), *flags),
            Output(z, None, formulas, defuzzifier="weighted_sum", aggregation=pick([None, "max"])),
            Output(k, None, (), classes, "", pick(classes), "vote", None, priors),
        )
        tolerance = pick([0.0, 0.5, 0.05, 5e-7, 0.01, 50.0])
        expectation = Expectation(
            ((a, number), (b, pick(kinds)), (c, None)),
            (Expected(y, number, tolerance), Expected(z, None), Expected(k, pick(classes))),
        )
        blocks = self.some(lambda: self.block(inputs, outputs))
        return Model(pick(["", *NAMES]), inputs, outputs, blocks, (expectation,))


def labels(variable):
    return variable.categories or [term.name for term in variable.terms]


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_models_read_back_equal(first):
    for seed in range(first, first + 50):
        model = Maker(seed).model()
        text = dumps(model)
        assert parse(text) == model, seed
        assert text.replace("\n", "").isprintable(), seed
        assert format_text(Source("m", text)) == text, seed
        assert all(rule_text(rule).isprintable() for rule in model.rules), seed


def test_the_printed_form():
    assert dumps(load(EVERYTHING)) == EVERYTHING.read_text()


def grid_model():
    head = "input a in 0..1: p, q\ninput b in 0..1: p, q\noutput y in 0..1: p, q\n"
    return parse(head + "table y by a, b\n| p | q\np | p | q\nq | q | q")


def test_a_grid_is_found_in_any_order_but_printed_only_in_its_own():
    model = grid_model()
    first, second, third, fourth = model.rules
    by_column = (first, third, second, fourth)
    assert two_input_grid(by_column).cells == (("p", "q"), ("q", "q"))
    assert two_input_grid((*by_column, first)) is None
    assert two_input_grid((first, fourth)) is None
    assert "table" in dumps(model)
    assert "table" not in dumps(replace(model, blocks=(Block(by_column),)))


def test_each_rule_keeps_its_comment():
    model = grid_model()
    comments = ["covers 12 rows", "", "two\nlines", "wordy " * 20 + "indeed"]
    rules = tuple(replace(r, comment=c) for r, c in zip(model.rules, comments, strict=True))
    again = parse(dumps(replace(model, blocks=(Block(rules),))))
    assert [rule.comment for rule in again.rules] == comments


def test_printing_does_not_load_the_parser():
    code = "import sys, fuzzcompile.formats.dsl.printer; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

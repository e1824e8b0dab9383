"""What `.fuzz` text means, against nodes written out here."""

import math
import re

import pytest
from locations import TEST_DATA

from fuzzcompile.formats import load, parse
from fuzzcompile.model import (
    And,
    Apply,
    Conclusion,
    Expected,
    Is,
    Membership,
    Name,
    Not,
    Number,
    Operators,
    Or,
    Rule,
    Shape,
)

EVERYTHING = TEST_DATA / "everything.fuzz"
HEAD = "input a in 0..1: lo, hi\ninput b in 0..1: lo, hi\noutput y in 0..1: lo, hi\n"
A, B = Is("a", "lo"), Is("b", "lo")
X = Name("a")


def apply(function, *arguments):
    return Apply(function, tuple(Number(a) if isinstance(a, int) else a for a in arguments))


def test_the_shorthand_spaces_triangles_evenly():
    model = parse("input x in 0..10: a, b, c\noutput y in -1..1: n, p")
    shapes = [term.definition.parameters for term in model.inputs[0].terms]
    assert shapes == [(0, 0, 5), (0, 5, 10), (5, 10, 10)]
    assert model.outputs[0].range == (-1, 1)


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("not a is lo and b is lo", And((Not(A), B))),
        ("a is lo or b is lo and a is lo", Or((A, And((B, A))))),
        ("(a is lo or b is lo) and a is lo", And((Or((A, B)), A))),
        ("(a is lo and b is lo) and a is lo", And((And((A, B)), A))),
        ("a is NOT Very power(3) lo", Is("a", "lo", ("not", "very", 3.0))),
        ("a is not any", Is("a", None, ("not",))),
        ("a is lo\n  and b is lo\n  # why\n", And((A, B))),
        ("(\na is lo or\nb is lo\n)", Or((A, B))),
    ],
)
def test_conditions(text, condition):
    assert parse(f"{HEAD}if {text} then y is hi").rules[0].condition == condition


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("-3", Number(-3)),
        ("-(3)", apply("neg", 3)),
        ("-3^2", apply("neg", apply("^", 3, 2))),
        ("2 ** -a ^ 3", apply("^", 2, apply("neg", apply("^", X, 3)))),
        ("1 - 2 * a +-4", apply("+", 1, apply("neg", apply("*", 2, X)), -4)),
        ("a / 2 / 3", apply("/", apply("/", X, 2), 3)),
        ("a + 1 <= MAX(a, 2, 3)", apply("<=", apply("+", X, 1), apply("max", X, 2, 3))),
        ("1\n - a", apply("+", 1, apply("neg", X))),
    ],
)
def test_formulas(text, expression):
    model = parse(f"{HEAD}output z\nterm = {text}")
    assert model.outputs[1].terms[0].definition.expression == expression


@pytest.mark.parametrize(
    ("text", "definition"),
    [
        ("Gaussian(sigma = 2, mean = -1)", Shape("gaussian", (-1, 2))),
        ("bell(1, slope = 3, width = 2, height = .5)", Shape("bell", (1, 2, 3), 0.5)),
        ("triangle(-inf, 1e-3, +inf)", Shape("triangle", (-math.inf, 0.001, math.inf))),
        ("points((0, 1), (2, 0))", Shape("points", (0, 1, 2, 0))),
        ("points(0, 1,\n2, 0)", Shape("points", (0, 1, 2, 0))),
        ("membership(y / 2)", Membership(apply("/", Name("y"), 2))),
    ],
)
def test_terms(text, definition):
    assert parse(f"{HEAD}term = {text}").outputs[0].terms[-1].definition == definition


def test_options_and_the_defaults_of_outputs():
    model = load(EVERYTHING)
    speed, _, mode, offset = model.inputs
    assert (speed.unit, speed.default, speed.clamped) == ("m/s", 0, False)
    assert (mode.default, offset.range) == ("off", None)
    assert [(o.defuzzifier, o.aggregation) for o in model.outputs] == [
        ("bisector", "sum"),
        ("weighted_average", "max"),
        ("weighted_average", None),
        ("vote", None),
    ]
    heat, *_, alarm = model.outputs
    assert heat.clamped and heat.keeps_previous and alarm.priors == (0.1, 0.25)
    assert model.rules[1].conclusions[1] == Conclusion("power", "some", (), ("very",))
    assert model.rules[2] == Rule(None, (Conclusion("power", "none"),), 0.1)
    assert model.rules[-1].condition.operands[0] == Is("power", "some", by_activation=True)


def test_the_models_settings_reach_what_they_fit():
    model = parse(
        "using and = prod, aggregation = probor\n"
        f"{HEAD}output z\none = 1\noutput c in {{p, q}}\n"
        "always y is lo\nrules using or = bsum\nend\nalways y is hi"
    )
    assert [(o.defuzzifier, o.aggregation) for o in model.outputs] == [
        ("centroid", "probabilistic_sum"),
        ("weighted_average", None),
        ("strongest", None),
    ]
    outer = Operators("product")
    assert [b.operators for b in model.blocks] == [
        outer,
        Operators("product", "bounded_sum"),
        outer,
    ]


def test_a_table_is_its_rules_row_by_row():
    table = "table y by a, b\n| lo | not lo\nlo | hi | -\nhi | lo with 0.5 | very hi"
    rules = (
        "if a is lo and b is lo then y is hi\n"
        "if a is hi and b is lo then y is lo with 0.5\n"
        "if a is hi and b is not lo then y is very hi"
    )
    assert parse(HEAD + table) == parse(HEAD + rules)


@pytest.mark.parametrize(
    ("text", "value", "tolerance"),
    [
        ("0.250", 0.25, 0.0005),
        ("-3", -3, 0.5),
        ("1.5e3", 1500, 50),
        ("1 +- 0.01", 1, 0.01),
        ("1±2", 1, 2),
        ("no answer", None, 0),
    ],
)
def test_expectations(text, value, tolerance):
    (expectation,) = parse(f"{HEAD}expect a = -1, b is missing -> y = {text}").expectations
    assert expectation.inputs == (("a", -1), ("b", None))
    assert expectation.outputs == (Expected("y", value, tolerance),)


@pytest.mark.parametrize(
    "word", ["end", "input", "default", "table", "very", "max", "missing", "no", "by", "温度"]
)
def test_most_keywords_are_names_too(word):
    model = parse(
        f"input {word} in 0..1\n{word} = ramp(0, 1)\noutput y in {{{word}}} default {word}\n"
        f"if {word} is {word} then y is {word}\nexpect {word} = 1 -> y = {word}"
    )
    assert model.rules == (Rule(Is(word, word), (Conclusion("y", word),)),)


def test_comments_attach_to_what_they_stand_by():
    model = load(EVERYTHING)
    assert model.comment.startswith("Everything that")
    assert model.inputs[0].terms[0].comment == "a shoulder"
    assert [block.comment for block in model.blocks] == ["", "The second stage."]
    rule = parse(f"{HEAD}# apart\n\n# above\nalways y is lo # beside").rules[0]
    assert rule.comment == "above\nbeside"


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: re.sub(r"(?m)^ +", "", text).rstrip(),
        lambda text: re.sub(r" (?=[=|])", "\u00a0", text),
        lambda text: re.sub(
            r"\b(if|is|then|input|using|in|table|end)\b", lambda m: m[0].upper(), text
        ),
    ],
)
def test_the_way_of_typing_makes_no_difference(retyped):
    assert parse(retyped(EVERYTHING.read_text())) == load(EVERYTHING)


def test_an_unnamed_model_takes_its_files_name(tmp_path):
    (tmp_path / "kiln.FUZZ").write_text(HEAD)
    assert load(tmp_path / "kiln.FUZZ").name == "kiln"

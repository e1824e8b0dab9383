"""Rendered diagnostics are data: `REFRESH=1 pytest tests/test_diagnostics.py` rewrites them."""

import os
import pickle
import warnings
from dataclasses import replace

import pytest
from locations import TEST_DATA

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source, did_you_mean, render
from fuzzcompile.formats import dumps, parse
from fuzzcompile.model import (
    And,
    Apply,
    Block,
    Conclusion,
    Formula,
    Input,
    Is,
    Model,
    Not,
    Number,
    Operators,
    Output,
    Rule,
    Shape,
    Span,
    Term,
)
from fuzzcompile.model.validate import validate

CASES = sorted((TEST_DATA / "diagnostics").glob("*.fuzz"))
HEAD = "input x in 0..1: low, high\noutput y in 0..1: low, high\n"


def said_about(text):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            parse(text)
        except FuzzError as error:
            return str(error)
    return "\n\n".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_rendered(case):
    said = said_about(case.read_text(encoding="utf-8")) + "\n"
    expected = case.with_suffix(".txt")
    if os.environ.get("REFRESH"):
        expected.write_text(said, encoding="utf-8")
    assert said == expected.read_text(encoding="utf-8")


def test_layout():
    source = Source("tipper.fuzz", "\n" * 13 + "if service is exellent then tip is generous")
    diagnostic = Diagnostic("no such term", Span(14, 15, 8), "did you mean `excellent`?")
    assert render(diagnostic, source).split("\n") == [
        "error: no such term",
        "  --> tipper.fuzz:14:15",
        "   |",
        "14 | if service is exellent then tip is generous",
        "   |               ^^^^^^^^",
        "help: did you mean `excellent`?",
    ]


@pytest.mark.parametrize(
    ("before", "columns"),
    [("\ta ", 6), ("温度 ", 5), ("e\u0301 ", 2), ("\x1b[2J", 7), ("a" * 5000, 63)],
)
def test_caret_stands_under_its_word(before, columns):
    source = Source("m", before + "word" + " b" * 500 * (len(before) > 100))
    *_, shown, caret = render(Diagnostic("m", Span(1, len(before) + 1, 4)), source).split("\n")
    assert caret == "  | " + " " * columns + "^^^^"
    assert "word" in shown and len(shown) < 140


def test_control_characters_never_reach_the_terminal():
    said = said_about(HEAD + 'if "\\u001b[2J\x07\u202e" is low then y is low')
    assert "`\\x1b[2J\\x07\\u202e`" in said
    assert said.replace("\n", "").isprintable()


def test_a_flood_is_counted():
    said = said_about(HEAD + "if x is lwo then y is low\n" * 300)
    assert said.count("error:") == 50
    assert said.endswith("note: 250 more not shown")


def test_an_error_survives_the_trip_between_processes():
    error = FuzzError([Diagnostic("m", Span(1, 1))], Source("a", "text"))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_only_near_names_are_suggested():
    assert did_you_mean("FOD", ["service", "food"]) == "did you mean `food`?"
    assert did_you_mean("weather", ["service", "food"]) == ""


@pytest.mark.parametrize(
    "line",
    [
        "if " + "not " * 5000 + "x is low then y is low",
        "if " + "(x is low and " * 3000 + "x is low" + ")" * 3000 + " then y is low",
        "if x is " + "very " * 5000 + "low then y is low",
        "output z\n a = " + "-" * 5000 + "x",
        "output z\n a = " + "abs(" * 3000 + "x" + ")" * 3000,
        "output z\n a = x" + " ^ x" * 3000,
    ],
    ids=range(6),
)
def test_deep_nesting_is_refused(line):
    said = said_about(HEAD + line)
    assert said.count("error:") == 1 and "more than 100" in said


LOW = Is("x", "low")
X = Input("x", (0.0, 1.0), (Term("low", Shape("ramp", (1.0, 0.0))),))
Y = Output("y", X.range, X.terms)
WEIGHTED = replace(Y, defuzzifier="weighted_sum")
VOTE = Output("y", categories=("low", "b"), defuzzifier="vote", aggregation=None)
RULE = Rule(LOW, (Conclusion("y", "low"),))


def built(x=X, y=Y, rule=RULE, **operators):
    return Model("m", (x,), (y,), (Block((rule,), Operators(**operators)),))


def with_term(variable, definition):
    return replace(variable, terms=(Term("low", definition),))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (built(conjunction="max"), "there is no `and` operator `max`"),
        (built(x=with_term(X, Shape("blob", ()))), "there is no shape `blob`"),
        (built(x=replace(X, range=(0.0, float("inf")))), "must be finite"),
        (built(x=replace(X, default=float("nan"))), "takes a finite number"),
        (built(x=replace(X, categories=("low",))), "cannot also have terms"),
        (built(y=replace(Y, aggregation=None)), "needs an aggregation"),
        (built(y=replace(Y, aggregation="min")), "there is no aggregation `min`"),
        (built(y=replace(Y, defuzzifier="cog")), "there is no defuzzifier `cog`"),
        (Model("m", (X,), (replace(Y, terms=()),), ()), "has no terms"),
        (built(y=with_term(WEIGHTED, Shape("gaussian", (0.0, 1.0)))), "cannot weigh `low`"),
        (built(y=with_term(WEIGHTED, Formula(Number(float("inf"))))), "must be finite"),
        (built(y=with_term(WEIGHTED, Formula(Apply("+", ())))), "takes 2 or more"),
        (built(y=replace(VOTE, priors=(1.0,))), "2 categories, but 1 priors"),
        (built(y=replace(VOTE, priors=(1.0, -1.0))), "0 or more"),
        (built(rule=replace(RULE, condition=Not(And((LOW,))))), "needs two or more"),
        (built(rule=replace(RULE, conclusions=())), "needs a conclusion"),
        (built(rule=replace(RULE, weight=float("nan"))), "weight must be finite"),
        (built(rule=replace(RULE, condition=Is("y", "low"))), "cycle: `y` reads `y`"),
    ],
)
def test_a_model_built_in_python_is_checked_too(model, message):
    (mistake,) = validate(model)
    assert message in mistake.message
    with pytest.raises(FuzzError):
        dumps(model)


@pytest.mark.parametrize("output", [Y, WEIGHTED, VOTE])
def test_a_sound_model_has_no_mistakes(output):
    assert validate(built(x=replace(X, range=None), y=output)) == []

"""`require` lines and `allow` clauses: reading, printing, and what rebuilds a model."""

import math
from dataclasses import astuple, replace

import pytest

from fuzzcompile.diagnostics import FuzzWarning, Source
from fuzzcompile.formats import dumps, parse
from fuzzcompile.formats.dsl import format_text
from fuzzcompile.formats.dsl.parser import parse_by_grammar
from fuzzcompile.formats.dsl.plain_rules import plain_rule
from fuzzcompile.formats.dsl.statements import lines_of, statements
from fuzzcompile.formats.rewriting import renamed
from fuzzcompile.model import Among, Requirement, Trend, Within
from fuzzcompile.model.allowances import carriers
from fuzzcompile.model.requirements import tolerance_of
from fuzzcompile.model.validate import validate
from fuzzcompile.simplification import exact

BASE = """input x in 0..10: low, high
input day in {mon, tue, wed}
output y in 0..25: low, high
output c in {p, q}
if x is low then y is low and c is p
"""

ALLOWING = """model m allow gap, undecided

input x in 0..10: low, high allow unused_term

input z in 0..10 allow unused_input
    low  = ramp(10, 0) allow outside_range, similar_terms    # why
    high = ramp(0, 9)

output y in 0..1: a, b allow gap

table y by x, z allow contradiction
         | low | high
    low  | a   | b
    high | b   | a

rules allow duplicate_rule
    if x is very low and (z is very low or z is very very high) and x is not very high then y is a
        allow never_fires
end

require y >= 0 allow undecided
"""


def allowed(model):
    return [[allowance.code for allowance in node.allowed] for node in carriers(model)]


@pytest.mark.parametrize(
    ("line", "requirement"),
    [
        ("y >= 16", Requirement(Within("y", 16))),
        ("y < -1e-3 +- 0", Requirement(Within("y", high=-0.001, high_open=True), (), 0)),
        ("y in 5..20 ± 1", Requirement(Within("y", 5, 20), (), 1)),
        ("y = 5 when x is 5", Requirement(Within("y", 5, 5), (Within("x", 5, 5),))),
        ("y RISES With x +- 0.25", Requirement(Trend("y", "x"), (), 0.25)),
        (
            "y falls with x\n when x > 1 and\n x = 9\n and day not in {mon, tue}",
            Requirement(
                Trend("y", "x", rising=False),
                (
                    Within("x", 1, low_open=True),
                    Within("x", 9, 9),
                    Among("day", ("mon", "tue"), True),
                ),
            ),
        ),
        ("c is p when\n day = mon", Requirement(Among("c", ("p",)), (Among("day", ("mon",)),))),
        ("c is not p when x <= 2", Requirement(Among("c", ("p",), True), (Within("x", high=2),))),
        ("c != p", Requirement(Among("c", ("p",), True))),
    ],
)
def test_a_requirement_is_read_printed_and_formatted(line, requirement):
    text = f"{BASE}require {line}"
    model = parse(text)
    assert model.requirements == (requirement,)
    assert parse(dumps(model)) == model == parse(format_text(Source("m", text)))


def test_layout():
    untidy = "REQUIRE y>=-16+-.5   WHEN x in 1 .. 2\nand day is mon ALLOW  undecided"
    tidy = "require y >= -16 +- .5 when x in 1..2\n    and day is mon allow undecided\n"
    assert format_text(Source("m", untidy)) == tidy


def test_tolerances():
    lines = "output w\nk = 1\nrequire y > 1\nrequire y > 1 +- 0\nrequire w > 1\nrequire c is p"
    model = parse(BASE + lines)
    assert [tolerance_of(model, line) for line in model.requirements] == [0.025, 0, 0.001, 0]


@pytest.mark.parametrize(
    "claim",
    [Within("y"), Within("y", math.nan), Within("y", 1, 2, low_open=True), Among("c", ())],
)
def test_a_claim_that_the_language_cannot_spell_is_invalid(claim):
    assert len(validate(replace(parse(BASE), requirements=(Requirement(claim),)))) == 1


@pytest.mark.parametrize("word", ["require", "allow", "when", "rises", "falls"])
def test_the_words_are_still_names(word):
    text = """model @
input @ in 0..1 unit @: a,
    @
input k in {@, b} default @
output y in 0..1
    @ = triangle(0, 0, 1)
output f
    @ = 2 * @
output c in {@, b}
rules @ using and = product
    if @ is very @ and
        @ is @ then y is very @ at very strength, c is @
    if y is very @ by activation then f is
        @ at not strength
    if y is
        @ by activation then c is @
    if k is @ then y is very @
end
rules @
table y by k, @
      | @ | a
    @ | @ | very @
end
expect @ = 1, k = @ -> c = @
require y rises with @ when @ > 0 and k is @
require c is @ when k is not @
if k is b then y is very @ allow never_fires
"""
    model = parse(text.replace("@", word))
    assert model == parse(text.replace("@", f'"{word}"')) == parse(dumps(model))
    assert parse(format_text(Source("m", text.replace("@", word)))) == model
    assert len(model.requirements) == 2
    assert [codes for codes in allowed(model) if codes] == [["never_fires"]]


def test_allowances_print_and_format_as_written():
    assert dumps(parse(ALLOWING)) == ALLOWING == format_text(Source("m", ALLOWING))


def test_a_grid_whose_rules_allow_different_things_keeps_them_apart():
    cells = [
        f"if x is {a} and day is {b} then y is {a}"
        for a in ("low", "high")
        for b in ("mon", "tue", "wed")
    ]
    model = parse(BASE + "\n".join([*cells[:-1], cells[-1] + " allow contradiction"]))
    assert allowed(parse(dumps(model))) == allowed(model)


def test_exact_simplification_keeps_allowances_and_required_inputs():
    assert allowed(exact.simplified(parse(ALLOWING)))[:2] == [["gap", "undecided"], ["unused_term"]]
    repeat = "if x is low then y is low and c is p allow contradiction\n"
    model = parse(f"{BASE}{repeat}input idle\nrequire y > 0 when day is mon")
    smaller = exact.without_unused_inputs(exact.simplified(model))
    assert [variable.name for variable in smaller.inputs] == ["x", "day"]
    assert smaller.requirements == model.requirements
    assert [[each.code for each in rule.allowed] for rule in smaller.rules] == [["contradiction"]]


def test_renaming_reaches_requirements():
    model = parse(BASE + "require y rises with x when day is mon")
    new = renamed(model, {n: n.upper() for n in model.variables}, {n: {} for n in model.variables})
    assert new.requirements == (Requirement(Trend("Y", "X"), (Among("DAY", ("mon",)),)),)


@pytest.mark.parametrize("format", ["fll", "fis", "fcl", "xml"])
def test_other_formats_say_what_they_drop(format):
    text = "input x in 0..1: a, b\noutput y in 0..1: a, b allow gap\nif x is a then y is a\n"
    with pytest.warns(FuzzWarning) as caught:
        dumps(parse(text + "require y < 1"), format)
    said = " ".join(str(warning.message) for warning in caught)
    assert "the `require` lines are left out" in said
    assert "each `allow` is left out" in said


@pytest.mark.parametrize(
    ("line", "is_plain"),
    [
        ("if a is b then y is z", True),
        ('IF a IS by AND "c d" is at\n and allow is end THEN y is allow WITH 0.5', True),
        ("if a is any then y is z", False),
        ("if a is b or c is d then y is z", False),
        ("if a is b then y is z and w is v", False),
        ("if a is very very very very b then y is z", False),
        ("if a is b then y is z with -1", False),
    ],
)
def test_the_short_cut_for_plain_rules_agrees_with_the_grammar(line, is_plain):
    (statement,) = statements(lines_of(Source("m", line)))
    quick = plain_rule(statement.tokens)
    assert (quick is not None) == is_plain
    if is_plain:
        assert astuple(quick) == astuple(parse_by_grammar(statement))  # with all their spans

"""Each exact pass on a few lines, and the operators under which it must hold back."""

from itertools import product

import pytest

import fuzzcompile
from fuzzcompile.formats import dumps
from fuzzcompile.formats.dsl import rule_text
from fuzzcompile.reference import predict
from fuzzcompile.simplification import exact

INPUTS = """
input x in 0..10: low, mid, high
input z in 0..10: low, mid, high
input c in {red, blue}
input u in 0..10 unclamped: low, high
"""
SETS = "output y in 0..1: a, b"
NUMBERS = "output y\n a = 10\n b = 40"
RAMPS = "output y in 0..1 using defuzzifier = weighted_average\n a = ramp(0, 1)\n b = ramp(1, 0)"
SUMMED = "output y in 0..1 using aggregation = sum\n a = triangle(0, 0, 1)\n b = triangle(0, 1, 1)"
PRODUCT = "and = product"


def model(rules, output=SETS, using=""):
    lines = "\n".join(rules.split("; "))
    return fuzzcompile.parse(f"model m\n{using and 'using ' + using}\n{INPUTS}\n{output}\n{lines}")


def written(model):
    return "; ".join(map(rule_text, model.rules))


def names(variable):
    return [term.name for term in variable.terms]


A = "if x is low then y is a"
TWICE = f"{A}; {A}"
NARROW = "if x is low and z is low then y is a"
NEIGHBOURS = f"{NARROW}; if x is mid and z is low then y is a"
EVERY_X = f"{NEIGHBOURS}; if x is high and z is low then y is a"
EITHER = "if (x is low or x is mid) and z is low then y is a"
ONLY_Z = "if z is low then y is a"


def every(variable, *terms):
    return "; ".join(f"if {variable} is {term} and z is low then y is a" for term in terms)


@pytest.mark.parametrize(
    ("before", "output", "using", "after"),
    [
        (TWICE, SETS, "", A),
        (f"{NARROW}; if z is low and x is low then y is a", SETS, PRODUCT, NARROW),
        (f"{A} with 0.1; {A} with 0.2", NUMBERS, "", f"{A} with 0.3"),
        (TWICE, SUMMED, "implication = product", f"{A} with 2"),
        (f"{NARROW}; {A}", SETS, PRODUCT, A),
        (f"{A} with 0.5; {A}", SETS, "", A),
        (f"{NARROW}; {EITHER}", SETS, "", EITHER),
        (f"if x is low and x is high then y is b; {A}", SETS, "", A),
        (f"if c is red and c is blue then y is b; {A}; {ONLY_Z} with 0", NUMBERS, "", A),
        ("if x is low and z is any then y is a", NUMBERS, "", A),
        ("if x is low and (x is low or z is low) then y is a", NUMBERS, "", A),
        ("if x is low and (c is red or c is blue) then y is a", NUMBERS, "", A),
        (NEIGHBOURS, SETS, "", EITHER),
        (NEIGHBOURS, NUMBERS, "and = product, or = sum", EITHER),
        (EVERY_X, NUMBERS, PRODUCT, ONLY_Z),
        (every("x", "mid", "not mid"), NUMBERS, PRODUCT, ONLY_Z),
        (every("c", "red", "blue"), RAMPS, "", ONLY_Z),
    ],
)
def test_what_goes(before, output, using, after):
    assert written(exact.simplified(model(before, output, using))) == after


@pytest.mark.parametrize(
    ("rules", "output", "using"),
    [
        (TWICE, SUMMED, ""),
        (TWICE, RAMPS, ""),
        (f"{A} at very strength; {A} at very strength", NUMBERS, ""),
        (f"{NARROW}; {A}", NUMBERS, ""),
        (f"{NARROW}; {A} with 0.5", SETS, ""),
        (f"{NARROW}; if x is low then y is very a", SETS, ""),
        (f"{NARROW} at not strength; {A} at not strength", SETS, ""),
        (f"{A} at not strength with 0", SETS, ""),
        ("if x is low and x is mid then y is a", SETS, ""),
        ("if x is low and x is low then y is a", SETS, PRODUCT),
        ("if x is any and (z is low or c is red) then y is a", NUMBERS, "or = sum"),
        (
            f"if x is low and (z is low or c is red) then y is a; {A}",
            SETS,
            "and = product, or = sum",
        ),
        (NEIGHBOURS, SETS, "or = probabilistic_sum"),
        (NEIGHBOURS, NUMBERS, PRODUCT),
        (f"{A}; if x is mid then y is a", SETS, ""),
        (EVERY_X, NUMBERS, ""),
        (EVERY_X, RAMPS, PRODUCT),
        (every("u", "low", "high"), NUMBERS, PRODUCT),
        (f"{NEIGHBOURS}; if x is low and z is mid then y is b", SETS, ""),
        (f"{A}; rules using implication = product; {A}; end", SETS, ""),
    ],
)
def test_what_stays(rules, output, using):
    before = model(rules, output, using)
    assert exact.simplified(before).blocks == before.blocks


def test_equal_conclusions_each_count_in_an_average():
    rules = "always y is a with 0.5; always y is a with 0.5; always y is b with 0.5"
    before, row = model(rules, NUMBERS), (1, 1, "red", 1)
    after = exact.simplified(before)
    assert len(after.rules) == 1
    assert predict(before, row) == predict(after, row) == (20,)


def cube(conjunction):
    inputs = "".join(f"input {name} in 0..1: t0, t1, t2, t3, t4\n" for name in "pqr")
    terms = "".join(f"  k{k} = {k * k}\n" for k in range(9))
    rules = "".join(
        f"if p is t{p} and q is t{q} and r is t{r} then y is k{p + r}\n"
        for p, q, r in product(range(5), repeat=3)
    )
    return f"model cube\nusing and = {conjunction}\n{inputs}output y\n{terms}{rules}"


def test_a_grid_loses_the_input_that_makes_no_difference():
    after = exact.simplified(fuzzcompile.parse(cube("product")))
    assert len(after.rules) == 25
    assert "table y by p, r" in dumps(after)
    assert predict(after, (0.125, 0.3, 0.5)) == pytest.approx(((4 + 9) / 2,))
    assert [variable.name for variable in after.inputs] == ["p", "q", "r"]
    assert fuzzcompile.parse(dumps(after)) == after
    assert [variable.name for variable in exact.without_unused_inputs(after).inputs] == ["p", "r"]


def test_under_min_that_grid_stays():
    before = fuzzcompile.parse(cube("min"))
    assert exact.simplified(before) == before


@pytest.mark.parametrize(
    ("given", "rules"), [("p = 0, q is missing, r = 0", 125), ("p is missing, q = 0, r = 0", 25)]
)
def test_an_expected_lack_of_an_answer_still_holds(given, rules):
    before = fuzzcompile.parse(f"{cube('product')}expect {given} -> y = no answer")
    after = exact.simplified(before)
    assert len(after.rules) == rules
    assert after.expectations == before.expectations
    assert fuzzcompile.check(after) == []


def test_an_idle_rule_still_passes_on_that_its_source_has_no_answer():
    rules = f"{A}; if y is a then w is a with 0; always w is b"
    after = exact.simplified(model(rules, f"{SETS}\noutput w in 0..1: a, b"))
    assert str(predict(after, (9, 0, "red", 0))) == "(nan, nan)"


def test_comments_of_merged_rules_are_joined():
    rules = f"{NARROW}  # cold; if x is mid and z is low then y is a  # mild"
    assert exact.simplified(model(rules)).rules[0].comment == "cold\nmild"


@pytest.mark.parametrize(("using", "kept"), [("", ["a"]), ("using aggregation = max", ["a", "b"])])
def test_identical_numbers_merge_unless_joined_by_term(using, kept):
    before = model(f"{A}; if x is mid then y is b", f"output y {using}\n a = 1\n b = 1")
    assert names(exact.simplified(before).outputs[0]) == kept


def test_one_set_spelt_in_two_ways_merges():
    output = "output y in 0..1\n a = triangle(0, 0.5, 1)\n b = trapezoid(0, 0.5, 0.5, 1)"
    after = exact.simplified(model(f"{A}; if x is low then y is b", output))
    assert (written(after), names(after.outputs[0]), names(after.inputs[0])) == (A, ["a"], ["low"])


@pytest.mark.parametrize(
    ("other", "rule", "kept"),
    [
        ("singleton(1)", A, ["a"]),
        ("singleton(1)", "if x is low then y is not a", ["a", "b"]),
        ("triangle(0, 1, 1)", A, ["a", "b"]),
    ],
)
def test_unused_terms_stay_where_they_decide_the_points(other, rule, kept):
    before = model(rule, f"output y in 0..1\n a = singleton(0)\n b = {other}")
    assert names(exact.simplified(before).outputs[0]) == kept


def test_unused_inputs_leave_the_expect_lines_too():
    line = "expect x = 0, z = 1, c = red, u = 2 -> y = 2"
    after = exact.without_unused_inputs(model(f"{A}; {line}", "output y\n a = u"))
    assert after.expectations[0].inputs == (("x", 0), ("u", 2))
    assert fuzzcompile.check(after) == []


def test_a_model_left_without_rules_still_saves_and_compiles():
    after = exact.simplified(model(f"{A} with 0", "output y default 7\n a = 1\n b = 2"))
    assert not after.rules
    assert fuzzcompile.compile(fuzzcompile.parse(dumps(after))).predict(1, 1, "red", 1) == 7

import math
import random
import re
from dataclasses import replace

import pytest
from coverage_oracle import assert_agrees, cell_values, evaluated, every_cell, sampled_rows
from locations import CORPUS, EXAMPLES, SHARED
from random_models import random_model

import fuzzcompile
from benchmarks.checking import grid_with_a_hole
from benchmarks.folders import models_in
from fuzzcompile.analyse.coverage import coverage
from fuzzcompile.formats.dsl import rule_text

TIPPER = (EXAMPLES / "tipper.fuzz").read_text(encoding="utf-8")
T_GAP = re.sub(r"(?m)^(if service is good|expect).*$", "", TIPPER)

X = "input x in 0..10: low, mid, high\n"
Z = "input z in 0..10: low, high\n"
Y = "output y in 0..1\n a = 0\n b = 1\n"
EACH = "if x is low then y is a\nif x is mid then y is a\nif x is high then y is b\n"
SET = "output y in 0..1\n a = triangle(0, 0.5, 1)\n b = {}\n"


def terms(a, b, options="in 0..10"):
    rules = "if x is a then y is a\nif x is b then y is b\n"
    return f"input x {options}\n a = {a}\n b = {b}\n{Y}{rules}"


def rule(condition):
    return f"if {condition} then y is a\n"


def method(activation, rules=EACH):
    return f"rules using activation = {activation}\n{rules}end\n"


def of_y(text, seconds=10):
    model = fuzzcompile.parse(text)
    return model, next(each for each in coverage(model, seconds) if each.output.name == "y")


@pytest.mark.parametrize("peak", [5, 5.37])
def test_a_gap_of_one_point_is_named_and_its_remedy_closes_it(peak):
    text = re.sub(
        r"(?m)^(input \w+ in 0..10): (\w+), (\w+), (\w+)",
        rf"\1\n \2 = triangle(0, 0, {peak})\n \3 = triangle(0, {peak}, 10)\n"
        rf" \4 = triangle({peak}, 10, 10)",
        T_GAP,
    )
    [found] = coverage(fuzzcompile.parse(text), 10)
    [gap] = found.gaps
    assert str(gap) == f"no rule fires when service is {peak} and food is {peak}"
    assert found.verdict.witnesses == ((("service", peak), ("food", peak)),)
    assert math.isnan(fuzzcompile.compile(fuzzcompile.parse(text)).predict(peak, peak))
    assert rule_text(gap.remedy) == "if service is good and food is decent then tip is medium"
    [mended] = coverage(fuzzcompile.parse(f"{text}\n{rule_text(gap.remedy)}"), 10)
    assert mended.verdict.outcome == "proved"


CASES = {
    "feet that meet": (terms("ramp(4, 0)", "ramp(4, 10)"), ["x is 4"]),
    "feet apart": (terms("ramp(4, 0)", "ramp(6, 10)"), ["x is from 4 to 6"]),
    "vertical edges that meet": (terms("rectangle(0, 4)", "rectangle(4, 10)"), []),
    "vertical edges apart": (
        terms("rectangle(0, 4)", "rectangle(6, 10)"),
        ["x is above 4 but below 6"],
    ),
    "edges one float apart": (terms("step_down(0.3)", "step_up(0.30000000000000004)"), []),
    "a foot at the range's end": (terms("triangle(0, 3, 6)", "ramp(4, 10)"), ["x is 0"]),
    "no range": (terms("triangle(0, 3, 6)", "ramp(4, 10)", ""), ["x is at most 0"]),
    "far gaussians": (terms("gaussian(0, 0.05)", "gaussian(10, 0.05)"), []),
    "curves that end": (terms("z_shape(1, 4)", "cosine(8, 6)"), ["x is from 4 to 5"]),
    "formulas that overlap": (terms("membership(1 - x / 6)", "membership(x^2 / 25 - 1)"), []),
    "formulas apart": (
        terms("membership(1 - x / 4)", "membership(x / 8 - 1)"),
        ["x is from 4 to 8"],
    ),
    "a weight of 0": (X + Y + EACH.replace("is b", "is b with 0"), ["x is 10"]),
    "negation": (X + Y + rule("x is not very mid"), ["x is 5"]),
    "a term or its negation": (X + Y + rule("x is mid or not x is mid"), []),
    "any": (X + Y + rule("x is any"), []),
    "no rule at all": (X + Y + rule("x is not any"), [""]),
    "nesting": (
        X + Z + Y + rule("(x is not mid or z is low) and (x is not low or z is low)"),
        ["x is 0 and z is 10", "x is 5 and z is 10"],
    ),
    "categories": (
        X + "input s in {p, q, r}\n" + Y + rule("s is q or x is low"),
        ["x is at least 5 and s is p or r"],
    ),
    "a hedge on the strength": (X + Y + "if x is mid then y is a at not strength", ["x is 5"]),
    "priors": (
        X + "output y in {a, b} using defuzzifier = vote priors {a = 1}\n" + rule("x is not low"),
        ["x is 0"],
    ),
    "a set out of range": (X + SET.format("triangle(1, 2, 3)") + EACH, ["x is 10"]),
    "a set with no area": (X + SET.format("singleton(0.5)") + EACH, ["x is 10"]),
    "a set between samples": (
        "using sampling = matlab\n" + X + SET.format("triangle(0.501, 0.502, 0.503)") + EACH,
        ["x is 10"],
    ),
    "a threshold that is just met": (X + Y + method("threshold(>= 0.5)"), []),
    "the strongest rule": (X + Y + method("highest(1)"), []),
    "shares": (X + Y + method("proportional"), []),
    "a bounded difference with room": (
        "using and = bounded_difference\ninput x in 0..10\n a = ramp(-30, 10)\n b = ramp(40, 0)\n"
        + Y
        + rule("x is a and x is b"),
        [],
    ),
    "by activation": (
        X + Y + "output w in {p, q}\nif x is low then w is p\n" + rule("w is not p by activation"),
        ["x is 0"],
    ),
    "a crisp value that stays away from a gap": (
        X
        + Y
        + "output w in 0..10\n p = triangle(2, 4, 6)\n q = triangle(4, 6, 8)\n"
        + "if x is low then w is p\nif x is not low then w is q\n"
        + rule("w is p or w is q"),
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_gaps_are_described_exactly(case):
    text, places = CASES[case]
    model, found = of_y(text)
    assert found.verdict.outcome == ("refuted" if places else "proved")
    expected = [f"when {place}" if place else "for any input" for place in places]
    assert sorted(gap.where for gap in found.gaps) == expected
    assert all(gap.remedy for gap in found.gaps)
    assert_agrees(model, found, sampled_rows(model, 0, 3))


@pytest.mark.parametrize(
    ("text", "silent"),
    [
        (X + Y + method("threshold(> 0.5)"), lambda x: min(abs(x - 2.5), abs(x - 7.5)) < 1e-9),
        (X + Y + method("threshold(>= 0.8)"), lambda x: 1 < x < 4 or 6 < x < 9),
        ("using or = bounded_sum\n" + X + Y + rule("not (x is low or x is mid)"), lambda x: x <= 5),
        (
            terms("sigmoid(0, 20)", "singleton(0)").replace("x is a", "x is not a"),
            lambda x: x > 1.8,
        ),
        (
            terms("gaussian(0, 1)", "singleton(0)").replace("x is a", "x is not not a"),
            lambda x: x > 8,
        ),
        *(
            (
                f"using and = {norm}\n{X}{Y}"
                + rule("x is low and x is mid")
                + rule("x is not mid and x is not low or x is high")
                + rule("x is very low and x is very low"),
                lambda x: 0 < x <= 5,
            )
            for norm in ("bounded_difference", "drastic_product", "nilpotent_min")
        ),
    ],
)
def test_gaps_that_supports_do_not_show(text, silent):
    model, found = of_y(text)
    assert found.gaps
    for gap in found.gaps:
        [(_, x)] = gap.witness
        assert silent(x)
        assert math.isnan(fuzzcompile.compile(model).predict(x))


@pytest.mark.parametrize(
    "rules",
    [
        "if x is power(500) a then y is a\nif x is power(500) b then y is b",
        "if x is power(500) not c then y is a\nif x is power(500) not d then y is b",
        "if x is a then y is a at power(500) strength\n"
        "if x is b then y is b at power(500) strength",
        "\n".join(f"if {' and '.join([f'x is power(10) {t}'] * 50)} then y is {t}" for t in "ab"),
    ],
    ids=["power", "power of not", "power of the strength", "long product"],
)
def test_a_proof_holds_for_the_code_where_strengths_are_too_small_for_a_float(rules):
    shapes = "input x in 0..10\n a = triangle(-1, 0, 5.5)\n b = triangle(4.5, 10, 11)\n"
    shapes += " c = ramp(0, 5.5)\n d = ramp(10, 4.5)\n"
    model, found = of_y(f"using and = product\n{shapes}{Y}{rules}")
    assert found.verdict.outcome == "proved"
    predict, odds = fuzzcompile.compile(model).predict, (0.501 / 0.499) ** 500
    assert [predict(x) for x in (4.5, 5, 5.001)] == pytest.approx([0, 0.5, odds / (1 + odds)])


def test_an_unclamped_input_is_judged_within_its_range_and_noted_beyond_it():
    _, found = of_y(terms("triangle(-5, 0, 10)", "ramp(0, 10)", "in 0..10 unclamped"))
    assert found.verdict.outcome == "proved"
    assert found.verdict.detail.endswith("no rule fires when x is at most -5")
    assert of_y(terms("triangle(-5, 0, 10)", "ramp(0, 10)"))[1].verdict.detail == ""


def test_a_gap_passes_down_a_chain_and_is_warned_of_once():
    text = X + "output w in {p}\nif x is low then w is p\n" + Y + rule("w is p or w is not p")
    model, found = of_y(text)
    assert str(found.gaps[0]) == "an output that it reads has no answer when x is at least 5"
    assert found.warnings(model) == []
    assert of_y(text.replace("{p}", "{p} default p"))[1].verdict.outcome == "proved"


def test_a_few_gaps_stand_for_many():
    text = "input x in 0..10: a, b, c, d, e, f, g, h, i\n" + Y + rule("x is b or x is d or x is f")
    _, found = of_y(text)
    assert (len(found.gaps), found.more) == (3, True)


def test_no_time_gives_no_verdict():
    model, found = of_y(X + Y + EACH, seconds=0)
    assert found.verdict.outcome == "undecided"
    assert [warning.code for warning in found.warnings(model)] == ["undecided"]


def test_nested_alternatives_are_not_multiplied_out():
    inputs = "".join(f"input x{n} in 0..1: low, high\n" for n in range(60))
    pairs = " and ".join(f"(x{n} is low or x{n + 1} is low)" for n in range(0, 60, 2))
    others = [rule(f"x{n} is high and x{n + 1} is high") for n in range(0, 60, 2)]
    assert of_y(inputs + Y + rule(pairs) + "".join(others))[1].verdict.outcome == "proved"
    [gap, *_] = of_y(inputs + Y + rule(pairs) + "".join(others[1:]))[1].gaps
    assert str(gap).startswith("no rule fires when x0 is 1, x1 is 1")


def small_model(seed):
    """Straight terms on whole numbers, under operators for which one value speaks for a cell."""
    rng = random.Random(seed)
    names = {"x": "pqr", "z": "pqr", "s": "uv"}

    def shape():
        corners = sorted(rng.choices(range(-1, 6), k=4))
        return f"trapezoid({', '.join(map(str, corners))}, height = {rng.choice((1, 1, 0.5))})"

    def condition(depth):
        if depth == 0 or rng.random() < 0.3:
            name, hedge = rng.choice("xxzzs"), rng.choice(("", "", "not", "very", "not somewhat"))
            return f"{name} is {hedge} {rng.choice(names[name])}"
        parts = rng.choice((" and ", " or ")).join(condition(depth - 1) for _ in range(2))
        return f"{rng.choice(('', '', 'not'))} ({parts})"

    lines = [rng.choice(("", "using and = product, or = probabilistic_sum")), "input s in {u, v}"]
    for name in "xz":
        lines += [f"input {name} in 0..4", *(f"{term} = {shape()}" for term in names[name])]
    lines.append(Y)
    for _ in range(rng.randint(1, 5)):
        lines.append(f"if {condition(2)} then y is a with {rng.choice((1, 1, 0.5, 0))}")
    return fuzzcompile.parse("\n".join(lines))


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 80), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_verdicts_agree_with_running_every_cell(seeds):
    outcomes = set()
    for seed in seeds:
        model = small_model(seed)
        [found] = coverage(model, 10)
        blank = [row for row in every_cell(model) if evaluated(model, "y", row)[0]]
        assert found.verdict.outcome == ("refuted" if blank else "proved"), seed
        assert_agrees(model, found, every_cell(model) if blank else [])
        outcomes.add(found.verdict.outcome)
    assert outcomes == {"proved", "refuted"}


@pytest.mark.slow
def test_sampling_contradicts_no_verdict_on_models_of_every_kind():
    outcomes = []
    for seed in range(32):
        model = random_model(seed, exotic=seed % 2 == 0, selective=seed % 5 == 0, rules=8)
        for found in coverage(model, 0.5):
            assert_agrees(model, found, sampled_rows(model, seed, 8))
            outcomes.append(found.verdict.outcome)
    assert min(outcomes.count("proved"), outcomes.count("refuted")) > 10


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared corpus")
def test_the_corpus_is_decided():
    models = [*models_in(SHARED / "bench"), *models_in(CORPUS)]
    assert len(models) > 100
    for path, model in models:
        for found in coverage(model, 5):
            assert found.verdict.outcome != "undecided", path
            assert_agrees(model, found, [])


@pytest.mark.slow
def test_the_one_missing_rule_of_a_huge_grid_is_found():
    whole, missing = grid_with_a_hole(seed=0)
    [block] = whole.blocks
    rules = tuple(each for each in block.rules if each is not missing)
    assert len(rules) == 15_551
    [found] = coverage(replace(whole, blocks=(replace(block, rules=rules),)), 10)
    [gap] = found.gaps
    assert gap.remedy.condition == missing.condition
    assert all(x in cell_values(v) for v, (_, x) in zip(whole.inputs, gap.witness, strict=True))

"""Small situations that other fuzzy tools get wrong, with the true values."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from compiling import compiled, every_target, example
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.model import And, Block, Conclusion, Input, Is, Model, Output, Rule
from fuzzcompile.model.terms import even_partition

TIPPER = (EXAMPLES / "tipper.fuzz").read_text()
TIPPER = TIPPER[: TIPPER.index("expect")]
GAP = TIPPER.replace("if service is good then tip is medium\n", "")
VARIABLES = TIPPER[: TIPPER.index("if service")]
ANY_INPUT = "model m\ninput x in 0..1\n"


def with_default(text):
    return text.replace('unit "%"', 'unit "%" default 0.5')


def assert_answers(module, rows, expected, digits=5):
    close = pytest.approx(expected, abs=0.51 * 10**-digits, nan_ok=True)
    assert [module.predict(*row) for row in rows] == close
    assert list(module.predict_batch(rows)) == close
    assert list(module.predict_batch(rows * 100)[-len(rows) :]) == close


@every_target
def test_a_gap_gives_nan_or_the_default_and_spoils_no_other_row(target):
    rows = [(5, 5), (9, 9), (5, 5)]
    assert_answers(compiled(GAP, target), rows, [math.nan, 20.8667, math.nan], 4)
    assert_answers(compiled(with_default(GAP), target), rows, [0.5, 20.8667, 0.5], 4)


@every_target
def test_a_missing_input_gives_nan_even_with_a_default(target):
    rows = [(math.nan, 2), (2, math.nan), (None, 2)]
    for module in (example("tipper", target), compiled(with_default(GAP), target)):
        assert_answers(module, rows, [math.nan] * 3)


@every_target
def test_inputs_are_clamped_and_explain_says_so(target):
    tipper = example("tipper", target)
    assert tipper.predict(11, 2) == tipper.predict(10, 2) == tipper.predict(math.inf, 2)
    assert tipper.explain(11, 2)["clamped"] == {"service": 10}


@every_target
def test_the_true_centroid_and_its_strengths(target):
    tipper = example("tipper", target)
    assert_answers(tipper, [(9.8, 6.5)], [19.85776])
    fired = {rule["number"]: rule["strength"] for rule in tipper.explain(9.8, 6.5)["rules"]}
    assert fired == pytest.approx({2: 0.04, 3: 0.96})


@every_target
def test_a_forgotten_or_misspelled_input_is_named(target):
    tipper = example("tipper", target)
    for named in ({}, {"fod": 3}):
        with pytest.raises(TypeError, match="food"):
            tipper.predict(service=2, **named)


def test_rule_order_does_not_matter():
    rules = [
        "always tip is low with 0.8",
        "always tip is low with 0.2",
        "always tip is high with 0.5",
    ]
    for order in itertools.permutations(rules):
        assert_answers(compiled(VARIABLES + "\n".join(order)), [(1, 1)], [11.12117])


@pytest.mark.parametrize(
    "condition",
    ["(not service is poor) and food is delicious", "food is delicious and not service is poor"],
)
def test_not_binds_tighter_than_and(condition):
    why = compiled(f"{VARIABLES}if {condition} then tip is high").explain(8, 8)
    assert why["rules"][0]["strength"] == pytest.approx(0.6)


@every_target
def test_two_clipped_triangles(target):
    text = """output y in 0..30
        a = triangle(10, 15, 20)
        b = triangle(20, 25, 30)
        always y is a with 0.3
        always y is b with 0.55"""
    assert_answers(compiled(ANY_INPUT + text, target), [(0,)], [21.09943])


@pytest.mark.parametrize(
    ("output", "shape", "weight", "expected"),
    [
        ("0..2", "trapezoid(1, 1, 1, 1)", 1, 1),
        ("0..10 using defuzzifier = smallest_of_maxima", "triangle(0, 2, 10)", 0.5, 1),
        ("0..10 using defuzzifier = mean_of_maxima", "triangle(0, 2, 10)", 0.5, 3.5),
        ("0..10 using defuzzifier = largest_of_maxima", "triangle(0, 2, 10)", 0.5, 6),
        ("0..1", "triangle(0, 0, 0.5)", 1, 1 / 6),
    ],
)
def test_one_term(output, shape, weight, expected):
    text = f"{ANY_INPUT}on = ramp(0, 1)\noutput y in {output}\nt = {shape}\nif x is on then y is t"
    assert_answers(compiled(text, "numpy"), [(weight,)], [expected], 10)


@pytest.mark.parametrize("implication", ["min", "product"])
def test_a_bisector_that_ends_at_a_gap_is_its_middle(implication):
    text = f"""model m
        using implication = {implication}
        input x in 0..1
            on = ramp(0, 1)
        output y in 0..20 using defuzzifier = bisector
            a = triangle(0, 1, 2)
            b = triangle(3, 4, 5)
            c = triangle(12, 13, 14)
        if x is on then y is a and y is c
        if x is not any then y is b"""
    assert_answers(compiled(text, "numpy"), [(0.3,), (1,)], [7, 7], 10)


@pytest.mark.parametrize("point", ["singleton(1)", "triangle(1, 1, 1)"])
@pytest.mark.parametrize("wide", ["rectangle(0, 2)", "trapezoid(0, 0.5, 1.5, 2)", "ramp(0, 0.5)"])
def test_a_singleton_within_another_term_fires_along_with_it(point, wide):
    text = f"""input x in 0..2
            point = {point}
            wide = {wide}
        output y in 0..4 using aggregation = sum
            low = rectangle(0, 2)
            high = rectangle(2, 4)
        if x is point then y is low
        if x is wide then y is low
        always y is high"""
    predict = compiled(text).predict
    assert [predict(0.9), predict(1)] == pytest.approx([(1 + 3) / 2, (1 + 1 + 3) / 3])


def test_a_weighted_average_sums_over_rules():
    rules = "".join(f"always y is {term} with 0.5\n" for term in "aab")
    assert_answers(compiled(f"{ANY_INPUT}output y\na = 10\nb = 40\n{rules}"), [(0,)], [20])


def test_chained_rules_in_any_order():
    head = "model m\ninput x in 0..1: off, on\noutput z\nno = 0\nyes = 12\n"
    head += "output y in 0..1: low, high\n"
    rules = ["if x is off then y is low", "if x is on then y is high", "if y is high then z is yes"]
    for order in itertools.permutations(rules):
        assert compiled(head + "\n".join(order)).predict(1) == pytest.approx((12, 2 / 3))


@every_target
def test_repeated_terms_and_reserved_names(target):
    text = """model m
        input lambda in 0..1: low, high
        input exp in 0..1: low, high
        input "x-1" in 0..1: low, high
        output y
            a = exp(exp)
            b = 10
        if lambda is low and "x-1" is low then y is a
        if exp is low then y is b"""
    module = compiled(text, target)
    expected = (0.25 * math.exp(0.5) + 0.5 * 10) / 0.75
    assert_answers(module, [(0.1, 0.5, 0.75)], [expected], 10)
    assert module.predict(**{"lambda": 0.1, "exp": 0.5, "x-1": 0.75}) == pytest.approx(expected)


@every_target
def test_eight_threads_share_one_predictor(target):
    tipper = example("tipper", target)
    rows = np.random.default_rng(0).uniform(0, 10, (2000, 2))

    def both_ways(_):
        return [tipper.predict(*row) for row in rows.tolist()], list(tipper.predict_batch(rows))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(both_ways, range(8))) == [both_ways(0)] * 8


@pytest.mark.parametrize("level", [0.7, 1e-3, 1e-12, 1e-150])
def test_gaussian_outputs_are_accurate_at_any_level(level):
    text = f"""{ANY_INPUT}on = ramp(0, 1)
        output y in 0..100
            a = gaussian(20, 1)
            b = gaussian(70, 2)
        if x is on then y is a
        if x is on then y is b with 0.3"""
    y = (np.arange(400_000) + 0.5) / 4000
    a, b = np.exp(-((y - 20) ** 2) / 2), np.exp(-((y - 70) ** 2) / 8)
    union = np.maximum(np.minimum(a, level), np.minimum(b, 0.3 * level))
    assert_answers(compiled(text, "numpy"), [(level,)], [(union @ y) / union.sum()], 3)


@every_target
def test_a_product_of_far_gaussians_does_not_underflow(target):
    text = """model m
        using and = product
        input u in 0..100
            a = gaussian(0, 1)
            b = gaussian(100, 1)
        input v in 0..100
            a = gaussian(0, 1)
            b = gaussian(100, 1)
        output y
            none = 0
            one = 1
        if u is a and v is a then y is none
        if u is b and v is b then y is one"""
    # The logs of the two strengths differ by 100 (u + v - 100).
    assert_answers(compiled(text, target), [(50, 50.01)], [1 / (1 + math.exp(-1))], 8)
    assert compiled(text, target).explain(50, 50.01)["unfired"] == []


def test_a_grid_of_15552_rules():
    sizes = (6, 6, 6, 6, 4, 3)
    names = [f"t{n}" for n in range(7)]
    inputs = tuple(
        Input(f"x{n}", (0, 1), even_partition(names[:k], 0, 1)) for n, k in enumerate(sizes)
    )
    rules = tuple(
        Rule(
            And(tuple(Is(f"x{n}", names[term]) for n, term in enumerate(corner))),
            (Conclusion("y", names[1 + sum(corner) % 5]),),
        )
        for corner in itertools.product(*map(range, sizes))
    )
    model = Model(
        "grid", inputs, (Output("y", (0, 6), even_partition(names, 0, 6)),), (Block(rules),)
    )
    module = fuzzcompile.compile(model, "numpy")
    # At a corner one rule fires; halfway along an axis, two neighbouring triangles fire alike.
    assert_answers(module, [(0.2, 0.4, 0, 1, 1, 0.5), (0.1, 0, 0, 0, 0, 0)], [3, 1.5], 9)


@every_target
def test_faint_activations_compete_fairly(target):
    text = """model m
        input x in 0..100
            a = gaussian(0, 1)
            b = gaussian(100, 1)
        output y
            p = 1
        output z
            p = 1
            q = 2
        if x is a then y is p
        if y is p by activation then z is p
        if x is b then z is q"""
    module = compiled(text, target)
    assert [module.predict(x)[1] for x in (45, 50, 55)] == pytest.approx([1, 1.5, 2])


def test_a_strength_above_one_counts_as_one_where_it_has_no_meaning():
    text = f"""{ANY_INPUT}output y\np = 1\noutput z\np = 1\nq = 2
        always y is p with 3
        if y is extremely p by activation then z is p
        always z is q"""
    assert compiled(text).predict(0)[1] == 1.5


def test_a_set_outside_the_range_counts_as_not_fired():
    text = """model m
        input x in 0..10: lo, mid, hi
        output y in 0..10 default 3 keep previous
            a = triangle(20, 25, 30)
            b = triangle(6, 7, 8)
        if x is lo then y is a
        if x is hi then y is b"""
    assert compiled(text).explain(0)["defaulted"] == {"y": 3}
    stream = compiled(text).Predictor()
    assert [stream.predict(x) for x in (10, 5, 0, 5)] == pytest.approx([7] * 4)


@pytest.mark.parametrize(
    "output", ["in -1e200..1e200: a, b", "in 0..1e-200: a, b", "in 0..1\na = gaussian(0, 1e-200)"]
)
def test_numbers_that_arithmetic_cannot_hold_are_refused(output):
    with pytest.raises(fuzzcompile.FuzzError, match=r"1e[-+]30"):
        fuzzcompile.parse(f"{ANY_INPUT}output y {output}\nalways y is a")


def test_a_set_scaled_past_one_is_cut_off_there():
    model = fuzzcompile.parse(
        "using implication = product\ninput x in 0..1: low, high\n"
        "output y in 0..4 using aggregation = probabilistic_sum\na = triangle(0, 0, 4)\n"
        "if x is high then y is a with 2\nif x is low then y is a"
    )
    # Level at 1 as far as 2, and then falling to 0 at 4.
    assert fuzzcompile.compile(model).predict(1.0) == pytest.approx(14 / 9, abs=4e-5)

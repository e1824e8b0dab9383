"""Product implication and the sums, under every defuzzifier, against the reference evaluator."""

import itertools
import math
import random
import shutil

import pytest
from agreement import assert_agrees

import fuzzcompile
from fuzzcompile.codegen import python
from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.sorting import in_order
from fuzzcompile.verification import c

STRAIGHT = """low = trapezoid(0, 0, 1, 5)
    mid = triangle(2, 5, 8, height = 0.8)
    high = trapezoid(5, 8, 9, 10)"""
UNEQUAL = "low = gaussian(1, 2.5)\nmid = gaussian(4, 0.6)\nhigh = bell(8, 1.5, 2)"
APART = "low = cosine(1.5, 3)\nmid = cosine(5, 1)\nhigh = cosine(8, 3)"
ROWS = [(0.3, 0.8), (0.55, 0.1), (0.25, 0.25), (1.0, 0.75)]
AGGREGATIONS = ["max", "sum", "bounded_sum", "probabilistic_sum"]
DEFUZZIFIERS = ["centroid", "bisector", "mean_of_maxima", "largest_of_maxima"]


def blend(terms, implication, aggregation, defuzzifier, rules):
    return fuzzcompile.parse(f"""
        model blend
        using implication = {implication}
        input a in 0..1: p0, p1, p2
        input b in 0..1: p0, p1, p2
        output y in 0..10 using defuzzifier = {defuzzifier}, aggregation = {aggregation}
            {terms}
        {rules}
    """)


def grid(weight=1):
    names = ["low", "low", "mid", "high", "high"]
    return "\n".join(
        f"if a is p{i} and b is p{j} then y is {names[i + j]} with {weight}"
        for i, j in itertools.product(range(3), repeat=2)
    )


def cases():
    """One in nine is quick, which still takes in every operator."""
    every = itertools.product([STRAIGHT, UNEQUAL], ["min", "product"], AGGREGATIONS, DEFUZZIFIERS)
    for place, case in enumerate(every):
        name = "-".join(["straight" if case[0] == STRAIGHT else "curved", *case[1:]])
        yield pytest.param(*case, id=name, marks=[pytest.mark.slow] * (place % 9 != 5))


@pytest.mark.parametrize(("terms", "implication", "aggregation", "defuzzifier"), list(cases()))
def test_one_by_one_and_in_a_batch(terms, implication, aggregation, defuzzifier):
    model = blend(terms, implication, aggregation, defuzzifier, grid())
    module = fuzzcompile.compile(model, "numpy")
    singly = [module.predict(*row) for row in ROWS]
    for row, got in zip(ROWS, singly, strict=True):
        assert_agrees(model, row, got)
    assert list(module.predict_batch(ROWS * 130)[-4:]) == pytest.approx(singly, abs=1e-4)


@pytest.mark.parametrize("terms", [STRAIGHT, UNEQUAL], ids=["straight", "curved"])
@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector"])
def test_faint_rules_keep_their_accuracy(terms, defuzzifier):
    model = blend(terms, "min", "probabilistic_sum", defuzzifier, grid(1e-30))
    assert assert_agrees(model, ROWS[0], fuzzcompile.compile(model).predict(*ROWS[0]))


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("aggregation", ["max", "probabilistic_sum"])
def test_the_bisector_of_equal_curves_is_in_the_middle_of_their_gap(implication, aggregation):
    rules = "if a is p0 then y is low\nif a is p1 then y is high"
    predict = fuzzcompile.compile(blend(APART, implication, aggregation, "bisector", rules)).predict
    assert predict(0.25, 0.0) == pytest.approx((3 + 6.5) / 2, abs=1e-4)


def test_rules_whose_terms_share_only_an_upright_edge_do_not_take_turns():
    model = fuzzcompile.parse("""model m
        input x in 0..2
            left = rectangle(0, 1)
            right = rectangle(1, 2)
        output y in 0..4 using aggregation = sum
            low = rectangle(0, 2)
            high = rectangle(2, 4)
        if x is left then y is low
        if x is right then y is low
        always y is high""")
    predict = fuzzcompile.compile(model).predict
    assert [predict(0.5), predict(1.0)] == pytest.approx([(1 + 3) / 2, (1 + 1 + 3) / 3])


def test_the_sorting_network_sorts_any_number_of_values():
    rng = random.Random(0)
    for count in range(30):
        values = [rng.random() for _ in range(count)]
        assert in_order(Builder(python.MACHINE), values) == sorted(values)


def test_a_flat_top_that_a_neighbour_tilts_peaks_off_its_centre():
    terms = "low = bell(3, 1.5, 2)\nhigh = bell(7, 1.9, 3)"
    rules = "if a is p0 then y is low\nif a is p1 then y is high"
    model = blend(terms, "product", "sum", "mean_of_maxima", rules)
    predict = fuzzcompile.compile(model).predict
    for a in (0.3, 0.4, 0.45, 0.49):
        assert assert_agrees(model, (a, 0.0), predict(a, 0.0))


def test_a_walk_far_from_zero_takes_few_steps(monkeypatch):
    monkeypatch.setattr("fuzzcompile.lower.sets.walking.marching._MOST_STEPS", 500)
    model = fuzzcompile.parse("""model far
        input x in 0..1
            on = ramp(0, 1)
        output y in 1000000000..1000000001 using defuzzifier = bisector, aggregation = hamacher_sum
            low = gaussian(1000000000.3, 0.05)
            high = triangle(1000000000.2, 1000000000.7, 1000000000.8)
        if x is on then y is low
        if x is not on then y is high""")
    predict = fuzzcompile.compile(model).predict
    for x in (0.2, 0.55, 0.9):
        assert assert_agrees(model, (x,), predict(x))


@pytest.mark.parametrize("side", [-1, 1])
def test_a_level_top_far_from_zero_keeps_its_ends(side):
    model = fuzzcompile.parse(f"""model far
        using defuzzifier = {"smallest" if side < 0 else "largest"}_of_maxima, aggregation = sum
        input x in 0..1
            on = ramp(0, 1)
        output y in 1000000000..1000000001
            mid = gaussian(1000000000.5, 0.125)
        if x is on then y is mid""")
    predict = fuzzcompile.compile(model).predict
    for x in (0.2, 0.3, 0.4, 0.55, 0.7, 0.9):
        reach = 0.125 * math.sqrt(-2 * math.log(x))
        assert predict(x) - 1e9 == pytest.approx(0.5 + side * reach, abs=1e-5)


@pytest.mark.parametrize("aggregation", ["max", "sum"])
def test_a_lone_point_among_curves_has_no_area(aggregation):
    terms = "low = gaussian(3, 0.5)\nmid = singleton(6)\nhigh = step_up(10)"
    rules = "if a is p2 then y is low\nalways y is mid\nalways y is high"
    model = blend(terms, "min", aggregation, "bisector", rules)
    predict = fuzzcompile.compile(model).predict
    assert math.isnan(predict(0.0, 0.0))
    assert assert_agrees(model, (0.5 + 1e-12, 0.0), predict(0.5 + 1e-12, 0.0))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("terms", [UNEQUAL, APART], ids=["overlapping", "apart"])
def test_the_bisector_of_curves_in_single_precision(terms):
    rules = "if a is p0 then y is low\nif a is p1 then y is high"
    model = blend(terms, "min", "probabilistic_sum", "bisector", rules)
    rows = [(n / 64, 0.0) for n in range(33)]
    for row, got in zip(rows, c.run(model, rows, float32=True), strict=True):
        assert_agrees(model, row, got, float32=True)

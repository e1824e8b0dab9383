"""Every target against the reference evaluator, on random models and on each way to an answer."""

import itertools
import math

import numpy as np
import pytest
from compiling import assert_matches_reference, limit_unrolling
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile.codegen.partial import Batch
from fuzzcompile.kernel import parts
from fuzzcompile.model.operators import S_NORMS, SET_DEFUZZIFIERS, T_NORMS
from fuzzcompile.model.values import as_number


def seeds(numbers, quick):
    return [*numbers[:quick], *(pytest.param(n, marks=pytest.mark.slow) for n in numbers[quick:])]


@pytest.mark.parametrize("seed", seeds(range(60), quick=30))
def test_random_models_in_python_and_numpy(seed):
    model = random_model(seed)
    rows = probe_rows(model, seed, 8)
    module = assert_matches_reference(model, "python" if seed % 4 == 0 else "numpy", rows)
    outputs = module.explain(*rows[0])["outputs"]
    assert str(list(outputs.values())) == str(
        np.ravel(np.array(module.predict(*rows[0]), object)).tolist()
    )


@pytest.mark.parametrize("seed", seeds(range(100, 130), quick=6))
def test_a_large_mixed_batch_gives_what_small_ones_give(seed):
    model = random_model(seed, defuzzifier="centroid", exotic=False)
    rows = probe_rows(model, seed, 60)
    batch = Batch(model)
    columns = np.array(
        [[as_number(v, x) for v, x in zip(model.inputs, row, strict=True)] for row in rows]
    ).T
    many = batch(np.tile(columns, 50))
    np.testing.assert_allclose(many, np.tile(batch(columns), 50), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("seed", seeds(range(300, 310), quick=4))
def test_random_models_in_numba(seed):
    model = random_model(seed)
    assert_matches_reference(model, "numba", probe_rows(model, seed, 8), copies=40)


@pytest.mark.parametrize("seed", range(400, 420))
def test_tables_and_loops_give_what_unrolled_code_gives(seed, monkeypatch):
    limit_unrolling(monkeypatch)
    model = random_model(seed, exotic=False)
    assert_matches_reference(model, "numpy", probe_rows(model, seed, 8))


def test_an_activation_shares_degrees_with_the_rules_that_read_it(monkeypatch):
    limit_unrolling(monkeypatch)
    model = random_model(516, kind="sugeno", exotic=False, curved=True, chained=True)
    assert_matches_reference(model, "python", probe_rows(model, 516, 10))


@pytest.mark.parametrize("kind", ["mamdani", "sugeno", "classifier"])
def test_loops_in_numba(kind, monkeypatch):
    limit_unrolling(monkeypatch)
    model = random_model(7, kind=kind, layout="grid", exotic=False, curved=False, chained=False)
    assert_matches_reference(model, "numba", probe_rows(model, 7, 8), copies=40)


@pytest.mark.parametrize("seed", seeds(range(500, 502), quick=0))
def test_long_numba_functions_come_in_parts(seed, monkeypatch):
    monkeypatch.setattr(parts, "_LONGEST_WHOLE", 0)
    monkeypatch.setattr(parts, "_LONGEST_PART", 40)
    limit_unrolling(monkeypatch, 80)
    model = random_model(seed, kind="sugeno", exotic=False, curved=False, chained=True)
    module = assert_matches_reference(model, "numba", probe_rows(model, seed, 8), copies=40)
    assert {"_row_part_2", "_block_part_2"} <= set(vars(module))


PARTITION = "low = triangle(-2, 0, 4)\nmid = trapezoid(0, 4, 5, 9)\nhigh = triangle(5, 9, 10)"
TANGLE = """low = trapezoid(1, 1, 3, 8)
    mid = points((0, 0), (2, 0.7), (4, 0.2), (7, 1), (9, 0))
    high = ramp(2, 12)"""
CURVES = "low = gaussian(1, 1.1)\nmid = cosine(5, 6)\nhigh = s_shape(5, 9)"
ROWS = [(0.3, 0.8), (0.55, 0.1), (1.0, 0.25), (0.0, 0.0), (1e-7, 3e-7)]


def three_sets(terms, defuzzifier, implication, aggregation):
    return fuzzcompile.parse(f"""
        model sets
        using implication = {implication}
        input a in 0..1
            on = ramp(0, 1)
        input b in 0..1
            on = ramp(0, 1)
        output y in 0..10 using defuzzifier = {defuzzifier}, aggregation = {aggregation}
            {terms}
        if a is on then y is low
        if b is on then y is mid with 0.9
        if b is very on then y is low
        if a is on and b is on then y is high
    """)


@pytest.mark.parametrize(
    "terms", [PARTITION, TANGLE, CURVES], ids=["partition", "tangle", "curves"]
)
@pytest.mark.parametrize("defuzzifier", SET_DEFUZZIFIERS)
def test_every_defuzzifier_under_the_common_operators(terms, defuzzifier):
    for implication, aggregation in itertools.product(["min", "product"], ["max", "sum"]):
        model = three_sets(terms, defuzzifier, implication, aggregation)
        assert_matches_reference(model, "python", ROWS, copies=1)


@pytest.mark.parametrize(
    ("implication", "aggregation"),
    [*((name, "max") for name in T_NORMS), *(("min", name) for name in S_NORMS)],
)
def test_every_operator_under_the_centroid(implication, aggregation):
    for terms in (TANGLE, CURVES):
        model = three_sets(terms, "centroid", implication, aggregation)
        assert_matches_reference(model, "python", ROWS[:4], copies=1)


@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector"])
@pytest.mark.parametrize("implication", ["min", "product"])
def test_closed_forms_over_the_whole_plane(defuzzifier, implication):
    fan = "low = ramp(10, 0)\nmid = ramp(10, 4)\nhigh = ramp(0, 10)"
    rows = list(itertools.product([0.0, 0.12, 0.45, 0.7, 1.0], repeat=2))
    for terms in (PARTITION, fan):
        assert_matches_reference(
            three_sets(terms, defuzzifier, implication, "max"), "numpy", rows, 2
        )


def test_a_peak_that_no_formula_gives_is_found():
    terms = "low = sigmoid_difference(2, 2.5, 3.875, 3.777)\nmid = ramp(9, 10)\nhigh = ramp(9, 10)"
    model = three_sets(terms, "largest_of_maxima", "product", "max")
    assert_matches_reference(model, "python", [(0.9, 0.1)], copies=1)


@pytest.mark.parametrize("aggregation", ["max", "probabilistic_sum"])
def test_maxima_of_hedged_edges_and_lone_points(aggregation):
    model = fuzzcompile.parse(f"""model m
        input x in 0..1: off, on
        output y in -0.004..0.013 using defuzzifier = largest_of_maxima, aggregation = {aggregation}
            edge = step_up(0.0031, height = 0.8)
            point = singleton(0.0071)
        if x is off then y is not somewhat edge
        if x is on then y is point""")
    predict = fuzzcompile.compile(model).predict
    assert [predict(0.4), predict(0.9)] == pytest.approx([0.0031, 0.0071])


def test_numpy_walks_many_rows_at_once():
    model = three_sets(TANGLE, "bisector", "min", "sum")
    assert_matches_reference(model, "numpy", ROWS, copies=120)


def test_many_curved_terms():
    terms = "\n".join(f"t{n} = gaussian({n}, 1.6)" for n in range(10))
    names = ", ".join(f"t{n}" for n in range(10))
    rules = "\n".join(f"if x is t{n} then y is t{n * 3 % 10}" for n in range(10))
    model = fuzzcompile.parse(
        f"model m\ninput x in 0..9: {names}\noutput y in 0..9\n{terms}\n{rules}"
    )
    assert_matches_reference(model, "numpy", [(x,) for x in (0, 0.3, 2.5, 4.01, 7.9, 9)], 10)


@pytest.mark.parametrize(("low", "high"), [(1e-9, 2e-9), (1e9, 1e9 + 1)])
@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mean_of_maxima"])
def test_tiny_and_distant_ranges_keep_their_accuracy(low, high, defuzzifier):
    text = """
        model m
        input x in 0..1: a, b, c
        output y in {}..{} using defuzzifier = {}: a, b, c
        if x is a then y is a
        if x is b then y is b
        if x is c then y is c
    """
    plain, odd = (
        fuzzcompile.compile(fuzzcompile.parse(text.format(*ends, defuzzifier)))
        for ends in ((0, 1), (low, high))
    )
    for x in (0.1, 0.37, 0.8):
        expected = low + plain.predict(x) * (high - low)
        assert odd.predict(x) == pytest.approx(
            expected, rel=0, abs=1e-9 * (high - low) + math.ulp(high)
        )


@pytest.mark.parametrize("target", ["python", "numpy", "numba"])
def test_formulas_outside_their_domain_give_what_ieee_gives(target):
    formulas = [
        "1 / x",
        "log(x)",
        "sqrt(x)",
        "exp(800 * x)",
        "x ^ -1",
        "x ^ 0.5",
        "atanh(x)",
        "asin(2 * x)",
    ]
    outputs = "\n".join(f"output y{n}\nv = {f}\nalways y{n} is v" for n, f in enumerate(formulas))
    module = fuzzcompile.compile(fuzzcompile.parse(f"model m\ninput x in -1..1\n{outputs}"), target)
    x = np.array([-1.0, 0.0, 0.25, 1.0] * 20)
    with np.errstate(all="ignore"):
        columns = [
            1 / x,
            np.log(x),
            np.sqrt(x),
            np.exp(800 * x),
            x**-1,
            x**0.5,
            np.arctanh(x),
            np.arcsin(2 * x),
        ]
    np.testing.assert_allclose(module.predict_batch(x), np.transpose(columns), rtol=1e-14)
    np.testing.assert_allclose([module.predict(v) for v in x], np.transpose(columns), rtol=1e-14)

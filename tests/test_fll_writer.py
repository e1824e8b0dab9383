"""Written FLL: what it says, what is refused, and what fuzzylite's own engines make of it."""

import random
import warnings

import numpy as np
import pytest
from fuzzylite_engines import FUZZYLITE, PYFUZZYLITE, in_fuzzylite, in_pyfuzzylite
from locations import EXAMPLES

from fuzzcompile import FuzzError, FuzzWarning, dumps, load, parse
from fuzzcompile.reference import predict

INPUTS = """
input a in 0..10: low, high
input b in 0..10 unclamped: low, high
"""
SETS = INPUTS + "output y in 0..10: small, medium, large\n"
RULES = "if a is low then y is small\nif a is high and b is high then y is large\n"
WEIGHTED = INPUTS + "output y in 0..10\n"

SHAPES = [
    *("triangle(1, 4, 9, height = 0.5)", "trapezoid(-inf, -inf, 2, 7)", "rectangle(2, 6)"),
    *("ramp(8, 1)", "step_up(4)", "step_down(4)", "points((1, 0.2), (4, 1), (8, 0.1))"),
    *("points((2, 0), (2, 1), (7, 0))", "gaussian(3, 2)", "gaussian2(3, 1, 5, 2)", "bell(4, 2, 3)"),
    *("sigmoid(4, -2)", "sigmoid_difference(2, 3, 7, 1)", "sigmoid_product(2, 3, 7, -1)"),
    *("s_shape(2, 7)", "z_shape(2, 7)", "s_shape(4, 4)", "pi_shape(1, 3, 4, 9)", "cosine(4, 7)"),
    *("spike(4, 9)", "concave(3, 6)", "arc(7, 2, height = 0.5)", "semi_ellipse(-1, 7)"),
    "membership(1.5 - OWN / 4)",
]

CASES = {
    **{
        shape: f"input a in 0..10\n t = {shape.replace('OWN', 'a')}\n"
        f"output y in 0..10\n t = {shape.replace('OWN', 'y')}\n floor = triangle(8, 9, 10)\n"
        "if a is t then y is t\nalways y is floor with 0.3"
        for shape in SHAPES
    },
    "brackets": SETS + RULES + "if not (a is low or b is very high) then y is medium with 0.7",
    "powers": SETS + RULES + "if a is power(4) low or b is power(0.5) low then y is medium",
    "complement": SETS + RULES + "if b is low then y is not large",
    **{
        f"not {shape}": WEIGHTED + f" t = {shape}\nif a is low then y is not t"
        for shape in ("gaussian(3, 2)", "sigmoid(4, 2)", "s_shape(2, 7)", "z_shape(2, 7)")
    },
    "leaking hedges": SETS + "output z in 0..10: off, on\noutput w in 0..10: off, on\n"
    "if a is low then y is small at very strength and z is on at not strength and w is on\n"
    "if b is high then y is large and z is off and w is off",
    "chain out of order": SETS + "output z in 0..10: off, on\n"
    "if y is small by activation then z is on\nalways z is off with 0.4\n" + RULES,
    "names": 'input "wind speed" in 0..10: "if", exp, "2nd", "très"\n'
    'output x in 0..10\n "a-b" = "wind speed"^2 / 10\n a_b = 3\n'
    'if "wind speed" is "if" or "wind speed" is exp then x is "a-b"\n'
    'if "wind speed" is "2nd" or "wind speed" is "très" then x is a_b',
    "formulas": WEIGHTED + " small = -a^2 / 50 - (b - 1e-7) * -0.3 + min(a, b, 4) / (1 + a)\n"
    " large = 2^-a + (a >= b) + fmod(a, 3)\n" + RULES,
    "linear": WEIGHTED + " small = 1 + b / 4\n large = 7 - 0.5 * b + 0.25 * a\n" + RULES,
    "joined terms": INPUTS + "output y using aggregation = probabilistic_sum\n small = 2\n"
    " large = 7\n" + RULES + "if b is low then y is small",
    "singletons": WEIGHTED + " small = singleton(2)\n large = singleton(7)\n" + RULES,
    "tsukamoto": INPUTS + "output y in 0..10 using defuzzifier = weighted_average\n"
    " small = triangle(0, 0, 6)\n large = ramp(3, 10)\n" + RULES + "if b is low then y is small",
}

ACTIVATIONS = [
    "First 2 0.3",
    "Last 1 0",
    "Highest 2",
    "Lowest 2",
    "Threshold < 0.6",
    "Proportional",
]


def written(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FuzzWarning)
        return dumps(parse(text), "fll")


def activated(activation):
    text = written(SETS + RULES + "if b is low then y is medium\nalways y is large with 0.35")
    return text.replace("General", activation).replace("10000", "7")


def cases():
    """Each model with its FLL and some rows."""
    chance = random.Random(0)
    models = {name: parse(text) for name, text in CASES.items()}
    models |= {name: parse(activated(name), "fll", sampled=True) for name in ACTIVATIONS}
    for name, model in models.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FuzzWarning)
            text = dumps(model, "fll")
        yield name, model, text, [[chance.uniform(0, 10) for _ in model.inputs] for _ in range(5)]


def assert_ours(name, model, rows, theirs, tolerance=1e-3):
    ours = [predict(model, row) for row in rows]
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=tolerance, err_msg=name)


@pytest.fixture(scope="module")
def samples():
    return list(cases())


@pytest.mark.skipif(not FUZZYLITE, reason="needs the fuzzylite program")
def test_fuzzylite_gives_our_results(samples, tmp_path):
    for name, model, text, rows in samples:
        assert_ours(name, model, rows, in_fuzzylite(text, rows, tmp_path))


@pytest.mark.skipif(not PYFUZZYLITE, reason="set PYFUZZYLITE_PYTHON")
def test_pyfuzzylite_gives_our_results(samples):
    results = in_pyfuzzylite([(text, rows) for _, _, text, rows in samples])
    for (name, model, _, rows), theirs in zip(samples, results, strict=True):
        assert_ours(name, model, rows, theirs)


@pytest.mark.filterwarnings("error")
def test_it_reads_back_with_no_warning_of_a_difference(samples):
    for name, model, text, rows in samples:
        again = parse(text, "fll", sampled=name in ACTIVATIONS)
        assert_ours(name, model, rows[:2], [predict(again, row) for row in rows[:2]], 1e-5)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activation_and_resolution_are_kept(activation):
    text = activated(activation)
    assert dumps(parse(text, "fll", sampled=True), "fll") == text


def test_a_membership_formula_is_held_only_once():
    text = written(CASES[SHAPES[-1]])
    assert dumps(parse(text, "fll"), "fll") == text


def test_numbers_keep_every_digit():
    text = written(WEIGHTED + " small = 0.30000000000000004\n large = 1e-20 * a\n" + RULES)
    assert "small Constant 0.30000000000000004\n  term: large Linear 1e-20 0 0\n" in text


def test_what_is_dropped_is_a_warning():
    with pytest.warns(FuzzWarning) as caught:
        text = dumps(load(EXAMPLES / "tipper.fuzz"), "fll")
    assert ["units" in str(w.message) for w in caught] == [True, False]
    assert "  rule: if service is poor or food is rancid then tip is low\n" in text


def test_rules_that_no_or_can_join_are_a_warning():
    text = CASES["joined terms"] + " with 0.5"
    with pytest.warns(FuzzWarning, match="fuzzylite 6 weighs each rule by itself"):
        assert dumps(parse(text), "fll").count("rule:") == 3


def test_every_construct_that_it_cannot_hold_is_named():
    text = """
    using and = product
    input a in 0..10: low, high
    input season in {winter, summer}
    output first
        twice = 2 * y
    output y in 0..10 using sampling = matlab(101): small, large
    output z in 0..10: off, on
    if not (a is low and a is high) then y is small
    if a is power(3) low then y is very large
    if y is small then z is on and first is twice
    """
    with pytest.raises(FuzzError) as raised:
        written(text)
    assert [d.message.removeprefix("FLL cannot hold ") for d in raised.value.diagnostics] == [
        "the categories of `season`",
        "a formula of `first` that reads the later `y`",
        "the sampling `matlab` of `y`",
        "`not (...)` with `and = product` and `or = max`",
        "the hedge `power(3)`",
        "a hedge that reshapes the set `large` of `y`",
        "a condition on the value of the output `y`",
    ]

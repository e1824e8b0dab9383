"""Every shape against its textbook formula, and its other formulas against its degree."""

import math

import numpy as np
import pytest

from fuzzcompile.model import Apply, Membership, Name, Output, Shape, Term, terms
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.shapes import SHAPES

INF = math.inf


def gauss(x, mean, sigma):
    return math.exp(-((x - mean) ** 2) / (2 * sigma**2))


def logistic(x, center, slope):
    return 1 / (1 + math.exp(-slope * (x - center)))


def zadeh_s(x, a, b):
    if x <= a or x >= b:
        return float(x >= b)
    return 2 * ((x - a) / (b - a)) ** 2 if x <= (a + b) / 2 else 1 - 2 * ((x - b) / (b - a)) ** 2


TEXTBOOK = [
    ("triangle", (1, 3, 8), lambda x: max(min((x - 1) / 2, (8 - x) / 5), 0)),
    ("triangle", (2, 2, 6), lambda x: (6 - x) / 4 if 2 <= x <= 6 else 0),
    ("triangle", (2, 6, 6), lambda x: (x - 2) / 4 if 2 <= x <= 6 else 0),
    ("triangle", (-INF, 2, 6), lambda x: max(min(1, (6 - x) / 4), 0)),
    ("trapezoid", (1, 3, 4, 8), lambda x: max(min((x - 1) / 2, 1, (8 - x) / 4), 0)),
    ("trapezoid", (1, 3, INF, INF), lambda x: max(min((x - 1) / 2, 1), 0)),
    ("trapezoid", (1, 1, 1, 1), lambda x: x == 1),
    ("rectangle", (2, 5), lambda x: 2 <= x <= 5),
    ("rectangle", (-INF, INF), lambda x: 1),
    ("singleton", (3,), lambda x: x == 3),
    ("ramp", (2, 6), lambda x: np.interp(x, [2, 6], [0, 1])),
    ("ramp", (6, 2), lambda x: np.interp(x, [2, 6], [1, 0])),
    ("step_up", (4,), lambda x: x >= 4),
    ("step_down", (4,), lambda x: x <= 4),
    ("points", (1, 0.2, 3, 1, 7, 0.5), lambda x: np.interp(x, [1, 3, 7], [0.2, 1, 0.5])),
    ("gaussian", (4, 1.5), lambda x: gauss(x, 4, 1.5)),
    ("gaussian2", (3, 1, 6, 2), lambda x: gauss(x, 3, 1) ** (x < 3) * gauss(x, 6, 2) ** (x > 6)),
    ("gaussian2", (6, 1, 3, 2), lambda x: gauss(x, 6, 1) ** (x < 6) * gauss(x, 3, 2) ** (x > 3)),
    ("gaussian_up", (5, 2), lambda x: gauss(min(x, 5), 5, 2)),
    ("gaussian_down", (5, 2), lambda x: gauss(max(x, 5), 5, 2)),
    ("bell", (5, 2, 1.7), lambda x: 1 / (1 + abs((x - 5) / 2) ** 3.4)),
    ("sigmoid", (4, 1.3), lambda x: logistic(x, 4, 1.3)),
    ("sigmoid", (4, -2), lambda x: logistic(x, 4, -2)),
    ("sigmoid_difference", (2, 1, 7, 3), lambda x: abs(logistic(x, 2, 1) - logistic(x, 7, 3))),
    ("sigmoid_product", (2, 2, 7, -3), lambda x: logistic(x, 2, 2) * logistic(x, 7, -3)),
    ("s_shape", (1, 8), lambda x: zadeh_s(x, 1, 8)),
    ("z_shape", (1, 8), lambda x: 1 - zadeh_s(x, 1, 8)),
    ("pi_shape", (1, 4, 5, 9), lambda x: zadeh_s(x, 1, 4) * (1 - zadeh_s(x, 5, 9))),
    ("cosine", (5, 6), lambda x: (1 + math.cos(math.pi * (x - 5) / 3)) / 2 * (2 <= x <= 8)),
    ("spike", (5, 8), lambda x: math.exp(-abs(10 / 8 * (x - 5)))),
    ("concave", (3, 6), lambda x: 3 / (9 - x) if x < 6 else 1),
    ("concave", (6, 3), lambda x: 3 / x if x > 3 else 1),
    ("arc", (2, 7), lambda x: math.sqrt(25 - (x - 7) ** 2) / 5 if 2 <= x <= 7 else x > 7),
    ("arc", (7, 2), lambda x: math.sqrt(25 - (x - 2) ** 2) / 5 if 2 <= x <= 7 else x < 2),
    ("semi_ellipse", (2, 8), lambda x: math.sqrt(max(9 - (x - 5) ** 2, 0)) / 3),
]
EXAMPLES = [Shape(kind, parameters) for kind, parameters, _ in TEXTBOOK]
XS = np.arange(-2, 12, 0.125)
LEVELS = np.array([1e-6, 0.01, 0.2, 0.5, 0.75, 0.999])


def having(formula):
    return [shape for shape in EXAMPLES if getattr(terms.curve(shape), formula, None)]


def degree(shape, x):
    return terms.degree(ARRAYS, shape, x)


def test_the_textbook_has_every_shape():
    assert {shape.kind for shape in EXAMPLES} == set(SHAPES)


@pytest.mark.parametrize(("kind", "parameters", "textbook"), TEXTBOOK)
def test_degrees(kind, parameters, textbook):
    expected = np.array([textbook(x) for x in XS.tolist()], float)
    for height in (1.0, 0.4):
        shape = Shape(kind, parameters, height)
        assert terms.shape_fault(shape) is None
        np.testing.assert_allclose(degree(shape, XS), height * expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize("shape", EXAMPLES, ids=str)
def test_degrees_stay_within_0_and_1_however_far_out(shape):
    with np.errstate(over="ignore"):
        degrees = degree(shape, np.array([-1e300, -1e9, 1e9, 1e300]))
    assert np.all((degrees >= 0) & (degrees <= 1))


@pytest.mark.parametrize("shape", having("cut"), ids=str)
def test_a_cut_ends_where_the_degree_passes_its_level(shape):
    left, right = terms.curve(shape).cut(ARRAYS, LEVELS, *shape.parameters)
    for edge, inwards in ((left, 1e-4), (right, -1e-4)):
        if np.all(np.isinf(edge)):
            assert degree(shape, math.copysign(1e3, edge)) == 1
        else:
            np.testing.assert_allclose(degree(shape, edge), LEVELS, rtol=1e-3, atol=0)
            np.testing.assert_allclose(degree(shape, edge)[1:], LEVELS[1:], rtol=1e-11)
            assert np.all(degree(shape, edge + inwards) > LEVELS)


@pytest.mark.parametrize("shape", having("log_degree"), ids=str)
def test_log_degree_matches_and_outlasts_the_degree(shape):
    log_degree = terms.curve(shape).log_degree
    logs = log_degree(ARRAYS, XS, *shape.parameters)
    np.testing.assert_allclose(logs, np.log(degree(shape, XS)), atol=1e-12)
    far = log_degree(ARRAYS, np.array([-1e150, 1e150]), *shape.parameters)
    assert -INF < far.min() < -1000


@pytest.mark.parametrize("shape", list(filter(terms.is_monotone, EXAMPLES)), ids=str)
def test_inverse_undoes_degree(shape):
    lower = Shape(shape.kind, shape.parameters, 0.5)
    levels = LEVELS[1:] / 2
    np.testing.assert_allclose(degree(lower, terms.inverse(ARRAYS, lower, levels, 0, 10)), levels)


@pytest.mark.parametrize(
    ("kind", "parameters", "top"),
    [("ramp", (6, 2), 2), ("s_shape", (1, 8), 8), ("arc", (2, 7), 7), ("sigmoid", (4, -2), 0)],
)
def test_inverse_stops_at_the_top(kind, parameters, top):
    with np.errstate(divide="ignore"):
        assert terms.inverse(ARRAYS, Shape(kind, parameters, 0.5), np.float64(0.9), 0, 10) == top


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("triangle", (10, 5, 0)),
        ("triangle", (0, 5)),
        ("triangle", (0, math.nan, 5)),
        ("triangle", (0, INF, INF)),
        ("gaussian", (0, 0)),
        ("gaussian", (INF, 1)),
        ("ramp", (1, 1)),
        ("sigmoid", (1, 0)),
        ("points", (0, 1, 2)),
        ("points", (0, 1.5)),
        ("points", (2, 1, 0, 0)),
    ],
)
def test_impossible_parameters(kind, parameters):
    assert terms.shape_fault(Shape(kind, parameters))


def test_a_membership_formula_is_held_within_0_and_1():
    root = Membership(Apply("sqrt", (Name("x"),)))
    with np.errstate(invalid="ignore"):
        assert degree(root, np.array([-1, 0.25, 9])).tolist() == [0, 0.5, 1]


def test_an_even_partition_sums_to_one():
    partition = terms.even_partition("abcd", -2, 11.875)
    np.testing.assert_allclose(sum(degree(term.definition, XS) for term in partition), 1)


def test_only_terms_of_zero_width_are_singletons():
    point = Term("a", Shape("trapezoid", (1, 1, 1, 1)))
    assert terms.has_only_singletons(Output("y", terms=(point,)))
    step = Term("b", Shape("step_up", (1,)))
    assert not terms.has_only_singletons(Output("y", terms=(point, step)))


@pytest.mark.parametrize(
    "kind", ["s_shape", "z_shape", "pi_shape", "concave", "arc", "semi_ellipse", "sigmoid"]
)
def test_a_curve_too_narrow_or_flat_to_divide_by_is_impossible(kind):
    rest = (1.0, 2.0) if kind == "pi_shape" else ()
    assert "at least 1e-30" in terms.shape_fault(Shape(kind, (0.0, 1e-320, *rest)))
    assert terms.shape_fault(Shape(kind, (0.0, 1e-30, *rest))) is None

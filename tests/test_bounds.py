"""Interval arithmetic, and bounds on whole models: never contradicted, and tight in small boxes."""

import random
from fractions import Fraction

import numpy as np
import pytest
from boxes import contradictions, subject_of
from random_models import random_model
from random_terms import CURVED, STRAIGHT, scattered_terms

import fuzzcompile
from fuzzcompile import reference
from fuzzcompile.bounding import degrees
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.intervals import INTERVALS, Interval, interval
from fuzzcompile.bounding.outputs import Bounder
from fuzzcompile.bounding.reach import reach
from fuzzcompile.bounding.slopes import SLOPES, Sloped
from fuzzcompile.model import terms
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.formulas import FUNCTIONS, OPERATORS
from fuzzcompile.model.operators import HEDGES, S_NORMS, T_NORMS, hedged
from fuzzcompile.scoring.evaluator import Evaluator

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def stretches(low, high, seed):
    """Of all widths, and some with ends on round numbers."""
    random = np.random.default_rng(seed)
    start = random.uniform(low, high, (1, 400))
    end = start + (high - low) * 10 ** random.uniform(-4, 0, start.shape)
    ends = np.minimum([start, end], high)
    ends[..., :150] = np.round(ends[..., :150] * 4) / 4
    return Interval(*ends)


def assert_encloses(bounded, exact, *boxes):
    """The values at random points, and the change between two of them."""
    random, count = np.random.default_rng(0), len(boxes)
    directions = np.eye(count)[..., None, None]
    found = bounded(*(Sloped(b, interval(d)) for b, d in zip(boxes, directions, strict=True)))
    found = found.spread(count, 1, 400)
    assert np.isfinite(found.value.magnitude).mean() > 0.05
    previous = None
    for share in (0.0, 1.0, *random.random((6, count, 1, 400))):
        low, high = np.array([b.low for b in boxes]), np.array([b.high for b in boxes])
        points = np.clip(low + share * (high - low), low, high)
        values = exact(*points)
        assert not ((values < found.value.low) | (values > found.value.high)).any()
        assert not (np.isnan(values) & ~found.value.unknown).any()
        if previous:
            change = (found.slope * (points - previous[0])).sum(0).widened(1e-9 * (1 + abs(values)))
            step = values - previous[1]
            assert not ((step < change.low) | (step > change.high)).any()
        previous = points, values


@pytest.mark.parametrize("name", [*FUNCTIONS, *OPERATORS])
def test_every_function(name):
    function = (FUNCTIONS | OPERATORS)[name]
    boxes = [stretches(-4, 5, seed) for seed in range(function.arity or 2)]
    assert_encloses(
        lambda *x: function.apply(SLOPES, *x), lambda *x: function.apply(ARRAYS, *x), *boxes
    )


@pytest.mark.parametrize("exponent", [-2.0, -1.0, 0.0, 0.5, 2.0, 3.0])
def test_fixed_powers(exponent):
    assert_encloses(
        lambda x: SLOPES.call("power", x, exponent), lambda x: x**exponent, stretches(-3, 3, 0)
    )


@pytest.mark.parametrize("name", [*T_NORMS, *S_NORMS])
def test_every_norm(name):
    assert_encloses(
        lambda a, b: degrees.joined(name, a, b),
        lambda a, b: (T_NORMS | S_NORMS)[name](ARRAYS, a, b),
        stretches(0, 1, 1),
        stretches(0, 1, 2),
    )


@pytest.mark.parametrize("hedge", [*HEDGES, 0.3, 2.5])
def test_every_hedge(hedge):
    assert_encloses(
        lambda x: degrees.with_hedges([hedge], x),
        lambda x: hedged(ARRAYS, [hedge], x),
        stretches(0, 1, 3),
    )


@pytest.mark.parametrize("kind", [*STRAIGHT, *CURVED])
def test_every_shape(kind):
    for shape in scattered_terms(random.Random(0), "x", 0.0, 8.0, 3, (kind,), False):
        assert_encloses(
            lambda x, shape=shape: degrees.degree(shape, x),
            lambda x, shape=shape: terms.degree(ARRAYS, shape, x),
            stretches(-1, 9, 4),
        )


def test_rounding_is_outwards():
    found = (interval(0.1) + 0.2) / 3.0 * 7.0
    assert found.low < (Fraction(0.1) + Fraction(0.2)) / 3 * 7 < found.high
    assert (interval(1e-200) * 1e-200).high > 0
    assert INTERVALS.call("exp", -1e4).high > 0


def assert_sound(seed, **choices):
    model = random_model(seed, rules=5, **choices)
    assert not list(contradictions(model, seed, count=12, samples=8))


@pytest.mark.parametrize("kind", ["sugeno", "tsukamoto", "classifier", "singletons"])
def test_sampling_never_contradicts_a_bound(kind):
    assert_sound(1, kind=kind, layout="scattered", chained=False)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(14))
def test_nor_on_any_random_model(seed):
    choices = {"sampled": seed % 4 == 1, "selective": seed % 4 == 2, "chained": seed % 3 == 0}
    assert_sound(seed, layout="scattered", aggregation="max", exotic=seed % 4 == 1, **choices)


def mamdani(using, sets):
    return fuzzcompile.parse(
        f"input x in 0..1: low, high\noutput y in 0..10 using {using}\n{sets}\n"
        "if x is low then y is a\nif x is high then y is b"
    )


WIDE = "a = triangle(0, 3, 7)\nb = triangle(2, 8, 10)"
NARROW = "a = triangle(3, 3.0001, 3.0003)\nb = triangle(8, 8.0001, 8.0002)"
CURVES = "a = gaussian(3, 1)\nb = bell(7, 2, 2)"


@pytest.mark.parametrize(
    ("method", "sets", "width"),
    [
        ("centroid", WIDE, 1e-7),
        ("centroid", NARROW, 1e-7),
        ("centroid", CURVES, 3e-4),
        ("bisector", WIDE, 1e-7),
        ("mean_of_maxima", WIDE, 3e-3),
        ("smallest_of_maxima", WIDE, 2e-3),
        ("largest_of_maxima", CURVES, 2e-3),
    ],
)
def test_bounds_close_in_on_a_small_box(method, sets, width):
    model = mamdani(f"defuzzifier = {method}", sets)
    box = Interval(np.array([[0.3]]), np.array([[0.3 + 1e-9]]))
    value = Bounder(subject_of(model), "y").over(box, Budget()).value
    (true,) = reference.predict(model, [0.3])
    assert value.low[0] <= true <= value.high[0] < value.low[0] + width


def test_an_output_that_reaches_only_part_of_its_range():
    model = fuzzcompile.parse(
        "input x in 0..1: low, high\noutput y in 0..1\na = triangle(0, 0, 0.5)\n"
        "if x is low then y is a"
    )
    (found,) = reach(Evaluator(model), np.inf, work=2e7)
    # From the whole triangle's centroid to that of the sliver left as the rule fades.
    assert found.attained == pytest.approx((1 / 6, 1 / 4), abs=1e-4)
    assert found.proved == pytest.approx((1 / 6, 1 / 4), abs=1e-3)
    assert found.proved[0] <= 1 / 6 and found.proved[1] >= 1 / 4


def test_a_class_that_never_wins():
    model = fuzzcompile.parse(
        "input x in 0..1 unclamped: low, high\noutput y in {a, b, c}\nif x is low then y is a\n"
        "if x is high then y is b\nif x is high then y is c with 0.8"
    )
    (found,) = reach(Evaluator(model), np.inf, work=1e7)
    assert (found.classes, found.possible_classes) == (("a", "b"), ("a", "b"))
    assert found.endless == ("x",)


@pytest.mark.filterwarnings("error")
def test_an_output_that_reaches_infinity():
    model = fuzzcompile.parse("input x in 0..1\noutput y in 0..9\nf = 1 / x\nalways y is f")
    (found,) = reach(Evaluator(model), np.inf, work=1e5)
    assert found.attained == (1, np.inf)


def test_with_no_time_the_model_is_run_once():
    evaluator, runs = Evaluator(random_model(0)), []
    outputs = evaluator.outputs
    evaluator.outputs = lambda columns: runs.append(columns) or outputs(columns)
    reach(evaluator, 0.0)
    assert len(runs) == 1


def test_limits_are_proved_right_up_to_a_gap():
    terms = "input x in 0..10\nlow = ramp(4, 0)\noutput y in 0..6\nsmall = triangle(0, 0, 3)"
    model = fuzzcompile.parse(f"{terms}\nif x is low then y is small")
    (found,) = reach(Evaluator(model), np.inf, work=1e7)
    assert found.proved == pytest.approx((1, 1.5), abs=0.02)  # a triangle, and at last a rectangle

"""Tuning recovers models that are known, and keeps its promises on any model."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from random_models import random_model

import fuzzcompile
from fuzzcompile import FuzzError, FuzzWarning, parse
from fuzzcompile.learning import tuning
from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.tuning import CONSTRAINTS, refit, tune
from fuzzcompile.learning.tuning.network import Network
from fuzzcompile.model import Input
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.formulas import as_linear
from fuzzcompile.model.terms import degree

SUGENO = """
input x in 0..10
    low = gaussian({}, 2)
    high = gaussian(8, {})
input z in 100..200
output y
    left = {}
    right = {}
if x is low then y is left
if x is high then y is right
"""

PARTITION = """
input x in 0..10
    low = ramp({1}, {0})
    medium = triangle({0}, {1}, {2})
    high = ramp({1}, {2})
output y in 0..30 {3}
if x is low then y is a
if x is medium then y is b
if x is high then y is c
"""
NUMBERS = "\na = 5\nb = 15\nc = 25"
SETS = "\na = triangle(2, 5, 12)\nb = gaussian(15, 3)\nc = trapezoid(18, 24, 26, 29)"
RAMPS = (
    "using defuzzifier = weighted_average\na = ramp(8, 4)\nb = s_shape(12, 16)\nc = ramp(22, 26)"
)


@pytest.fixture(autouse=True)
def _short_search(monkeypatch):
    monkeypatch.setattr(tuning, "_WORK", 2e8)


def made_by(model, rows=200, output=0):
    random = np.random.default_rng(0)
    columns = [
        random.integers(len(v.categories), size=rows)
        if v.categories
        else random.uniform(*(v.range or (0, 1)), rows)
        for v in model.inputs
    ]
    samples = Samples(
        model.inputs, model.outputs[output], np.array(columns, float).T, np.zeros(rows)
    )
    return replace(samples, y=predictions(model, samples))


def error(model, samples):
    answers = predictions(model, samples)
    if samples.output.categories:
        return (answers != samples.y).mean()
    return np.sqrt(np.mean((np.nan_to_num(answers, nan=samples.y.mean()) - samples.y) ** 2))


def parameters(variable):
    return [term.definition.parameters for term in variable.terms]


def wording(model):
    terms = {name: [term.name for term in v.terms] for name, v in model.variables.items()}
    return terms, [(rule.condition, rule.conclusions) for rule in model.rules]


def test_refitting_recovers_linear_consequents_and_moves_nothing_else():
    samples = made_by(parse(SUGENO.format(2, 2, "3 + 2 * x - 0.25 * z", "40 - 1.5 * x")))
    start = parse(SUGENO.format(2, 2, "x + z", "1 + x"))
    fitted = refit(start, samples)
    assert [as_linear(term.definition.expression) for term in fitted.outputs[0].terms] == [
        (3, {"x": 2, "z": -0.25}),
        (40, {"x": -1.5}),
    ]
    assert (fitted.inputs, fitted.rules) == (start.inputs, start.rules)


def test_gaussians_and_curved_formulas_are_fitted_together():
    samples = made_by(parse(SUGENO.format(3, 1.5, "2 * x^2", "40 - 1.5 * x")))
    tuned = tune(parse(SUGENO.format(2, 2, "1.5 * x^2", "1 + x")), samples)
    assert error(tuned, samples) < 0.005 * samples.y.std()
    assert "^2" in fuzzcompile.dumps(tuned).replace(" ", "")


@pytest.mark.parametrize(
    "terms",
    [
        NUMBERS,
        SETS,
        RAMPS,
        *(f"using defuzzifier = {d}{SETS}" for d in ("bisector", "mean_of_maxima")),
    ],
    ids=["sugeno", "centroid", "tsukamoto", "bisector", "maxima"],
)
def test_every_kind_of_output_moves_towards_the_data(terms):
    samples = made_by(parse(PARTITION.format(1, 3.5, 6, terms)), 80)
    start = parse(PARTITION.format(2.5, 5, 7.5, terms))
    tuned = tune(start, samples)
    assert error(tuned, samples) < 0.35 * error(start, samples)
    assert wording(tuned) == wording(start)
    assert all(p == round(p, 4) for each in parameters(tuned.inputs[0]) for p in each)


@pytest.mark.parametrize("constraints", CONSTRAINTS)
def test_each_level_keeps_its_constraints_and_uses_its_freedom(constraints):
    truth = PARTITION.format(1, 3, 8, NUMBERS).replace("ramp(3, 8)", "ramp(5, 9)")
    start, samples = parse(PARTITION.format(2.5, 5, 7.5, NUMBERS)), made_by(parse(truth))
    tuned = tune(start, samples, constraints=constraints, parts=["shapes"])
    (low_foot, low), (left, peak, right), (high_foot, high) = parameters(tuned.inputs[0])
    total = sum(degree(ARRAYS, t.definition, samples.x) for t in tuned.inputs[0].terms)
    assert error(tuned, samples) < error(start, samples)
    assert np.allclose(total, 1) == (constraints in ("symmetric", "sum-to-one"))
    assert np.isclose(peak - left, right - peak) == (constraints == "symmetric")
    if constraints != "free":
        assert 0 <= low < peak < high <= 10
        assert left < low_foot <= right and left <= high_foot < right


def test_constants_in_order_stay_so_unless_free():
    samples = made_by(parse(PARTITION.format(2, 5, 8, "\na = 10\nb = 5\nc = 25")))
    start = parse(PARTITION.format(2, 5, 8, NUMBERS))

    def constants(level):
        terms = refit(start, samples, constraints=level).outputs[0].terms
        return [term.definition.expression.value for term in terms]

    assert constants("free") == [10, 5, 25]
    assert all(a < b for a, b in pairwise(constants("ordered")))
    assert constants("ordered") == pytest.approx([7.7, 7.7, 24.5], abs=1)


def test_an_even_partition_goes_on_covering_its_whole_range():
    text = PARTITION.format(0, 5, 10, NUMBERS)
    start = parse("input x in 0..10: low, medium, high\n" + text[text.index("output") :])
    samples = made_by(parse(PARTITION.format(3, 4, 6, NUMBERS)))
    tuned = tune(start, samples.take(np.flatnonzero(abs(samples.x[:, 0] - 5) < 3)))
    assert tuned.inputs != start.inputs
    assert np.isfinite(
        fuzzcompile.compile(tuned).predict_batch(np.linspace(0, 10, 201)[:, None])
    ).all()


def test_rows_outside_the_search_are_not_left_without_a_rule(monkeypatch):
    monkeypatch.setattr(tuning, "_rows_to_search", lambda *_: 25)
    text = "input x in 0..10\non = triangle({})\noutput y in {{a, b}} default b\n"
    text += "if x is on then y is a"
    start, samples = parse(text.format("1, 5, 9")), made_by(parse(text.format("3, 5, 7")), 2000)
    tuned = tune(start, samples)
    assert ((predictions(tuned, samples) == 0) >= (predictions(start, samples) == 0)).all()


def test_weights_move_and_classes_are_matched_by_name():
    text = """
    input x in 0..10: low, high
    output y in {{{}}}
    if x is low then y is a with {}
    if x is high then y is b
    """
    samples = made_by(parse(text.format("b, a", 0.4)))
    tuned = tune(parse(text.format("a, b", 1)), samples, parts=["weights"])
    assert tuned.rules[0].weight / tuned.rules[1].weight == pytest.approx(0.4, abs=0.03)


def test_an_output_is_fitted_through_the_one_that_it_reads():
    chain = "output z\nsame = y^2\nif x is any then z is same"
    samples = made_by(parse(PARTITION.format(1, 4, 7, NUMBERS) + chain), output=1)
    start = parse(PARTITION.format(2, 5, 8, "\na = 3\nb = 14\nc = 27") + chain)
    assert error(tune(start, samples), samples) < 0.05 * error(start, samples)


def test_another_output_is_left_as_it_was():
    other = "output z\nsmall = 1\nlarge = 2\n"
    other += "if x is low then z is small\nif x is medium then z is large"
    samples = made_by(parse(PARTITION.format(1, 4, 7, "\na = 3\nb = 14\nc = 27")))
    start = parse(PARTITION.format(2, 5, 8, NUMBERS) + other)
    with pytest.warns(FuzzWarning, match="also serve `z`"):
        tuned = tune(start, samples)
    assert error(tuned, samples) < 0.6 * error(start, samples)
    np.testing.assert_array_equal(made_by(tuned, output=1).y, made_by(start, output=1).y)


def test_broken_expectations_are_dropped_with_a_warning():
    expect = "expect x = 0 -> y = 5\nexpect x = 10 -> y = 25"
    samples = made_by(parse(PARTITION.format(2, 5, 8, "\na = 5\nb = 15\nc = 28")))
    start = parse(PARTITION.format(2, 5, 8, NUMBERS) + expect)
    with pytest.warns(FuzzWarning, match="dropped 1 `expect` line "):
        assert refit(start, samples).expectations == start.expectations[:1]


def test_the_same_seed_gives_the_same_model():
    samples = made_by(parse(SUGENO.format(3, 1.5, "sin(x)", "z")))
    start = parse(SUGENO.format(2, 2, "x", "x + z"))
    assert start != tune(start, samples, seed=5) == tune(start, samples, seed=5)


def test_a_perfect_model_is_returned_as_it_is():
    model = parse(PARTITION.format(2.123456, 5, 8, SETS))
    assert tune(model, made_by(model, 30)) == model


@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
@pytest.mark.parametrize("seed", [*range(7), *range(8, 13)])  # 7 takes seconds
def test_any_model_keeps_its_words_and_gets_no_worse(seed, monkeypatch):
    monkeypatch.setattr(tuning, "_WORK", 1.5e7)
    model = random_model(seed, exotic=False, layout="scattered", rules=6)
    exact, output = made_by(model, 40), model.outputs[0]
    scale = np.ptp(output.range) if output.range else 1.0
    with np.errstate(all="ignore"):
        stand_in = Network(model, output.name, exact.x).start.values[output.name]
    assert np.isclose(stand_in, exact.y, atol=0.02 * scale, equal_nan=True).mean() > 0.9
    shift = np.arange(40) % 4 == 0
    y = np.nan_to_num(exact.y)
    samples = replace(exact, y=y * ~shift if output.categories else y + 0.2 * scale * shift)
    tuned = tune(model, samples, seed=seed)
    assert wording(tuned) == wording(model)
    assert parse(fuzzcompile.dumps(tuned)) == tuned
    assert error(tuned, samples) <= error(model, samples)
    assert (np.isfinite(predictions(tuned, samples)) >= np.isfinite(exact.y)).all()


def test_refusals():
    model = parse(PARTITION.format(2, 5, 8, NUMBERS))
    samples = made_by(model)
    with pytest.raises(FuzzError, match="no level of constraint `sum"):
        tune(model, samples, constraints="sum to one")
    with pytest.raises(FuzzError, match="no output `w`"):
        tune(model, replace(samples, output=replace(samples.output, name="w")))
    with pytest.raises(FuzzError, match="needs the inputs `x`"):
        tune(model, replace(samples, inputs=(Input("w"),)))
    with pytest.raises(FuzzError, match="is a number in the model"):
        tune(model, replace(samples, output=replace(samples.output, categories=("a",))))

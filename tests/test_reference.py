"""The reference evaluator against values worked by hand, and against brute force."""

import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from locations import EXAMPLES
from random_models import KINDS, LAYOUTS, assert_agrees, probe_rows, random_model

from fuzzcompile.formats import load
from fuzzcompile.model import (
    And,
    Apply,
    Block,
    Conclusion,
    Formula,
    Input,
    Is,
    Membership,
    Model,
    Name,
    Not,
    Number,
    Operators,
    Output,
    Rule,
    Shape,
    Term,
)
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import MAXIMA, S_NORMS, SET_DEFUZZIFIERS, T_NORMS
from fuzzcompile.model.shapes import SHAPES
from fuzzcompile.model.terms import degree
from fuzzcompile.model.validate import validate
from fuzzcompile.reference import predict

NAN = math.nan
DIAL = Input("x", (0, 1), (Term("up", Shape("ramp", (0, 1))), Term("down", Shape("ramp", (1, 0)))))

needs_wide_floats = pytest.mark.skipif(
    np.finfo(np.longdouble).nmant <= 52, reason="long double is a plain double here"
)


def close(expected, within=1e-11):
    return pytest.approx(expected, abs=within, nan_ok=True)


def shape(kind, *parameters, height=1.0):
    return Shape(kind, parameters, height)


def triangle(*parameters):
    return shape("triangle", *parameters)


def constant(value):
    return Formula(Number(value))


def firing(*fired, implication="min", limits=(0, 10), hedges=(), **settings):
    """A model whose rules always conclude these (definition, strength) pairs."""
    names = {definition: f"t{place}" for place, (definition, _) in enumerate(fired)}
    output = Output("y", limits, tuple(Term(n, d) for d, n in names.items()), **settings)
    rules = tuple(Rule(None, (Conclusion("y", names[d], hedges),), w) for d, w in fired)
    return Model("m", (DIAL,), (output,), (Block(rules, Operators(implication=implication)),))


def result(*fired, **settings):
    return predict(firing(*fired, **settings), [0.5])[0]


def maxima(*fired, **settings):
    """The smallest, the mean and the largest."""
    mean, smallest, largest = (result(*fired, defuzzifier=name, **settings) for name in MAXIMA)
    return [smallest, mean, largest]


def with_rules(model, *rules):
    return replace(model, blocks=(replace(model.blocks[0], rules=rules),))


@pytest.fixture(scope="module")
def tipper():
    return load(EXAMPLES / "tipper.fuzz")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.fuzz")), ids=lambda path: path.name)
def test_the_examples_expectations(path):
    model = load(path)
    assert model.expectations
    for expectation in model.expectations:
        row = [dict(expectation.inputs)[variable.name] for variable in model.inputs]
        got = dict(zip((o.name for o in model.outputs), predict(model, row), strict=True))
        for expected in expectation.outputs:
            assert got[expected.variable] == close(expected.value, expected.tolerance)


def test_a_gap_gives_nan_or_the_default_and_a_missing_input_always_nan(tipper):
    gap = with_rules(tipper, tipper.rules[0], tipper.rules[2])
    assert predict(gap, (5, 5)) == close((NAN,))
    assert predict(gap, (9, 9)) == close((20.8667,), 5e-5)
    gap = replace(gap, outputs=(replace(gap.outputs[0], default=0.5),))
    assert predict(gap, (5, 5)) == (0.5,)
    assert [predict(gap, row)[0] for row in [(NAN, 2), (2, None)]] == close([NAN, NAN])


def test_an_input_is_clamped_unless_it_says_otherwise_and_may_have_a_default(tipper):
    assert predict(tipper, (11, 2)) == predict(tipper, (10, 2))
    free = replace(tipper.inputs[0], clamped=False, default=9.8)
    model = replace(tipper, inputs=(free, tipper.inputs[1]))
    assert predict(model, (11, 2)) == close((result((triangle(0, 0, 13), 0.6), limits=(0, 25)),))
    assert predict(model, (None, 6.5)) == close((19.85776,), 5e-6)


def test_rule_order_does_not_matter():
    fired = [(triangle(0, 0, 13), 0.8), (triangle(0, 0, 13), 0.2), (triangle(13, 25, 25), 0.5)]
    for order in permutations(fired):
        assert result(*order, limits=(0, 25)) == close(11.12117, 5e-6)


def test_not_binds_to_its_operand(tipper):
    condition = And((Not(Is("service", "poor")), Is("food", "delicious")))
    strength = Output("y", terms=(Term("one", constant(1)),), defuzzifier="weighted_sum")
    model = with_rules(
        replace(tipper, outputs=(strength,)), Rule(condition, (Conclusion("y", "one"),))
    )
    assert predict(model, (8, 8)) == close((0.6,))


def test_centroids():
    pair = (triangle(10, 15, 20), 0.3), (triangle(20, 25, 30), 0.55)
    assert result(*pair, limits=(0, 30)) == close((2.55 * 15 + 3.9875 * 25) / 6.5375)
    assert result((triangle(0, 0, 0.5), 1), limits=(0, 1)) == close(1 / 6)
    assert result((triangle(0, 2, 10), 0.3), implication="product") == close(4)
    assert result((triangle(-10, 0, 6), 1)) == close(2)  # only what lies within the range
    assert result((triangle(0, 0, 10), 1), hedges=("not",)) == close(20 / 3)
    assert result((triangle(0, 0, 10), 1), hedges=("very",)) == close(2.5)
    assert result((shape("arc", 0, 10), 1)) == close(10 - 40 / (3 * math.pi))
    assert result((shape("gaussian", 0, 1), 1)) == close(math.sqrt(2 / math.pi))
    assert result((Membership(Apply("floor", (Apply("/", (Name("y"), Number(7))),))), 1)) == close(
        8.5
    )


def test_jumps_are_integrated_exactly():
    # Of this ramp only the part above 0.6 is left, cut off at 0.4.
    assert result((shape("ramp", 0, 10), 0.4), implication="nilpotent_min") == close(8)
    # The sum reaches 1 only on a stretch of 0.002 around 7, and there it jumps from 0.5.
    flat, peak = (shape("rectangle", 0, 10), 0.5), (shape("triangle", 2, 7, 12, height=0.5001), 1)
    width = 10 * (1 - 0.5 / 0.5001)
    expected = (5 * 5 + 7 * width / 2) / (5 + width / 2)
    assert result(flat, peak, aggregation="nilpotent_max") == close(expected)


@pytest.mark.parametrize("level", [1e-12, 1e-100, 1e-200])
def test_tiny_levels(level):
    assert result((triangle(0, 2, 10), level)) == close(5)
    assert maxima((triangle(0, 2, 10), level)) == close([0, 5, 10])
    # Half a Gaussian, clipped: a rectangle out to r, and the tail beyond.
    r = math.sqrt(-2 * math.log(level))
    tail = math.sqrt(math.pi / 2) * math.erfc(r / math.sqrt(2)) / level
    assert result((shape("gaussian", 0, 1), level), limits=(0, 99)) == close(
        (r * r / 2 + 1) / (r + tail), 1e-9
    )


@needs_wide_floats
def test_far_gaussians_do_not_underflow():
    bells = (Term("a", shape("gaussian", -50, 1)), Term("b", shape("gaussian", 50, 1)))
    model = firing((constant(0), 1), (constant(1), 1), defuzzifier="weighted_average")
    rules = [replace(r, condition=Is("x", t)) for r, t in zip(model.rules, "ab", strict=True)]
    model = with_rules(replace(model, inputs=(Input("x", (-1, 1), bells),)), *rules)
    assert predict(model, [0.01]) == close((1 / (1 + math.exp(-1)),))


def test_maxima():
    assert maxima((triangle(0, 2, 10), 0.5)) == close([1, 3.5, 6])
    assert maxima((triangle(0, 2, 10), 0.5), implication="product") == close([2, 2, 2])
    assert maxima((triangle(0, 1, 2), 1), (triangle(2, 8, 9), 1)) == close([1, 4.5, 8])
    narrow, wide = shape("rectangle", 0, 1), shape("rectangle", 7, 10)
    assert maxima((narrow, 0.5), (wide, 0.5 + 1e-14)) == close([0, 6.5, 10])  # by length
    assert maxima((narrow, 0.5), (wide, 0.5 + 1e-10)) == close([7, 8.5, 10])
    assert maxima((triangle(0, 1, 2), 1), (wide, 1)) == close([1, 8.5, 10])  # a point has no length
    assert maxima((shape("singleton", 3), 0.9), (wide, 0.5)) == close([3, 3, 3])
    slopes = (triangle(0, 2, 6), 1), (triangle(2, 6, 10), 1)
    assert maxima(*slopes, aggregation="sum") == close([2, 4, 6])


@needs_wide_floats
def test_rounding_gives_no_curve_a_plateau():
    assert maxima((shape("bell", 3, 2, 8), 1)) == close([3, 3, 3])
    assert maxima((shape("sigmoid", 1, 30), 1), (triangle(5, 6, 7), 0.5)) == close([10, 10, 10])
    assert result((shape("gaussian", 3, 1), 0.5), implication="drastic_product") == close(NAN)
    twins = (shape("gaussian", 4, 2), 0.3), (shape("gaussian", 5.4, 2), 0.3)
    assert maxima(*twins, aggregation="sum", implication="product") == close([4.7] * 3, 1e-8)


def test_bisectors():
    def bisector(*fired):
        return result(*fired, defuzzifier="bisector")

    assert bisector((triangle(0, 0, 10), 1)) == close(10 - math.sqrt(50))
    assert bisector((triangle(0, 1, 2), 1), (shape("rectangle", 9, 10), 1)) == close(5.5)
    assert bisector((triangle(0, 1, 2), 1), (shape("triangle", 2, 3, 6, height=0.5), 1)) == close(2)
    assert bisector((shape("cosine", 1, 2), 1), (shape("rectangle", 7, 9), 0.5)) == close(4.5)
    assert bisector((shape("spike", 0, 1), 1)) == close(math.log(2) / 10)


@pytest.mark.parametrize("defuzzifier", SET_DEFUZZIFIERS)
def test_a_set_outside_the_range_counts_as_no_rule_fired(defuzzifier):
    assert result((triangle(10, 11, 12), 1), defuzzifier=defuzzifier, default=-1) == -1


def test_singletons():
    assert result((shape("trapezoid", 1, 1, 1, 1), 1)) == 1
    a, b, c, outside = (shape("singleton", at) for at in (1, 4, 9, 11))
    fired = (a, 0.2), (a, 0.3), (b, 0.2), (c, 0.5), (outside, 1)
    assert result(*fired) == close(5.6)
    assert result(*fired, defuzzifier="bisector") == 6.5
    assert result(*fired, defuzzifier="bisector", aggregation="sum") == 4
    assert maxima(*fired, aggregation="sum") == [1, 5, 9]
    assert result((a, 1), (triangle(4, 5, 6), 0)) == close(NAN)  # among sets it has no area


@pytest.mark.parametrize("implication", T_NORMS)
def test_every_pair_of_operators_against_sampling(implication):
    fired = [(shape("trapezoid", 0, 2, 3, 7), 0.7), (shape("pi_shape", 1, 5, 6, 9), 0.45)]
    x = (np.arange(200_000) + 0.5) / 20_000
    sets = [T_NORMS[implication](ARRAYS, w, degree(ARRAYS, d, x)) for d, w in fired]
    for name, norm in S_NORMS.items():
        y = norm(ARRAYS, *sets)
        settings = {"implication": implication, "aggregation": name}
        assert result(*fired, **settings) == close((x * y).sum() / y.sum(), 1e-4)
        half = x[np.searchsorted(y.cumsum(), y.sum() / 2)]
        assert result(*fired, defuzzifier="bisector", **settings) == close(half, 2e-4)
        top = x[y >= y.max() * (1 - 1e-13)]
        smallest, _, largest = maxima(*fired, **settings)
        assert [smallest, largest] == close([top[0], top[-1]], 1e-4)


def test_weighted_defuzzifiers():
    fired = (constant(10), 0.5), (constant(10), 0.5), (constant(40), 0.5)
    assert result(*fired, defuzzifier="weighted_average", aggregation=None) == 20
    assert result(*fired, defuzzifier="weighted_average", aggregation="max") == 25
    assert result(*fired, defuzzifier="weighted_sum", aggregation=None) == 30
    assert result(*fired, defuzzifier="weighted_sum", aggregation=None, clamped=True) == 10
    assert result((constant(1), 0), defuzzifier="weighted_sum", default=12, clamped=True) == 10


def test_tsukamoto():
    fired = (shape("ramp", 0, 10), 0.2), (shape("ramp", 0, 10), 0.3), (shape("ramp", 8, 4), 0.5)
    assert result(*fired, defuzzifier="weighted_average", aggregation=None) == close(4.3)
    assert result(*fired, defuzzifier="weighted_average", aggregation="sum") == close(5.5)


def test_an_undefined_formula_matters_only_when_its_rule_fires():
    undefined = Formula(Apply("sqrt", (Apply("neg", (Name("x"),)),)))
    settings = {"defuzzifier": "weighted_average", "default": 7}
    assert result((constant(3), 1), (undefined, 0), **settings) == 3
    assert result((constant(3), 1), (undefined, 0.1), **settings) == close(NAN)


def test_the_weight_comes_before_hedges_on_the_degree():
    model = firing((constant(1), 1), defuzzifier="weighted_sum")
    rule = Rule(Is("x", "up"), (Conclusion("y", "t0", degree_hedges=("not", "very")),), 0.5)
    assert predict(with_rules(model, rule), [0.5]) == (15 / 16,)


def test_classes():
    def winner(*fired, **settings):
        rules = tuple(Rule(None, (Conclusion("y", label),), weight) for label, weight in fired)
        output = Output("y", categories=("a", "b"), aggregation=None, **settings)
        return predict(Model("m", (DIAL,), (output,), (Block(rules),)), [0])[0]

    fired = ("a", 0.3), ("a", 0.3), ("b", 0.5)
    assert winner(*fired, defuzzifier="strongest") == "b"
    assert winner(*fired, defuzzifier="vote") == "a"
    assert winner(*fired, defuzzifier="vote", priors=(0.0, 0.2)) == "b"
    assert winner(("b", 0.1), ("b", 0.2), ("a", 0.3), defuzzifier="vote") == "a"  # a tie
    assert winner(("a", 0), defuzzifier="vote", priors=(0.0, 0.2)) is None


def test_categories():
    penguin = load(EXAMPLES / "penguin.fuzz")
    assert predict(penguin, (49, 196, None)) == (None,)
    with pytest.raises(ValueError, match="Biscoe, Dream, Torgersen"):
        predict(penguin, (49, 196, "Atlantis"))


def test_chaining():
    def reader(name):
        return Output(
            name, terms=(Term("one", constant(1)),), defuzzifier="weighted_sum", default=-1
        )

    first = Output("y", (0, 6), (Term("t", triangle(0, 0, 6)),))
    rules = [
        Rule(Is("x", "up"), (Conclusion("y", "t"),)),
        Rule(Is("y", "t"), (Conclusion("crisp", "one"),)),
        Rule(Is("y", "t", by_activation=True), (Conclusion("active", "one"),)),
    ]
    outputs = (reader("crisp"), reader("active"), first)
    for order in permutations(rules):
        model = Model("m", (DIAL,), outputs, (Block(order, Operators(implication="product")),))
        assert predict(model, [0.25]) == close((2 / 3, 0.25, 2))
    assert predict(model, [0]) == close((NAN, -1, NAN))
    assert predict(model, [None]) == close((NAN, NAN, NAN))
    model = replace(model, outputs=(*outputs[:2], replace(first, default=3)))
    assert predict(model, [0]) == close((0.5, -1, 3))


def test_random_models_are_valid_repeatable_and_reach_everything():
    models = [random_model(seed) for seed in range(400)]
    assert not [mistake for model in models for mistake in validate(model)]
    assert models[7] == random_model(7)
    outputs = [output for model in models for output in model.outputs]
    operators = [block.operators for model in models for block in model.blocks]
    definitions = [term.definition for output in outputs for term in output.terms]
    assert {d.kind for d in definitions if isinstance(d, Shape)} == set(SHAPES)
    assert {output.aggregation for output in outputs} == {None, *S_NORMS}
    assert {each.disjunction for each in operators} == set(S_NORMS)
    assert {each.implication for each in operators} == set(T_NORMS)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_reference_agrees_with_itself_on_every_family(kind, layout):
    model = random_model(f"{kind} {layout}", kind=kind, layout=layout)
    assert not validate(model)
    for row in probe_rows(model, 0, 4):
        assert assert_agrees(model, row, predict(model, row))


def test_agreement_is_strict_where_the_problem_is_well_conditioned(tipper):
    (right,) = predict(tipper, (2, 3))
    assert assert_agrees(tipper, (2, 3), right + 1e-8)
    gap = with_rules(tipper, tipper.rules[0], tipper.rules[2])
    cases = [(tipper, (2, 3), right + 1e-7), (tipper, (2, 3), NAN), (gap, (5, 5), 6.5)]
    for model, row, wrong in cases:
        with pytest.raises(AssertionError, match="expected"):
            assert_agrees(model, row, wrong)


def test_agreement_forgives_what_rounding_decides():
    # `up` and `down` sum to 1, which is just where this operator jumps from 0.
    model = firing((constant(1), 1), defuzzifier="weighted_sum", default=0)
    rule = Rule(And((Is("x", "up"), Is("x", "down"))), (Conclusion("y", "t0"),))
    model = replace(model, blocks=(Block((rule,), Operators("nilpotent_min")),))
    assert predict(model, [0.3]) == (0,)
    assert not assert_agrees(model, [0.3], 0.3)

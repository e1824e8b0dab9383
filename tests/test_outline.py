"""The centroid of many overlapping output terms, against the reference evaluator."""

import random
import shutil
from dataclasses import replace

import pytest
from agreement import assert_agrees
from random_terms import CURVED, STRAIGHT, scattered_terms

import fuzzcompile
from benchmarks import avr
from fuzzcompile.model import Term
from fuzzcompile.verification import c, sql

FOLLOWS_THE_OUTLINE = "along the outline"


def direct(terms, low=0, high=10, aggregation="max"):
    """Each input is the level of one term. A term is its text, or a definition."""
    numbers = range(len(terms))
    texts = [term if isinstance(term, str) else "ramp(0, 1)" for term in terms]
    model = fuzzcompile.parse(
        "\n".join(
            [
                "model direct",
                *(f"input x{n} in 0..1\non = ramp(0, 1)" for n in numbers),
                f"output y in {low}..{high} using aggregation = {aggregation}",
                *(f"t{n} = {text}" for n, text in enumerate(texts)),
                *(f"if x{n} is on then y is t{n}" for n in numbers),
            ]
        )
    )
    (output,) = model.outputs
    pairs = zip(output.terms, terms, strict=True)
    given = tuple(old if isinstance(new, str) else Term(old.name, new) for old, new in pairs)
    return replace(model, outputs=(replace(output, terms=given),))


def level_rows(rng, size, count, deepest=150):
    """Dense and sparse, tied, and faint."""
    draws = (
        lambda: rng.random(),
        lambda: rng.choice((0, 0, 0, rng.random())),
        lambda: rng.choice((0, 0.3, 0.5, 1)),
        lambda: 10 ** -rng.uniform(0, 8),
        lambda: rng.choice((0, 10 ** -rng.uniform(deepest - 3, deepest))),
        lambda: rng.choice((0, 0, 10 ** -rng.uniform(3, 20))),
    )
    return [[float(draws[n % len(draws)]()) for _ in range(size)] for n in range(count)]


def tangle(seed, kinds):
    rng = random.Random(seed)
    low, high = rng.choice(((0, 10), (-3, 1), (1000, 1016)))
    terms = [t for _ in range(4) for t in scattered_terms(rng, "y", low, high, 4, kinds, True)]
    terms += [rng.choice(terms)]
    return direct(terms, low, high), level_rows(rng, len(terms), 6)


def assert_follows_the_outline(model, rows, target="numpy"):
    assert FOLLOWS_THE_OUTLINE in fuzzcompile.emit(model, target)
    module = fuzzcompile.compile(model, target)
    singly = [module.predict(*row) for row in rows]
    for row, got in zip(rows, singly, strict=True):
        assert assert_agrees(model, row, got)
    batch = module.predict_batch(rows * 100)[-len(rows) :]
    assert batch == pytest.approx(singly, rel=1e-12, abs=1e-12, nan_ok=True)


def gaussians(count, sigma):
    return [f"gaussian({10 * n / (count - 1)}, {sigma * (1 + n % 3 / 4)})" for n in range(count)]


def triangles(count, reach):
    peaks = [10 * n / (count - 1) for n in range(count)]
    return [
        f"triangle({peak - reach * (1 + n % 3 / 4)}, {peak}, {peak + reach})"
        for n, peak in enumerate(peaks)
    ]


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.mark.parametrize("seed", [0, 1, *slow(*range(2, 20))])
def test_straight_terms_with_shared_and_upright_edges(seed, monkeypatch):
    monkeypatch.setattr("fuzzcompile.lower.sets.straight.layers._MOST_FOR_FACES", 0)
    assert_follows_the_outline(*tangle(seed, STRAIGHT))


@pytest.mark.parametrize("seed", [0, *slow(*range(1, 10))])
def test_terms_of_every_shape(seed):
    assert_follows_the_outline(*tangle(seed, CURVED + STRAIGHT))


@pytest.mark.slow
def test_a_sum_of_terms_with_kinks():
    terms = [*gaussians(3, 0.1), "points((0, 0), (2, 0.5), (4, 0.5), (5, 1), (6, 0))"]
    assert_follows_the_outline(direct(terms, aggregation="sum"), level_rows(random.Random(0), 4, 6))


@pytest.mark.slow
def test_the_errors_of_ranked_tables_do_not_add_up_past_the_promise():
    centres = [14.5, 14.6, 14.6, 13.9, 14.0, 14.3, 14.6, 14.5]
    sigmas = [5.3, 6.5, 4.9, 5.1, 4.5, 5.5, 4.3, 4.3]
    model = direct([f"gaussian{pair}" for pair in zip(centres, sigmas, strict=True)], 4.9, 14.9)
    row = [0.916289, 0.889116, 0.944112, 0.697574, 0.916035, 0.892331, 0.0, 0.985226]
    assert assert_agrees(model, row, fuzzcompile.compile(model).predict(*row))


def test_a_needle_among_wide_terms_keeps_its_digits():
    model = direct([*triangles(12, 9), "triangle(7.3, 7.30000001, 7.30000003)"])
    assert_follows_the_outline(model, [[1e-12] * 12 + [0.7], [0.0] * 12 + [0.2]])


def test_a_batch_in_which_levels_are_constant_or_mostly_zero():
    model = direct(gaussians(9, 0.7))
    always = fuzzcompile.parse(fuzzcompile.dumps(model, "fuzz") + "always y is t4 with 0.3")
    rows = [[0.8 * (n == k) + 1e-13 * (n > 6) for n in range(9)] for k in range(9)]
    assert_follows_the_outline(model, rows)
    assert_follows_the_outline(always, rows[:3])


@pytest.mark.slow
def test_levels_at_the_edge_of_the_promise():
    rows = [[3e-200] * 10, [n % 2 * 2e-200 for n in range(10)]]
    assert_follows_the_outline(direct(gaussians(10, 0.0147)), rows)


@pytest.mark.parametrize(
    "term",
    [
        "sigmoid_difference(6.25, 1.9133539648162852, 11.875, 1.9133539648162852)",
        "sigmoid_product(-1.2930465275987404, 1.0234773142469, 1.379631856, -0.716434119)",
    ],
    ids=["midway between two samples", "next to the end of the range"],
)
def test_a_peak_that_samples_do_not_show_is_found(term):
    assert_follows_the_outline(direct([term, *triangles(8, 1)]), [[1.0] + [0.0] * 8], "python")


@pytest.mark.parametrize("terms", slow(triangles(50, 9), gaussians(50, 2)))
def test_fifty_terms_that_all_overlap_stay_small(terms):
    model = direct(terms)
    assert len(fuzzcompile.emit(model)) < 500_000
    assert_follows_the_outline(model, level_rows(random.Random(0), 50, 2), "python")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_compiled_targets_and_sql():
    model, _ = tangle(1, CURVED + STRAIGHT)
    rows = level_rows(random.Random(0), len(model.inputs), 6, deepest=18)
    assert_follows_the_outline(model, rows, "numba")
    for answers, float32 in (
        (c.run(model, rows, batch=True), False),
        (c.run(model, rows, float32=True), True),
        (sql.run(model, rows, "sqlite"), False),
    ):
        for row, got in zip(rows, answers, strict=True):
            assert_agrees(model, row, got, float32)


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ("avr-gcc", "simavr"))), reason="needs AVR tools")
@pytest.mark.parametrize("count", [5, 9])
def test_gaussian_outputs_fit_an_uno(count):
    figures = avr.measure(direct(gaussians(count, 5 / count)), count=20)
    assert figures.ram < 2048 and figures.flash < 30_000 and figures.error < 1e-4


def test_a_rule_that_is_never_faint_spares_the_logarithms():
    model = fuzzcompile.parse("""
        model anchored
        input x in 0..1 unclamped
            near = gaussian(0, 0.01)
            above = concave(0.5, 1)
        output y in 0..10
            low = triangle(0, 2, 4)
            high = triangle(6, 8, 10)
        if x is near then y is low
        if x is above then y is high
    """)
    assert "log_x_near" not in fuzzcompile.emit(model, "c")
    predict = fuzzcompile.compile(model).predict
    assert [predict(x) for x in (-1e90, -5, 1e90)] == pytest.approx([8, 8, 8])
    # At 0, `above` is 1/3, and cuts a triangle of area 2 down to 2 * (1 - (2/3) ** 2).
    assert predict(0) == pytest.approx((2 * 2 + 10 / 9 * 8) / (2 + 10 / 9))

"""Rules fired on columns, against the reference evaluator; and their scores, against hand work."""

import math
import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile.cli import main
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import HEDGES, S_NORMS, T_NORMS
from fuzzcompile.model.values import as_number
from fuzzcompile.reference.inference import Inference
from fuzzcompile.scoring import rulebook
from fuzzcompile.scoring.firing import Firing
from fuzzcompile.scoring.wide import WIDE, Wide, log_of, plain

VOTER = """model voter
input x in 0..10
    low = ramp(10, 0)
    high = ramp(0, 10)
input side in {left, right}
output y in {a, b} using defuzzifier = vote
if x is low and side is left then y is a with 2
if x is high then y is b
"""
COLUMNS = {"x": [2, 6, 10, 5], "side": ["left", "left", "right", "left"], "y": list("abba")}
TABLE = "x,side,y\n2,left,a\n6,left,b\n10,right,b\n5,left,a\n"
SUGENO = """model line
input x in 0..10
    low = ramp(10, 0)
    high = ramp(0, 10)
output y
    none = 0
    ten = 10
if x is low then y is none
if x is high then y is ten
"""
FAR = """model far
input x in 0..100
    a = gaussian(0, 0.1)
    b = gaussian(100, 0.1)
output y
    one = 1
    two = 2
if x is a then y is one
if x is b then y is two
"""


def statistics(text, data, **options):
    return fuzzcompile.rule_statistics(fuzzcompile.parse(text), data, **options)


def figures(fit):
    return [(r.rows, r.support, r.accuracy if r.error is None else r.error) for r in fit.rules]


def near(rows):
    return [pytest.approx(row) for row in rows]


VOTER_FIGURES = near([(3, 1.7 / 4, 1.3 / 1.7), (4, 2.3 / 4, 1.6 / 2.3)])


def agrees_with_the_reference(seed):
    model = random_model(seed, selective=seed % 3 == 0)
    if any(block.operators.disjunction == "nilpotent_max" for block in model.blocks):
        return  # it jumps where two degrees sum to 1, as neighbouring terms do but for rounding
    rows = probe_rows(model, seed, 5)
    runs = [Inference(model, row) for row in rows]
    values = [(*row, *run.run()) for row, run in zip(rows, runs, strict=True)]
    columns = {
        name: np.array([as_number(variable, value) for value in column])
        for (name, variable), column in zip(
            model.variables.items(), zip(*values, strict=True), strict=True
        )
    }
    for widely, output in product((False, True), model.outputs):
        firing = Firing(rulebook.Rulebook(model), columns.get, len(rows), widely=widely)
        total = np.zeros(len(rows))
        with np.errstate(all="ignore"):
            for fired in firing.fired(output):
                total[fired.rows] += sum(plain(level) for _, level in fired.levels)
        expected = [float(sum(f.strength for f in run.fired.get(output.name, ()))) for run in runs]
        assert total == pytest.approx(expected, abs=1e-7), (seed, widely)
        assert firing.missing(output.name).tolist() == [output.name in r.missing for r in runs]


def test_strengths_agree_with_the_reference():
    for seed in range(12):
        agrees_with_the_reference(seed)


@pytest.mark.slow
def test_strengths_agree_with_the_reference_on_many_models():
    for seed in range(12, 150):
        agrees_with_the_reference(seed)


def test_wide_numbers_compute_as_floats_do_and_go_beyond_them():
    a, b = np.array(list(product([0, 1e-30, 0.25, 0.5, 0.8, 1], repeat=2))).T
    with np.errstate(all="ignore"):
        for norm in (*T_NORMS.values(), *S_NORMS.values()):
            assert plain(norm(WIDE, Wide(a), Wide(b))).tolist() == norm(ARRAYS, a, b).tolist()
        for hedge in HEDGES.values():
            assert plain(hedge(WIDE, Wide(a))) == pytest.approx(hedge(ARRAYS, a), rel=1e-13, abs=0)
        faint = Wide.exp(np.array([-5000.0]))
        assert log_of(T_NORMS["hamacher_product"](WIDE, faint, faint)) == pytest.approx(
            -5000 - math.log(2), abs=1e-9
        )


@pytest.mark.parametrize("rows_at_once", [1, 3, 100])
def test_support_and_accuracy_match_values_worked_by_hand(rows_at_once, monkeypatch):
    monkeypatch.setattr(rulebook, "_MOST_ROWS", rows_at_once)
    [fit] = statistics(VOTER, pd.DataFrame(COLUMNS)).fits
    assert figures(fit) == VOTER_FIGURES
    assert (fit.predicted.tolist(), fit.actual.tolist()) == ([0, 0, 1, 0], [0, 1, 1, 0])
    assert fit.score == 0.75


def test_numbers_are_judged_by_the_weighted_error():
    [fit] = statistics(SUGENO, {"x": [0, 5, 10], "truth": [1, 7, 10]}, predict="truth").fits
    assert figures(fit) == near([(2, 0.5, math.sqrt(3 / 1.5)), (2, 0.5, math.sqrt(2 / 1.5))])
    assert fit.score == pytest.approx(math.sqrt(5 / 3))


def test_without_true_values_there_is_support_alone():
    [fit] = statistics(SUGENO, {"x": [0, 5]}).fits
    assert (fit.actual, fit.score) == (None, None)
    assert figures(fit) == [(2, 0.75, None), (1, 0.25, None)]


def test_rows_far_from_every_gaussian_count_for_the_nearest_rule():
    [fit] = statistics(FAR, {"x": [0, 40, 45, 60]}).fits
    assert [rule.support for rule in fit.rules] == [0.75, 0.25]


def test_gaps_are_left_out_and_counted():
    data = {
        "x": [*COLUMNS["x"], None, 1, 0, 0],
        "side": [*COLUMNS["side"], "left", "up", "left", "left"],
        "y": [*COLUMNS["y"], "a", "a", None, "c"],
    }
    found = statistics(VOTER, data)
    assert figures(found.fits[0]) == near([(5, 3.7 / 6, 1.3 / 1.7), (4, 2.3 / 6, 1.6 / 2.3)])
    summary = found.summary
    assert (summary.missing, summary.unknown, summary.unanswered) == (
        {"x": 1},
        {"side": 1},
        {"y": 2},
    )
    notes = " ".join(summary.notes)
    assert "the true `y` is missing in 1 of 8 rows" in notes
    assert "is `c`, which the model does not know, in 1 of 8" in notes
    assert "`up` in row 6" in notes


def test_a_messy_table_reads_as_a_clean_one(tmp_path):
    messy = "Survey\n\nSide;X;Y\nLEFT;2,0;A\n left ;6;b\nright;10;b\nleft;5;a\nTotal;23;\n"
    (path := tmp_path / "t.csv").write_bytes(messy.replace("\n", "\r\n").encode("utf-16"))
    found = statistics(VOTER, path)
    assert figures(found.fits[0]) == VOTER_FIGURES
    assert found.summary.rows == 4 and not +found.summary.unknown
    assert "adds up the others" in found.summary.notes[-1]


def test_a_frames_booleans_are_categories():
    text = "model m\ninput on in {true, false}\noutput y in {a}\nif on is true then y is a\n"
    assert statistics(text, {"on": [True, False, True, True]}).fits[0].rules[0].support == 0.75


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": [1]}, {}, "no column `side`"),
        ({"x": ["1", "many"], "side": ["left"] * 2}, {}, "`many` in data row 2"),
        ({}, {}, "no columns"),
        ({"x": [], "side": []}, {}, "no rows"),
        (COLUMNS, {"predict": "z"}, "no column `z`"),
    ],
)
def test_faulty_data_is_refused(data, options, message):
    with pytest.raises(fuzzcompile.FuzzError, match=message):
        statistics(VOTER, data, **options)


@pytest.mark.slow
def test_memory_does_not_grow_with_rules_times_rows():
    terms = [f"t{place}" for place in range(12)]
    lines = ["model grid", "using and = product"]
    for name in "abc":
        lines.append(f"input {name} in 0..11")
        lines += [f"    {t} = triangle({at - 1}, {at}, {at + 1})" for at, t in enumerate(terms)]
    lines += ["output y", "    one = 1"]
    lines += [
        f"if a is {a} and b is {b} and c is {c} then y is one"
        for a, b, c in product(terms, repeat=3)
    ]
    model = fuzzcompile.parse("\n".join(lines))
    data = dict(zip("abc", np.random.default_rng(0).uniform(0, 11, (3, 300_000)), strict=True))
    tracemalloc.start()
    [fit] = fuzzcompile.rule_statistics(model, data).fits
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(rule.rows for rule in fit.rules) == 8 * 300_000
    assert peak < 200e6  # a table of strengths would take 4 GB


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_a_listing_shows_the_figures_and_says_what_they_mean(format):
    model = fuzzcompile.parse(VOTER.replace("is b\n", "is b  # old; support 1%, accuracy 2%\n"))
    text = " ".join(fuzzcompile.listing(model, format, data=COLUMNS).replace("\\%", "%").split())
    assert "(Fires in 4 rows: support 57%, accuracy 70%.) (Note: old)" in text
    assert "Its accuracy is how often its conclusion is right" in text
    assert "right in 3 of the 4 rows (75.0%)" in text


def test_list_takes_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.fuzz").write_text(VOTER)
    (tmp_path / "t.csv").write_text(TABLE.replace(",y", ",kind"))

    def listed(*arguments):
        return CliRunner().invoke(main, ["list", "m.fuzz", *arguments], catch_exceptions=False)

    assert "accuracy 76%" in " ".join(listed("--data", "t.csv", "--predict", "kind").stdout.split())
    assert "need --data" in listed("--predict", "kind").stderr
    assert "the table itself" in listed("--data", "t.csv", "-o", "t.csv").stderr

import warnings
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from locations import EXAMPLES
from random_models import random_model

import fuzzcompile
from fuzzcompile import FuzzWarning, parse, simplify, simplify_and_report
from fuzzcompile.cli import main
from fuzzcompile.comparison import measure
from fuzzcompile.model import Shape
from fuzzcompile.model.nodes import propositions
from fuzzcompile.simplification import judge
from fuzzcompile.simplification.rules.influence import Influence
from fuzzcompile.simplification.rules.redundant import redundant_rules
from fuzzcompile.simplification.rules.weak import weak_rules

TWINS = """model twins
using and = product
input x in 0..10
    a = gaussian(2, 2)
    b = gaussian(2.2, 2)
    c = gaussian(8, 2)
input z in 0..10
    near = gaussian(0, 4)
    far = gaussian(10, 4)
output y in 0..10
    one = 1
    five = 5
    nine = 9
if x is a and z is near then y is one
if x is b and z is far then y is five
if x is c then y is nine
"""


@pytest.fixture(autouse=True)
def _fewer_points(monkeypatch):
    monkeypatch.setattr(measure, "_POINTS", 4096)
    monkeypatch.setattr(judge, "_STANDING_POINTS", 1024)


def grid(conclusion, names="xzw", operator="product"):
    """Five labels for each input, which peak at 0 to 4."""
    cells = {cell: conclusion(*cell) for cell in product(range(5), repeat=len(names))}
    numbers = {value: f"n{place}" for place, value in enumerate(sorted(set(cells.values())))}
    lines = ["model grid", f"using and = {operator}"]
    lines += [f"input {name} in 0..4: a, b, c, d, e" for name in names]
    lines += [f"output y in {min(numbers)}..{max(numbers)}"]
    lines += [f"    {name} = {value}" for value, name in numbers.items()]
    for cell, value in cells.items():
        tests = (f"{name} is {'abcde'[at]}" for name, at in zip(names, cell, strict=True))
        lines.append(f"if {' and '.join(tests)} then y is {numbers[value]}")
    return parse("\n".join(lines))


def rows_for(model, count=20_000):
    random = np.random.default_rng(99)
    return {v.name: random.uniform(*v.range, count) for v in model.inputs}


def answers(model, rows):
    return fuzzcompile.compile(model, "numpy").predict_batch(rows)


def largest_change(a, b):
    rows = rows_for(a)
    return np.abs(answers(a, rows) - answers(b, rows)).max() / np.ptp(a.outputs[0].range)


def inputs_read(model):
    return {test.variable for rule in model.rules for test in propositions(rule.condition)}


def bumpy(x, z, _w):
    return x + z + (x * z) % 2


def test_an_input_that_makes_no_difference_goes_exactly_under_a_product():
    result = simplify_and_report(grid(bumpy))
    assert inputs_read(result.model) == {"x", "z"}
    assert result.exact and result.over_range is None
    assert largest_change(grid(bumpy), result.model) < 1e-12


def test_under_min_it_needs_a_tolerance_and_the_change_is_stated():
    model = grid(bumpy, operator="min")
    assert "w" in inputs_read(simplify(model))
    result = simplify_and_report(model, tolerance="4%", proof_seconds=0.1)
    assert inputs_read(result.model) == {"x", "z"}
    assert result.model.inputs[2].name == "w"
    stated = result.over_range.changes[0].largest_share
    assert 0.01 < largest_change(model, result.model) <= stated <= 0.04
    assert "measured at" in str(result) and "Exact:" not in str(result)
    assert "w" in inputs_read(simplify(model, tolerance=0.005, proof_seconds=0))


def test_inputs_go_only_when_asked():
    assert len(simplify(grid(bumpy)).inputs) == 3
    assert [v.name for v in simplify(grid(bumpy), drop_inputs=True).inputs] == ["x", "z"]


def test_a_plane_needs_only_its_corners():
    model = grid(lambda x, z: x + 5 * z, "xz")
    small = simplify(model, tolerance=1e-6, proof_seconds=0)
    assert len(small.rules) == 4
    assert [term.definition for term in small.inputs[0].terms] == [
        Shape("triangle", (0, 0, 4)),
        Shape("triangle", (0, 4, 4)),
    ]


def test_a_kink_keeps_its_term():
    small = simplify(grid(lambda x, z: abs(x - 1) + 5 * z, "xz"), tolerance="1%", proof_seconds=0)
    assert [term.name for term in small.inputs[0].terms] == ["a", "b", "e"]


def test_rules_are_ranked_by_activity_and_by_qr():
    model = parse(
        TWINS + "if x is c and z is far then y is one with 0.001\nif x is c then y is five"
    )
    influence = Influence(model, np.column_stack(list(rows_for(model, 500).values())))
    assert weak_rules(influence)[0] == {3: None}
    assert redundant_rules(influence)[0] in ({2: None}, {4: None})
    assert {0: None} not in redundant_rules(influence)


def test_a_weak_rule_and_an_idle_condition_go():
    model = parse("""model m
        input x in 0..10: low, high
        input z in 0..10
            usual = ramp(1000, 0)
        output y in 0..10: small, large
        if x is low and z is usual then y is small
        if x is high then y is large
        if x is low then y is large with 0.001""")
    small = simplify(model, tolerance="1%", proof_seconds=0)
    assert fuzzcompile.dumps(small).endswith(
        "if x is low then y is small\nif x is high then y is large\n"
    )


@pytest.mark.parametrize("default", ["", "default 5"])
def test_a_merge_that_would_leave_a_gap_is_not_applied(default):
    model = parse(f"""model m
        input x in 0..10
            a = trapezoid(0, 0, 5, 6)
            b = trapezoid(0, 0, 5, 7)
            c = trapezoid(6.5, 8, 10, 10)
        output y in 0..10 {default}
            four = 4
            five = 5
            six = 6
        if x is a then y is four
        if x is b then y is five
        if x is c then y is six""")
    with pytest.warns(FuzzWarning, match="did not merge similar sets: some inputs would have no"):
        assert simplify(model, similarity=0.8) == model
    loose = simplify(model, tolerance="50%")
    assert fuzzcompile.compile(loose).explain(6.25)["unfired"] == []


def test_expect_lines_that_break_are_dropped_aloud():
    tests = "expect x = 5, z = 9 -> y = 7 +- 2\nexpect x = 5, z = 9 -> y = {:.6f}"
    model = parse(TWINS + tests.format(fuzzcompile.compile(parse(TWINS)).predict(5, 9)))
    with pytest.warns(FuzzWarning, match="dropped the `expect` on line 18"):
        small = simplify(model, similarity=0.8, proof_seconds=0)
    assert small.expectations == model.expectations[:1]
    assert fuzzcompile.check(small) == []


def test_rows_without_answers_say_where_change_matters():
    model, rows = grid(lambda x, z: max(x, 3) ** 2 + z, "xz"), {"x": [0, 1, 2.5], "z": [0, 2, 3.5]}
    result = simplify_and_report(model, tolerance="1%", data=rows, proof_seconds=0)
    assert result.over_data.changes[0].largest_share <= 0.01 and result.scores is None
    assert result.over_range.changes[0].largest_share > 0.1
    assert np.isfinite(answers(result.model, rows_for(model))).all()


def noisy_rows(model):
    rows = rows_for(model, 300)
    return {**rows, "y": answers(model, rows) + np.random.default_rng(0).normal(0, 0.1, 300)}


def test_with_answers_the_tolerance_is_of_the_score():
    model = parse(TWINS)
    data = noisy_rows(model)
    result = simplify_and_report(model, tolerance="5%", data=data, proof_seconds=0)
    before, after = (
        np.mean((answers(each, data) - data["y"]) ** 2) ** 0.5 for each in (model, result.model)
    )
    assert (result.scores.before, result.scores.after) == pytest.approx((before, after))
    assert after <= 1.05 * before and result.after.sets < result.before.sets


def test_a_loss_that_the_fitted_rows_hide_shows_on_held_out_ones():
    # The model is the truth, and has more slopes than there are rows: a refit can only learn noise.
    names = [f"u{n}" for n in range(16)]
    inputs = "".join(f"input {name} in 0..10\n" for name in names)
    text = TWINS.replace("output y in 0..10", f"{inputs}output y")
    model = parse(text.replace("nine = 9", f"nine = {' + '.join(names)}"))
    random = np.random.default_rng(0)
    data = {variable.name: random.uniform(0, 10, 16) for variable in model.inputs}
    data["y"] = answers(model, data) + random.normal(0, 1, 16)
    result = simplify_and_report(model, tolerance="1%", data=data, proof_seconds=0)
    held = result.scores.held_out
    assert result.scores.after <= 1.01 * result.scores.before
    assert held.rows == 4 and held.after > 2 * held.before
    assert "RMSE on 4 rows held out of a second run" in str(result)
    assert any("tolerance did not hold" in note for note in result.notes)
    assert simplify(model, tolerance="1%", data=data, proof_seconds=0) == result.model


def test_rules_that_lose_all_their_conditions_become_one():
    text = TWINS.replace(" and z is near", "").replace(" and z is far", "")
    model = parse(
        text.replace("is one", "is one # support 9%").replace("is five", "is five # support 8%")
    )
    data = noisy_rows(model)
    small = simplify(model, similarity=0.01, data=data, proof_seconds=0)
    [rule] = small.rules
    assert (rule.condition, rule.weight) == (None, 1)
    assert rule.comment.startswith("support 100%, error ") and "\n" not in rule.comment
    assert answers(small, data) == pytest.approx(np.full(300, data["y"].mean()), abs=0.05)


@pytest.mark.parametrize(
    ("other", "merged"),
    [
        ("", "typical = 4 + 0.5 * x\n\nalways y is typical\n"),
        ("if x is low then y is a", "always y is typical with 4\nif x is low then y is a\n"),
    ],
)
def test_rules_that_always_fire_merge_exactly(other, merged):
    model = parse(f"""input x in 0..10: low, high
        output y in 0..20
            a = 1 + 2 * x
            b = 5
        always y is a
        always y is b with 3
        {other}""")
    small = simplify(model)
    assert fuzzcompile.dumps(small).endswith(merged)
    assert largest_change(model, small) < 1e-14


def test_a_sweep_brackets_each_score():
    model = parse(TWINS)
    points = fuzzcompile.sweep(model, data=noisy_rows(model)).points
    assert [point.size.sets for point in points[:4]] == [5, 5, 4, 4]  # a and b: 0.92
    value, low, high = points[0].estimate
    assert low < value < high
    assert high - low == pytest.approx(2 * 1.96 * 0.1 / 600**0.5, rel=0.2)
    assert points[-1].estimate[1] > high


@pytest.mark.parametrize("seed", [0, 3, 5, 8])  # of those that evaluate quickly
def test_any_model_stays_within_the_tolerance_and_always_comes_out_the_same(seed):
    model = random_model(seed, layout="scattered", rules=5)
    with warnings.catch_warnings(action="ignore", category=FuzzWarning):
        small = simplify(model, tolerance="5%", proof_seconds=0.1)
        assert seed or simplify(model, tolerance=0.05, proof_seconds=0.1) == small
    for change in fuzzcompile.diff(model, small, seed=7, proof_seconds=0.1).over_range.changes:
        assert change.largest_share <= 0.055 and change.only_a == 0


def run(*arguments):
    return CliRunner().invoke(main, ["simplify", *map(str, arguments)])


def test_the_command_reports_each_pass(tmp_path):
    (source := tmp_path / "twins.fuzz").write_text(TWINS)
    result = run(source, "--similarity", "0.8", "-o", tmp_path / "small.fuzz")
    assert result.stdout.startswith(
        "                      rules  conditions  sets\n"
        "before                    3           5     5\n"
        "  merge similar sets      3           5     4\n"
        "after                     3           5     4\n\n"
        "Change over the input range (measured at"
    )
    piped = run(source, "--similarity", "80 %")
    assert (piped.stdout, piped.stderr) == ((tmp_path / "small.fuzz").read_text(), result.stdout)
    assert run(source, "--sweep").stdout.splitlines()[4].split()[:4] == ["0.85", "3", "5", "4"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--tolerance 5", "for 5 percent, write 5%"),
        ("--tolerance 1", "for 1 percent, write 1%"),
        ("--tolerance nan", "must be a share"),
        ("--similarity -0.1", "must be a share"),
        ("--data rows.csv", "--data needs --tolerance"),
        ("--tolerance 1% --predict y", "--predict needs --data"),
        ("--sweep -o small.fuzz", "--output does not go with --sweep"),
        ("--sweep --tolerance 0", "--tolerance does not go with --sweep"),
    ],
)
def test_slips_in_the_command(arguments, message):
    result = run(EXAMPLES / "tipper.fuzz", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr


def test_what_the_format_drops_is_said_in_the_commands_own_voice(tmp_path):
    arguments = ["simplify", str(EXAMPLES / "tipper.fuzz"), "-o", str(tmp_path / "small.fll")]
    lines = CliRunner().invoke(main, arguments).stderr.splitlines()
    assert any(line.startswith("warning: FLL has no units") for line in lines)


def test_the_search_stops_at_its_limit_of_work_and_says_so():
    model = fuzzcompile.load(EXAMPLES / "pendulum.fuzz")
    result = fuzzcompile.simplify_and_report(model, tolerance=0.05, search_seconds=0)
    assert result.exact
    assert "limit of work" in result.notes[0]

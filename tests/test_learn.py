"""`learn` as a user meets it: the command and the two functions."""

import csv
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from locations import EXAMPLES, TABLES

import fuzzcompile
from fuzzcompile import FuzzError, FuzzWarning
from fuzzcompile.cli import main
from fuzzcompile.learning import holdout
from fuzzcompile.learning.options import CHOICES

GREENHOUSE = str(EXAMPLES / "greenhouse.csv")
PENGUINS = TABLES / "penguins.csv"
HEALTH = (GREENHOUSE, "--predict", "health", "--ignore", "growth", "--folds", "1")
GROWTH = (GREENHOUSE, "--predict", "growth", "--ignore", "health", "--folds", "1")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, color=True)
    assert result.exit_code == status, result.output
    return result


def scores(result):
    lines = result.stdout.partition("Held-out")[2].splitlines()[1:]
    return {
        name.strip(): float(value.strip("%")) for name, value in (x.rsplit(None, 1) for x in lines)
    }


def test_it_prints_rules_and_a_score_and_writes_the_same_file_every_time():
    result = cli("learn", *HEALTH, "-o", "m.fuzz")
    assert scores(result)["fuzzy rules"] > 85 > 60 > scores(result)["always the commonest class"]
    assert "note: left out `tray`" in result.stderr
    assert "note: `moisture` has 5 gaps" in result.stderr
    text = Path("m.fuzz").read_text()
    count = len(fuzzcompile.parse(text).rules)
    for shown in (text, result.stdout):
        assert len(re.findall(r"# support [\d.]+%, accuracy \d+%", shown)) == count
    again = cli("learn", *HEALTH)
    assert again.stdout == text
    assert "Held-out accuracy (60 rows)" in again.stderr


@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
def test_a_path_a_frame_and_a_dict_give_one_model():
    options = {"ignore": "growth", "rules": 4}
    model = fuzzcompile.learn_and_score(GREENHOUSE, "health", folds=1, **options).model
    frame = pl.read_csv(GREENHOUSE)
    for data in (frame, frame.to_dict(as_series=False), pd.read_csv(GREENHOUSE)):
        assert fuzzcompile.learn(data, "Health", **options) == model


@pytest.mark.parametrize(
    ("arguments", "shown", "written"),
    [
        ((*GROWTH, "--rules", 3), "where, for growth:", "gaussian("),
        ((*GROWTH, "--method", "cluster", "--shape", "gaussian2"), "3 rules", "gaussian2("),
        ((*GROWTH, "--method", "wang-mendel", "--no-tune", "--labels", 5), "error", "very_low"),
        (
            (*HEALTH, "--method", "norfrea", "--no-tune", "--trace", "--range", "Moisture=0..100"),
            "performance index",
            "triangle(25, 50, 75)",
        ),
        ((*HEALTH, "--method", "nefclass", "--no-tune", "--rules", 7), "7 rules", "ramp("),
    ],
)
def test_each_method_takes_its_options(arguments, shown, written):
    assert shown in cli("learn", *arguments, "-o", "m.fuzz").stdout
    assert written in Path("m.fuzz").read_text()
    cli("check", "m.fuzz")


def test_a_method_refuses_the_wrong_kind_of_target():
    assert "learns numbers" in cli("learn", *HEALTH, "--method", "cluster", status=1).stderr
    assert "learns classes" in cli("learn", *GROWTH, "--method", "norfrea", status=1).stderr


def test_the_choices_are_those_of_the_learners():
    from fuzzcompile.learning import cluster

    assert CHOICES["clustering"] == tuple(cluster.CLUSTERINGS)
    assert CHOICES["shape"] == tuple(cluster.SHAPE_FITS)


def test_tuning_keeps_the_rules_and_finds_the_numbers():
    Path("mine.fuzz").write_text(
        "model mine\ninput x in 0..10: low, high\noutput y\n  few = 0\n  many = 1\n"
        "if x is low then y is few   # seen often\nif x is high then y is many\n"
    )
    Path("t.csv").write_text("X,y\n,3\n" + "".join(f"{x / 2},{5 + x}\n" for x in range(21)))
    tuning = ("--from", "mine.fuzz", "--only", "consequents")
    result = cli("learn", "t.csv", "--predict", "y", *tuning, "-o", "m.fuzz")
    assert scores(result)["fuzzy rules"] < 0.01 < 10 < scores(result)["before tuning"]
    assert "left out 1 row missing an input" in result.stderr
    tuned = fuzzcompile.load("m.fuzz")
    assert tuned.rules == fuzzcompile.load("mine.fuzz").rules
    assert tuned.rules[0].comment.startswith("seen often; support 50%")
    assert fuzzcompile.compile(tuned).predict(10) == pytest.approx(25, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--labels", 5), "--labels does not apply to the method `auto`"),
        (("--method", "norfrea", "--order", 0), "it is for `cluster`"),
        (("--only", "weights"), "it is for --from"),
        (("--trace",), "--trace is for the methods"),
        (("--rules", 0), "--rules must be a whole number from 1"),
        (("--from", EXAMPLES / "tipper.fuzz", "--rules", 3), "does not go with --from"),
        (("--method", "norfrea", "--range", "light=9..1"), "must go from low to high"),
        (("--method", "norfrea", "--range", "light"), "is not like `age=0..100`"),
        (("--method", "norfrea", "--no-tune", "--constraints", "free"), "without tuning"),
        (("-o", GREENHOUSE), "is the table itself"),
        (("-o", "model.csv"), "-o needs a name that ends in .fuzz"),
    ],
)
def test_an_option_that_does_not_apply_is_a_usage_error(arguments, message):
    assert message in cli("learn", *HEALTH, *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x,y\n1,a\n2,a\n3,a\n", "`y` has one value in every row"),
        ("x,y\n1,a\n", "`y` has one value in the only row"),
        ("x,y\n1,a\n1,b\n1,a\n", "no column is left to predict `y` from"),
        ("x,y\n1,\n2,\n", "no row has a value for `y`"),
        ("x,yy\n1,a\n2,b\n", "did you mean `yy`?"),
    ],
)
def test_data_with_nothing_to_learn_is_refused(table, message):
    Path("t.csv").write_text(table)
    assert message in cli("learn", "t.csv", "--predict", "y", "-o", "m.fuzz", status=1).stderr
    assert not Path("m.fuzz").exists()


@pytest.mark.parametrize("y", [["a", "b", "b"], [1.5, 2.5, 4.0]])
def test_three_rows_give_a_model_and_a_caution(y):
    learned = fuzzcompile.learn_and_score({"x": [1, 2, 3], "y": y}, "y")
    assert fuzzcompile.check(learned.model) == []
    assert "the score rests on only 3 rows, so it is a rough guide" in learned.notes


def test_noise_scores_like_the_baseline_and_not_like_a_training_fit():
    random = np.random.default_rng(0)
    data = {f"x{n}": random.random(120) for n in range(8)} | {"y": random.choice(["a", "b"], 120)}
    learned = fuzzcompile.learn_and_score(data, "y", method="wang-mendel", tune=False, rules=120)
    assert np.mean(fuzzcompile.compile(learned.model).predict_batch(data) == data["y"]) > 0.9
    assert learned.score.value < 0.65


def test_on_many_rows_the_model_that_was_scored_is_kept(monkeypatch):
    monkeypatch.setattr(holdout, "_MANY_ROWS", 1_500)
    x = np.random.default_rng(0).random(1_500)
    data, stages = {"x": x, "y": np.where(x > 0.5, "a", "b")}, []
    learned = fuzzcompile.learn_and_score(data, "y", progress=lambda _, done: stages.append(done))
    assert (learned.score.rows, learned.model.comment) == (300, "Learned from 1,200 rows.")
    assert learned.model == fuzzcompile.learn(data, "y")
    assert stages[-1] == 1


def test_letter_case_in_cells_makes_no_new_class():
    rows = [f"{n},{'Small' if n < 20 else 'Large'}\n" for n in range(40)]
    Path("t.csv").write_text("x,y\n" + "".join(rows) + "3,SMALL\n")
    with pytest.warns(FuzzWarning) as told:
        model = fuzzcompile.learn("t.csv", "y")
    assert model.outputs[0].categories == ("Large", "Small")
    assert ["`SMALL`" in str(each.message) for each in told] == [True]


def test_a_slip_among_numbers_is_named_and_not_made_a_category():
    data = {"x": [*range(30), "3o"], "y": range(31)}
    with pytest.raises(FuzzError, match="has the text `3o` in data row 31"):
        fuzzcompile.learn(data, "y")


def test_text_from_the_table_cannot_steer_the_terminal():
    rows = [f"{n},a\x1b[2J\n" if n < 20 else f"{n},b\n" for n in range(40)]
    Path("t.csv").write_text("x\x1b[1m,y\n" + "".join(rows))
    assert "\x1b" not in cli("learn", "t.csv", "--predict", "y", "-o", "m.fuzz").output
    assert fuzzcompile.load("m.fuzz").outputs[0].categories == ("a\x1b[2J", "b")


@pytest.mark.skipif(not PENGUINS.exists(), reason="needs the public data sets")
def test_penguins_go_through_learn_build_and_run():
    result = cli("learn", PENGUINS, "--predict", "species", "--folds", 2, "-o", "m.fuzz")
    assert scores(result)["fuzzy rules"] > 95
    cli("build", "m.fuzz", "-o", "m.py")
    rows = list(csv.DictReader(cli("run", "m.fuzz", PENGUINS).stdout.splitlines()))
    assert len(rows) == 344
    assert sum(row["species"] == row["species_predicted"] for row in rows) > 330
    built = runpy.run_path("m.py")
    for row in rows:
        values = [row[name] or None for name in built["INPUTS"]]
        assert built["predict"](*values) == row["species_predicted"]


def test_the_example_table_is_what_its_script_prints(capsys):
    runpy.run_path(str(EXAMPLES / "make_greenhouse.py"))
    assert capsys.readouterr().out == Path(GREENHOUSE).read_text()


def test_build_loads_no_library_that_only_learning_needs():
    build = ["-m", "fuzzcompile", "build", str(EXAMPLES / "tipper.fuzz")]
    done = subprocess.run([sys.executable, "-X", "importtime", *build], capture_output=True)
    imported = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"lark" in imported
    assert not imported & {b"scipy", b"sklearn", b"duckdb", b"rich"}


def test_what_the_format_drops_is_said_in_the_commands_own_voice():
    rows = [f"{n % 11},{n % 7},{5 + n % 11}" for n in range(40)]
    Path("tips.csv").write_text("\n".join(["service,food,tip", *rows]))
    tuning = "--from", EXAMPLES / "tipper.fuzz", "--only", "weights", "--folds", 1
    result = cli("learn", "tips.csv", "--predict", "tip", *tuning, "-o", "tuned.fll")
    assert "\nwarning: FLL has no units" in f"\n{result.stderr}"


def test_tuning_to_data_in_other_units_says_so():
    service = np.arange(0.0, 100, 5)
    data = {"service": service, "food": service / 10, "tip": 5 + service / 10}
    start = fuzzcompile.load(EXAMPLES / "tipper.fuzz")
    learned = fuzzcompile.learn_and_score(data, "tip", start=start, parts="weights", folds=1)
    assert [note for note in learned.notes if "outside" in note] == [
        "`service` is outside the model's range, 0..10, in 17 of 20 rows"
    ]

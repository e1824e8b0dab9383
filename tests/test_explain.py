"""What `run --explain` says, of one row and of a table; and requirements in words."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from locations import EXAMPLES
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile.cli import main
from fuzzcompile.listings.driver import render
from fuzzcompile.listings.explanation import explained
from fuzzcompile.model.nodes import Among, Requirement, Trend, Within
from fuzzcompile.scoring.reasons import reasons

TIPPER = (EXAMPLES / "tipper.fuzz").read_text()
PENGUIN = (EXAMPLES / "penguin.fuzz").read_text()
GAP = TIPPER.replace("if service is good", "# if service is good")
X = "model m\ninput x in 0..10\n    low = ramp(10, 0)\n    high = ramp(0, 10)\n"
FAR = """model far
input x in 0..100
    a = gaussian(0, 0.1)
    b = gaussian(100, 0.1)
output y in {near, far}
if x is a then y is near
if x is b then y is far
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def output(text, *arguments):
        Path("m.fuzz").write_text(text, encoding="utf-8")
        result = CliRunner().invoke(
            main, ["run", "m.fuzz", *arguments, "--explain"], catch_exceptions=False
        )
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return output


@pytest.mark.parametrize(
    ("text", "row", "sentences"),
    [
        (
            TIPPER,
            ["service=9.8", "food=6.5"],
            [
                "tip = 19.85775921",
                "service is 9.8, which is excellent to degree 0.96 and good to degree 0.04.",
                "2 of its 3 rules fired, the strongest first:",
                "Rule 3, at strength 0.96: If service is excellent or food is delicious,",
                "Rule 2, at strength 0.04: If service is good, then tip is medium.",
                "tip is high, at strength 0.96. - tip is medium, at strength 0.04.",
                "centre of gravity. Here that is 19.8578.",
            ],
        ),
        (
            TIPPER,
            ["service=11", "food=2"],
            ["service is 11, outside its range of 0 to 10, so it is clamped and counts as 10."],
        ),
        (
            TIPPER,
            ["service=", "food=2"],
            ["service is missing, and has no default.", "need service, which has no value."],
        ),
        (
            GAP,
            ["service=5", "food=5"],
            ["No rule fired for these inputs, and there is no default."],
        ),
        (
            GAP + "if (not service is poor) and food is delicious then tip is medium\n",
            ["service=8", "food=8"],
            ["Rule 3, at strength 0.6: If (it is not true that service is poor)"],
        ),
        (
            PENGUIN,
            ["bill length=50", "flipper=190", "island=Torgersen"],
            ["is 50 mm", "island is Torgersen.", "so the default Adelie stands in."],
        ),
        (
            PENGUIN,
            ["bill length=43", "flipper=190", "island=Dream"],
            ["Adelie scores 0.5.", "Adelie and Chinstrap tie. Adelie wins"],
        ),
        (
            X.replace("0..10", "0..10 default 2")
            + "output y\n    a = 10\n    b = 20 * x\n"
            + "if x is low then y is a\nif x is high then y is b\n",
            [],
            [
                "x is missing, so its default 2 stands in.",
                "10 (from a), at strength 0.8, which is 80% of the weight.",
                "40 (from b), at strength 0.2, which is 20% of the weight.",
                "Here that is 16.",
            ],
        ),
        (
            X
            + "output y in {a, b} using defuzzifier = vote\n"
            + "if x is low then y is a\n"
            + "if x is high then y is b\n" * 14,
            ["x=1"],
            ["Rule 10,", "5 weaker rules, with 22% of", "b scores 1.4. - a scores 0.9."],
        ),
        (
            FAR,
            ["x=50.0001"],  # the logs of the strengths differ by 1
            [
                "far from all its terms, and nearest to b.",
                "only very faintly",
                "Rule 2, with a share of 73%",
                "Rule 1, with a share of 27%",
                "far has the highest score, and wins.",
            ],
        ),
    ],
)
def test_one_row_is_explained_in_order(run, text, row, sentences):
    rest = " ".join(run(text, *row).split())
    for sentence in sentences:
        assert sentence in rest
        rest = rest.partition(sentence)[2]


def adds_up(seed):
    model = random_model(seed, selective=seed % 4 == 0)
    explain = fuzzcompile.compile(model).explain
    for row in probe_rows(model, seed, 2):
        emitted = explain(*row)
        why = reasons(model, row, emitted)
        assert render(explained(model, why)).count("\nWhy ") == len(model.outputs)
        for outcome in why.outcomes:
            parts, output = outcome.contributions, outcome.output
            if outcome.state != "fired" or outcome.answer is None or output.clamped:
                continue
            if output.defuzzifier == "weighted_average":
                mean = sum(part.level.share * part.value for part in parts)
                assert mean == pytest.approx(outcome.answer, rel=1e-6, abs=1e-6), seed
            if output.categories and not output.priors:
                shares = {part.term: part.level.share for part in parts}
                assert shares[outcome.answer] == pytest.approx(parts[0].level.share), seed


def test_the_steps_add_up_to_the_answer():
    for seed in range(5):
        adds_up(seed)


@pytest.mark.slow
def test_the_steps_add_up_on_many_models():
    for seed in range(5, 60):
        adds_up(seed)


def explained_table(run, text, table):
    Path("t.csv").write_text(table)
    return list(csv.reader(io.StringIO(run(text, "t.csv"))))


def test_a_table_gains_the_strongest_rules_of_each_row(run):
    rows = explained_table(run, GAP, "service,food\n9.8,1\n1,9.8\n0,9\n5,5\n,1\n")
    assert rows[0][2:] == ["tip", "tip_rule_1", "tip_strength_1", "tip_rule_2", "tip_strength_2"]
    low = "rule 1: if service is poor or food is rancid then tip is low"
    high = "rule 2: if service is excellent or food is delicious then tip is high"
    assert [row[3:] for row in rows[1:]] == [
        [high, "0.96", low, "0.8"],
        [high, "0.96", low, "0.8"],
        [low, "1.0", high, "0.8"],
        ["no rule fired", "", "", ""],
        ["an input is missing", "", "", ""],
    ]


def test_a_table_keeps_the_three_strongest_of_many(run):
    weights = (0.2, 0.5, 0.1, 0.9, 0.5, 0.7)
    text = X + "output y in {a}\n" + "".join(f"if x is low then y is a with {w}\n" for w in weights)
    header, row = explained_table(run, text, "x,y_rule_1\n0,mine\n")
    assert [cell[:6] for cell in row[3:]] == ["rule 4", "0.9", "rule 6", "0.7", "rule 2", "0.5"]
    assert row[1] == "mine" and len(set(header)) == len(header)


def test_a_table_names_the_rules_that_decide_far_from_every_gaussian(run):
    rows = explained_table(run, FAR, "x\n40\n0\n60\n")[1:]
    assert [(row[1], row[2][:6], row[3]) for row in rows] == [
        ("near", "rule 1", "0.0"),
        ("near", "rule 1", "1.0"),
        ("far", "rule 2", "0.0"),
    ]


@pytest.mark.parametrize(
    ("text", "requirement", "sentence"),
    [
        (
            TIPPER,
            Requirement(Within("tip", 16), (Within("service", 9), Within("food", 2, 3)), 0.5),
            "Whenever service is at least 9 and food is from 2 to 3, tip must be at least 16, with "
            "a tolerance of 0.5.",
        ),
        (
            TIPPER,
            Requirement(Trend("tip", "service"), (), 0),
            "For all inputs, tip must never fall as service rises and the other inputs stay "
            "the same.",
        ),
        (
            PENGUIN,
            Requirement(
                Among("species", ("Gentoo",), negated=True),
                (
                    Among("island", ("Dream", "Torgersen")),
                    Within("flipper", high=200, high_open=True),
                ),
            ),
            "Whenever island is Dream or Torgersen and flipper is below 200, species must be other "
            "than Gentoo.",
        ),
    ],
)
def test_a_listing_states_requirements(text, requirement, sentence):
    model = replace(fuzzcompile.parse(text), requirements=(requirement,))
    assert sentence in " ".join(fuzzcompile.listing(model).split())


@pytest.mark.parametrize(("x", "numbers"), [(0, [1]), (40, [1]), (50, [1, 2]), (60, [2])])
def test_emitted_code_lists_the_rules_that_count_although_they_underflow(x, numbers):
    terms = "low = gaussian(0, 0.1)\nhigh = gaussian(100, 0.1)\noutput y\na = 0\nb = 1"
    rules = "if x is low then y is a\nif x is high then y is b"
    explain = fuzzcompile.compile(fuzzcompile.parse(f"input x in 0..100\n{terms}\n{rules}")).explain
    listed = {rule["number"]: rule["strength"] for rule in explain(x)["rules"]}
    assert listed == dict.fromkeys(numbers, float(x == 0))
    assert explain(None)["rules"] == []

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import fuzzcompile
from fuzzcompile.cli import main

WHOLE = """input x in 0..10: low, high
output y in 0..1
    a = 0
    b = 1
if x is low then y is a
if x is high then y is b
"""
GAP = WHOLE.replace(": low, high", "\n    low = ramp(4, 0)\n    high = ramp(4, 10)")
CLAIM = "some rule gives y an answer for every input in range"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(command, text, *arguments):
    Path("m.fuzz").write_text(text, encoding="utf-8")
    return CliRunner().invoke(main, [command, "m.fuzz", *arguments], catch_exceptions=False)


def test_a_proof_is_shown_and_passes_strictly():
    result = cli("check", WHOLE, "--strict")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == f"m.fuzz: no errors; no `expect` lines\n  proved     {CLAIM}\n"


def test_a_gap_is_a_warning_that_strict_fails():
    result = cli("check", GAP)
    assert result.exit_code == 0
    assert "warning: `y` has a gap: no rule fires when x is 4\n --> m.fuzz:4:8" in result.stderr
    assert "add a rule such as `if x is not low and x is not high then y is a`" in result.stderr
    assert f"1 warning; no `expect` lines\n  refuted    {CLAIM}\n" in result.stdout
    assert cli("check", GAP, "--strict").exit_code == 1


@pytest.mark.parametrize("option", ["default 0.5", "allow gap"])
def test_a_gap_that_is_provided_for_is_a_verdict_and_no_warning(option):
    text = GAP.replace("y in 0..1", f"y in 0..1 {option}")
    result = cli("check", text, "--strict")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "no rule fires when x is 4" in result.stdout
    assert ("the default, 0.5, applies" in result.stdout) == ("default" in option)
    assert cli("build", text).stderr == ""


def test_build_warns_of_a_gap_and_still_writes_the_code():
    result = cli("build", GAP)
    assert result.exit_code == 0
    assert "def predict(" in result.stdout
    assert result.stderr.startswith("warning: `y` has a gap: no rule fires when x is 4\n")
    assert cli("build", WHOLE).stderr == ""


def test_a_refuted_requirement_is_an_error_and_an_undecided_one_a_warning():
    assert cli("check", WHOLE + "require y >= 0.4 when x >= 5", "--strict").exit_code == 0
    refuted = cli("check", WHOLE + "require y >= 0.6 when x >= 5")
    assert refuted.exit_code == 1
    assert refuted.stderr.startswith("error: this requirement is refuted")
    assert "m.fuzz:7:" in refuted.stderr
    hurried = WHOLE + "require y >= 0.4 when x >= 5"
    undecided = cli("check", hurried, "--seconds", "1e-12")
    assert undecided.exit_code == 0
    assert "warning: this requirement is undecided" in undecided.stderr
    allowed = cli("check", f"{hurried} allow undecided", "--seconds", "1e-12")
    assert "requirement" not in allowed.stderr


def test_json_covers_every_file_whether_or_not_it_loads():
    Path("bad.fuzz").write_text("input x in 0..\n", encoding="utf-8")
    result = cli("check", GAP, "bad.fuzz", "absent.fuzz", "--format", "json")
    assert (result.exit_code, result.stderr) == (1, "")
    document = json.loads(result.stdout)
    assert (document["version"], document["ok"]) == (1, False)
    gap, bad, absent = document["files"]
    span = {"line": 4, "column": 8, "length": 1}
    assert (gap["path"], gap["ok"]) == ("m.fuzz", True)
    assert [(d["severity"], d["code"], d["span"]) for d in gap["diagnostics"]] == [
        ("warning", "gap", span)
    ]
    text = "no rule fires when x is 4"
    verdict = {"kind": "coverage", "claim": CLAIM, "outcome": "refuted", "detail": text}
    assert gap["verdicts"] == [verdict | {"witnesses": [{"x": 4}], "span": span}]
    remedy = "if x is not low and x is not high then y is a"
    assert gap["gaps"] == [{"output": "y", "text": text, "witness": {"x": 4}, "remedy": remedy}]
    for file in (bad, absent):
        assert (file["ok"], file["verdicts"], file.keys()) == (False, [], gap.keys())
        assert file["diagnostics"][0]["severity"] == "error"
    assert bad["diagnostics"][0]["span"]["line"] == 1
    assert not json.loads(cli("check", GAP, "--format", "json", "--strict").stdout)["ok"]


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon"])
def test_the_time_allowed_must_be_a_time(seconds):
    assert cli("check", WHOLE, "--seconds", seconds).exit_code == 2


def test_the_library_gives_the_same_findings():
    found = fuzzcompile.examine(model := fuzzcompile.parse(GAP))
    assert [gap.witness for gap in found.gaps] == [(("x", 4.0),)]
    assert [each.code for each in fuzzcompile.check(model, strict=True)] == ["gap"]
    assert fuzzcompile.check(model) == []


def test_a_model_without_tests_is_not_compiled():
    script = (
        f"import sys, fuzzcompile as f; assert f.check(f.parse({GAP!r}), strict=True); "
        "assert not {'fuzzcompile.lower', 'scipy', 'duckdb'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("command", ["check", "build"])
def test_a_format_without_allow_is_told_of_the_option(command):
    fuzzcompile.save(fuzzcompile.parse(GAP), "m.fll")
    said = CliRunner().invoke(main, [command, "m.fll"]).stderr
    assert "if it is meant, pass `--allow gap`" in said


def test_a_threshold_leaves_a_gap_with_round_ends():
    head = "input x in 0..10: low, high\noutput y\na = 1\nrules using activation = threshold(> 0.6)"
    said = cli("check", f"{head}\nif x is low then y is a\nif x is high then y is a\nend").stderr
    assert re.search(r"x is (above|at least|from) 4 (but below|but at most|to) 6\n", said)

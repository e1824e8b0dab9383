import math
import shutil
import sys

import pytest
from click.testing import CliRunner
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.cli import main
from fuzzcompile.verification import python
from fuzzcompile.verification.rows import trial_rows
from fuzzcompile.verification.toolchain import Missing, output_of

TIPPER, PENGUIN, ROOM = (str(EXAMPLES / f"{name}.fuzz") for name in ("tipper", "penguin", "room"))

# The degrees of `up` and `down` sum to 1 at every x, which is just where this operator jumps.
ON_AN_EDGE = """
model edge
input x in 0..1
    up = ramp(0, 1)
    down = ramp(1, 0)
output y default 0
    one = 1
rules edge using and = nilpotent_min
    if x is up and x is down then y is one
end
"""


def verify(*arguments):
    return CliRunner().invoke(main, ["verify", "--rows", "40", *arguments], catch_exceptions=False)


@pytest.fixture
def sabotage(monkeypatch):
    def with_change(change, runner="run"):
        honest = getattr(python, runner)

        def run(model, rows, **options):
            return list(map(change, rows, honest(model, rows, **options)))

        monkeypatch.setattr(python, runner, run)

    return with_change


@pytest.mark.parametrize(
    "options",
    [
        "-t python",
        "-t numpy",
        *(
            pytest.param(options, marks=pytest.mark.slow)
            for options in (
                "-t numba",
                "-t c",
                "-t c --float32",
                "-t js",
                "-t python --micropython",
                "-t sql",
                "-t sql --dialect sqlite",
            )
        ),
    ],
)
@pytest.mark.parametrize("model", [PENGUIN, ROOM], ids=["penguin", "room"])
def test_right_code_passes(model, options):
    result = verify(model, *options.split())
    if "running this code needs" in result.stderr:
        pytest.skip(result.stderr)
    assert result.exit_code == 0, result.output
    assert "within the promised accuracy" in result.stdout


@pytest.mark.parametrize("runner", ["run", "run_batch"])
def test_an_error_at_one_corner_is_found_and_placed(sabotage, runner):
    sabotage(lambda row, answer: (answer[0] + 1e-6 * (row == (10, 10)),), runner)
    result = verify(TIPPER)
    assert result.exit_code == 1
    assert "tip: largest error 1e-06, allowed 2.5e-08" in result.stdout
    assert "at service = 10.0, food = 10.0" in result.stdout


def test_an_answer_for_a_missing_input_fails(sabotage):
    sabotage(lambda row, answer: (0.0 if math.isnan(answer[0]) else answer[0],))
    result = verify(TIPPER)
    assert result.exit_code == 1
    assert "got 0.0, expected no answer" in result.stdout and "= missing" in result.stdout


def test_a_wrong_class_fails(sabotage):
    sabotage(lambda row, answer: ("Adelie",) if answer == ("Gentoo",) else answer)
    found = fuzzcompile.verify(fuzzcompile.load(PENGUIN), rows=40)
    assert not found.passed
    assert (found.findings[0].got, found.findings[0].expected) == ("Adelie", "Gentoo")


def test_only_the_output_at_fault_is_blamed(sabotage):
    sabotage(lambda row, answer: (answer[0], answer[1] + 1))
    found = fuzzcompile.verify(fuzzcompile.load(ROOM), rows=40)
    assert [finding.passed for finding in found.findings] == [True, False]


def test_lost_rows_fail(monkeypatch):
    monkeypatch.setattr(python, "run", lambda model, rows, **options: [(1.0,)])
    result = verify(TIPPER)
    assert result.exit_code == 1 and "the code gave 1 answer for" in result.stderr


@pytest.mark.parametrize(("answer", "passes"), [(1.0, True), (7.0, False)])
def test_either_side_of_a_jump_passes_but_nothing_else(sabotage, answer, passes):
    sabotage(lambda row, honest: (answer,) if row[0] and 0 < row[0] < 1 else honest)
    found = fuzzcompile.verify(fuzzcompile.parse(ON_AN_EDGE), rows=40)
    assert found.passed == passes
    assert ("where rounding decides" in str(found)) == passes


PARTITIONS = "input x in {}: a, b\noutput y in {}{}\nif x is a then y is a\nif x is b then y is b"
FAR = "1000000000..1000000001"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (PARTITIONS.format(FAR, "0..1", "\n a = 0\n b = 1"), 1e-8),
        (PARTITIONS.format("0..1", FAR, ": a, b"), 1e-6),
        (PARTITIONS.format("0..1", FAR, "\n a = 1000000000\n b = 1000000001"), 1e-4),
    ],
    ids=["input", "sets", "formulas"],
)
def test_a_range_far_from_zero_is_no_excuse(sabotage, text, error):
    model = fuzzcompile.parse(text)
    assert fuzzcompile.verify(model, rows=16).passed
    low, high = model.inputs[0].range  # inputs at the ends are never nudged, so they are spared
    sabotage(lambda row, answer: (answer[0] + error * (low < (row[0] or low) < high),))
    assert not fuzzcompile.verify(model, rows=16).passed


def test_the_rows_have_every_breakpoint_and_each_input_missing_and_out_of_range():
    rows = trial_rows(fuzzcompile.load(ROOM), 100, seed=0)
    assert {10, 20, 26, 32, 40, 2.5, 47.5} <= {row[0] for row in rows}
    gaps = {tuple(value is None for value in row) for row in rows}
    assert {(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)} <= gaps


@pytest.mark.parametrize(
    ("options", "advice"),
    [("-t c", "C compiler"), ("-t js", "Node.js"), ("--micropython", "MicroPython")],
)
def test_a_missing_toolchain_says_what_to_install(options, advice, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    result = verify(TIPPER, *options.split())
    assert result.exit_code == 1
    assert "install" in result.stderr and advice in result.stderr


def test_a_missing_package_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(Missing, match="pip install numba"):
        fuzzcompile.verify(fuzzcompile.load(TIPPER), "numba")


def test_a_program_that_fails_is_quoted():
    with pytest.raises(fuzzcompile.FuzzError, match=r"(?s)status 1.*out of cheese"):
        output_of([sys.executable, "-c", "raise SystemExit('out of cheese')"])


def test_an_option_of_another_target_is_refused():
    assert verify(TIPPER, "-t", "numpy", "--float32").exit_code == 2
    assert "only together with `micropython`" in verify(TIPPER, "--float32").stderr


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_a_range_that_float32_cannot_resolve_is_no_excuse(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "cc -g0")
    path = tmp_path / "far.fuzz"
    path.write_text(
        "input x in 1000000..1000001: a, b\noutput y in 0..1: a, b\n"
        "if x is a then y is a\nif x is b then y is b"
    )
    assert "BEYOND" in verify(str(path), "-t", "c", "--float32", "--rows", "8").stdout

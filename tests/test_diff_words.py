"""What changed between two models, in words and through `fuzzcompile diff`."""

import pytest
from click.testing import CliRunner

import fuzzcompile
from fuzzcompile.cli import main
from fuzzcompile.comparison.words import changes

FIRST = "if x is low and z is low then y is a\n"
SECOND = "if x is high then y is b\n"
HEAD = "model m\ninput x in 0..10: low, high\ninput z in 0..1: low, high\n"
TEXT = f"{HEAD}output y in 0..8\n  a = 0\n  b = 4\n{FIRST}{SECOND}"


def words(after):
    return changes(fuzzcompile.parse(TEXT), fuzzcompile.parse(after))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (FIRST + SECOND, SECOND + "if z is low and x is low then y is a  # why", None),
        ("b = 4", "b = 5", "changed the term `b` of `y` from 4 to 5"),
        ("b = 4", "b = 4\n c = 6", "added the term `c` = 6 to `y`"),
        (" b", " big", "renamed the term `b` of `y` to `big`"),
        ("0..8", "0..9", "changed the range of `y` from 0..8 to 0..9"),
        ("0..8", "0..8 default 0", "changed the default of `y` from none to 0"),
        ("0..1:", "0..1 unclamped:", "changed the clamping of `z` from on to off"),
        ("output", "input w in 0..1\noutput", "added the input `w`"),
        ("model m", "model m\nusing and = product", "changed `and` from min to product"),
        (
            FIRST,
            f"rules using and = product\n{FIRST}end\n",
            "changed `and` from min to product in 1 rule",
        ),
        (SECOND, "", "removed the rule `if x is high then y is b`"),
        (SECOND, SECOND * 2, "added the rule `if x is high then y is b`"),
        ("is b", "is b with 0.5", "changed the weight of `if x is high then y is b` from 1 to 0.5"),
        ("is b", "is a", "changed the rule `if x is high then y is b` to end `then y is a`"),
        (SECOND, f"{SECOND}expect x = 0, z = 0 -> y = 0", "added 1 `expect` line"),
    ],
)
def test_one_edit_is_one_sentence(old, new, said):
    assert words(TEXT.replace(old, new)) == ([said] if said else [])


def test_the_order_of_inputs_counts():
    _, x, z = HEAD.splitlines()
    assert words(TEXT.replace(f"{x}\n{z}", f"{z}\n{x}")) == ["reordered the inputs as `z` and `x`"]


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(after, *options):
        (tmp_path / "a.fuzz").write_text(TEXT)
        (tmp_path / "b.fuzz").write_text(after)
        arguments = ["diff", "a.fuzz", "b.fuzz", *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def test_the_command_gives_the_words_and_the_worst_inputs(diff, tmp_path):
    (tmp_path / "rows.csv").write_text("x,z\n5,0\n")
    result = diff(TEXT.replace("b = 4", "b = 6"), "--data", "rows.csv")
    said, over_range, over_data = result.stdout.split("\n\n")
    assert result.exit_code == 0
    assert "proved: at most 2" in over_range and "not proved" in over_data
    assert said == "changed the term `b` of `y` from 4 to 6"
    assert "largest 2 (25% of its range)" in over_range
    assert "2 becomes 3 at x = 5, z = 0" in over_data


def test_equal_models(diff):
    result = diff(TEXT)
    assert "the same variables, terms and rules" in result.stdout
    assert "y: no change" in result.stdout


def test_a_long_list_is_cut_unless_all_is_asked_for(diff):
    assert "and 10 more" in diff(TEXT + SECOND * 50, "--proof-seconds=0").stdout
    everything = diff(TEXT + SECOND * 50, "--all", "--proof-seconds=0")
    assert "not proved" in everything.stdout
    assert everything.stdout.count("added the rule") == 50


def test_faults(diff):
    broken = diff(TEXT.replace("is b", "is c"))
    assert (broken.exit_code, "b.fuzz" in broken.stderr) == (1, True)
    assert diff(TEXT, "--data", "absent.csv").exit_code == 1
    assert diff(TEXT, "--sheet", "one").exit_code == 2

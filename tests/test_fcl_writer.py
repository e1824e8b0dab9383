"""The FCL writer: its files give the model's results, here and in fuzzylite."""

import random
import re
import subprocess
import warnings

import pytest
from fuzzylite_engines import FUZZYLITE, in_fuzzylite
from locations import CORPUS

from fuzzcompile import FuzzError, FuzzWarning, formats
from fuzzcompile.reference import predict

pytestmark = pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")


INPUTS = "input a in 0..10: low, mid, high\ninput b in 0..1: down, up\n"
SETS = "output y in 0..10: small, medium, large\n"
NUMBERS = "    small = 1\n    medium = 0.123456789012345\n    large = -7e-7\n"
RULES = """\
if a is low or b is up and a is mid then y is small
if not (a is low or b is down) then y is large
if a is mid then y is medium with 0.5
if b is down then y is small
"""


def shaped(shape):
    terms = f"    low = {shape}\n    mid = ramp(0, 10)\n    high = ramp(10, 0)\n"
    return f"input a in 0..10\n{terms}input b in 0..1: down, up\n{SETS}{RULES}"


MODELS = {
    "mamdani": INPUTS + SETS + RULES,
    "larsen": "using and = product, or = probabilistic_sum, implication = product, "
    "aggregation = sum\n" + INPUTS + SETS + RULES,
    "bisector": "using defuzzifier = bisector\n" + INPUTS + SETS + RULES,
    "complement": INPUTS + SETS + RULES + "if a is high then y is not small",
    "hedges": INPUTS + SETS + RULES + "if a is very high then y is large at somewhat strength",
    "always": INPUTS + SETS + RULES + "always y is medium with 0.1",
    "by rule": INPUTS + "output y\n" + NUMBERS + RULES,
    "by term": INPUTS + "output y using aggregation = max\n" + NUMBERS + RULES,
    "weighted sum": INPUTS + "output y using defuzzifier = weighted_sum\n" + NUMBERS + RULES,
    "clamped": INPUTS + "output y in 0.3..0.6 clamped\n" + NUMBERS + RULES,
    "formulas": INPUTS
    + "output y\n small = 2 * a - b\n medium = -a^2\n large = log(1 + b)\n"
    + RULES,
    "log": INPUTS + "output y\n small = 1\n medium = 2\n large = log(1 + b)\n" + RULES,
    "tsukamoto": INPUTS + "output y using defuzzifier = weighted_average\n small = ramp(5, 0)\n"
    " medium = ramp(2, 7)\n large = ramp(5, 10)\n" + RULES,
    "default": INPUTS + "output y in 0..9 default 4: small, large\nif a is low then y is small",
    "chained": INPUTS + SETS + "output z in 0..1: off, on\n"
    "if y is small by activation then z is on and z is off\n" + RULES,
    **{
        shape: shaped(shape)
        for shape in (
            *("triangle(2, 2, 8)", "triangle(1, 4, 8, height = 0.5)", "singleton(2)"),
            *("rectangle(2, 5)", "step_up(5)", "gaussian(3, 2)", "bell(3, 2, 1.5)", "cosine(3, 6)"),
            *("sigmoid_difference(2, 3, 6, 1)", "arc(1, 8)", "membership(a / 5 - 0.5)"),
        )
    },
}
ROWS = [[0.0, 0.0], [2.0, 0.3], [3.3, 0.9], [5.0, 0.5], [7.1, 0.2], [10.0, 1.0]]


def results(model, rows):
    return [value for row in rows for value in predict(model, row)]


def finely_in_fuzzylite(text, rows, folder):
    """FCL cannot state a resolution, so it is raised in fuzzylite's own translation."""
    source, translated = folder / "model.fcl", folder / "translated.fll"
    source.write_text(text, encoding="utf-8")
    options = ["-if", "fcl", "-of", "fll", "-decimals", "17"]
    done = subprocess.run(
        [FUZZYLITE, "-i", source, "-o", translated, *options], capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    fine = re.sub(r"(defuzzifier: \w+) 100\n", r"\1 20000\n", translated.read_text("utf-8"))
    return [value for row in in_fuzzylite(fine, rows, folder) for value in row]


@pytest.mark.parametrize("name", MODELS)
def test_a_round_trip_keeps_results(name):
    model = formats.parse(MODELS[name])
    again = formats.parse(formats.dumps(model, "fcl"), "fcl")
    assert results(again, ROWS) == pytest.approx(results(model, ROWS), rel=1e-9, nan_ok=True)


@pytest.mark.skipif(not FUZZYLITE, reason="needs fuzzylite")
@pytest.mark.parametrize("name", MODELS)
def test_fuzzylite_gives_our_results(name, tmp_path):
    model = formats.parse(MODELS[name])
    theirs = finely_in_fuzzylite(formats.dumps(model, "fcl"), ROWS, tmp_path)
    assert theirs == pytest.approx(results(model, ROWS), abs=1e-3, nan_ok=True)


def test_a_plain_model_is_written_in_the_standards_forms():
    text = formats.dumps(formats.parse(MODELS["mamdani"]), "fcl")
    assert "TERM low := (0, 1) (5, 0);" in text
    assert "RULE 1 : if a is low or (b is up and a is mid) then y is small;" in text
    assert "TERM medium := 0.123456789012345;" in formats.dumps(
        formats.parse(MODELS["by rule"]), "fcl"
    )


def test_shoulders_stand_in_for_clamping():
    model = formats.parse(MODELS["mamdani"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        text = formats.dumps(formats.parse("model m\n" + MODELS["mamdani"]), "fcl")
    outside = [[-3, 0.5], [14, 2]]
    assert results(formats.parse(text, "fcl"), outside) == pytest.approx(results(model, outside))


def test_keeping_the_previous_value_survives():
    model = formats.parse(MODELS["default"].replace("default 4", "default 4 keep previous"))
    (output,) = formats.parse(formats.dumps(model, "fcl"), "fcl").outputs
    assert (output.default, output.keeps_previous) == (4, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MODELS["gaussian(3, 2)"], "does not clamp inputs"),
        (MODELS["mamdani"].replace("0..1:", "0..1 default 0:"), "no default for a missing input"),
        (MODELS["mamdani"].replace("medium", '"so; (* so"'), "`so_so`"),
        (MODELS["mamdani"].replace("medium", "END_VAR"), "`END_VAR_`"),
        (MODELS["by term"] + "if a is high then y is small with 0.5", "fuzzylite 6 weighs"),
    ],
)
def test_what_is_lost_is_warned_of(text, words):
    model = formats.parse(text)
    with pytest.warns(FuzzWarning, match=words):
        written = formats.dumps(model, "fcl")
    assert results(formats.parse(written, "fcl"), ROWS) == pytest.approx(results(model, ROWS))


def test_every_construct_that_does_not_fit_is_named():
    extra = "if a is power(1.3) low then y is very small\nif y is small then c is no\n"
    model = formats.parse(INPUTS + SETS + "output c in {no, yes}\n" + extra, sampled=True)
    with pytest.raises(FuzzError) as caught:
        formats.dumps(model, "fcl")
    for construct in ("power(1.3)", "reshapes", "categories of `c`", "value of the", "sampling"):
        assert construct in str(caught.value)


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_real_files_survive_a_round_trip():
    chance, count = random.Random(0), 0
    for expected in sorted(CORPUS.glob("fcl/*.expected.csv")):
        model = formats.load(expected.with_suffix("").with_suffix(".fcl"))
        again = formats.parse(formats.dumps(model, "fcl"), "fcl")
        line = chance.choice(expected.read_text("utf-8").splitlines()[1:])
        rows = [[float(cell) for cell in line.split(",")[: len(model.inputs)]]]
        assert results(again, rows) == pytest.approx(results(model, rows), nan_ok=True), expected
        count += 1
    assert count

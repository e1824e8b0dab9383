"""Written `.fis` files read back with equal results, here and in fuzzylite and Octave."""

import itertools
import shutil
import subprocess
import warnings

import pytest
from locations import EXAMPLES, TEST_DATA

import fuzzcompile
from fuzzcompile import FuzzError, FuzzWarning, formats, reference

ROWS = list(itertools.product([0, 3.7, 5, 10], [0, 6.1, 10]))
INPUTS = "input a in 0..10: low, mid, high\ninput b in 0..10: low, high\n"
SETS = INPUTS + "output y in 0..20: small, medium, large\n"
NUMBERS = "\np = 2\nq = 7\nr = 18\n"
RULES = (
    "if a is low then y is p\nif a is not low and b is low then y is q with 0.5\n"
    "if a is high or b is high then y is r\nif a is mid then y is p\n"
)
MODELS = {
    "tipper": (EXAMPLES / "tipper.fuzz").read_text(),
    "split": SETS
    + """
        if a is low or (a is mid and not (b is high)) then y is small
        if a is mid or a is high then y is medium with 0.3
        if not (a is low or b is low) and a is any then y is large
    """,
    "hedged_sum": "using and = einstein_product, implication = product, aggregation = sum\n"
    + SETS
    + """
        if a is very low then y is small
        if a is not somewhat low and b is not very very high then y is medium
        if b is high then y is large
    """,
    "sugeno": INPUTS
    + "output y in 0..20\np = 2\nq = 1 + 0.5 * a - b\nr = 18\n"
    + RULES
    + "output z\nt = a\n"
    + RULES.replace("y is p", "z is t").replace("y is q", "z is t").replace("y is r", "z is t"),
    "bars": INPUTS + "output y in 2..18 using aggregation = max" + NUMBERS + RULES,
    "shapes": """
        input a in 0..10 unclamped
            low = z_shape(1, 6)
            mid = bell(5, 2, 3)
            high = rectangle(5, 10)
        input b in 0..10
            low = ramp(8, 1)
            high = sigmoid_product(4, 2, 9, -1)
        output y in 0..20
            p = gaussian2(2, 1, 4, 2)
            q = pi_shape(4, 8, 9, 15)
            r = sigmoid_difference(13, 2, 18, 2)
    """
    + RULES,
    "names": """
        input "wind speed" in 0..10: "-1", "1", "very"
        input "влага" in 0..10: "мало", "много"
        output max in 0..20: "it's: low", high
        if "wind speed" is "-1" or "влага" is "мало" then max is "it's: low"
        if "wind speed" is "1" or "влага" is "много" then max is high
        if "wind speed" is "very" then max is high with 0.2
    """,
}

pytestmark = pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")


def results(model):
    return [value for row in ROWS for value in reference.predict(model, row)]


def rewritten(model):
    return formats.parse(formats.dumps(model, "fis"), "fis")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Each model's file, and our results for the model that it came from."""
    folder, files = tmp_path_factory.mktemp("fis"), {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FuzzWarning)
        for name, text in MODELS.items():
            fuzzcompile.save(model := fuzzcompile.parse(text), path := folder / f"{name}.fis")
            files[name] = path, results(model)
    return files


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", MODELS)
def test_a_round_trip_keeps_the_results(written, name):
    path, expected = written[name]
    assert results(fuzzcompile.load(path)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.skipif(not shutil.which("fuzzylite"), reason="needs fuzzylite")
@pytest.mark.parametrize("name", MODELS)
def test_fuzzylite_gives_our_results(written, name):
    path, expected = written[name]
    # A `.fis` file cannot ask for finer sampling, so that is set in fuzzylite's own translation.
    engine, rows = path.with_suffix(".fll"), path.with_suffix(".fld")
    translation = run("fuzzylite", "-i", path, "-of", "fll", "-decimals", "12")
    engine.write_text(translation.replace("Centroid 100", "Centroid 20000"))
    rows.write_text("".join(f"{a} {b}\n" for a, b in ROWS))
    options = ["-decimals", "8", "-dheader", "false", "-dinputs", "false"]
    printed = run("fuzzylite", "-i", engine, "-of", "fld", "-d", rows, *options)
    assert [float(word) for word in printed.split()] == pytest.approx(expected, abs=5e-3)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
def test_octave_gives_our_results(written):
    rows = ";".join(f"{a} {b}" for a, b in ROWS)
    script = "try pkg load fuzzy-logic-toolkit; catch disp('absent'); exit; end;" + "".join(
        f"printf('%.9g ', evalfis([{rows}], readfis('{path}'), 501)'); disp('');"
        for path, _ in written.values()
    )
    lines = run("octave-cli", "--norc", "--quiet", "--eval", script).splitlines()
    if lines == ["absent"]:
        pytest.skip("needs Octave's fuzzy-logic-toolkit")
    for line, (path, expected) in zip(lines, written.values(), strict=True):
        allowed = {"sugeno": 1e-6, "bars": 0.1}.get(path.stem, 2e-3)  # sampling blurs the bars
        assert [float(word) for word in line.split()] == pytest.approx(expected, abs=allowed), path


@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mom", "som", "lom"])
def test_singletons_keep_their_results(defuzzifier):
    points = "\np = singleton(2)\nq = singleton(7)\nr = singleton(18)\n"
    output = f"output y in 2..18 using defuzzifier = {defuzzifier}"
    model = fuzzcompile.parse(INPUTS + output + points + RULES)
    assert results(rewritten(model)) == pytest.approx(results(model), abs=1e-9)


def test_a_matlab_model_comes_back_equal_and_without_warnings():
    model = fuzzcompile.load(TEST_DATA / "matlab_tipper.fis")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert rewritten(model) == model


def test_names_and_digits_are_kept():
    text = SETS.replace("0..20", "0..0.30000000000000004").replace("small", '"très-bas"')
    (output,) = rewritten(fuzzcompile.parse(text)).outputs
    assert (output.range[1], output.terms[0].name) == (0.1 + 0.2, "très-bas")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SETS, "does not clamp"),
        (SETS, "`y` will be 10"),
        (SETS + "if a is very low then y is small", "MATLAB will refuse or misread the hedge"),
        (SETS + "if a is low then y is not small", "fuzzylite will refuse or misread `not`"),
        (SETS + "odd = spike(3, 1)", "MATLAB and Octave will refuse or misread `spikemf`"),
        (MODELS["names"], "`wind speed` as `wind_speed`"),
    ],
)
def test_differences_are_reported(text, message):
    with pytest.warns(FuzzWarning) as caught:
        formats.dumps(fuzzcompile.parse(text), "fis")
    assert any(message in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("text", "construct"),
    [
        (SETS + "input c in {u, v}\nif c is u then y is small", "the categories of `c`"),
        (SETS + "if a is low and a is mid then y is small", "tests one input twice"),
        (SETS + "if a is seldom low then y is small", "the hedge `seldom`"),
        (SETS + "if a is low then y is small with 2", "weight above 1"),
        (SETS + "odd = triangle(0, 1, 2, height = 0.5)", "height below 1"),
        (SETS + "output z in 0..1: u, v\nif y is small then z is u", "a condition on an output"),
        (SETS + "output z in 0..1 using defuzzifier = mom: u, v", "differ in their defuzzifier"),
        (INPUTS + "output y\np = a * b", "not linear"),
        (INPUTS + "output y in 0..5 clamped" + NUMBERS + RULES, "the clamping of `y`"),
        (INPUTS + "output y" + NUMBERS + RULES + "if a is low or a is mid then y is p", "nesting"),
        (INPUTS + "output z\nt = 1\noutput y" + NUMBERS + RULES, "leaves out `z`"),
    ],
)
def test_what_cannot_be_held_is_refused_by_name(text, construct):
    model = fuzzcompile.parse(text)
    with pytest.raises(FuzzError, match=f"cannot hold.*{construct}"):
        formats.dumps(model, "fis")

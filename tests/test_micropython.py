"""The `python` target's module for MicroPython, run on that interpreter."""

import math
import shutil

import numpy as np
import pytest
from agreement import assert_agrees
from locations import EXAMPLES
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile import formats
from fuzzcompile.verification import micropython
from fuzzcompile.verification.toolchain import output_of

EXAMPLE_FILES = sorted(EXAMPLES.glob("*.fuzz"))

needs_micropython = pytest.mark.skipif(not shutil.which("micropython"), reason="needs MicroPython")


def assert_runs(model, seed, float32=False):
    rows = probe_rows(model, seed, 8)
    answers = micropython.run(model, rows, float32=float32)
    exact = [assert_agrees(model, *pair, float32) for pair in zip(rows, answers, strict=True)]
    assert sum(exact) >= len(rows) / 2


@needs_micropython
@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("path", EXAMPLE_FILES, ids=lambda path: path.stem)
def test_the_examples(path, float32):
    assert_runs(formats.read(path).model, 0, float32)


@needs_micropython
@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_random_models(seed):
    assert_runs(random_model(seed), seed)


@needs_micropython
def test_formulas_outside_their_domain_give_what_ieee_gives():
    formulas = ["1 / x", "log(x)", "sqrt(x)", "exp(800 * x)", "x ^ -1", "x ^ 0.5", "atanh(x)"]
    formulas += ["sinh(800 * x)", "log1p(x)"]
    outputs = "\n".join(f"output y{n}\nv = {f}\nalways y{n} is v" for n, f in enumerate(formulas))
    x = np.array([-1.0, 0.0, 1e-12, 0.25, 1.0])
    got = micropython.run(fuzzcompile.parse(f"model m\ninput x in -1..1\n{outputs}"), x[:, None])
    with np.errstate(all="ignore"):
        columns = [1 / x, np.log(x), np.sqrt(x), np.exp(800 * x), x**-1, x**0.5, np.arctanh(x)]
        columns += [np.sinh(800 * x), np.log1p(x)]
    np.testing.assert_allclose(got, np.transpose(columns), rtol=1e-13)


@needs_micropython
def test_defaults_and_the_previous_value(tmp_path):
    model = fuzzcompile.parse("""model m
        input a in 0..1: off, on
        input b in 0..1 default 1: off, on
        output y default -1 keep previous
            five = 5
        if a is on and b is on then y is five""")
    (tmp_path / "m.py").write_text(fuzzcompile.emit(model, micropython=True))
    (tmp_path / "main.py").write_text(
        "import m\nstream = m.Predictor()\n"
        "print(*[stream.predict(a) for a in (0, 1, 0, None, 0)] + [m.predict(a=0)])"
    )
    printed = output_of([micropython.interpreter(), "main.py"], folder=tmp_path)
    expected = [-1, 5, 5, math.nan, 5, -1]
    assert list(map(float, printed.split())) == pytest.approx(expected, nan_ok=True)


def test_single_precision_is_for_micropython_and_for_numbers_that_fit():
    model = fuzzcompile.parse("model m\ninput x in 0..1\noutput y\nv = 1e60 * x\nalways y is v")
    with pytest.raises(fuzzcompile.FuzzError, match="only together with `micropython`"):
        fuzzcompile.emit(model, float32=True)
    with pytest.raises(fuzzcompile.FuzzError, match="too large for float32"):
        fuzzcompile.emit(model, micropython=True, float32=True)


@needs_micropython
def test_categories_ignore_case_and_outer_spaces_unless_that_is_ambiguous():
    labels = ["Red", '"Été"', '"3"', "ab", "AB"]
    rules = "".join(f"v{n} = {n}\n" for n in range(5))
    rules += "".join(f"if c is {label} then y is v{n}\n" for n, label in enumerate(labels))
    model = fuzzcompile.parse(f"input c in {{{', '.join(labels)}}}\noutput y\n{rules}")
    rows = [[" rED\t"], ["éTÉ"], [3.0], ["ab"], ["AB"]]
    assert micropython.run(model, rows) == [(0,), (1,), (2,), (3,), (4,)]
    for unknown in ("Ab", "blue"):
        with pytest.raises(fuzzcompile.FuzzError, match="has no category"):
            micropython.run(model, [[unknown]])

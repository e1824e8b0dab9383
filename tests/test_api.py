import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from locations import EXAMPLES

import fuzzcompile

TIPPER = EXAMPLES / "tipper.fuzz"

HALVING = """
model halving
input x in 0..10
    some = ramp(0, 1)
output y
    half = x / 2
output size in {small, large}
if x is some then y is half and size is large
"""


def complaints(expectation):
    return [d.message for d in fuzzcompile.check(fuzzcompile.parse(HALVING + expectation))]


def test_load_compile_and_predict():
    tipper = fuzzcompile.compile(fuzzcompile.load(TIPPER))
    assert tipper.predict(service=9.8, food=6.5) == pytest.approx(19.85776, abs=1e-5)


def test_emit_gives_the_source_of_a_module():
    namespace = {"__name__": "tipper"}
    exec(fuzzcompile.emit(fuzzcompile.load(TIPPER)), namespace)
    assert namespace["predict"](2, 3) == pytest.approx(10.330496, abs=1e-6)


def test_save_and_dumps_read_back(tmp_path):
    model = fuzzcompile.load(TIPPER)
    fuzzcompile.save(model, tmp_path / "copy.fuzz")
    assert fuzzcompile.load(tmp_path / "copy.fuzz") == model
    assert fuzzcompile.parse(fuzzcompile.dumps(model)) == model


def test_a_fault_raises_with_its_diagnostics():
    with pytest.raises(fuzzcompile.FuzzError) as raised:
        fuzzcompile.parse(HALVING.replace("x is some", "x is somee"))
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.span.line, diagnostic.help) == (8, "did you mean `some`?")


@pytest.mark.parametrize(
    "expectation",
    [
        "expect x = 3 -> y = 1.5, size = large",
        "expect x = 3.14 -> y = 1.6",
        "expect x = 3 -> y = 1.4 +- 0.1",
        "expect x = 0 -> y = no answer, size = no answer",
        "expect x is missing -> y = no answer",
    ],
)
def test_check_accepts_what_holds(expectation):
    assert complaints(expectation) == []


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ("expect x = 3.14 -> y = 1.60", "`y` should give 1.6 +- 0.005, but gives 1.57"),
        ("expect x = 3 -> size = small", "`size` should give `small`, but gives `large`"),
        ("expect x = 3 -> y = no answer", "`y` should give no answer, but gives 1.5"),
        ("expect x = 0 -> y = 0 +- 9", "`y` should give 0 +- 9, but gives no answer"),
    ],
)
def test_check_reports_what_does_not(expectation, message):
    assert complaints(expectation) == [message]


def test_check_returns_the_mistakes_of_a_model_built_in_python():
    model = fuzzcompile.load(TIPPER)
    found = fuzzcompile.check(replace(model, inputs=model.inputs[:1]))
    assert found
    assert all("`food`" in diagnostic.message for diagnostic in found)


def test_every_public_name_resolves_and_no_other():
    assert all(getattr(fuzzcompile, name) for name in fuzzcompile.__all__)
    assert not hasattr(fuzzcompile, "laod")


def test_loading_needs_no_numpy():
    code = "import sys, fuzzcompile as f; f.load(sys.argv[1]); exit('numpy' in sys.modules)"
    tipper = EXAMPLES / "tipper.fuzz"
    assert subprocess.run([sys.executable, "-c", code, tipper]).returncode == 0


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "fuzzcompile", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert {"click", "fuzzcompile"} <= imported
    assert not imported & {"numpy", "lark", "jinja2", "charset_normalizer"}


def test_a_compiled_module_can_be_sent_to_another_process():
    sent = pickle.dumps(fuzzcompile.compile(fuzzcompile.load(TIPPER)))
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict(9.8, 6.5))"
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert float(done.stdout) == pytest.approx(19.857759)

"""Activation methods, and previous values, against fuzzylite and against worked values."""

import json
import math
import random
import subprocess

import numpy as np
import pytest
from compiling import assert_matches_reference, limit_unrolling
from fuzzylite_engines import PYFUZZYLITE, in_pyfuzzylite
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile import reference
from fuzzcompile.comparison.words import changes
from fuzzcompile.diagnostics import Source
from fuzzcompile.formats.dsl.formatter import formatted

needs_pyfuzzylite = pytest.mark.skipif(not PYFUZZYLITE, reason="needs pyfuzzylite")

FLL = """Engine: e
InputVariable: a
  range: 0 1
  term: lo Ramp 0.8 0
  term: hi Ramp 0.2 1
InputVariable: b
  range: 0 1
  term: lo Ramp 0.7 0
  term: hi Ramp 0.1 1
OutputVariable: y
  range: 0 10
  defuzzifier: WeightedSum
  term: p Constant 1
  term: q Constant 10
  term: r Constant 100
OutputVariable: z
  range: 0 10
  aggregation: Maximum
  defuzzifier: Centroid 50
  term: p Triangle 0 2 6
  term: q Triangle 3 8 10
RuleBlock:
  conjunction: Minimum
  disjunction: Maximum
  implication: Minimum
  activation: {}
  rule: if a is lo then y is p and z is q
  rule: if a is lo then y is q
  rule: if a is hi and b is lo then z is p with 0.7
  rule: if b is hi then y is not r
  rule: if a is hi or b is lo then z is p and y is very q
"""
METHODS = [
    *("First", "First 2 0.3", "Last", "Last 3 0.2", "Highest", "Highest 3", "Highest 9"),
    *("Lowest", "Lowest 2", "Proportional", "Threshold"),
    *(f"Threshold {sign} 0.5" for sign in ("<", "<=", "==", "!=", ">=", ">")),
]
THREE = """input a in 0..1: lo, hi
input b in 0..1: lo, hi
output y using defuzzifier = weighted_sum
    one = 1
    ten = 10
output z using defuzzifier = weighted_sum
    one = 1
rules using activation = {}
    if a is lo then y is one
    if a is hi then y is ten
    if b is hi then z is one
end
"""


@needs_pyfuzzylite
def test_every_method_against_pyfuzzylite():
    rng = random.Random(0)
    rows = [[0.4, 0.35], [0.0, 0.0], [1.0, 1.0], *([rng.random(), rng.random()] for _ in range(30))]
    texts = [FLL.format(method) for method in METHODS]
    for text, theirs in zip(texts, in_pyfuzzylite([(t, rows) for t in texts]), strict=True):
        model = fuzzcompile.parse(text, "fll", sampled=True)
        module = fuzzcompile.compile(model, "numpy")
        for ours in (
            [reference.predict(model, row) for row in rows],
            [module.predict(*row) for row in rows],
            module.predict_batch(rows * 20)[: len(rows)],
        ):
            np.testing.assert_allclose(ours, theirs, atol=1e-11, err_msg=text)


@pytest.mark.parametrize(
    ("method", "strengths"),
    [
        ("first", {1: 0.25}),
        ("first(1, >= 0.5)", {2: 0.75}),
        ("last(2)", {2: 0.75, 3: 0.5}),
        ("highest(2)", {2: 0.75, 3: 0.5}),
        ("lowest", {1: 0.25}),
        ("threshold(<= 0.5)", {1: 0.25, 3: 0.5}),
        ("proportional", {1: 1 / 6, 2: 1 / 2, 3: 1 / 3}),
    ],
)
def test_explain_shows_strengths_after_selection(method, strengths):
    text = THREE.format(method)
    why = fuzzcompile.compile(fuzzcompile.parse(text)).explain(0.75, 0.5)
    assert {rule["number"]: rule["strength"] for rule in why["rules"]} == pytest.approx(strengths)
    assert ("z" in why["unfired"]) == (3 not in strengths)
    assert f"activation = {method}\n" in formatted(Source("m.fuzz", text))


def test_an_output_depends_on_all_that_its_block_reads():
    model = fuzzcompile.parse(THREE.format("highest(2)"))
    assert np.isnan(fuzzcompile.compile(model).predict(0.75, None)).all()
    assert np.isnan(reference.predict(model, (0.75, None))).all()
    assert "only the strongest 2 fire" in " ".join(fuzzcompile.listing(model).split())
    with pytest.raises(fuzzcompile.FuzzError, match="reads all that its block's rules read"):
        fuzzcompile.parse(THREE.format("first").replace("b is hi", "y is one by activation"))


@pytest.mark.parametrize(("method", "y"), [("highest", 2), ("lowest", 1), ("proportional", 2)])
def test_strengths_too_faint_for_a_float_keep_their_order(method, y):
    text = f"""input x in 0..1000
        near = gaussian(0, 1)
        far = gaussian(100, 1)
        output y
        one = 1
        two = 2
        rules using activation = {method}
        if x is near then y is one
        if x is far then y is two
        end"""
    assert fuzzcompile.compile(fuzzcompile.parse(text)).predict(900) == y


@pytest.mark.parametrize("seed", range(18))
def test_random_models_unrolled_and_looped(seed, monkeypatch):
    if seed % 2:
        limit_unrolling(monkeypatch)
    model = random_model(seed, selective=True, exotic=False, defuzzifier="centroid")
    assert fuzzcompile.parse(fuzzcompile.dumps(model)) == model
    assert_matches_reference(model, "numpy" if seed else "numba", probe_rows(model, seed, 5), 40)


@pytest.mark.parametrize(
    ("format", "method", "message"),
    [
        ("fuzz", "higest", "did you mean `highest`"),
        ("fuzz", "highest(0)", "from 1 to"),
        ("fuzz", "highest(1.5)", "whole number"),
        ("fuzz", "threshold", "needs a strength"),
        ("fuzz", "threshold(> -1)", "0 or more"),
        ("fuzz", "first(1, < 0.5)", "no use for this number"),
        ("fll", "First 2", "takes a number of rules and a threshold"),
        ("fll", "Highest nan", "whole number"),
        ("fll", "Threshold => 0.5", "unknown comparison"),
        ("fll", "Proportional 1", "the end of the line"),
    ],
)
def test_mistakes(format, method, message):
    with pytest.raises(fuzzcompile.FuzzError, match=message):
        fuzzcompile.parse((THREE if format == "fuzz" else FLL).format(method), format)


def test_tuning_refuses_by_name():
    model = fuzzcompile.parse(THREE.format("highest"))
    a = np.linspace(0, 1, 40)
    with pytest.raises(fuzzcompile.FuzzError, match="activation method `highest`"):
        fuzzcompile.learn({"a": a, "b": a[::-1] ** 2, "y": 3 * a}, "y", start=model)


_SEQUENCE = """
import json, sys
import fuzzylite, numpy

text, rows = json.load(sys.stdin)
engine = fuzzylite.FllImporter().from_string(text)
for row in rows:
    for variable, value in zip(engine.input_variables, row):
        variable.value = value
    engine.process()
    print(*(numpy.asarray(output.value).item() for output in engine.output_variables))
"""


@needs_pyfuzzylite
@pytest.mark.parametrize("options", ["", "default: 3", "default: 30\nlock-range: true"])
def test_previous_values_against_pyfuzzylite(options):
    text = FLL.format("Threshold > 0.8").replace(
        "0 10\n", f"0 10\nlock-previous: true\n{options}\n"
    )
    rng = random.Random(1)
    rows = [[0.5, 0.5], *([rng.random(), rng.random()] for _ in range(60))]
    command = [PYFUZZYLITE, "-c", _SEQUENCE]
    done = subprocess.run(command, input=json.dumps([text, rows]), capture_output=True, text=True)
    theirs = [list(map(float, line.split())) for line in done.stdout.splitlines()]
    stream = fuzzcompile.compile(fuzzcompile.parse(text, "fll", sampled=True)).Predictor()
    np.testing.assert_allclose([stream.predict(*row) for row in rows], theirs, atol=1e-11)


def test_a_predictor_explains_only_doubtful_answers(monkeypatch):
    text = THREE.format("threshold(> 0.6)").replace("output y", "output y default 10 keep previous")
    module = fuzzcompile.compile(fuzzcompile.parse(text))
    explain, asked, stream = module.explain, [], module.Predictor()
    monkeypatch.setattr(module, "explain", lambda a, b: asked.append(a) or explain(a, b))
    answers = [stream.predict(a, 0)[0] for a in (0, 0.5, 1, 0.5, None, 0.25)]
    assert answers == pytest.approx([1, 1, 10, 10, math.nan, 0.75], nan_ok=True)
    assert asked == [0.5, 1, 0.5, None]


def test_diff_names_the_method():
    a, b = (fuzzcompile.parse(THREE.format(method)) for method in ("first", "highest(2)"))
    assert changes(a, b) == ["changed the activation from first(1) to highest(2)"]


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("if b is lo then w is one", 1),
        ("if b is lo then z is one", 2),
        ("if b is lo then w is one and y is ten", 2),
    ],
)
def test_simplifying_works_on_blocks_apart_from_an_activation_method(rule, left):
    first = "    if a is lo then y is one\n"
    text = THREE.format("first(2)").replace(first, first * 2)
    text = text.replace(
        "rules using", "output w using defuzzifier = weighted_sum\n one = 1\nrules using"
    )
    model = fuzzcompile.parse(f"{text}{rule}\n{rule}\n")
    smaller = fuzzcompile.simplify_and_report(model).model
    assert smaller.blocks[0] == model.blocks[0]
    assert len(smaller.blocks[1].rules) == left
    before, after = (fuzzcompile.compile(each).predict(0.3, 0.4) for each in (model, smaller))
    assert after == pytest.approx(before, nan_ok=True)


def test_simplifying_keeps_a_repeated_rule_and_refuses_to_approximate():
    rule = "    if a is lo then y is one\n"
    model = fuzzcompile.parse(THREE.format("first(2)").replace(rule, rule * 2))
    with pytest.warns(fuzzcompile.FuzzWarning, match="activation method `first`"):
        assert fuzzcompile.simplify(model).blocks == model.blocks
    with pytest.raises(fuzzcompile.FuzzError, match="activation method `first`"):
        fuzzcompile.simplify(model, tolerance=0.1)
    with pytest.raises(fuzzcompile.FuzzError, match="activation method `first`"):
        fuzzcompile.sweep(model)

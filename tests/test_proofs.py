"""`require` lines proved and refuted, and the proved largest change of `diff` and `simplify`."""

import math
from dataclasses import replace

import numpy as np
import pytest
from boxes import subject_of
from locations import EXAMPLES
from random_models import random_model

import fuzzcompile
from fuzzcompile import reference
from fuzzcompile.analyse.requirements import decide
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.measure import measure
from fuzzcompile.comparison.space import Space
from fuzzcompile.model import Requirement, Trend, Within
from fuzzcompile.simplification.judge import Judge

TIPPER = (EXAMPLES / "tipper.fuzz").read_text(encoding="utf-8")
LINE = "input x in 0..10: low, high\noutput y in 0..10\na = 0\nb = 10\n"
RULES = "if x is low then y is a\nif x is high then y is b\n"
CLASSES = """
input x in 0..10: low, high
input season in {winter, spring, summer}
output heat in {on, off}
if x is low and season is not summer then heat is on
if x is high or season is summer then heat is off
"""


def verdict(text, line, work=3e7):
    model = fuzzcompile.parse(f"{text}\nrequire {line}")
    return decide(model, model.requirements[0], math.inf, work=work)


def formula(text, inputs="input x in 0..10"):
    return f"{inputs}\noutput y in 0..10\nf = {text}\nalways y is f\n"


def test_the_tipper_is_generous_but_dips():
    assert verdict(TIPPER, "tip >= 16 when service >= 9 and food >= 9").outcome == "proved"
    assert verdict(TIPPER, "tip rises with service +- 0.25").outcome == "proved"
    dip = verdict(TIPPER, "tip rises with service +- 0.001")
    assert dip.outcome == "refuted"
    assert dip.detail == "tip falls by 0.0036 between service 5 and 5.75 at food 5.75"
    model = fuzzcompile.parse(TIPPER)
    before, after = (reference.predict(model, list(dict(w).values()))[0] for w in dip.witnesses)
    assert before - after == pytest.approx(0.0036, abs=1e-4)


def test_without_the_work_a_true_claim_is_undecided():
    found = verdict(TIPPER, "tip rises with service +- 0.004", work=1e6)
    assert (found.outcome, found.witnesses) == ("undecided", ())


@pytest.mark.parametrize(
    ("text", "line", "outcome", "detail"),
    [
        (LINE + RULES, "y rises with x +- 0", "proved", ""),
        (LINE + RULES, "y in 0..10 +- 0", "proved", ""),
        (LINE + RULES, "y = 4 when x = 4", "proved", "to within 0.01"),
        (LINE + RULES, "y > 0 +- 0", "refuted", "y is 0 at x 0"),
        (LINE + RULES, "y falls with x", "refuted", "y rises by 10 between x 0 and 10"),
        (LINE + "if x is low then y is a", "y <= 1", "refuted", "y has no answer at x 10"),
        (LINE + "if x is low then y is a", "y <= 1 +- 0 when x < 10", "proved", ""),
        (formula("x", "input x in 0..10 unclamped"), "y <= 10 +- 0", "proved",
         "only for x in 0..10, which is not clamped"),
        (formula("x", "input x in 0..10 unclamped"), "y <= 10 when x in 0..12", "refuted",
         "y is 12 at x 12"),
        (LINE + "if x is high then y is b", "y >= 9 +- 0 when x > 0", "proved", ""),
        (formula("sqrt(x - 1)"), "y >= 0", "refuted", "y has no answer at x 0"),
        (CLASSES, "heat is off when season is summer", "proved", ""),
        (CLASSES, "heat is on when x <= 5 and season is not summer and x < 4.99", "proved", ""),
        (CLASSES, "heat is on when x = 1", "refuted", "heat is off at x 1 and season summer"),
    ],
)  # fmt: skip
def test_verdicts(text, line, outcome, detail):
    found = verdict(text, line)
    assert (found.outcome, found.detail) == (outcome, detail)


SPIKE = "10 * exp(-((x - 3.14159) * 1e7)^2)"


def test_a_spike_that_sampling_misses_is_found():
    assert verdict(formula(SPIKE), "y <= 5").outcome == "refuted"
    flat, spiked = (fuzzcompile.parse(formula(text)) for text in ("0", SPIKE))
    assert measure(flat, spiked).changes[0].largest < 1e-6
    found = fuzzcompile.diff(flat, spiked).over_range
    assert 9.9 < found.changes[0].largest <= 10 <= found.changes[0].at_most < 10.2
    assert "proved: at most 10" in str(found) and "not proved" not in str(found)
    judge = Judge(spiked, None, 0.05, 0)
    assert judge.confirms(Answers(flat, judge.space))
    assert not judge.tolerates(judge.pair(Answers(flat, Space(flat))).over_range(0, 1.0))


def test_a_rule_that_fades_into_a_default():
    text = (
        "input x in 0..2\nlow = ramp(1, 0)\noutput y in 0..1 default 0.2\n"
        "a = triangle(0, 0, 0.5)\nif x is low then y is a"
    )
    assert verdict(text, "y in 0.166..0.251 +- 0").outcome == "proved"


def test_far_from_every_gaussian_a_rule_still_fires():
    text = (
        "input x in 0..100\nlow = gaussian(0, 1)\nhigh = gaussian(10, 1)\n"
        f"output y in 0..10\na = 0\nb = 10\n{RULES}"
    )
    assert verdict(text, "y >= 9.99 when x >= 50").outcome == "proved"


@pytest.mark.slow
def test_simplify_keeps_what_is_required():
    text = (EXAMPLES / "pendulum.fuzz").read_text(encoding="utf-8")
    free = fuzzcompile.simplify_and_report(fuzzcompile.parse(text), tolerance="5%")
    (change,) = free.over_range.changes
    assert change.largest <= change.at_most <= 0.05 * change.span
    where, old = change.examples[0].inputs, change.examples[0].a
    when = " and ".join(f"{name} = {value!r}" for name, value in where.items())
    model = fuzzcompile.parse(f"{text}\nrequire force = {old!r} when {when}")
    held = fuzzcompile.simplify_and_report(model, tolerance="5%")
    assert decide(held.model, model.requirements[0]).outcome == "proved"
    assert any("would break `require force" in note for note in held.notes)


def sampled_claims(model, seed):
    """Claims with the most by which dense sampling shows each to be missed."""
    subject, random = subject_of(model), np.random.default_rng(seed)
    points = subject.domain.points(20_000, random)
    output = model.outputs[0].name
    values = subject.answers(points)[output]
    middle = float(np.nan_to_num(np.median(values)))
    yield Within(output, low=middle), middle - values.min()
    yield Within(output, high=middle), values.max() - middle
    for place, variable in list(enumerate(model.inputs))[:1]:
        if not variable.categories:
            later = points.copy()
            later[place] = np.maximum(points[place], random.permutation(points[place]))
            yield Trend(output, variable.name), (values - subject.answers(later)[output]).max()


@pytest.mark.slow
def test_dense_sampling_never_contradicts_a_proof(monkeypatch):
    # With no climbing to refute them, false claims reach the bounds.
    monkeypatch.setattr("fuzzcompile.bounding.search.Search._climb", lambda *_: None)
    monkeypatch.setattr("fuzzcompile.bounding.search.Search._try", lambda *_: None)
    monkeypatch.setattr("fuzzcompile.bounding.search.Search._climbed", True, raising=False)
    proved = 0
    for seed in range(6):
        kind = ("sugeno", "mamdani")[seed % 2]
        model = random_model(
            seed, kind=kind, layout="grid", defuzzifier="centroid", exotic=False, curved=False
        )
        for claim, missed in sampled_claims(model, seed):
            if missed > 1e-3:
                false, true = (Requirement(claim, (), missed * share) for share in (0.99, 2.0))
                model = replace(model, requirements=(false, true))
                assert decide(model, false, math.inf, work=4e6).outcome != "proved"
                proved += decide(model, true, math.inf, work=4e6).outcome == "proved"
    assert proved


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "line", "detail"),
    [
        ("x / 1e9", "y <= 1e-10 +- 0", "y is 1e-9 at x 1"),
        ("x / 1e9", "y falls with x +- 0", "y rises by 2e-9 between x -1 and 1"),
        ("1 / x", "y <= 1000", "y is infinity at x 0"),
        ("1 / abs(x)", "y rises with x when x >= 0", "y falls by an infinite amount between x 0"),
    ],
)
def test_an_output_without_a_range_may_be_tiny_or_infinite(text, line, detail):
    found = verdict(f"input x in -1..1\noutput y\nf = {text}\nalways y is f", line)
    assert found.outcome == "refuted"
    assert found.detail.startswith(detail)


def test_far_from_a_steep_bell_its_rule_still_fires():
    text = "input x in 0..100\nnear = bell(0, 1, 100)\noutput y\nf = 3\nif x is near then y is f"
    assert fuzzcompile.compile(fuzzcompile.parse(text)).predict(100) == pytest.approx(3)

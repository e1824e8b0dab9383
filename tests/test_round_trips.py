"""A model written in any format reads back with equal results, or is refused by name."""

import csv
import math
import random
from dataclasses import replace
from functools import cache

import pytest
from locations import CORPUS
from random_models import random_model

from fuzzcompile import FuzzError, formats
from fuzzcompile.formats.dsl.arranging import arranged
from fuzzcompile.model.terms import landmarks, singleton_position
from fuzzcompile.reference import Inference

FORMATS = sorted({writer: format for format, writer in formats.WRITERS.items()}.values())
ROWS = 2

pytestmark = pytest.mark.filterwarnings("ignore::fuzzcompile.diagnostics.FuzzWarning")


def results(model, row):
    """Each output's value, or None where no rule fires, since formats differ in their defaults."""
    inference = _WithoutDefaults(model, row)
    return [None if value != value else value for value in inference.run()]


class _WithoutDefaults(Inference):
    def answer(self, output):
        return super().answer(replace(output, default=None))


def drawn(variable, chance):
    if variable.categories:
        return chance.choice(variable.categories)
    marks = [mark for term in variable.terms for mark in landmarks(term.definition)] or [0.0, 1.0]
    if variable.terms and all(singleton_position(t.definition) is not None for t in variable.terms):
        return chance.choice(marks)
    return chance.uniform(*(variable.range or (min(marks), max(marks))))


def probed(name, model):
    chance = random.Random(name)
    rows = [[drawn(variable, chance) for variable in model.inputs] for _ in range(ROWS)]
    return name, model, [(row, results(model, row)) for row in rows]


@cache
def corpus():
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        names = [entry["file"] for entry in csv.DictReader(file) if entry["oracle"]]
    return [probed(name, formats.read(CORPUS / name).model) for name in names]


@cache
def random_models():
    """Two in three are of the plain kinds that most formats can hold."""
    plain = {"layout": "clusters", "exotic": False, "chained": False}
    styles = [{"kind": "mamdani", **plain}, {"kind": "sugeno", **plain}, {"rules": 5}]
    return [probed(f"seed {seed}", random_model(seed, **styles[seed % 3])) for seed in range(90)]


def fault(model, format, probes):
    """What is wrong with a round trip: "" for nothing, or None if the writer refuses."""
    try:
        text = formats.dumps(arranged(model) if format == "fuzz" else model, format)
    except FuzzError as error:
        assert all(" cannot hold " in diagnostic.message for diagnostic in error.diagnostics)
        return None
    try:
        again = formats.parse(text, format)
    except FuzzError as error:
        return f"it does not read back: {error.diagnostics[0].message}"
    for row, expected in probes:
        for output, want, got in zip(model.outputs, expected, results(again, row), strict=True):
            if not _same(output, want, got):
                return f"{output.name!r} at {row} is {got}, but was {want}"
    return ""


def _same(output, want, got):
    if not (isinstance(want, float) and isinstance(got, float)):
        return want == got
    width = output.range[1] - output.range[0] if output.range else 1.0
    return math.isclose(want, got, rel_tol=1e-9, abs_tol=1e-6 * width)


def share_held(samples, format):
    outcomes = {name: fault(model, format, probes) for name, model, probes in samples}
    faults = [f"{name}: {outcome}" for name, outcome in outcomes.items() if outcome]
    assert not faults, "\n".join(faults)
    return list(outcomes.values()).count("") / len(outcomes)


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
@pytest.mark.parametrize("format", FORMATS)
def test_real_models(format):
    assert share_held(corpus(), format) >= (1 if format == "fuzz" else 2 / 3)


@pytest.mark.parametrize("format", FORMATS)
def test_random_models(format):
    assert share_held(random_models(), format) >= (1 if format == "fuzz" else 0.25)

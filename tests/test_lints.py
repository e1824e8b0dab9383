"""Rendered warnings are data: `REFRESH=1 pytest tests/test_lints.py` rewrites them."""

import os
import random
import warnings
from dataclasses import replace

import pytest
from click.testing import CliRunner
from locations import EXAMPLES, SHARED, TABLES, TEST_DATA
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile import reference
from fuzzcompile.analyse.lints import lints
from fuzzcompile.cli import main
from fuzzcompile.diagnostics import Source, render_all
from fuzzcompile.facts.similarity import close_pairs, similarities
from fuzzcompile.formats import dumps, parse, read
from fuzzcompile.model import And, Input, Shape, Span, Term
from fuzzcompile.simplification.rule_edits import edited

CASES = sorted((TEST_DATA / "diagnostics" / "lints").glob("*.fuzz"))
HEAD = "input x in 0..10: low, mid, high\ninput z in 0..10: low, high\n"
SETS = HEAD + "output y in 0..1: a, b\nif z is high and x is mid then y is b\n"
NUMBERS = HEAD + "output y\na = 0\nb = 1\nif z is high and x is mid then y is b\n"
LOW = "if x is low then y is a"


def codes(text):
    return [warning.code for warning in lints(parse(text))]


def with_terms(terms, options=""):
    names = [line.split()[0] for line in terms.splitlines()]
    rules = "".join(f"if v is {name} then y is a\n" for name in names)
    return f"input v in 0..10 {options}\n{terms}\noutput y in 0..1: a, b\n{rules}"


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_rendered(case):
    text = case.read_text(encoding="utf-8")
    said = render_all(lints(parse(text)), Source(case.name, text)) + "\n"
    expected = case.with_suffix(".txt")
    if os.environ.get("REFRESH"):
        expected.write_text(said, encoding="utf-8")
    assert said == expected.read_text(encoding="utf-8")


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_each_warning_is_silenced_alone_on_its_own_line_or_with_its_kind_on_the_model(case):
    text = case.read_text(encoding="utf-8")
    found = lints(parse(text))
    for warning in found:
        assert f"`allow {warning.code}`" in warning.help
        lines = text.splitlines()
        at = warning.span.line - 1
        while "|" in lines[at]:
            at -= 1
        lines[at] += f" allow {warning.code}"
        assert lints(parse("\n".join(lines))) == [each for each in found if each != warning]
        everywhere = codes(f"{text}model m allow {warning.code}")
        assert everywhere == [each.code for each in found if each.code != warning.code]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{SETS}{LOW} with 0.7\nif x is low then y is b with 0.3", []),
        (f"{SETS}{LOW}\nif x is low then y is not b", []),
        (f"{SETS}{LOW}\nif x is low then y is very a", []),
        (f"{SETS}{LOW}\nif x is low then y is not a", ["contradiction"]),
        (f"{SETS}{LOW} and y is b", []),
        (f"{SETS}{LOW}\n{LOW} with 0.5", ["subsumed_rule"]),
        (f"{SETS}{LOW} with 0.5\nif x is low and z is low then y is a", []),
        (f"{SETS}{LOW}\n{LOW}\n{LOW}", ["duplicate_rule"] * 2),
        (f"{SETS}if x is low or z is low then y is a\n{LOW}", ["subsumed_rule"]),
        (f"{SETS}rules using activation = lowest\n{LOW}\n{LOW} with 0.5\nend", []),
        (f"{SETS}{LOW}\nrules using activation = highest\n{LOW}\nend", []),
        (f"{SETS}rules allow duplicate_rule\n{LOW}\nend\n{LOW}", []),
        (f"{SETS}if x is low and x is mid then y is a", []),
        (f"{SETS}if x is low and x is high then y is a at not strength", []),
        (f"{NUMBERS}{LOW}\nif x is low and z is low then y is a", []),
        (f"{NUMBERS}{LOW} with 0.2\n{LOW} with 0.3", []),
        (f"{NUMBERS}{LOW}\nif x is low then y is b", ["contradiction"]),
        (f"using defuzzifier = weighted_sum\n{NUMBERS}{LOW}\nif x is low then y is b", []),
        (f"{HEAD}output y\na = 2 * z\n{LOW}", []),
        (f"{HEAD}output y\na = 2\n{LOW}\nrequire y rises with z", ["unused_input"]),
        (
            f"{SETS}input w in 0..1: p, q, r\ns = singleton(0)\nif w is p then y is a",
            ["unused_term"],
        ),
        (with_terms("p = triangle(10, 20, 30)"), ["outside_range"]),
        (with_terms("p = triangle(10, 20, 30)", "unclamped"), []),
        (with_terms("p = triangle(9.999, 20, 30)"), []),
        (with_terms("p = triangle(10, 10, 30)"), []),
        (with_terms("p = triangle(5.37, 5.3701, 5.3702)"), []),
        (with_terms("p = gaussian(12, 1)"), []),
        (with_terms("p = ramp(-5, -1)"), []),
        (with_terms("p = gaussian(5, 2)\nq = gaussian(5.05, 2)"), ["similar_terms"]),
        (with_terms("p = gaussian(5, 2)\nq = gaussian(5.5, 2)"), []),
        (with_terms("p = singleton(1)\nq = singleton(2)\nr = singleton(1)"), ["similar_terms"]),
    ],
)
def test_what_is_and_is_not_a_mistake(text, expected):
    assert codes(text) == expected


def test_sets_that_are_fitted_to_one_rule_each_may_be_alike():
    text = (
        "input u in 0..1\np = gaussian(0.5, 0.2)\nq = gaussian(0.501, 0.2)\n"
        "input v in 0..1: p, q\noutput y in 0..1\na = -3\nb = 1\n"
        "if u is p and v is p then y is a\nif u is q and v is q then y is b\n"
    )
    assert codes(text) == []
    shared = text + "if u is p and v is q then y is a"
    assert codes(shared) == ["similar_terms", "outside_range"]


def test_rules_without_places_go_by_number():
    model = parse(f"{SETS}{LOW}\n{LOW}")
    bare = edited(model, {n: replace(rule, span=None) for n, rule in enumerate(model.rules)})
    assert [warning.message for warning in lints(bare)] == ["rule 3 repeats rule 2"]


def test_removing_what_is_called_idle_changes_no_answer():
    removed = 0
    for seed in range(25):
        model, rng = (
            random_model(seed, rules=4, layout="scattered", chained=False),
            random.Random(seed),
        )
        block = model.blocks[0]
        tested = [rule for rule in block.rules if rule.condition] or block.rules
        narrower = [
            replace(rule, condition=And((rule.condition, rng.choice(tested).condition)))
            for rule in tested
            if rule.condition
        ]
        model = replace(model, blocks=(replace(block, rules=(*block.rules, *narrower)),))
        rules = enumerate(model.rules)
        model = edited(model, {n: replace(rule, span=Span(n + 1, 1)) for n, rule in rules})
        idle = {
            warning.span.line - 1: None
            for warning in lints(model)
            if warning.message.startswith(("this rule never", "this rule adds nothing"))
        }
        removed += len(idle)
        for row in probe_rows(model, seed, 4) if idle else ():
            if all(value is not None and value == value for value in row):
                before, after = (reference.predict(m, row) for m in (model, edited(model, idle)))
                assert after == pytest.approx(before, nan_ok=True, abs=1e-7), seed
    assert removed > 20


def test_close_pairs_agree_with_comparing_all():
    rng = random.Random(0)
    shapes = [Shape("gaussian", (rng.uniform(0, 10), rng.uniform(2, 2.3))) for _ in range(60)]
    variable = Input("x", (0, 10), tuple(Term(str(n), shape) for n, shape in enumerate(shapes)))
    earliest = {}
    for (first, second), index in similarities(variable).items():
        if index >= 0.95:
            earliest.setdefault(second, first)
    assert len(earliest) > 5
    assert {b.name: a.name for a, b, _ in close_pairs(variable, 0.95)} == earliest


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.fuzz")), ids=lambda path: path.stem)
def test_examples_are_clean(path):
    assert lints(read(path).model) == []


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared models and data")
def test_ordinary_and_learned_models_are_clean():
    found = {
        path.stem: [warning.code for warning in lints(read(path).model)]
        for path in (*SHARED.glob("language/*.fuzz"), *SHARED.glob("bench/*.fll"))
    }
    # Two of its random rules do have one condition and different conclusions.
    assert found.pop("scattered") == ["contradiction"]
    assert found and not any(found.values())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fuzzcompile.FuzzWarning)
        for name, target in (("iris", "species"), ("penguins", "species"), ("auto_mpg", "mpg")):
            assert lints(fuzzcompile.learn(TABLES / f"{name}.csv", target)) == []


def test_the_command_line_silences_what_an_imported_file_cannot(tmp_path):
    path = tmp_path / "model.fll"
    path.write_text(dumps(parse(f"{SETS}{LOW}\n{LOW}"), "fll"), encoding="utf-8")

    def run(command, *options):
        return CliRunner().invoke(main, [command, str(path), *options])

    assert run("check", "--strict", "--allow", "gap").exit_code == 1
    assert run("check", "--strict", "--allow", "gap", "--allow", "duplicate_rule").exit_code == 0
    assert run("check", "--allow", "gaps").exit_code == 2
    assert "allow gap" in run("build").stderr
    assert "allow gap" not in run("build", "--allow", "gap").stderr


@pytest.mark.parametrize(
    ("using", "rule", "idle"),
    [
        ("and = bounded_difference", "x is low and x is mid then y is a", True),
        ("and = drastic_product", "x is low and z is low and x is not low then y is a", True),
        ("and = bounded_difference", "x is not low and x is mid then y is a", False),
        ("and = bounded_difference", "x is low and z is low then y is a", False),
        ("and = product", "x is low and x is mid then y is a", False),
        ("activation = threshold(>= 0.6)", "x is low then y is a with 0.5", True),
        ("activation = first(1, >= 0.6)", "x is low then y is a with 0.5", True),
        ("activation = threshold(>= 0.5)", "x is low then y is a with 0.5", False),
        ("activation = threshold(< 0.6)", "x is low then y is a with 0.5", False),
    ],
)
def test_an_operator_or_a_threshold_can_hold_a_rule_back(using, rule, idle):
    assert ("never_fires" in codes(f"{NUMBERS}rules using {using}\nif {rule}\nend")) == idle


def test_the_far_end_of_a_jump_counts_towards_a_bounded_difference():
    terms = "p = points((0, 0), (5, 0.6), (5, 0))\nq = points((0, 0), (5, 0.5), (5, 0))"
    rule = "if x is p and x is q then y is a"
    text = f"using and = bounded_difference\ninput x in 0..9\n{terms}\noutput y\na = 1\n{rule}"
    assert fuzzcompile.compile(parse(text)).predict(4.9) == 1
    assert "never_fires" not in codes(text)


def test_allow_survives_approximate_simplification():
    head = "model m allow similar_terms\n" + HEAD
    cells = [(x, z) for x in ("low", "mid", "high") for z in ("low", "high")]
    rules = [f"if x is {x} and z is {z} then y is {'ab'[x == 'high']}" for x, z in cells]
    text = "\n".join([head, "output y in 0..1: a, b allow gap", *rules])
    model = parse(text.replace("y is b", "y is b allow contradiction"))
    with warnings.catch_warnings(action="ignore"):
        small = fuzzcompile.simplify(model, tolerance=0.3)
    assert len(small.rules) < len(model.rules)
    assert (small.allowed, small.outputs[0].allowed) == (model.allowed, model.outputs[0].allowed)
    kept = [rule for rule in small.rules if rule.conclusions[0].term == "b"]
    assert kept
    assert all(rule.allowed == model.rules[-1].allowed for rule in kept)

"""The `js` target, run on Node.js."""

import csv
import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest
from locations import CORPUS, EXAMPLES
from random_models import assert_agrees, probe_rows, random_model

import fuzzcompile
from fuzzcompile import formats
from fuzzcompile.codegen.driver import emit_files
from fuzzcompile.codegen.javascript.text import literal
from fuzzcompile.model import (
    Block,
    Conclusion,
    Formula,
    Input,
    Is,
    Model,
    Number,
    Output,
    Rule,
    Term,
)
from fuzzcompile.verification import js
from fuzzcompile.verification.toolchain import output_of

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

STAND_INS = """model m
    input a in 0..1: off, on
    input b in 0..1 default 1: off, on
    output y default -1 keep previous
        five = 5
    output z
        echo = a
    if a is on and b is on then y is five
    always z is echo"""


def example(name):
    return formats.read(EXAMPLES / f"{name}.fuzz").model


@pytest.fixture
def evaluated(tmp_path):
    """The values of expressions about the module `m`, as JSON has them, or what they threw."""

    def evaluate(model, *expressions):
        (tmp_path / "m.mjs").write_text(fuzzcompile.emit(model, "js"), encoding="utf-8")
        calls = ", ".join(f"() => {expression}" for expression in expressions)
        script = f"""import * as m from "./m.mjs";
            const tried = (f) => {{ try {{ return f(); }} catch (e) {{ return `${{e}}`; }} }};
            console.log(JSON.stringify([{calls}].map(tried)));
        """
        (tmp_path / "main.mjs").write_text(script, encoding="utf-8")
        return json.loads(output_of([js.node(), tmp_path / "main.mjs"]))

    return evaluate


def assert_all_agree(models, batch):
    trials = [(model, probe_rows(model, seed, 8)) for seed, model in enumerate(models)]
    for (model, rows), answers in zip(trials, js.run_many(trials, batch=batch), strict=True):
        exact = [assert_agrees(model, row, got) for row, got in zip(rows, answers, strict=True)]
        assert sum(exact) >= len(rows) / 2


@pytest.mark.parametrize(
    ("seeds", "batch"),
    [
        (range(4), False),
        (range(8, 12), True),
        pytest.param(range(14, 70), False, marks=pytest.mark.slow),
    ],
)
def test_random_models(seeds, batch):
    models = [random_model(n, sampled=n % 7 == 3, selective=n % 7 == 5) for n in seeds]
    assert_all_agree(models, batch)


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_the_corpus_gives_its_expected_values():
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        entries = [entry for entry in csv.DictReader(file) if entry["oracle"]]
    trials, wanted = [], []
    for entry in entries:
        path, count = CORPUS / entry["file"], int(entry["n_inputs"])
        with path.with_suffix(".expected.csv").open(encoding="utf-8") as file:
            rows = list(csv.reader(file))[1:]
        trials.append((formats.read(path).model, [list(map(float, row[:count])) for row in rows]))
        wanted.append([row[count:] for row in rows])
    assert len(entries) > 100
    results = zip(entries, trials, wanted, js.run_many(trials), strict=True)
    for entry, (model, inputs), rows, answers in results:
        if entry["file"].startswith("xml/") and entry["kind"] == "tsukamoto":
            # These files' expected values are running averages over all the rows before.
            assert all(assert_agrees(model, *pair) for pair in zip(inputs, answers, strict=True))
            continue
        allowed = [float(entry["tolerance"]) * float(w) for w in entry["widths"].split(";")]
        for row, answer in zip(rows, answers, strict=True):
            for cell, got, error in zip(row, answer, allowed, strict=True):
                assert not cell or abs(got - float(cell)) <= error, entry["file"]


def test_inputs_and_batches_come_in_any_usual_form(evaluated):
    one, other = 19.857759, 10.330496
    singly = ["9.8, 6.5", "{food: 6.5, service: 9.8, table: 4}", "'9.8', ' 6.5 '"]
    batches = [
        "[[9.8, 6.5], [2, 3]]",
        "[Float64Array.of(9.8, 6.5), {service: 2n, food: 3}]",
        "{service: [9.8, 2], food: Float32Array.of(6.5, 3), other: 1}",
        "{service: Float64Array.of(9.8, 2), food: Float64Array.of(6.5, 3)}",
    ]
    got = evaluated(
        example("tipper"),
        *(f"m.predict({inputs})" for inputs in singly),
        *(f"[...m.predictBatch({rows})]" for rows in batches),
        "[null, undefined, NaN, '', ' '].map((gap) => Number.isNaN(m.predict(gap, 3)))",
        "m.predictBatch([]).length",
    )
    assert got == [*[pytest.approx(one)] * 3, *[pytest.approx([one, other])] * 4, [True] * 5, 0]


def test_bad_inputs_say_what_is_wrong(evaluated):
    faults = {
        "m.predict(1)": 'TypeError: expected a value for each of ["service","food"], but got 1',
        "m.predict({servce: 1, food: 2})": 'TypeError: "service" is not among ["servce","food"]',
        "m.predict('good', 1)": 'TypeError: service must be a number, not "good"',
        "m.predict([], 1)": "TypeError: service must be a number, not []",
        "m.predictBatch([[1, 2, 3]])": "but got 3",
        "m.predictBatch({service: [1], food: [1, 2]})": "the columns differ in length: 1,2",
        "m.predictBatch({service: 1, food: 2})": "each column must be an array",
        "m.predictBatch(null)": "expected an array of rows, or an object of columns",
    }
    for got, message in zip(evaluated(example("tipper"), *faults), faults.values(), strict=True):
        assert got.endswith(message)


def test_categories(evaluated):
    assert evaluated(
        example("penguin"),
        "m.predict({'bill length': 49, flipper: 196, island: 'Dream'})",
        "m.predict(49, 196, null)",
        "m.predict(49, 196, ' ')",
        "m.predict(49, 196, 'Mars')",
        "m.predictBatch([[49, 196, 'Mars'], [44, 209, 'Biscoe']])",
    ) == [
        "Chinstrap",
        None,
        None,
        'RangeError: island has no category "Mars"; it has ["Biscoe","Dream","Torgersen"]',
        [None, "Gentoo"],
    ]


def test_defaults_and_the_previous_value(evaluated):
    assert evaluated(
        fuzzcompile.parse(STAND_INS),
        "m.predict(0.5)",
        "m.predictBatch({a: [0.5, 0]})",
        "((stream) => [0, 1, 0, null, 0].map((a) => stream.predict({a})[0]))(new m.Predictor())",
        "new m.Predictor().predict(0)",
    ) == [[5, 0.5], [[5, 0.5], [-1, 0]], [-1, 5, 5, None, 5], [-1, 0]]


def as_json(value):
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_json, value))
    if isinstance(value, float):
        return pytest.approx(value, rel=1e-5, abs=1e-9) if math.isfinite(value) else None
    return value


@pytest.mark.parametrize("name", ["room", "penguin", None])
def test_explain_gives_what_python_gives(name, evaluated):
    model = example(name) if name else fuzzcompile.parse(STAND_INS)
    rows = probe_rows(model, 1, 40)
    explain = fuzzcompile.compile(model).explain
    [got] = evaluated(model, f"{literal(rows)}.map((row) => m.explain(...row))")
    assert got == [as_json(explain(*row)) for row in rows]


def hostile_model():
    names = [
        "__proto__",
        "constructor",
        "</script><!--",
        "class",
        "Math",
        "a\u2028b\n*/\\",
        '"`${x}',
    ]
    names += ["arguments", "_named", "é\U000e0001"]
    inputs = tuple(Input(name, categories=tuple(names), default=name) for name in names)
    term = Term(names[0], Formula(Number(3.0)))
    output = Output(
        "toString", terms=(term,), unit=names[5], defuzzifier="weighted_average", aggregation=None
    )
    rules = tuple(Rule(Is(name, name), (Conclusion(output.name, term.name),)) for name in names)
    return Model(names[2], inputs, (output,), (Block(rules),), comment="\n".join(names))


def test_hostile_names_stay_text(evaluated):
    model = hostile_model()
    names = [variable.name for variable in model.inputs]
    assert evaluated(
        model,
        "m.INPUTS",
        "m.predict({})",
        "m.predict(Object.fromEntries(m.INPUTS.map((name) => [name, name])))",
        "Object.keys(m.explain({}).defaulted)",
        "m.explain({}).defaulted.__proto__",
    ) == [names, 3, 3, names, "__proto__"]
    for text in emit_files(model, "m.js", "js").values():
        assert all(line.isprintable() for line in text.split("\n"))
        assert "</" not in text and "<!--" not in text


def test_formulas_outside_their_domain_give_what_ieee_gives():
    formulas = ["1 / x", "log(x)", "x ^ 0.5", "(x + 1) ^ (1 / x)"]
    outputs = "\n".join(f"output y{n}\nv = {f}\nalways y{n} is v" for n, f in enumerate(formulas))
    at_zero, below = js.run(fuzzcompile.parse(f"model m\ninput x in -1..1\n{outputs}"), [[0], [-1]])
    assert at_zero == (math.inf, -math.inf, 0, 1)
    assert below == pytest.approx((-1, math.nan, math.nan, math.inf), nan_ok=True)


USES = """
import * as held from "./held.js";
import * as hostile from "./hostile.js";
import * as penguin from "./penguin.js";
import { explain, predict, predictBatch } from "./tipper.js";

const tip: number = predict(1, null) + predict({ service: 1, food: 2 }) + explain(1, 2).outputs.tip;
const tips: Float64Array = predictBatch({ service: [1], food: new Float32Array(1) });
const both: [number, number] = new held.Predictor().predict({ a: tip + tips[0] });
const kinds: (string | null)[] = penguin.predictBatch([[1, 2, "Mars"]]);
hostile.predict("__proto__");
// @ts-expect-error
predict({ service: 1 });
// @ts-expect-error
penguin.predict(1, 2, "Mars");
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("tsc"), reason="needs TypeScript's tsc")
def test_the_declarations_satisfy_typescript(tmp_path):
    models = {name: example(name) for name in ("tipper", "penguin")}
    models |= {"held": fuzzcompile.parse(STAND_INS), "hostile": hostile_model()}
    for name, model in models.items():
        for path, text in emit_files(model, tmp_path / f"{name}.js", "js").items():
            path.write_text(text, encoding="utf-8")
    (tmp_path / "uses.ts").write_text(USES)
    command = ["tsc", "--strict", "--noEmit", "uses.ts"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(("name", "types"), [("m.js", "m.d.ts"), ("m.mjs", "m.d.mts")])
def test_declarations_go_where_typescript_looks_for_them(name, types):
    model = fuzzcompile.load(EXAMPLES / "tipper.fuzz")
    assert set(emit_files(model, name, "js")) == {Path(name), Path(types)}

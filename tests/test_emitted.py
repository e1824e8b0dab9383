"""The emitted module as its user meets it: its interface, its text, and running it as a program."""

import math
import os
import shutil
import subprocess
import sys
import tracemalloc
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pytest
from compiling import compiled, every_target, example
from locations import EXAMPLES, TEST_DATA
from random_models import probe_rows, random_model

import fuzzcompile
from fuzzcompile.codegen.targets import PYTHON_TARGETS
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

STAND_INS = """model m
    input a in 0..1: off, on
    input b in 0..1 default 1: off, on
    output y default -1 keep previous
        five = 5
    output z
        echo = a
    if a is on and b is on then y is five
    always z is echo"""


@pytest.fixture(scope="module")
def tipper_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("emitted") / "tipper.py"
    path.write_text(fuzzcompile.emit(fuzzcompile.load(EXAMPLES / "tipper.fuzz")))
    return path


def run(*command, stdin=b""):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, check=False)
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode()


@every_target
@pytest.mark.parametrize("copies", [1, 50])
def test_a_batch_comes_in_any_usual_form(target, copies):
    rows = [[9.8, 6.5], [2, 3], [None, 1]] * copies
    service, food = map(list, zip(*rows, strict=True))
    columns = {"food": food, "other": ["text"] * len(rows), "service": service}
    array = np.array(rows, float)
    forms = [
        *(
            rows,
            iter(rows),
            array,
            np.asfortranarray(array),
            np.ma.masked_equal(np.nan_to_num(array), 0),
        ),
        *(columns, pd.DataFrame(columns, index=range(len(rows), 0, -1)), pl.DataFrame(columns)),
        pd.DataFrame(columns).convert_dtypes(),
        deque(rows),
        np.rec.fromarrays(array.T[::-1], names="food,service"),
        [{"service": s, "food": f} for s, f in rows],
    ]
    expected = pytest.approx([19.857759, 10.330496, math.nan] * copies, nan_ok=True)
    for form in forms:
        assert list(example("tipper", target).predict_batch(form)) == expected


@every_target
@pytest.mark.parametrize("copies", [1, 50])
def test_a_bad_batch_says_what_is_wrong(target, copies):
    for rows, message in [
        ([[1, 2, 3]] * copies, "a value for each"),
        (np.zeros((copies, 3)), "a value for each"),
        ([[1, "x"]] * copies, "food must be a number"),
        (pd.DataFrame({"service": 1, "food": [pd.Timestamp(0)] * copies}), "food must be a number"),
        ({"service": [1] * copies}, "no column 'food'"),
        ({"service": [1] * copies, "food": []}, "differ in length"),
        ({"service": "12", "food": "34"}, "for one row, call predict"),
    ]:
        with pytest.raises(ValueError, match=message):
            example("tipper", target).predict_batch(rows)
    assert len(example("tipper", target).predict_batch([])) == 0


@every_target
def test_numbers_of_any_type_are_computed_as_doubles(target):
    predict = example("tipper", target).predict
    assert predict(np.float32(2.5), np.int8(3)) == predict(2.5, 3.0) == predict(food=3, service=2.5)
    assert type(predict(np.float32(2.5), 3)) is float


@every_target
def test_categories(target):
    penguin = example("penguin", target)
    assert penguin.predict(49, 196, "Dream") == "Chinstrap"
    assert penguin.predict(49, 196, None) is None
    with pytest.raises(ValueError, match=r"Draem.*Biscoe.*Dream.*Torgersen"):
        penguin.predict(49, 196, "Draem")
    rows = [(49, 196, "Dream"), (49, 196, "Draem"), (44, 209, "Biscoe")]
    for copies in (1, 50):
        frame = pd.DataFrame(rows * copies, columns=penguin.INPUTS)
        for form in (rows * copies, frame, frame.astype({"island": "category"})):
            assert list(penguin.predict_batch(form)) == ["Chinstrap", None, "Gentoo"] * copies


@every_target
def test_defaults_and_several_outputs(target):
    module = compiled(STAND_INS, target)
    assert module.predict(0.5) == (5, 0.5)
    assert np.array(module.predict_batch({"a": [0.5, 0] * 40}))[-2:].tolist() == [[5, 0.5], [-1, 0]]
    assert module.explain(0) == {
        "outputs": {"y": -1, "z": 0},
        "degrees": {"a": {"off": 1, "on": 0}, "b": {"off": 0, "on": 1}},
        "rules": [{"number": 2, "text": "always z is echo", "strength": 1}],
        "clamped": {},
        "missing": [],
        "defaulted": {"b": 1, "y": -1},
        "unfired": ["y"],
    }
    assert module.explain(None)["missing"] == ["a"]


def test_the_previous_value_lives_in_the_callers_object():
    module = compiled(STAND_INS)
    stream = module.Predictor()
    answers = [stream.predict(a)[0] for a in (0, 1, 0, None, 0)]
    assert answers == pytest.approx([-1, 5, 5, math.nan, 5], nan_ok=True)
    assert module.predict(0)[0] == module.Predictor().predict(0)[0] == -1


@pytest.mark.parametrize("target", ["numpy", "numba"])
def test_a_large_batch_matches_small_ones_in_bounded_memory(target):
    pendulum = example("pendulum", target)
    rows = np.random.default_rng(0).uniform(-40, 40, (1_000_003, 2)).astype(np.float32)
    pendulum.predict_batch(rows[:100])
    tracemalloc.start()
    answers = pendulum.predict_batch(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - answers.nbytes < rows.nbytes
    some = [*range(0, len(rows), 9973), len(rows) - 1]
    assert answers[some] == pytest.approx([pendulum.predict(*rows[n]) for n in some], abs=1e-12)


@every_target
def test_hostile_names_stay_text(target):
    names = [
        '"""\nraise SystemExit #',
        "a\\",
        "\\N{x}\r\x00\u2028\u202e",
        "{{ 1 / 0 }}{0}",
        "# type: int",
    ]
    inputs = tuple(Input(name, categories=tuple(names)) for name in names)
    term = Term(names[0], Formula(Number(3.0)))
    output = Output(
        "'", terms=(term,), unit=names[0], defuzzifier="weighted_average", aggregation=None
    )
    rules = tuple(Rule(Is(name, name), (Conclusion("'", term.name),)) for name in names)
    model = Model(names[0], inputs, (output,), (Block(rules),), comment=names[0] + '\\\n"')
    module = fuzzcompile.compile(model, target)
    assert list(module.INPUTS) == names
    assert module.predict(**{name: name for name in names}) == 3
    assert all(line.isprintable() for line in fuzzcompile.emit(model, target).split("\n"))


def test_the_same_model_gives_the_same_bytes():
    script = (
        "import fuzzcompile, sys; print(fuzzcompile.emit(fuzzcompile.load(sys.argv[1]), 'numba'))"
    )
    model = TEST_DATA / "everything.fuzz"
    texts = {
        subprocess.check_output(
            [sys.executable, "-c", script, model], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(texts) == 1


def test_emitted_modules_pass_ruff_and_mypy(tmp_path):
    models = [fuzzcompile.load(path) for path in sorted(EXAMPLES.glob("*.fuzz"))]
    models += [random_model(seed) for seed in (0, 4, 21)]
    for number, model in enumerate(models):
        for target in PYTHON_TARGETS:
            text = fuzzcompile.emit(model, target)
            (tmp_path / f"m{number}_{target}.py").write_text(text, encoding="utf-8")
    status, report, _ = run(
        sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", tmp_path
    )
    assert status == 0, report
    strict = ["--strict", "--config-file=", "--cache-dir", tmp_path / "cache"]
    status, report, _ = run(sys.executable, "-m", "mypy", *strict, *tmp_path.glob("*_python.py"))
    assert status == 0, report


def test_emitted_code_runs_on_python_3_9(tmp_path):
    old = os.environ.get("PYTHON39") or shutil.which("python3.9")
    if not old or run(old, "-V")[0]:
        pytest.skip("needs Python 3.9, on PATH or named by PYTHON39")
    for seed in range(6):
        model = random_model(seed, curved=False)
        rows = probe_rows(model, seed, 4)
        (tmp_path / "m.py").write_text(fuzzcompile.emit(model), encoding="utf-8")
        (tmp_path / "vectorised.py").write_text(fuzzcompile.emit(model, "numba"), encoding="utf-8")
        script = f"""
import ast, sys
from math import nan
sys.path.insert(0, {str(tmp_path)!r})
ast.parse(open(sys.path[0] + "/vectorised.py", encoding="utf-8").read())
import m
m.explain(*{rows[0]!a})
print(ascii(m.predict_batch({rows!a})))"""
        status, printed, errors = run(old, "-I", "-S", "-B", "-c", script)
        assert status == 0, errors
        assert printed.strip() == ascii(fuzzcompile.compile(model).predict_batch(rows))


def test_as_a_program_with_arguments(tipper_file):
    for arguments in (["9.8", "6.5"], ["food=6.5", "service=9.8"]):
        status, printed, _ = run(sys.executable, "-I", "-S", tipper_file, *arguments)
        assert (status, float(printed)) == (0, pytest.approx(19.857759))
    for arguments in (["9.8"], ["9.8", "x"]):
        status, _, errors = run(sys.executable, tipper_file, *arguments)
        assert status == 1 and "food" in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    ("csv", "start"),
    [
        (b"service,food\n9.8,6.5\n", "service,food,tip\n9.8,6.5,19.85775"),
        (b"9.8,6.5\n", "9.8,6.5,19.85775"),
        (
            b"\xef\xbb\xbfFood\tid\tService\r\n\r\n6.5\tx\t9.8\r\n",
            "Food\tid\tService\ttip\n6.5\tx\t9.8\t19.85775",
        ),
        (b"Scores\n\nservice;food\n9,8;6,5\n", "service;food;tip\n9,8;6,5;19,85775"),
        (b"service,food\n,6.5\n", "service,food,tip\n,6.5,nan"),
    ],
)
def test_as_a_program_with_csv(tipper_file, csv, start):
    status, printed, _ = run(sys.executable, tipper_file, stdin=csv)
    assert status == 0 and printed.startswith(start)


@pytest.mark.parametrize(
    ("csv", "message"),
    [
        (b"service,food\n1,2\n1,x\n", "line 3: food must be a number"),
        (b"service,food\n1,2,3\n", "line 2: expected 2 cells"),
        (b"service,fod\n1,2\n", "a header that names ('service', 'food')"),
        ("service,food\n1,2\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_csv_is_named(tipper_file, csv, message):
    status, _, errors = run(sys.executable, tipper_file, stdin=csv)
    assert status == 1 and message in errors


ODD_LABELS = """model m
    input size in {"1.0", "1.5", "3", "nan", true, "<=50K"}
    output y
        a = 1
        b = 2
    if size is "1.0" or size is true or size is "<=50K" then y is a
    if size is "3" or size is "nan" then y is b"""


@every_target
@pytest.mark.parametrize("copies", [1, 50])
def test_categories_that_a_table_read_as_numbers(target, copies):
    module = compiled(ODD_LABELS, target)
    numbers = module.predict_batch(np.array([1.0, 3.0, math.nan] * copies))
    assert list(numbers) == pytest.approx([1, 2, math.nan] * copies, nan_ok=True)
    assert list(module.predict_batch([True, "nan"] * copies)) == [1, 2] * copies


@pytest.mark.parametrize("copies", [1, 50])
def test_true_and_one_are_two_categories(copies):
    module = compiled(ODD_LABELS.replace("or size is true", ""), "numpy")
    answers = module.predict_batch([True, 1] * copies)
    assert list(answers) == pytest.approx([math.nan, 1] * copies, nan_ok=True)


def test_a_category_with_an_equals_sign_as_an_argument(tmp_path):
    (path := tmp_path / "m.py").write_text(fuzzcompile.emit(fuzzcompile.parse(ODD_LABELS)))
    for argument in ("<=50K", "size=<=50K"):
        assert run(sys.executable, path, argument)[:2] == (0, "1.0\n")

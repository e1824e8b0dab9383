import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.cli import main
from fuzzcompile.scoring import score_table
from fuzzcompile.tables import delimited

TIPPER = (EXAMPLES / "tipper.fuzz").read_text(encoding="utf-8")
ORDERS = 'id,Food,price,service,note\n007,6.5,1.50,9.8,"a, ""b""\nc"\n1e3,3,NA,2, x \n'
TIPS = pytest.approx([19.857759, 10.330496])

GAPPED = """model gapped
input x in 0..10
    low = ramp(2, 0)
    high = ramp(8, 10)
output y in 0..10 {} using defuzzifier = weighted_average
    small = 1
    large = 9
if x is low then y is small
if x is high then y is large
"""


@pytest.fixture(autouse=True)
def folder_of_examples(tmp_path, monkeypatch):
    for model in EXAMPLES.glob("*.fuzz"):
        shutil.copy(model, tmp_path)
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    Path(name).write_bytes(text.encode())
    return name


def run(*arguments, input=None):
    return CliRunner().invoke(main, ["run", *arguments], input=input, catch_exceptions=False)


def rows_of(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def answers(text):
    return [float(row[-1]) if row[-1] else None for row in rows_of(text)[1:]]


def test_other_columns_stay_to_the_letter():
    result = run("tipper.fuzz", saved(ORDERS))
    assert (result.exit_code, result.stderr) == (0, "")
    assert [row[:-1] for row in rows_of(result.stdout)] == rows_of(ORDERS)
    assert rows_of(result.stdout)[0][-1] == "tip"
    assert answers(result.stdout) == TIPS


def test_standard_input_and_a_path_with_an_equals_sign():
    assert answers(run("tipper.fuzz", "-", input=ORDERS.encode("utf-16")).stdout) == TIPS
    assert answers(run("tipper.fuzz", saved(ORDERS, "year=2024 [a].csv")).stdout) == TIPS


def test_semicolons_and_decimal_commas_are_kept():
    table = saved("Orders\n\nservice;food;price\n9,8;6,5;1,50\n;;\n")
    assert run("tipper.fuzz", table).stdout.startswith(
        "service;food;price;tip\n9,8;6,5;1,50;19,857"
    )
    run("tipper.fuzz", table, "-o", "out.tsv")
    assert Path("out.tsv").read_text().startswith("service\tfood\tprice\ttip\n9,8\t6,5\t1,50\t19,8")


def test_parquet_out_and_in():
    run("tipper.fuzz", saved(ORDERS), "-o", "out.parquet")
    ids, services, tips = zip(
        *duckdb.sql("SELECT id, service, tip FROM 'out.parquet'").fetchall(), strict=True
    )
    assert (ids, services, list(tips)) == (("007", "1e3"), (9.8, 2.0), TIPS)
    typed = "SELECT DATE '2024-01-02' AS day, [1] AS l, 2::TINYINT AS service, NULL::INT AS food"
    duckdb.execute(f"COPY ({typed}) TO 'typed.parquet'")
    run("tipper.fuzz", "typed.parquet", "-o", "typed.parquet")
    result = duckdb.sql("FROM 'typed.parquet'")
    assert list(map(str, result.types)) == ["DATE", "INTEGER[]", "TINYINT", "INTEGER", "DOUBLE"]
    assert result.fetchall()[0][1:] == ([1], 2, None, None)


def test_an_existing_column_is_never_overwritten():
    table = saved("service,food,Tip\n9.8,6.5,20\n")
    for _ in range(2):
        result = run("tipper.fuzz", table, "-o", table)
    header, row = rows_of(Path(table).read_text())
    assert header[2:] == ["Tip", "tip_predicted", "tip_predicted_2"]
    assert list(map(float, row[2:])) == pytest.approx([20, 19.857759, 19.857759])
    assert "`tip_predicted_2`" in result.stderr


def test_counts_of_what_was_done_unasked():
    rows = ["49,196,dream", "50,190,Torgersen", "99,196,Dream", "NA,196,Dream", "35,180,Atlantis"]
    table = saved("\n".join(["bill_length,flipper,island", *rows, "35,180,Dream"]))
    result = run("penguin.fuzz", table)
    species = [row[-1] for row in rows_of(result.stdout)[1:]]
    assert species == ["Chinstrap", "Adelie", "Chinstrap", "", "", "Adelie"]
    assert result.stderr.splitlines() == [
        "note: `bill length` is out of range in 1 of 6 rows, and was clamped to 30..60",
        "note: `bill length` is missing in 1 of 6 rows",
        "note: `island` has an unknown category in 1 of 6 rows, such as `Atlantis` in row 6; "
        "that counts as missing. The model knows `Biscoe`, `Dream` and `Torgersen`",
        "note: no rule fired for `species` in 1 of 6 rows, so its default Adelie stood in",
        "note: `species` has no answer in 2 of 6 rows, and is left empty",
    ]


def test_an_input_with_a_default_needs_no_column():
    model = saved(TIPPER.replace("food in 0..10", "food in 0..10 default 3"), "m.fuzz")
    result = run(model, saved("service\n2\n"))
    assert answers(result.stdout) == pytest.approx([10.330496])
    assert "no column `food`" in result.stderr
    assert "its default 3 stood in" in result.stderr


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("", [None, 1, None, None, None, 9, None]),
        ("default 1", [1, 1, 1, None, 1, 9, 1]),
        ("keep previous", [None, 1, 1, None, 1, 9, 9]),
        ("default 4 keep previous", [4, 1, 1, None, 1, 9, 9]),
    ],
)
@pytest.mark.parametrize("piece", [3, 1000])
def test_rows_where_no_rule_fires(declared, expected, piece, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", piece)
    model = fuzzcompile.parse(GAPPED.format(declared))
    summary = score_table(model, saved("x\n5\n0\n5\nNA\n5\n10\n5\n"), "out.csv")
    assert answers(Path("out.csv").read_text()) == expected
    assert (summary.rows, summary.unfired, summary.missing) == (7, {"y": 4}, {"x": 1})


@pytest.mark.parametrize("example", sorted(path.name for path in EXAMPLES.glob("*.fuzz")))
def test_every_example_agrees_with_single_calls_in_order(example, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 2000)
    model = fuzzcompile.load(example)
    module = fuzzcompile.compile(model)
    predictor = module.Predictor() if hasattr(module, "Predictor") else module

    def value(variable, n):
        if variable.categories:
            return variable.categories[n % len(variable.categories)]
        low, high = variable.range
        return low + (high - low) * (n % 101) / 100

    rows = [[value(v, n * (7 + 6 * p)) for p, v in enumerate(model.inputs)] for n in range(300)]
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows([module.INPUTS, *rows])
    score_table(model, "t.csv", "out.csv")
    for row, written in zip(rows, rows_of(Path("out.csv").read_text())[1:], strict=True):
        expected = predictor.predict(*row)
        expected = expected if isinstance(expected, tuple) else (expected,)
        found = zip(model.outputs, written[len(row) :], strict=True)
        found = [(cell or None) if v.categories else float(cell or "nan") for v, cell in found]
        assert found == pytest.approx(list(expected), abs=1e-6, nan_ok=True)


def test_the_models_text_stays_text():
    model = """model m
    input x in {a, "it's", "3"}
    output "=sum" in {"=1+1", "-1", "@a', b"}
    if x is a then "=sum" is "=1+1"
    if x is "it's" then "=sum" is "@a', b"
    if x is "3" then "=sum" is "-1"
    """
    result = run(saved(model, "m.fuzz"), saved("x\na\nit's\n3.0\n"))
    assert [row[-1] for row in rows_of(result.stdout)] == ["'=sum", "'=1+1", "'@a', b", "-1"]


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_table_without_rows(output):
    assert run("tipper.fuzz", saved("service,food"), "-o", output).exit_code == 0
    result = duckdb.sql(f"FROM '{output}'")
    assert (result.columns, result.fetchall()) == (["service", "food", "tip"], [])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("service,food\n" + "1,2\n" * 99 + "1,good\n", "row 101, column `food`: `good` is not a"),
        ("service,fod\n1,2\n", "no column `food`\n --> t.csv\nhelp: did you mean `fod`?"),
        ("service,food,FOOD ,food\n1,2,3,4\n", "columns 2 and 4 could both be `food`"),
        ("service,food\n1,2\n9,8,6,5\n", "row 3 has 4 cells"),
        ("service;food\n1,234;2\n", "--decimal"),
    ],
)
def test_a_fault_leaves_the_output_as_it_was(table, message, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 100)
    saved(table), saved("old", "out.csv")
    before = sorted(os.listdir())
    result = run("tipper.fuzz", "t.csv", "-o", "out.csv")
    assert result.exit_code == 1
    assert message in result.stderr
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("old", before)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.csv"], 1, "there is no such file"),
        (["t.csv", "-o", "out.xlsx"], 1, "cannot be written as .xlsx"),
        (["t.csv", "-o", "absent/out.csv"], 1, "its folder does not exist"),
        (["t.csv", "-o", "tipper.fuzz"], 2, "is the model itself"),
        (["t.csv", "food=2"], 2, "must come alone"),
        (["service=1", "food=2", "-o", "out.csv"], 2, "need one TABLE"),
    ],
)
def test_wrong_commands(arguments, status, message):
    saved(ORDERS)
    result = run("tipper.fuzz", *arguments)
    assert result.exit_code == status
    assert message in result.stderr


def test_a_closed_pipe_ends_quietly_and_pandas_is_not_needed(tmp_path):
    saved("service,food\n" + "1,2\n" * 50_000)
    (scratch := tmp_path / "scratch [1]").mkdir()
    program = (
        "import sys, fuzzcompile.cli as c; sys.modules.update(pandas=None, pyarrow=None); c.main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, "run", "tipper.fuzz", "t.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as process:
        assert process.stdout.readline() == b"service,food,tip\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert os.listdir(scratch) == []

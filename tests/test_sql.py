"""The SQL target, run on DuckDB, SQLite and PostgreSQL against independent values."""

import csv
import dataclasses
import itertools
import math
import sqlite3
import warnings
from contextlib import closing
from functools import partial

import duckdb
import postgresql
import pytest
from agreement import assert_agrees
from click.testing import CliRunner
from locations import CORPUS, EXAMPLES
from random_models import probe_rows, random_model
from test_targets import CURVES, PARTITION, ROWS, TANGLE, three_sets

import fuzzcompile
from fuzzcompile import FuzzError
from fuzzcompile.cli import main
from fuzzcompile.codegen import sql
from fuzzcompile.codegen.sql.dialects import DIALECTS, SPARK
from fuzzcompile.verification.sql import run

TIPPER = fuzzcompile.load(EXAMPLES / "tipper.fuzz")


@pytest.fixture(scope="module")
def server():
    with postgresql.started() as query:
        yield query


@pytest.fixture(params=["duckdb", "sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def dialect(request):
    return request.param


@pytest.fixture
def score(dialect, request):
    if dialect == "postgresql":
        return partial(postgresql.run, request.getfixturevalue("server"))
    return partial(run, dialect=dialect)


def assert_matches(score, model, rows):
    pairs = zip(rows, score(model, rows), strict=True)
    assert sum(assert_agrees(model, row, got) for row, got in pairs) >= len(rows) / 2


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.fuzz")), ids=lambda path: path.stem)
def test_examples(path, score):
    model = fuzzcompile.load(path)
    assert_matches(score, model, probe_rows(model, 1, 12))


def test_missing_values_and_unknown_categories_give_null(score):
    tips = score(TIPPER, [(None, 2.0), (2.0, math.nan), (9.8, 6.5), (math.inf, 6.5), (10.0, 6.5)])
    assert [math.isnan(tip) for (tip,) in tips] == [True, True, False, False, False]
    assert tips[2][0] == pytest.approx(19.85776, abs=1e-5)
    assert tips[3] == tips[4]
    penguin = fuzzcompile.load(EXAMPLES / "penguin.fuzz")
    row = ["Atlantis" if v.categories else v.range[0] for v in penguin.inputs]
    assert score(penguin, [row]) == [(None,)]


def numbered(*labels):
    """A model that answers with the place of its input's category."""
    names = [f'"{label}"' for label in labels]
    terms = "".join(f" at{n} = {n}\n" for n in range(len(names)))
    rules = "".join(f"if c is {name} then y is at{n}\n" for n, name in enumerate(names))
    return fuzzcompile.parse(
        f"model m\ninput c in {{{', '.join(names)}}}\noutput y\n{terms}{rules}"
    )


@pytest.mark.parametrize(
    ("labels", "places"),
    [
        (("Male", "Éa"), {"MALE": 0, " male ": 0, "Éa": 1, "ÉA": 1, "males": math.nan}),
        (("Aa", "aa"), {"Aa": 0, "aa": 1, "AA": math.nan}),
        (("1", "2.0"), {"1.0": 0, "2": 1, "3": math.nan}),
    ],
)
def test_categories_match_as_in_python(score, labels, places):
    model, rows = numbered(*labels), [[cell] for cell in places]
    expected = pytest.approx(list(places.values()), nan_ok=True)
    assert [place for (place,) in score(model, rows)] == expected
    assert fuzzcompile.compile(model).predict_batch(rows) == expected


@pytest.mark.parametrize(
    ("labels", "cell"), [(("FALSE", "TRUE"), "TRUE"), (("1", "2"), "CAST(2 AS DOUBLE)")]
)
@pytest.mark.parametrize("engine", [duckdb, sqlite3])
def test_a_typed_column_of_categories_beside_the_true_answers(engine, labels, cell):
    dialect = engine.__name__.removesuffix("3")
    query = fuzzcompile.emit(numbered(*labels), "sql", dialect=dialect, output_suffix="_fit")
    with closing(engine.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE inputs AS SELECT {cell} AS c, 7 AS y")
        assert database.execute(f"SELECT y, y_fit FROM ({query})").fetchall() == [(7, 1)]


@pytest.mark.parametrize(
    "formulas",
    [
        ["a / b", "log(a)", "sqrt(a)", "a ^ b", "exp(a * 400)", "fmod(min(a, 7), b)", "log1p(a)"],
        ["asin(a)", "acosh(a)", "atanh(a)", "round(a)", "(a < b) / ((b < 9) + 1)", "log10(a)"],
        [
            "min(1 / a - 1 / b, 3)",
            "sin(1 / a)",
            "a * a * a * a * b",
            "sqrt(a) != b",
            "cosh(a * 400)",
        ],
    ],
    ids=["arithmetic", "domains", "infinities"],
)
def test_no_formula_makes_an_engine_raise(formulas, score):
    outputs = "\n".join(
        f"output y{n}\n f = {formula}\nif a is on then y{n} is f"
        for n, formula in enumerate(formulas)
    )
    model = fuzzcompile.parse(
        f"model m\ninput a\n on = points((0, 1), (1, 1))\ninput b\n on = ramp(0, 1)\n{outputs}"
    )
    rows = list(itertools.product([-2.5, -1.0, 0.0, 1e-90, 1.0, 2.5, 1e90], [-2.0, 0.0, 0.75]))
    predict = fuzzcompile.compile(model).predict
    for row, got in zip(rows, score(model, rows), strict=True):
        assert got == pytest.approx(predict(*row), nan_ok=True), row


def test_faint_strengths_do_not_underflow(score):
    model = three_sets(PARTITION, "centroid", "product", "probabilistic_sum")
    assert_matches(score, model, [(1e-99, 1e-99), (0.0, 1e-90), (0.5, 1e-80)])


@pytest.mark.parametrize("defuzzifier", ["mean", "smallest", "largest"])
@pytest.mark.parametrize("aggregation", ["sum", "probabilistic_sum"])
def test_maxima_of_scaled_sets(defuzzifier, aggregation):
    for terms in (PARTITION, TANGLE):
        model = three_sets(terms, f"{defuzzifier}_of_maxima", "product", aggregation)
        assert_matches(partial(run, dialect="sqlite"), model, [*ROWS, (0.0, 0.4), (1.0, 1.0)])


@pytest.mark.slow
@pytest.mark.parametrize(
    "way",
    [
        (CURVES, "centroid", "min", "max"),
        (CURVES, "centroid", "product", "max"),
        (TANGLE, "centroid", "min", "bounded_sum"),
        (PARTITION, "bisector", "min", "max"),
    ],
    ids=["arrays", "nodes", "bounded", "bisector"],
)
def test_ways_that_read_constant_tables(way, score):
    assert_matches(score, three_sets(*way), ROWS)


def test_names_and_labels_stay_text(score):
    model = fuzzcompile.parse(r"""
        model "*/ -- ${x}"
        input "a\"; DROP TABLE inputs; --" in {"it's", "back\\", "x, WHEN {0}"}
        input source_row in 0..1
            "select" = ramp(0, 1)
        output "from`" in {"'); --", "\\'"}
        if "a\"; DROP TABLE inputs; --" is "it's" then "from`" is "'); --"
        if "a\"; DROP TABLE inputs; --" is "back\\" and source_row is "select" then "from`" is "\\'"
    """)
    rows = [("it's", 1.0), ("back\\", 1.0), ("x, WHEN {0}", 1.0)]
    assert score(model, rows) == [("'); --",), ("\\'",), (None,)]


def test_spark_quotes_in_its_own_way():
    assert SPARK.name("a`b") == "`a``b`"
    assert SPARK.string("it's \\ ${x}") == r"'it\'s \\ \u0024{x}'"


def test_the_tables_own_columns_and_repeated_rows_are_kept(dialect, request):
    setup = """CREATE TABLE stage_1 (tip TEXT, food INTEGER, tip_2 TEXT, service NUMERIC(3, 1));
        INSERT INTO stage_1 VALUES ('x', 5, 'y', 5.0), ('x', 5, 'y', 5.0);
        CREATE VIEW "my.meals" AS SELECT * FROM stage_1"""
    for table in ("stage_1", '"my.meals"'):
        query = fuzzcompile.emit(TIPPER, "sql", dialect=dialect, table=table)
        if dialect == "postgresql":
            rows = request.getfixturevalue("server")(setup, query)
        else:
            with closing((duckdb if dialect == "duckdb" else sqlite3).connect(":memory:")) as db:
                for statement in setup.split(";"):
                    db.execute(statement)
                rows = db.execute(query).fetchall()
        assert rows == [("x", 5, "y", 5, pytest.approx(38 / 3))] * 2


def test_sqlite_reads_text_that_is_no_number_as_missing():
    tips = run(TIPPER, [("", 5.0), ("good", 5.0)], "sqlite")
    assert [math.isnan(tip) for (tip,) in tips] == [True, True]


@pytest.mark.parametrize("analysed", [False, True])
def test_sqlites_work_grows_linearly_with_the_rows(analysed):
    def instructions(count):
        ticks = []
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE TABLE inputs (service REAL, food REAL)")
            db.executemany("INSERT INTO inputs VALUES (?, 5)", [(n / 400,) for n in range(count)])
            if analysed:
                db.execute("ANALYZE")
            db.set_progress_handler(lambda: ticks.append(1), 1000)
            db.execute(fuzzcompile.emit(TIPPER, "sql", dialect="sqlite")).fetchall()
        return len(ticks)

    assert instructions(2000) < 5 * instructions(500)


def test_refusals_name_their_cause(monkeypatch):
    clash = fuzzcompile.parse(
        "model m\ninput x in 0..1\n on = ramp(0, 1)\noutput X\n one = 1\nif x is on then X is one"
    )
    assert 'AS "X"' in fuzzcompile.emit(clash, "sql", dialect="postgresql")
    for model, options, cause in [
        (clash, {}, "`x` and `X` for the same column"),
        (three_sets(CURVES, "bisector", "min", "max"), {}, "`bisector` of `y`"),
        (TIPPER, {"dialect": "postgres"}, "did you mean `postgresql`"),
        (TIPPER, {"table": "shop."}, "not a table's name"),
    ]:
        with pytest.raises(FuzzError, match=cause):
            fuzzcompile.emit(model, "sql", **options)
    for limit, cause in (("most_columns", "columns at once"), ("most_stages", "stages")):
        monkeypatch.setitem(DIALECTS, "spark", dataclasses.replace(SPARK, **{limit: 1}))
        with pytest.raises(FuzzError, match=f"{cause}, and the limit is 1"):
            fuzzcompile.emit(TIPPER, "sql", dialect="spark")
    monkeypatch.setattr(sql, "MACHINE", dataclasses.replace(sql.MACHINE, unroll_limit=20))
    with pytest.raises(FuzzError, match="limit of 20 steps"):
        fuzzcompile.emit(TIPPER, "sql")


def test_the_example_query(tmp_path):
    built = tmp_path / "scored.sql"
    arguments = ["build", str(EXAMPLES / "tipper.fuzz"), "--table", "meals", "-o", str(built)]
    assert CliRunner().invoke(main, [*arguments, "--target", "sql"]).exit_code == 0
    with duckdb.connect() as db:
        db.read_csv(str(EXAMPLES / "meals.csv")).create("meals")
        db.execute(f"CREATE VIEW scored AS\n{built.read_text('utf-8')}")
        rows = db.execute((EXAMPLES / "tips.sql").read_text("utf-8")).fetchall()
    # 19.85776% of 80; and 38/3% of 120 with 13/3% of 30.
    assert rows == [("A", 1, 15.89), ("B", 2, 16.5)]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 24))]
)
def test_random_models(seed):
    model = random_model(seed, selective=seed % 5 == 4)
    try:
        assert_matches(run, model, probe_rows(model, seed, 8))
    except FuzzError as refusal:
        # Only what the other targets must walk along, step by step, may be refused.
        assert "needs a loop" in str(refusal)
        assert "walk along the set" in fuzzcompile.emit(model)


def test_many_rules_under_a_probabilistic_sum_need_few_stages():
    model = three_sets(PARTITION, "centroid", "product", "probabilistic_sum")
    block = dataclasses.replace(model.blocks[0], rules=model.blocks[0].rules * 100)
    model = dataclasses.replace(model, blocks=(block,))
    assert fuzzcompile.emit(model, "sql").count("MATERIALIZED") < 30


def test_a_large_grid_is_read_from_an_array(score):
    terms = "\n".join(f"t{n} = triangle({n - 1}, {n}, {n + 1})" for n in range(8))
    rules = "\n".join(
        f"if a is t{a} and b is t{b} and c is t{c} then y is t{(a + b * c) % 8}"
        for a, b, c in itertools.product(range(8), repeat=3)
    )
    inputs = "\n".join(f"input {name} in 0..7\n{terms}" for name in "abc")
    model = fuzzcompile.parse(f"model m\n{inputs}\noutput y in 0..7\n{terms}\n{rules}")
    assert "stage_constants" in fuzzcompile.emit(model, "sql")
    assert_matches(score, model, [(0.3, 6.6, 4.5), (7.0, 3.2, 0.0)])


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_real_files_give_other_engines_results():
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        # The Tsukamoto files' expected values are running averages over all the rows before.
        entries = [e for e in csv.DictReader(file) if e["oracle"] and e["kind"] != "tsukamoto"]
    assert entries
    for entry in entries:
        path, count = CORPUS / entry["file"], int(entry["n_inputs"])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = fuzzcompile.load(path)
        lines = path.with_suffix(".expected.csv").read_text("utf-8").splitlines()[1:]
        rows = [line.split(",") for line in lines]
        answers = run(model, [[float(cell) for cell in row[:count]] for row in rows])
        for row, got in zip(rows, answers, strict=True):
            for value, cell, width in zip(
                got, row[count:], entry["widths"].split(";"), strict=True
            ):
                allowed = float(entry["tolerance"]) * float(width)
                assert not cell or abs(value - float(cell)) <= allowed, path.name

"""Sizes at and past the limits, long products, overflow, and ranges far from 0..1."""

import math
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import xlsxwriter
from click.testing import CliRunner

import fuzzcompile
from fuzzcompile import FuzzError, dumps, limits, parse
from fuzzcompile.cli import main
from fuzzcompile.codegen.names import Names
from fuzzcompile.diagnostics import Source
from fuzzcompile.formats.census import require_within_limits
from fuzzcompile.model import terms
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.formulas import evaluate
from fuzzcompile.model.validate import validate
from fuzzcompile.tables import read_table, sheet_sizes, workbook
from fuzzcompile.verification import c, js, python, sql

HEAD = "input x in 0..1: a, b\noutput y in 0..1: a, b\n"
FORMATS = ["fuzz", "fll", "fis", "fcl", "xml"]
COUNTED = {"RULES": 100, "CLAUSES": 300, "VARIABLES": 51, "TERMS": 102}
COUNTED_MODEL = parse(
    "".join(f"input x{n} in 0..1: a, b\n" for n in range(50))
    + "output y in 0..1: a, b\n"
    + "".join(
        f"if x{n // 2} is a and x{(n // 2 + 1 + n % 2) % 50} is b then y is a\n" for n in range(100)
    )
)


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def lower(monkeypatch, name, most):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))


@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
@pytest.mark.parametrize("format", FORMATS)
def test_counting_before_parsing_never_overstates_and_is_near(format, monkeypatch):
    source = Source("m", dumps(COUNTED_MODEL, format))
    lower(monkeypatch, "NAME_LENGTH", 100)
    for name, count in COUNTED.items():
        lower(monkeypatch, name, count)
    require_within_limits(source, format)
    for name, count in COUNTED.items():
        if (name, format) != ("CLAUSES", "xml"):  # there the limit on elements comes first
            lower(monkeypatch, name, count // 3)
            with pytest.raises(FuzzError, match=getattr(limits, name).what):
                require_within_limits(source, format)
            lower(monkeypatch, name, count)


@pytest.mark.parametrize(("name", "count"), COUNTED.items())
def test_a_model_may_reach_a_limit_but_not_pass_it(name, count, monkeypatch):
    lower(monkeypatch, name, count)
    assert not validate(COUNTED_MODEL)
    lower(monkeypatch, name, count - 1)
    assert [found.message for found in validate(COUNTED_MODEL)] == [getattr(limits, name).passed()]


def test_comments_count_for_nothing():
    assert parse(HEAD + "# " + "(" * 30_000 + "n" * 30_000) == parse(HEAD)


def test_a_flood_of_mistakes_ends_the_reading():
    with pytest.raises(FuzzError) as raised:
        parse("Engine: e\n" + "junk\n" * 5000, "fll")
    assert len(raised.value.diagnostics) == limits.MAX_MISTAKES + 1


@pytest.mark.parametrize(
    ("format", "head", "unit", "cause"),
    [
        ("fcl", "", "lorem ipsum;\n", "in one section"),
        ("fcl", "FUNCTION_BLOCK f VAR_INPUT ", "lorem ", "in one section"),
        ("xml", "<html>", "<p/>", "no place for this `html`"),
        ("xml", "<fuzzySystem>", "<clause/>", "no place for this `clause`"),
        ("xml", "<fuzzySystem>", "<type2Base/><anYa/>", "AnYa data clouds are not supported"),
        ("xml", "<fuzzySystem>", "lorem\n" * 60, "in one name"),
    ],
)
def test_junk_is_not_read_to_its_end(format, head, unit, cause, monkeypatch):
    monkeypatch.setattr(
        "fuzzcompile.formats.fcl.sections.SECTION_WORDS", limits.SECTION_WORDS._replace(most=50)
    )
    monkeypatch.setattr("fuzzcompile.formats.fml.tree.MAX_FOREIGN_ELEMENTS", 50)
    with pytest.raises(FuzzError, match=cause):
        parse(
            head + unit * 100 + "(* <", format
        )  # at its end, either reader would say another thing


def test_rules_without_semicolons_are_not_one_statement(monkeypatch):
    lower(monkeypatch, "NAME_LENGTH", 100)
    lower(monkeypatch, "STATEMENT_WORDS", 50)
    require_within_limits(Source("m", "RULE 1 : if x is a then y is a\n" * 100), "fcl")
    with pytest.raises(FuzzError, match="in one statement"):
        require_within_limits(Source("m", "RULE 1 : if " + "x is a and " * 100), "fcl")


def test_too_many_sets_are_refused_before_compiling():
    model = parse(HEAD + "output z in 0..1: " + ", ".join(f"t{n}" for n in range(5001)))
    with pytest.raises(FuzzError, match="5,000 sets in one output"):
        fuzzcompile.emit(model)


def test_too_many_samples_are_refused_before_compiling():
    terms = ", ".join(f"t{n}" for n in range(201))
    model = parse(
        f"using sampling = matlab(100000)\ninput x in 0..1: a, b\noutput y in 0..1: {terms}"
    )
    with pytest.raises(FuzzError, match="20,000,000 numbers"):
        fuzzcompile.emit(model)


def book_with_far_cell(path, corner, value="stray"):
    with xlsxwriter.Workbook(path) as book:
        for title in ("Far & wide", "Data"):
            book.add_worksheet(title).write_column(0, 0, ["x", 1])
        book.worksheets()[0].write(corner, value, book.add_format({"bold": True}))
    return path


@pytest.mark.parametrize("corner", ["XFD1300", "XFD6000"])
def test_a_sheet_is_measured_before_it_is_loaded(corner, tmp_path, monkeypatch):
    path = book_with_far_cell(tmp_path / "t.xlsx", corner)
    monkeypatch.setattr(sheet_sizes, "_BLOCK_BYTES", 7)
    assert sheet_sizes.oversized_sheets(path, "t") == {"Far & wide"}
    monkeypatch.setattr(workbook.CalamineWorkbook, "get_sheet_by_name", None)
    with pytest.raises(FuzzError, match="spans more than"):
        read_table(path, sheet="Far & wide")


def test_a_far_cell_on_another_sheet_or_with_only_a_style_does_no_harm(tmp_path):
    filled = book_with_far_cell(tmp_path / "t.xlsx", "XFD2000")
    styled = book_with_far_cell(tmp_path / "u.xlsx", "XFD2000", None)
    for path, sheet in ((filled, "Data"), (filled, None), (styled, "Far & wide")):
        assert list(read_table(path, sheet=sheet).columns["x"]) == [1]


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_sizes, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(FuzzError, match="unpacks to"):
        read_table(book_with_far_cell(tmp_path / "t.xlsx", "B2"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("suffix", "head", "unit", "cause"),
    [
        ("fuzz", HEAD, "if x is a then y is a\n", "limit of 250,000 rules"),
        ("fuzz", HEAD + "t = 1", " + xxxxxx", "in one statement"),
        ("fuzz", "input ", "n", "in one name"),
        ("fuzz", HEAD + "t = ", "(", "12,000,000 words and symbols"),
        ("fcl", "", "lorem ipsum_dolor sit_amet;\n", "in one section"),
        ("xml", "<fuzzySystem>", '<fuzzyTerm name="a"/>', "limit of 300,000 terms"),
    ],
)
def test_a_huge_file_is_refused_within_2_gb(suffix, head, unit, cause, tmp_path):
    import resource

    path = tmp_path / f"m.{suffix}"
    path.write_text(head + unit * ((limits.MAX_FILE_BYTES - 100) // len(unit)))
    done = subprocess.run(
        [sys.executable, "-m", "fuzzcompile", "check", path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    path.unlink()
    assert done.returncode == 1 and cause in done.stderr


def with_formula(formula, ends="0..2"):
    return f"input x in {ends}: a, b\noutput y\n  f = {formula}\nif x is b then y is f\n"


@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
@pytest.mark.parametrize("format", ["fuzz", "fll", "fcl"])
def test_a_long_product_is_not_nesting(format):
    steps = [("/" if n * n % 7 < 2 else "*", 1 + n / 1000) for n in range(300)]
    text = "v" + "".join(f" {operator} {factor}" for operator, factor in steps)
    source = dumps(parse(with_formula("x * x * 123").replace("x", "v")), format)
    model = parse(source.replace("v * v * 123", text), format)
    wanted = 1.5 * math.prod(f if operator == "*" else 1 / f for operator, f in steps)
    expression = model.outputs[0].terms[0].definition.expression
    assert evaluate(ARRAYS, expression, {"v": 1.5}) == pytest.approx(wanted, rel=1e-12)
    assert parse(dumps(model)).outputs == model.outputs


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("exp(1000 * x)", "overflows, and is not finite at x = 2"),
        ("exp(1000 * x) - exp(999 * x)", "overflows, and is not finite at x = 2"),
        ("1e308 * 10", "is not a finite number"),
        ("1 / (1 + exp(1000 * x))", None),
        ("1 / x", None),
    ],
)
def test_overflow_is_told(formula, said, tmp_path):
    (path := tmp_path / "m.fuzz").write_text(with_formula(formula))
    checked, ran = cli("check", path).stderr, cli("run", path, "x=2").stderr
    assert f"the formula `f` {said}" in checked if said else "the formula" not in checked
    assert ("overflows or is undefined" in ran) == bool(said)


def test_a_shape_of_many_points_is_searched_to_the_same_heights(monkeypatch):
    random = np.random.default_rng(0)
    places = np.sort(random.integers(0, 150, 200)) / 7  # with vertical edges
    points = list(zip(places.tolist(), (random.integers(0, 4, 200) / 3).tolist(), strict=True))
    x = np.r_[places, random.uniform(-1, 23, 500), np.nan]
    searched = terms.polyline(ARRAYS, points, x)
    monkeypatch.setattr(terms, "_MOST_TRIED", 1000)
    assert searched == pytest.approx(terms.polyline(ARRAYS, points, x), abs=2e-16)


def test_thousands_of_equal_names_stay_distinct_and_are_used_again():
    names = Names(["t40"])
    first = {names.take("", "real", 0, 5) for _ in range(3000)}
    assert len(first) == 3000 and "t40" not in first
    assert {names.take("", "real", 5, 9) for _ in range(3000)} == first


def moved(low, width, using="", weight=0.75):
    def at(*shares):
        return ", ".join(repr(low + width * share) for share in shares)

    terms = f"a = triangle({at(0, 0, 0.5)})\nb = trapezoid({at(0.125, 0.375, 0.5, 0.875)})\n"
    terms += (
        f"c = gaussian({at(1)}, {width / 4})\n" if "sum" in using else f"c = ramp({at(0.5, 1)})\n"
    )
    return (
        f"{using}\ninput x in {at(0)}..{at(1)}\n{terms}output y in {at(0)}..{at(1)}\n{terms}"
        f"if x is a then y is a\nif x is b then y is b with {weight}\nif x is c then y is c\n"
    )


SUMMED, BISECTED = "using aggregation = sum", "using defuzzifier = bisector"
RUNNERS = {
    "python": python.run_batch,
    "numpy": partial(python.run_batch, target="numpy"),
    "numba": partial(python.run_batch, target="numba"),
    "js": js.run,
    "c": c.run,
    "sqlite": partial(sql.run, dialect="sqlite"),
    "duckdb": partial(sql.run, dialect="duckdb"),
}


def slow(target, using, tool=None):
    absent = pytest.mark.skipif(bool(tool) and not shutil.which(tool), reason=f"needs {tool}")
    return pytest.param(target, using, marks=[pytest.mark.slow, absent])


@pytest.mark.parametrize(
    ("target", "using"),
    [
        *(("python", using) for using in ("", SUMMED, BISECTED)),
        *(slow(target, "") for target in ("numpy", "numba", "duckdb")),
        *(slow("js", using, "node") for using in ("", SUMMED, BISECTED)),
        *(slow("c", using, "cc") for using in ("", SUMMED, BISECTED)),
        *(slow("sqlite", using) for using in ("", SUMMED)),
    ],
)
def test_a_moved_range_gives_the_moved_answers(target, using):
    shares = np.arange(33)[:, None] / 32
    wanted = np.array(python.run(parse(moved(0, 1, using)), shares.tolist()))
    for low, width in ((1e-9, 1e-9), (1e9, 1)):
        answers = RUNNERS[target](parse(moved(low, width, using)), (low + width * shares).tolist())
        slack = (1e-5 if using == SUMMED else 1e-9) + 2 * math.ulp(low) / width
        assert (np.array(answers) - low) / width == pytest.approx(wanted, abs=slack)


def test_a_far_range_is_shown_with_its_digits(tmp_path):
    (path := tmp_path / "m.fuzz").write_text(moved(1e9, 1))
    (other := tmp_path / "n.fuzz").write_text(moved(1e9, 1, weight=0.25))
    wanted = fuzzcompile.compile(parse(moved(0, 1))).predict(0.25)
    shown = cli("run", path, "x=1000000000.25", "--explain").stdout
    assert float(shown.split()[2]) - 1e9 == pytest.approx(wanted, abs=1e-6)
    assert f"Why y is {1e9 + wanted:.3f}" in shown
    assert " becomes 1000000000." in cli("diff", path, other, "--proof-seconds", "0").stdout
    assert parse(cli("convert", path).stdout) == fuzzcompile.load(path)


@pytest.mark.parametrize(("wanted", "errors"), [("1000000000.2500", 0), ("1000000000.2505", 1)])
def test_an_expect_line_far_from_0_holds_to_its_digits(wanted, errors):
    text = with_formula("1e9 + x") + f"expect x = 0.25 -> y = {wanted}"
    assert sum(found.severity == "error" for found in fuzzcompile.check(parse(text))) == errors


def test_an_assumed_encoding_is_told_and_fmt_keeps_the_bytes(tmp_path):
    (path := tmp_path / "m.fuzz").write_bytes(f"# цена\n{HEAD}always   y is a\n".encode("cp1251"))
    assert "read as Windows-1252" in cli("list", path).stderr
    assert not cli("list", path, "--encoding", "cp1251").stderr
    assert cli("fmt", path).exit_code == 0
    assert path.read_bytes().decode("cp1251") == f"# цена\n{HEAD}always y is a\n"

"""One untidy sheet gives the same model and the same answers, whichever way it is read."""

import csv
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import fuzzcompile
from fuzzcompile import FuzzError
from fuzzcompile.comparison.measure import measure
from fuzzcompile.estimators import FuzzyRegressor
from fuzzcompile.learning.prepare import prepare
from fuzzcompile.scoring import score_table
from fuzzcompile.tables import read_table
from fuzzcompile.tables.frames import columns_of

SOILS = ["clay", "sand", "clay", "sand", "CLAY", " Sand "] * 5
YIELDS = [1.0, 5.0] * 15
WEIGHED = """model m
input mass in 0..20 unit "kg": light, heavy
output y
    none = 0
    all = 1
if mass is light then y is none
if mass is heavy then y is all
"""


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        path = tmp_path / "t.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return save


@pytest.mark.parametrize(
    ("form", "unit", "offset"),
    [
        ("{},5 %", "%", 0.5),
        ("{}.25kg", "kg", 0.25),
        ("{},5\xa0°C", "°C", 0.5),
        ("$1,0{}.50", "$", 1000.5),
        ("1.0{},00 €", "€", 1000),
    ],
)
def test_cells_with_one_unit_are_numbers(saved, form, unit, offset):
    table = read_table(saved("a;b", "n.a.;x", *(f"{form.format(n)};x" for n in range(10, 22))))
    np.testing.assert_array_equal(table.columns["a"], [np.nan, *(np.arange(10, 22) + offset)])
    assert table.units == {"a": unit}


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([f"{n} kg" for n in range(12)] + ["500 g"], "write `500 g` in `kg`"),
        ([f"{n} kg" for n in range(12)] + ["heavy"], "write `heavy` in `kg`"),
        (["2 doors", "4 doors"] * 6, "take the unit off"),
        ([f"1,2{n} kg" for n in range(10, 22)], "see --decimal"),
    ],
)
def test_mixed_few_or_unclear_measurements_stay_text_and_say_so(saved, cells, said):
    table = read_table(saved("a;b", *(f"{cell};x" for cell in cells)))
    assert table.columns["a"].tolist() == cells
    assert said in " ".join(table.notes)


def test_a_learned_model_keeps_the_units(saved):
    path = saved("mass;cost", *(f"{n},5 kg;{3 * n} €" for n in range(20)))
    with pytest.warns(fuzzcompile.FuzzWarning, match="is read as numbers"):
        model = fuzzcompile.learn(path, "cost")
    assert {name: v.unit for name, v in model.variables.items()} == {"mass": "kg", "cost": "€"}
    assert fuzzcompile.compile(model).predict(10.5) == pytest.approx(30, abs=0.5)


def test_cells_may_name_the_unit_of_the_model_and_no_other(saved, tmp_path):
    model, out = fuzzcompile.parse(WEIGHED), tmp_path / "out.csv"
    score_table(model, saved("mass,n", "5 kg,1", "15,2"), out)
    answers = [float(row["y"]) for row in csv.DictReader(out.read_text("utf-8").splitlines())]
    assert answers == pytest.approx([0.25, 0.75])
    grams = saved("mass,y", *(f"{n} g,1" for n in range(12)))
    for use in (
        lambda: score_table(model, grams, out),
        lambda: fuzzcompile.learn(grams, "y", start=model),
        lambda: measure(model, model, rows=grams),
    ):
        with pytest.raises(FuzzError, match="in `g`, but the model's unit is `kg`"):
            use()


@pytest.mark.parametrize(("cell", "suspect"), [("0.15", True), ("15", False)])
def test_fractions_for_an_input_in_percent_are_pointed_out(saved, tmp_path, cell, suspect):
    model = fuzzcompile.parse(WEIGHED.replace('"kg"', '"%"'))
    summary = score_table(model, saved("mass", "0.5", cell), tmp_path / "out.csv")
    assert any("no value is above 1" in note for note in summary.notes) == suspect


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%Y-%m-%d 00:00:00"])
def test_dates_that_repeat_are_no_categories(form):
    days = [(date(2024, 1, 1) + timedelta(n % 12)).strftime(form) for n in range(30)]
    columns = columns_of({"day": days, "soil": SOILS, "y": YIELDS})
    assert [v.name for v in prepare(columns, "y").inputs] == ["soil"]
    assert [v.name for v in prepare(columns, "y", keep=["day"]).inputs] == ["day", "soil"]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_letter_case_in_a_frame_makes_no_new_category(kind):
    frame = kind({"soil": SOILS, "y": YIELDS})
    with pytest.warns(fuzzcompile.FuzzWarning, match="`CLAY` is `clay`"):
        learned = fuzzcompile.learn(frame, "y", task="numbers")
    for model in (learned, FuzzyRegressor().fit(frame[["soil"]], YIELDS).model_):
        assert model.inputs[0].categories == ("clay", "sand")
        answers = fuzzcompile.compile(model, "numpy").predict_batch(frame)
        assert answers == pytest.approx(YIELDS, abs=0.1)


def answers(model, table, folder):
    summary = score_table(model, table, folder / "out.csv")
    return pd.read_csv(folder / "out.csv").iloc[:, -1].tolist(), " ".join(summary.notes)


@pytest.mark.parametrize("unit", ["", " kg"])
@pytest.mark.parametrize("marker", ["#DIV/0!", "#NAME?", "#¡VALOR!", "Err:502", "-", "\u2013"])
def test_errors_and_dashes_among_numbers_are_gaps_with_a_note(saved, tmp_path, marker, unit):
    path = saved("mass,n", f" {marker} ,1", *(f"{n}{unit},1" for n in range(12)))
    table, note = read_table(path), f"in `mass`, `{marker}` counts as a gap"
    np.testing.assert_array_equal(table.columns["mass"], [np.nan, *range(12)])
    assert note in table.notes
    values, notes = answers(fuzzcompile.parse(WEIGHED), path, tmp_path)
    assert values[:3] == pytest.approx([np.nan, 0, 0.05], nan_ok=True)
    assert note in notes


@pytest.mark.parametrize("cells", [["-", "+", "-"], ["-", "-"], ["#1!", "#why?", "#TOP"]])
def test_dashes_and_hashes_among_text_are_categories(saved, cells):
    table = read_table(saved("a,b", *(f"{cell},1" for cell in cells)))
    assert (table.columns["a"].tolist(), table.notes) == (cells, [])


def formatted(folder, code, values):
    """The table starts at B2 of the second sheet, and `y` is each value's place."""
    with xlsxwriter.Workbook(path := folder / "t.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Data")
        sheet.write_row("B2", ["mass", "y"])
        sheet.write_column("B3", values, book.add_format({"num_format": code}))
        sheet.write_column("C3", range(len(values)))
    return path


@pytest.mark.parametrize(
    ("code", "scales"),
    [(9, True), (10, True), ("0.0\\ %", True), ('0.0"%"', False), ("0.0\\%", False), ("0", False)],
)
def test_only_a_format_that_scales_makes_a_percentage(tmp_path, code, scales):
    table = read_table(formatted(tmp_path, code, [0.07, -0.01234, None, 1]))
    expected = [7, -1.234, np.nan, 100] if scales else [0.07, -0.01234, np.nan, 1]
    np.testing.assert_array_equal(table.columns["mass"], expected)
    assert table.units == ({"mass": "%"} if scales else {})


@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
def test_percentages_give_the_model_and_answers_of_their_csv_export(saved, tmp_path):
    book = formatted(tmp_path, "0.0%", [(10 * n + 7) / 1000 for n in range(20)])
    export = saved("mass,y", *(f"{n}.7%,{n}" for n in range(20)))
    model = fuzzcompile.learn(book, "y")
    assert model == fuzzcompile.learn(export, "y")
    for table in (book, export):
        assert answers(model, table, tmp_path)[0] == pytest.approx(range(20), abs=0.1)
        score_table(model, table, tmp_path / "out.parquet")
        assert pl.read_parquet(tmp_path / "out.parquet")["mass"][:2].to_list() == [0.7, 1.7]


def test_a_model_that_is_not_in_percent_gets_the_fraction_and_a_note(tmp_path):
    text = WEIGHED.replace('0..20 unit "kg"', "0..1")
    model, book = fuzzcompile.parse(text), formatted(tmp_path, 9, [0.25, 0.177])
    values, notes = answers(model, book, tmp_path)
    assert values == pytest.approx([0.25, 0.177]) and "50% is read as 0.5" in notes
    found = measure(model, fuzzcompile.parse(text.replace("all = 1", "all = 2")), rows=book)
    assert found.changes[0].largest == pytest.approx(0.25)
    assert "50% is read as 0.5" in " ".join(found.notes)

import csv
import io
import random
from datetime import date

import duckdb
import numpy as np
import pytest
import xlsxwriter

from fuzzcompile import FuzzError
from fuzzcompile.tables import cells, delimited, open_table, parquet, read_table, workbook

CLEAN = "kind,bill length,mass\nCafé,39.5,3750\nb,,3800\nb,40.125,12000\n"
GERMAN = "kind;bill length;mass\nCafé;39,5;3750\nb;;3800\nb;40,125;12000\n"
EXPECTED = {
    "kind": ["Café", "b", "b"],
    "bill length": [39.5, None, 40.125],
    "mass": [3750, 3800, 12000],
}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="t.csv"):
    with open(name, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return name


def plain(table):
    return {
        name: [None if value != value else value for value in values.tolist()]
        for name, values in table.columns.items()
    }


def refusal(content, **options):
    with pytest.raises(FuzzError) as caught:
        read_table(saved(content), **options)
    return str(caught.value)


SAVINGS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "separate accent": CLEAN.replace("é", "e\u0301"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", ", ").replace(" 39.5", ' "39.5"'),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.replace("39.5", '"39,5"').replace("40.125", '"40,125"'),
    "thousands points": GERMAN.replace("3750", "3.750").replace("12000", "12.000"),
    "thousands commas": CLEAN.replace("3750", '"3,750"'),
    "thousands spaces": GERMAN.replace("12000", "12\u202f000"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "title": "Penguins, 2024\n\n" + CLEAN,
    "padded title": "Penguins;;\n;;\n" + GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "empty last column": CLEAN.replace("\n", ",\n"),
    "delimiter after rows only": CLEAN.replace("0\n", "0,\n"),
    "total": CLEAN + "Total,79.625,19550\n",
    **{f"gap {gap}": CLEAN.replace(",,", f",{gap},") for gap in ["NA", "n/a", "NaN", "NULL", "?"]},
}


@pytest.mark.parametrize("wanted", [(), ("Mass",)])
@pytest.mark.parametrize("way", SAVINGS)
def test_a_table_reads_alike_however_it_was_saved(way, wanted):
    assert plain(read_table(saved(SAVINGS[way]), wanted=wanted)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the table is empty"),
        (" \n,,\n", "the table is empty"),
        (b"\x1f\x8b\x08\0\0\0\0\0\x81\x8d", "not a text file"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"PAR1\x15 cut short", "cannot work through the table"),
        ("a,b\n1,2\n\n3,4\n5,4o\n", "row 5, column `b`: `4o` is not a number"),
        ('T\na,b\n"x\ny",2\n,\nz,4\nz,2024_01\n', "row 7, column `b`: `2024_01` is not a number"),
        ("a,b\n1,2\n3,4\n5,+-1\n", "row 4, column `b`: `+-1` is not a number"),
        ("a,b\n1,2\n3\n5,6\n", "row 3 has 1 cell, but the header has 2"),
        ("a,b\n1,2\n3,4,5\n5,6\n", "row 3 has 3 cells, but the header has 2"),
        ('a,b\n1,2\n3,"4\n5,6\n', "the quotes in row 3 do not pair up"),
        ('a,b\n1,"1,234"\n2,"5,678"\n', "row 2, column `b`: `1,234` could have a decimal mark"),
        ("a;b\n1;1.234\n2;5.678\n", "row 2, column `b`: `1.234` could have a decimal mark"),
        ("a\tb\n1,5\t1.234\n2,5\t5.678\n", "`1.234` could have a decimal mark"),
        ("a;b\n1;1,5\n2;2,5\n3;3.5\n", "row 4, column `b`: `3.5` does not fit the decimal mark"),
        ("b,a,b\n1,2,3\n", "columns 1 and 3 could both be `b`"),
    ],
)
def test_a_fault_is_named_with_its_place(content, message):
    assert message in refusal(content, wanted=["b"])


def test_limits_and_files_that_cannot_be_read():
    assert "row 2 is longer than the limit" in refusal("a,b\n1," + "x" * 5 * 2**20 + "\n")
    assert "more than 20,000 columns" in refusal("a," * 20_001)
    assert "there is no text encoding" in refusal(CLEAN, encoding="klingon")
    assert "Caf\ufffd` is not utf-8" in refusal(CLEAN.encode("cp1252"), encoding="utf-8")
    for path, cause in [("absent.csv", "no such file"), ("*.csv", "no such file"), (".", "folder")]:
        with pytest.raises(FuzzError, match=cause):
            read_table(path)


def test_options_settle_what_is_ambiguous():
    path = saved("a;b\n1;1.234\n")
    assert plain(read_table(path, decimal="."))["b"] == [1.234]
    assert plain(read_table(path, decimal=","))["b"] == [1234]
    assert plain(read_table(path, skip=["B"])) == {"a": [1]}
    assert plain(read_table(saved("a\nжд\n".encode("cp1251")), encoding="cp1251")) == {"a": ["жд"]}


def test_one_column_with_decimal_commas():
    assert plain(read_table(saved("x\n1,5\n2,25\n"), wanted=["x"])) == {"x": [1.5, 2.25]}


def test_an_accent_far_down_decides_the_encoding():
    text = "a,b\n" + "1,plain\n" * 20_000 + "2,Café\n"
    assert read_table(saved(text.encode("cp1252"))).columns["b"][-1] == "Café"


def test_a_wanted_name_among_the_values_does_not_move_the_header():
    assert plain(read_table(saved(CLEAN), wanted=["Café"])) == EXPECTED


def test_what_is_inferred_is_noted():
    text = "Survey\n,sex,doors,price,gene,gene\n0,male,2,$5,Aa,1\n1,Male,5more,$6,aa,2\n"
    table = read_table(saved(text + "2,male,5more,$7,AA,3\n3,NA,4,$8,aa,4\n"))
    assert plain(table) == {
        "column_1": [0, 1, 2, 3],
        "sex": ["male", "male", "male", None],
        "doors": ["2", "5more", "5more", "4"],
        "price": ["$5", "$6", "$7", "$8"],
        "gene": ["Aa", "aa", "AA", "aa"],
        "gene_2": [1, 2, 3, 4],
    }
    notes = "\n".join(table.notes)
    for part in ["`Survey`", "`Male` is `male`", "`NA`", "row 4 has `5more`", "`$5`", "`gene_2`"]:
        assert part in notes
    assert read_table(saved(CLEAN)).notes == []


def test_find():
    table = read_table(saved("Bill Length,x,X\n1,2,3\n"))
    assert [table.find(name) for name in ["bill_length", "x", "X"]] == ["Bill Length", "x", "X"]
    with pytest.raises(FuzzError, match="did you mean `Bill Length`"):
        table.find("bil length")


@pytest.mark.parametrize("seed", range(6))
def test_rows_survive_being_cut_into_pieces(seed, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 61)
    chance, text = random.Random(seed), io.StringIO()
    words = ["", "a", '"', ",", "\n", "\r\n", "é", "#", "\\", "x y"]
    rows = [[str(n), *("".join(chance.choices(words, k=3)) for _ in "bc")] for n in range(25)]
    end = ["\n", "\r\n", "\r"][seed % 3]
    csv.writer(text, lineterminator=end, quoting=csv.QUOTE_ALL).writerows([list("abc"), *rows[:12]])
    text.write(f'25,5" pipe,x{end}')
    csv.writer(text).writerows(rows[12:])
    rows.insert(12, ["25", '5" pipe', "x"])
    with open_table(saved(text.getvalue())) as table:
        pieces = list(table.map(lambda piece: [cells.texts(piece, place) for place in range(3)]))
    assert len(pieces) > 3
    assert [list(row) for piece in pieces for row in zip(*piece, strict=True)] == rows


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_stray_cell_in_a_later_piece_has_its_own_row(end, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 101)
    assert "row 202, column `b`" in refusal(("a,b\n" + "1,2\n" * 200 + "1,x\n").replace("\n", end))


def test_parquet_under_a_name_that_looks_like_a_pattern(monkeypatch, tmp_path):
    monkeypatch.setattr(parquet, "PIECE_CELLS", 8)
    query = "SELECT i AS file_row_number, 1.5 AS d, 'k' || i % 2 AS k, nullif(i, 1) AS n FROM"
    duckdb.execute(f"COPY ({query} range(5) t(i)) TO 'x.parquet'")
    duckdb.execute("COPY (SELECT 1 AS decoy) TO 'a1.parquet'")
    (tmp_path / "x.parquet").rename("a[1].parquet")
    assert plain(read_table("a[1].parquet")) == {
        "file_row_number": [0, 1, 2, 3, 4],
        "d": [1.5] * 5,
        "k": ["k0", "k1", "k0", "k1", "k0"],
        "n": [0, None, 2, 3, 4],
    }


def test_a_workbook(monkeypatch):
    monkeypatch.setattr(workbook, "PIECE_CELLS", 8)
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Cover").write_row(0, 0, ["About", "this"])
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "Penguins")
        sheet.write_row(3, 1, [*EXPECTED, "seen"])
        for row, values in zip([4, 6, 7], zip(*EXPECTED.values(), strict=True), strict=True):
            sheet.write_row(row, 1, [*values, date(2024, 1, 2)])
        bad = book.add_worksheet("Bad")
        bad.write_column(2, 0, ["x", 1, 2])
        bad.write_formula("A6", "=1/0", None, "#DIV/0!")
        bad.write("A7", "oops")
    expected = EXPECTED | {"seen": ["2024-01-02"] * 3}
    assert plain(read_table("t.xlsx", wanted=["mass"])) == expected
    assert plain(read_table("t.xlsx", sheet="data", decimal=",")) == expected
    for sheet, message in [("Bad", "row 7, column `x`: `oops`"), ("Dta", "did you mean `Data`")]:
        with pytest.raises(FuzzError, match=message):
            read_table("t.xlsx", sheet=sheet)


@pytest.mark.parametrize("corner", ["Z99", "XFD1048576"])
def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(corner, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 1000)
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write(corner, "stray")
    with pytest.raises(FuzzError, match="spans more than the limit"):
        read_table("t.xlsx")


def test_numbers_read_back_exactly():
    values = np.random.RandomState(0).standard_normal(500) * 10.0 ** np.arange(-250, 250)
    path = saved("x\n" + "\n".join(map(repr, values.tolist())))
    assert read_table(path).columns["x"].tolist() == values.tolist()

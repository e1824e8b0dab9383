"""The report and its plots, read as markup. `test_report_page.py` runs them in a browser."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from click.testing import CliRunner
from report_models import (
    BROKEN_LINE,
    EXAMPLES,
    MARKUP,
    PINHOLE,
    awkward_model,
    example,
    large_model,
)

import fuzzcompile
from fuzzcompile.bounding.reach import Reach
from fuzzcompile.cli import main
from fuzzcompile.model import Output
from fuzzcompile.reporting.axes import Axis
from fuzzcompile.reporting.filenames import file_names
from fuzzcompile.reporting.memberships import membership_plot
from fuzzcompile.reporting.ranges import range_words
from fuzzcompile.reporting.rendering import Figure

QUICK = 0.05


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += "" if self.cdata_elem in ("script", "style") else data


class Plot:
    """An SVG file, read back in the units of its axes."""

    def __init__(self, svg):
        self.root = ET.fromstring(str(svg))

    def find(self, name):
        return self.root.find(f".//*[@class='{name}']")

    def titled(self):
        return {e[0].text: e for e in self.root.iterfind(".//*[{*}title]")}

    def value(self, axis, at):
        low, high, start, end = map(float, self.find(axis).get("data-scale").split())
        return low + (float(at) - start) / (end - start) * (high - low)

    def points(self, element):
        pairs = re.findall(r"[ML]([-\d.]+) ([-\d.]+)", element.get("d"))
        return np.array([(self.value("across", x), self.value("up", y)) for x, y in pairs])

    def colour_at(self, across, down):
        """At shares of the map's width and height. None where the hatching shows."""
        sizes = re.search(r"scale\((\S+) (\S+)\)", self.find("cells").get("transform")).groups()
        column, row = int(across * 358 / float(sizes[0])), int(down * 270 / float(sizes[1]))
        for area in self.find("cells"):
            for x, y, length in re.findall(r"M(\d+) (\d+)h(\d+)", area.get("d")):
                if int(y) == row and 0 <= column - int(x) < int(length):
                    return area.get("fill")
        return None


def plots_of(model, folder, **options):
    html = fuzzcompile.report(model, plots=folder, **{"seconds": QUICK, **options})
    return Page(html), {path.stem: Plot(path.read_text("utf-8")) for path in folder.iterdir()}


def test_a_set_is_drawn_through_its_corners_with_upright_edges():
    model = fuzzcompile.parse(BROKEN_LINE.replace("ramp(6, 10)", "trapezoid(5, 5, 7, 9)"))
    plot = Plot(membership_plot(model.inputs[0], "x").svg)
    points = plot.points(plot.titled()["high"])
    corners = np.unique(points.round(2), axis=0).tolist()
    assert corners == [[0, 0], [5, 0], [5, 1], [7, 1], [9, 0], [10, 0]]


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [(0, 10, "0 2 4 6 8 10"), (-0.3, 0.3, "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"), (0, 1e-9, "0 2e-10")],
)
def test_ticks_are_round(low, high, labels):
    ticks = Axis("", low, high, 0, 358).ticks
    assert " ".join(tick.label for tick in ticks).startswith(labels)


def test_ticks_far_from_zero_stay_distinct():
    labels = [tick.label for tick in Axis("", 1e9, 1e9 + 1, 0, 358).ticks]
    assert len(set(labels)) == len(labels) > 1


def test_a_gap_of_one_point_is_marked_and_stated(tmp_path):
    page, plots = plots_of(fuzzcompile.parse(PINHOLE), tmp_path, seconds=0.3)
    plot = plots["response-tip"]
    assert plot.points(plot.find("point-gaps")).tolist() == [pytest.approx([2.5, 5], abs=0.01)]
    assert "No rule fires when service is 2.5 and food is 5." in page.text


def test_one_input_gives_a_line_and_a_default_does_not_hide_a_gap(tmp_path):
    plot = plots_of(fuzzcompile.parse(BROKEN_LINE), tmp_path)[1]["response-y"]
    x, y = plot.points(plot.find("line")).T
    assert np.interp([1, 3, 5, 8], x, y) == pytest.approx([1, 3, 1, 7], abs=0.03)
    assert [plot.colour_at(share, 0) for share in (0.39, 0.5, 0.61)] == ["#fff", None, "#fff"]


def test_a_pole_does_not_flatten_the_line(tmp_path):
    model = fuzzcompile.parse(BROKEN_LINE.replace("same = x", "same = 1 / x"))
    plot = plots_of(model, tmp_path)[1]["response-y"]
    x, y = plot.points(plot.find("line")).T
    assert np.interp([0.1, 8], x, y) == pytest.approx([10, 7], abs=1)


def test_classes_have_colours_and_data_gives_a_confusion_matrix(tmp_path):
    data = {
        "bill length": [35, 35, 35, 55],
        "flipper": [180, 180, 180, 180],
        "island": ["Dream"] * 4,
        "species": ["Adelie", "Adelie", "Gentoo", "Chinstrap"],
    }
    page, plots = plots_of(example("penguin"), tmp_path, data=data)
    counts = {title for title in plots["confusion-species"].titled() if ": 0" not in title}
    assert counts == {
        "Adelie taken for Adelie: 2 rows",
        "Gentoo taken for Adelie: 1 row",
        "Chinstrap taken for Chinstrap: 1 row",
    }
    assert "75.0% right" in page.text
    assert "then species is Adelie375%67%" in page.text  # rows, support and accuracy
    plot = plots["response-species"]  # on Dream, as in the first `expect` line
    adelie, chinstrap, _ = (key.get("fill") for key in plot.find("key").iterfind("{*}rect"))
    places = (0.1, 0.9), (0.9, 0.9), (0.1, 0.1)
    assert [plot.colour_at(*place) for place in places] == [adelie, chinstrap, None]


def test_residuals_keep_the_worst_row_and_the_table_stays_out(tmp_path):
    x = np.linspace(0.1234567, 3.9, 5000)
    truth = np.where(np.arange(5000) == 2500, x + 3, x)
    data = {"x": x, "y": truth, "customer": ["Private Person"] * 5000}
    html = fuzzcompile.report(
        fuzzcompile.parse(BROKEN_LINE), data=data, plots=tmp_path, seconds=QUICK
    )
    plot = Plot((tmp_path / "residuals-y.svg").read_text("utf-8"))
    errors = sorted(plot.value("up", dot.get("cy")) for dot in plot.root.iterfind(".//{*}circle"))
    assert errors == pytest.approx([0] * 1999 + [3], abs=0.01)
    assert "Private" not in html and "1234567" not in html


def test_a_second_model_adds_the_sets_before_and_after_and_their_graph(tmp_path):
    twins = "ramp(4, 0)\n    lowish = ramp(5, 0)"  # areas of 2 and 2.5, one inside the other
    before = fuzzcompile.parse(BROKEN_LINE.replace("ramp(4, 0)", twins))
    after = fuzzcompile.parse(BROKEN_LINE.replace("high", "renamed"))
    _, plots = plots_of(before, tmp_path, simplified=after)
    old, new, graph = (plots[f"{kind}-x"].titled() for kind in ("before", "after", "similarity"))
    assert (list(old), list(new)) == (["low", "lowish", "high"], ["low", "renamed"])
    assert old["high"].get("stroke") == new["renamed"].get("stroke")
    assert [title for title in graph if " and " in title] == ["low and lowish: 0.80"]
    assert [name for name in old if graph[name].get("fill") == "#fff"] == ["lowish"]


def test_proved_limits_are_rounded_outwards():
    reach = Reach("y", (1.23456, 8.76544), (1.23449, 8.76551))
    assert range_words(Output("y"), reach) == [
        "Answers from 1.235 to 8.765 were found.",
        "Proved: it is never below 1.234 or above 8.766.",
    ]
    classes = Reach("c", classes=("a",), possible_classes=("a", "b"))
    assert range_words(Output("c", categories=("a", "b", "c")), classes) == [
        "It can be a.",
        "No input was found that gives b, but that is not ruled out.",
        "Proved: it is never c.",
    ]


def test_names_stay_text_in_the_page_the_plots_and_their_files(tmp_path):
    model, folder = awkward_model(), tmp_path / "a" / "b" / "plots"
    page, plots = plots_of(model, folder)
    assert "b" not in page.tags and page.tags.count("script") == 4
    assert "onclick" not in page.attributes
    assert MARKUP in page.text and MARKUP in plots["sets-script-b"].titled()
    assert {path.parent for path in tmp_path.rglob("*.svg")} == {folder}
    shown = Page(model._repr_html_())
    assert not {"b", "script", "style"} & set(shown.tags) and MARKUP in shown.text


def test_file_names_differ_even_where_case_does_not_count():
    names = file_names(Figure(f"sets {name}", "") for name in ("a/b", "A b", "a-b-2", "x" * 999))
    assert list(names.values())[:3] == ["sets-a-b.svg", "sets-A-b-2.svg", "sets-a-b-2-2.svg"]
    assert max(map(len, names.values())) < 60


def test_a_notebook_shows_the_plots_and_the_listing():
    page = Page(example("tipper")._repr_html_())
    assert page.tags.count("svg") == 4
    assert "If service is good, then tip is medium." in page.text
    assert "abridged" not in page.text


def test_a_notebook_closes_only_the_elements_that_it_opens():
    html = example("tipper")._repr_html_()
    for tag in ("div", "details", "p", "ol", "ul"):
        assert len(re.findall(rf"<{tag}[ >]", html)) == html.count(f"</{tag}>"), tag


@pytest.mark.parametrize("place", [{"output": "rows.svg"}, {"plots": "."}])
def test_the_function_does_not_write_over_its_table(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table := tmp_path / "rows.csv").write_text("x,y\n1,2\n")
    (tmp_path / "rows.svg").symlink_to(table)
    with pytest.raises(fuzzcompile.FuzzError, match=r"`rows\.svg` is the table itself"):
        fuzzcompile.report(fuzzcompile.parse(BROKEN_LINE), data=table, seconds=QUICK, **place)
    assert table.read_text() == "x,y\n1,2\n"


def test_a_notebook_abridges_a_large_model_and_shows_the_errors_of_a_broken_one():
    html = large_model(20, 50, 2500)._repr_html_()
    assert len(html) < 400_000
    assert all(words in html for words in ("If x0 is t0", "and 2,460 more", "abridged"))
    broken = replace(example("tipper"), inputs=example("plant").inputs)
    assert "`service`" in Page(broken._repr_html_()).text


def test_the_command_writes_the_page_or_only_the_plots(tmp_path):
    start = ["report", str(EXAMPLES / "plant.fuzz"), "--seconds", str(QUICK)]
    result = CliRunner().invoke(main, [*start, "-o", str(tmp_path / "plant.html")])
    assert (result.exit_code, result.output) == (0, "")
    assert "then power is winter" in Page((tmp_path / "plant.html").read_text("utf-8")).text
    result = CliRunner().invoke(main, [*start, "--plots", str(tmp_path / "plots")])
    assert (result.exit_code, result.output) == (0, "")
    assert sorted(path.stem for path in (tmp_path / "plots").iterdir()) == [
        "range-power",
        "response-power",
        "sets-temperature",
        "sets-vacuum",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-o line.fuzz", 2, "is the model itself"),
        ("--data rows.csv -o rows.csv", 2, "is the table itself"),
        ("--predict y", 2, "need --data"),
        ("--similarity 0.7", 2, "needs a second model"),
        ("line.fuzz --similarity 70", 2, "write 70%"),
        ("--seconds nan", 2, "--seconds"),
        ("absent.fuzz", 1, "there is no such file"),
        ("--data rows.csv", 1, "`x`"),
        ("--plots rows.csv", 1, "cannot make the folder `rows.csv`"),
    ],
)
def test_mistakes_get_a_message(arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "line.fuzz").write_text(BROKEN_LINE)
    (tmp_path / "rows.csv").write_text("a,y\n1,2\n")
    result = CliRunner().invoke(main, ["report", "line.fuzz", *arguments.split()])
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr

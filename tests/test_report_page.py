"""The report, in a real browser."""

import re
import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from chromium import FLAGS, needs_chromium
from random_models import random_model
from report_models import BROKEN_LINE, MARKUP, PINHOLE, awkward_model, example, large_model

import fuzzcompile
from fuzzcompile.reference.inference import Inference

pytestmark = [pytest.mark.slow, needs_chromium]

# The points of a path, in the units of its plot's axes.
POINTS = """(path) => {
    const scale = (axis) => {
        const { dataset } = path.ownerSVGElement.querySelector(axis);
        const [low, high, start, end] = dataset.scale.split(" ").map(Number);
        return (at) => low + ((at - start) / (end - start)) * (high - low);
    };
    const pairs = [...path.getAttribute("d").matchAll(/[ML]([-+e\\d.]+) ([-+e\\d.]+)/g)];
    return pairs.map(([, x, y]) => [scale(".across")(x), scale(".up")(y)]);
}"""

# The colour of the map's cell at shares of its width and height, and the colours of its key.
COLOURS = """(svg, [across, down]) => {
    const cells = svg.querySelector(".cells");
    const matrix = cells.getCTM().inverse().multiply(svg.querySelector(".key").getCTM());
    const { x, y } = new DOMPoint(62 + 358 * across, 12 + 270 * down).matrixTransform(matrix);
    const found = [...cells.children].find((area) => area.isPointInFill({ x, y }));
    const key = [...svg.querySelectorAll(".key rect")].map((part) => part.getAttribute("fill"));
    return [found?.getAttribute("fill"), key];
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a model's report. The test fails if the page complains, or asks for anything."""
    page, complaints, requests = browser.new_page(), [], set()
    page.set_default_timeout(20_000)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("request", lambda request: requests.add(request.url))
    path = tmp_path / "report.html"

    def open_report(model, **options):
        fuzzcompile.report(model, path, **{"seconds": 0.2, **options})
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert (complaints, requests) == ([], {path.as_uri()})


def answer(page, place=0):
    return page.get_attribute(f"#answer-{place}", "data-value")


def points(page, selector):
    return np.array(page.locator(selector).first.evaluate(POINTS))


def colours(page, across, down):
    page.wait_for_selector("#map svg:not([aria-busy])")
    return page.locator("#map svg").evaluate(COLOURS, [across, down])


def test_a_slider_gives_the_number_that_python_does_and_lights_the_rules(opened):
    page, predict = opened(example("tipper")), fuzzcompile.compile(example("tipper")).predict
    assert page.inner_text("#answer-0") == "19.8578"
    page.get_by_role("slider", name="service").fill("2")
    page.get_by_role("slider", name="food").fill("4.9")
    page.keyboard.press("ArrowLeft")
    assert page.input_value("#input-1") == "4.8"
    assert float(answer(page)) == pytest.approx(predict(2, 4.8), abs=1e-12)
    assert page.inner_text("#answer-0") == f"{predict(2, 4.8):.6g}"
    lit = page.locator("#listing .lit").all()
    assert [(rule.inner_text(), rule.get_attribute("data-strength")) for rule in lit] == [
        ("If service is poor or food is rancid, then tip is low.", "0.60"),
        ("If service is good, then tip is medium.", "0.40"),
    ]
    x, y = points(page, ".joined")[1:].T
    assert np.interp([2, 6.5, 13, 22], x, y) == pytest.approx([0.6, 0.5, 0.4, 0.25], abs=0.005)
    page.fill("#input-0", "")
    assert page.inner_text("#answer-0") == "no answer"
    assert page.inner_text("#note-0") == "An input is missing."


@pytest.mark.parametrize("seed", [0, 1, 3, 4])
def test_answers_and_joined_sets_agree_with_the_reference(opened, seed):
    model = random_model(seed, chained=seed % 2 == 1, selective=seed == 4)
    page = opened(model, seconds=0.02)
    row = []
    for place, variable in enumerate(model.inputs):
        if variable.categories:
            row.append(variable.categories[-1])
            page.select_option(f"#input-{place}", str(len(variable.categories) - 1))
        else:
            row.append(float(np.interp(0.37, [0, 1], variable.range or (0, 1))))
            page.fill(f"#input-{place}", repr(row[-1]))
    inference = Inference(model, row)
    for place, (output, value) in enumerate(zip(model.outputs, inference.run(), strict=True)):
        if output.categories:
            assert answer(page, place) == (value or "null")
            continue
        slack = 1e-4 * np.ptp(output.range or 0.0)
        assert float(answer(page, place)) == pytest.approx(value, 1e-6, slack, nan_ok=True)
        if page.locator(f"#output-{place} .joined").count() and not np.isnan(value):
            x, y = points(page, f"#output-{place} .joined")[1:].T
            apart = np.flatnonzero(np.minimum(np.diff(x)[1:], np.diff(x)[:-1]) > slack) + 1
            heights = inference.union(output).at_samples(x).astype(float)
            assert y[apart] == pytest.approx(heights[apart] / max(heights.max(), 1), abs=1e-3)


def test_the_map_follows_its_inputs_and_the_held_ones(opened):
    page = opened(example("penguin"))
    long_and_long = 0.9, 0.1
    found, (adelie, chinstrap, gentoo) = colours(page, *long_and_long)
    assert found == chinstrap
    page.get_by_role("combobox", name="island", exact=True).select_option(label="Biscoe")
    assert colours(page, *long_and_long)[0] == gentoo
    assert colours(page, 0.9, 0.9)[0] is None  # a gap, although there is a default
    assert page.inner_text("#note-0") == "No rule fires, so this is the default."
    page.fill("#input-1", "230")
    page.select_option("#map-up", label="island")
    assert [colours(page, 0.9, down)[0] for down in (0.1, 0.5, 0.9)] == [None, chinstrap, gentoo]
    assert adelie not in (chinstrap, gentoo)


def test_a_gap_of_one_point_is_marked_and_can_be_tried(opened):
    page = opened(fuzzcompile.parse(PINHOLE), seconds=1)
    assert points(page, ".point-gaps")[0] == pytest.approx([2.5, 5])
    page.select_option("#map-across", label="food")  # which swaps the axes
    assert points(page, ".point-gaps")[0] == pytest.approx([5, 2.5])
    page.get_by_role("button", name="Try these inputs").press("Enter")
    assert (answer(page), page.inner_text("#note-0")) == ("NaN", "No rule fires.")


def test_gaps_beyond_those_that_check_names_are_marked_too(opened):
    names = "abcdefg"
    rules = (f"if x is {n} or y is {n} then z is one" for n in names[::2])
    declared = f"input x in 0..6: {', '.join(names)}\ninput y in 0..6: {', '.join(names)}"
    page = opened(fuzzcompile.parse("\n".join(["model m", declared, "output z\none = 1", *rules])))
    colours(page, 0, 0)
    marked = {tuple(point) for point in points(page, ".point-gaps").round(6).tolist()}
    assert marked == {(x, y) for x in (1, 3, 5) for y in (1, 3, 5)}


def test_shares_are_shown_where_strengths_underflow(opened):
    narrow = BROKEN_LINE.replace("ramp(4, 0)", "gaussian(0, 0.1)")
    page = opened(fuzzcompile.parse(narrow.replace("ramp(6, 10)", "gaussian(10, 0.1)")))
    assert page.inner_text("#answer-0") == "6"  # halfway, so the mean of 5 and 7
    assert page.locator("#output-0 .amount").all_inner_texts() == ["0.50", "0.50"]
    assert page.inner_text("#firing-count").startswith("2 of 2. Some are too faint")
    assert page.locator(".lit").count() == 2


def test_a_narrow_range_far_from_zero_keeps_its_digits(opened):
    text = """
        input x in 1000000..1000001 default 1000000.25: low, high
        input z in 0..1: low, high
        input w in 0..1: low, high
        output y in 1000000..1000001
            near = 1000000
            far = 1000001
        if x is low then y is near
        if x is high then y is far
    """
    page = opened(fuzzcompile.parse(text))
    assert page.inner_text("#answer-0") == "1000000.25"
    page.select_option("#map-across", "2")
    assert page.text_content("#map .held") == "at x = 1000000.25"


def test_one_input_gives_a_line(opened):
    page = opened(fuzzcompile.parse(BROKEN_LINE))
    assert [colours(page, share, 0.5)[0] for share in (0.3, 0.5)] == ["#fff", None]
    x, y = points(page, "#map .line").T
    assert np.interp([1, 3, 5, 8], x, y) == pytest.approx([1, 3, 1, 7], abs=0.03)


def test_a_rule_lights_its_cell_in_a_table(opened):
    page = opened(awkward_model())
    page.fill("#input-0", "0")
    page.fill("#input-1", "2.5")
    cell = page.locator(".grid td.lit")
    assert cell.get_attribute("data-rule") == "2"
    assert cell.evaluate("(cell) => [cell.parentElement.rowIndex, cell.cellIndex]") == [1, 2]


def test_names_stay_text_and_a_plot_can_be_saved(opened):
    page = opened(awkward_model(), simplified=awkward_model())
    page.fill("#input-0", "0")
    assert page.locator("b, [onclick]").count() == 0
    assert page.inner_text("h1") == page.inner_text("#answer-1") == MARKUP
    assert page.inner_text("#degrees-0") == f"{MARKUP} 1.00"
    with page.expect_download() as saving:
        page.click("#map [data-save]")
    assert re.fullmatch(r"response[\w-]+\.svg", saving.value.suggested_filename)
    assert MARKUP in ET.parse(saving.value.path()).find("{*}title").text


def test_the_policy_allows_no_source_but_the_page_itself(opened):
    policy = opened(example("plant")).get_attribute("[http-equiv]", "content")
    assert policy.startswith("default-src 'none'; ")
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    assert {each for each in sources if not each.startswith("'sha256-")} == {"'none'", "data:"}


def test_a_large_model_works_and_fits_a_phone(opened):
    model = large_model(20, 50, 1000)
    page = opened(model)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#slider-19").fill("0.13")
    expected = fuzzcompile.compile(model).predict(*[0.5] * 19, 0.13)
    assert float(answer(page)) == pytest.approx(expected, abs=1e-9)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

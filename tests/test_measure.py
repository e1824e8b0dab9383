import pytest

from fuzzcompile import FuzzError, parse
from fuzzcompile.comparison.measure import measure


def formula(text, inputs="input x in 0..10: low, high", output="y in 0..20"):
    return parse(f"model m\n{inputs}\noutput {output}\n    f = {text}\nalways {output[0]} is f")


def classifier(edge, classes="a, b", kinds="p, q"):
    return parse(f"""model m
        input x in 0..10
            big = step_up({edge})
        input kind in {{{kinds}}}
        output y in {{{classes}}} default a
        if x is big and kind is p then y is b""")


def test_largest_and_typical_change_of_a_known_difference():
    (change,) = measure(formula("x"), formula("1.2 * x")).changes
    assert (change.largest, change.largest_share) == pytest.approx((2, 0.1))
    assert change.typical == pytest.approx(1, abs=0.02)
    assert change.examples[0].inputs == {"x": 10}
    assert (change.examples[0].a, change.examples[0].b) == pytest.approx((10, 12))


def test_the_search_climbs_a_peak_between_the_points():
    inputs = "\n".join(f"input {name} in 0..10: low, high" for name in "uvw")
    hill = formula("5 * exp(-((u - 3.3) ^ 2 + (v - 7.1) ^ 2 + (w - 1.7) ^ 2) * 4)", inputs)
    (change,) = measure(formula("0", inputs), hill).changes
    assert change.largest == pytest.approx(5, rel=1e-3)
    assert change.examples[0].inputs == pytest.approx({"u": 3.3, "v": 7.1, "w": 1.7}, abs=0.02)


def test_inputs_are_matched_by_name_and_may_differ():
    a = formula("x - z", "input x in 0..10: low, high\ninput z in 0..1: low, high")
    b = formula("x - z", "input z in 0..1: low, high\ninput x in 0..10: low, high")
    assert measure(a, b).same
    assert measure(a, formula("x")).changes[0].largest == pytest.approx(1)


def test_categories_and_classes_are_matched_by_label():
    assert measure(classifier(5), classifier(5, "b, a, c", "q, p")).same
    rows = {"x": [1, 5.5, 5.5, 9], "kind": ["p", "P", "q", "p"]}
    found = measure(classifier(5), classifier(6, "b, a"), rows=rows)
    assert found.changes[0].largest == 0.25
    assert "b becomes a at x = 5.5, kind = p" in str(found)


def test_rows_where_only_one_model_answers():
    half = parse("""model m
        input x in 0..10
            big = step_up(5)
        output y in 0..20
            f = x
        if x is big then y is f""")
    found = measure(formula("x"), half, rows={"X": [1, 6, 7, 8, None]})
    assert (found.changes[0].largest, found.changes[0].only_a) == (0, 0.25)
    assert not found.same
    assert found.notes == ("left out 1 row missing an input that has no default",)
    assert "measured at 4 rows, not proved" in str(found)


def test_lone_outputs_are_compared_whatever_their_names():
    found = measure(formula("x"), formula("x", output="t in 0..20"))
    assert found.same and found.notes == ("`y` is compared with `t`",)


def test_a_number_and_a_category_are_refused():
    with pytest.raises(FuzzError, match="`y` is a number in one model and a category"):
        measure(formula("x"), classifier(5))


def test_inputs_that_may_have_been_renamed_are_pointed_out():
    (note,) = measure(formula("x"), formula("X", "input X in 0..10: low, high")).notes
    assert note.startswith("only the first model reads `x` and only the second `X`")


def test_outputs_of_different_kinds_are_both_named():
    with pytest.raises(FuzzError, match=r"the output \(`z` and `y`\) is a number in one"):
        measure(formula("x", output="z in 0..20"), classifier(5))


def test_an_output_without_a_range_is_measured_by_its_answers():
    found = measure(formula("x", output="y"), formula("1.5 * x", output="y"))
    assert "largest 5 (50% of the spread of its answers)" in str(found)


def test_a_change_without_limit_has_no_percentage():
    a, b = formula("1 / x", output="y"), formula("2 / x", output="y")
    text = str(measure(a, b, proof_seconds=1))
    assert "y: largest infinite, typical 0.9" in text
    assert "inf%" not in text and "e-307%" not in text


def test_a_changed_default_changes_only_rows_with_a_gap():
    inputs = "input x in 0..10 default {}\ninput kind in {{p, q}} default {}"
    a, b = (formula("x * sin(x) + x", inputs.format(*each), "y") for each in ((0, "p"), (1, "q")))
    found = measure(a, b, proof_seconds=0.1)
    assert found.changes[0].at_most == 0
    assert "where `x` or `kind` is missing" in found.notes[0]
    found = measure(a, b, rows={"x": [4, None], "kind": ["p", None]})
    assert found.points == 2
    assert list(map(str, found.changes[0].examples)) == [
        "0 becomes 1.84147 at x = missing, kind = missing"
    ]

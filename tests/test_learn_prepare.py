import numpy as np
import pytest

import fuzzcompile
from fuzzcompile import FuzzError
from fuzzcompile.learning import holdout
from fuzzcompile.learning.annotate import annotated
from fuzzcompile.learning.evaluate import activations, predictions, strengths
from fuzzcompile.learning.fitting import constant_model
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import prepare
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.sources import dataset_for
from fuzzcompile.learning.wording import rounded, term_names, tidy_range
from fuzzcompile.model.operators import HEDGES
from fuzzcompile.tables import Table
from fuzzcompile.tables.frames import columns_of

RANDOM = np.random.default_rng(0)
HEAT, NOISE, SPARE = RANDOM.uniform(0, 40, (3, 40))


def prepared(target=NOISE, keep=(), task="auto", **columns):
    return prepare(columns_of({**columns, "y": target}), "y", keep=keep, task=task)


@pytest.mark.parametrize("count", range(1, 13))
def test_term_names_are_distinct_words_and_no_hedges(count):
    names = term_names(count)
    assert len(set(names) - set(HEDGES)) == count
    assert all(name.isidentifier() for name in names)


def test_rounding_keeps_the_digits_that_matter():
    assert [rounded(1234.567, p) for p in (250, 10, 0.5, 0.01)] == [1200, 1230, 1234.6, 1234.57]
    assert tidy_range(32.1, 59.6) == (32, 60)
    assert tidy_range(-0.0123, 0.456) == (-0.02, 0.46)


def test_a_tidy_range_holds_the_data_at_any_scale():
    random = np.random.default_rng(1)
    for _ in range(500):
        low = random.normal() * 10.0 ** random.integers(-12, 12)
        high = low + abs(low) * 10.0 ** random.uniform(-10, 3)
        start, end = tidy_range(low, high)
        assert start <= low < high <= end
        assert end - start <= 1.2001 * (high - low)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("same", [7] * 39 + [None], "it has only one value"),
        ("blank", [None] * 40, "it is empty"),
        (
            "jitter",
            [0.3, 0.1 + 0.2] * 20,
            "its values differ too little to place terms between them",
        ),
        ("n", range(1, 41), "it counts the rows"),
        ("patient_id", RANDOM.permutation(900)[:40], "it looks like an identifier"),
        ("who", [f"p{n}" for n in range(40)], "it has 40 different texts, like a name or a date"),
        ("fahrenheit", HEAT * 1.8 + 32, "it says the same as `heat`"),
        ("cold", -HEAT, "it says the same as `heat`"),
        ("code", list("zy") * 20, "it says the same as `side`"),
    ],
)
def test_a_useless_column_is_left_out_with_the_reason(name, values, reason):
    dataset = prepared(heat=HEAT, side=list("ab") * 20, **{name: values})
    assert [variable.name for variable in dataset.inputs] == ["heat", "side"]
    assert dataset.notes == (f"left out `{name}`: {reason}",)


def test_columns_that_only_resemble_useless_ones_stay():
    near = HEAT + RANDOM.normal(0, 0.4, 40)
    dataset = prepared(
        heat=HEAT, near=near, year=range(1980, 2020), acid=RANDOM.permutation(900)[:40]
    )
    assert (len(dataset.inputs), dataset.notes) == (4, ())
    assert len(prepared(step=range(40)).inputs) == 1
    assert len(prepared(heat=HEAT, step=range(40), keep=["step"]).inputs) == 2


def test_a_sum_of_other_columns_is_pointed_out():
    dataset = prepared(a=HEAT, b=SPARE, other=RANDOM.random(40), total=HEAT + 2 * SPARE)
    assert len(dataset.inputs) == 4
    assert dataset.notes[0].startswith("`total` is a linear function of `a` and `b`,")


def test_gaps_get_the_median_or_the_commonest_category():
    dataset = prepared(
        [1.5, 2.5, 3.5, 4.5, None],
        size=[10.0, None, 20.123, 90.0, 1000.0],
        kind=["b", "a", "b", None, "c"],
        whole=[4, 1, 3, 2, None],
    )
    samples = dataset.samples()
    assert [v.default for v in samples.inputs] == [20.1, "b", None]
    assert samples.x.tolist() == [[10, 1, 4], [20.1, 0, 1], [20.123, 1, 3], [90, 1, 2]]
    assert dataset.notes == ("left out 1 row with no `y`",)


@pytest.mark.parametrize(
    ("target", "task", "classes"),
    [
        ([10, 2, 1, 2] * 10, "auto", ("1", "2", "10")),
        ([0.5, 1.5] * 20, "auto", ("0.5", "1.5")),
        ([10, 2, 1, 2] * 10, "numbers", ()),
        (list(range(20)) * 2, "auto", ()),
        (list(range(20)) * 2, "classes", tuple(map(str, range(20)))),
    ],
)
def test_few_whole_numbers_are_classes_unless_told(target, task, classes):
    dataset = prepared(target, task=task, heat=HEAT)
    assert dataset.output.categories == classes
    told = any("read as classes" in note for note in dataset.notes)
    assert told == (task == "auto" and bool(classes))


def test_a_rare_class_is_named():
    notes = prepared(["a"] * 19 + ["b"] * 19 + ["c"] * 2, heat=HEAT).notes
    assert notes == ("the class `c` has fewer than 5 rows, and may get no rule",)


def test_a_category_that_occurs_once_is_named():
    notes = prepared(soil=["clay"] * 19 + ["sand"] * 20 + ["caly"]).notes
    assert notes == ("`soil` has `caly` only once, which may be a slip",)


def test_bad_columns_are_refused():
    with pytest.raises(FuzzError, match="`heat` holds inf"):
        prepared(heat=[np.inf, *HEAT[1:]])
    with pytest.raises(FuzzError, match="does not hold one value for each row"):
        prepared(heat=[1, 2])
    with pytest.raises(FuzzError, match="holds neither numbers nor classes"):
        prepared([f"${n}" for n in range(40)], heat=HEAT)
    with pytest.raises(FuzzError, match="no row has a value for `y`"):
        prepared([None] * 40, heat=HEAT)


def test_held_out_rows_shape_neither_the_model_nor_the_baselines():
    dataset = prepared([1.5, 2.5, 5.0, 103.0, 7.0], size=[1, 3, 5, 1000, None])
    seen = []
    score = holdout.scored(
        dataset, [np.array([3, 4])], lambda s: seen.append(s) or constant_model(s), {}
    )
    assert (seen[0].inputs[0].range, seen[0].inputs[0].default) == ((1, 5), 3)
    assert seen[0].y.tolist() == [1.5, 2.5, 5.0]
    by_the_mean = np.sqrt((100**2 + 4**2) / 2)
    by_a_line = np.sqrt(((3 + 0.875 * 997 - 103) ** 2 + 4**2) / 2)
    assert score.value == pytest.approx(by_the_mean)
    assert score.baselines == pytest.approx(
        {"always the mean": by_the_mean, "linear regression": by_a_line}
    )


def test_folds_hold_every_row_once_and_classes_in_proportion():
    dataset = prepared(["a"] * 30 + ["b"] * 10, heat=HEAT)
    parts = holdout.held_out(dataset, Options(seed=3))
    assert sorted(np.concatenate(parts)) == list(range(40))
    assert [dataset.y[part].sum() for part in parts] == [2] * 5


def test_copies_of_a_row_are_held_out_together():
    random = np.random.default_rng(0)
    heat, size = np.tile(random.normal(size=(2, 30)).round(2), 4)
    size[::30] = np.nan
    dataset = prepared(["a", "b"] * 60, heat=heat.tolist(), size=size.tolist())
    for folds in (1, 5):
        for part in holdout.held_out(dataset, Options(folds=folds)):
            assert np.unique(part % 30, return_counts=True)[1].tolist() == [4] * 6


def test_rows_that_match_by_chance_are_no_copies():
    dataset = prepared(["a", "b"] * 60, side=["left", "right", "middle"] * 40)
    for part in holdout.held_out(dataset, Options()):
        assert len(part) == 24 and len(set(dataset.x[part, 0])) == 3


VOTER = """model voter
input x in 0..10
    low = ramp(10, 0)
    high = ramp(0, 10)
input side in {left, right}
output y in {a, b} using defuzzifier = vote
if x is very low and side is left then y is a with 2   # an old hand's rule
if x is high or not side is left then y is b
if x is high then y is b with 0.5
"""


def test_a_table_is_read_in_a_models_own_categories():
    columns = {"Side": ["RIGHT", "left", "up", "left"], "X": [1, 2, 3, 4], "kind": list("Bbac")}
    dataset = dataset_for(fuzzcompile.parse(VOTER), Table(columns_of(columns)), "kind")
    assert (dataset.x.tolist(), dataset.y.tolist()) == ([[1, 1], [2, 0]], [1, 1])
    assert all(word in " ".join(dataset.notes) for word in ("`up`", "`c`"))


def test_strengths_votes_and_comments_match_values_worked_by_hand():
    model = fuzzcompile.parse(VOTER)
    x = np.array([[2.0, 0], [2, 1], [15, 0], [-5, 0]])
    samples = Samples(model.inputs, model.outputs[0], x, np.array([0.0, 0, 1, 1]))
    expected = [[1.28, 0.2, 0.1], [0, 1, 0.1], [0, 1, 0.5], [2, 0, 0]]
    assert strengths(model, samples) == pytest.approx(np.array(expected))
    votes = [[1.28, 0.3], [0, 1.1], [0, 1.5], [2, 0]]
    assert activations(model, samples) == pytest.approx(np.array(votes))
    assert predictions(model, samples).tolist() == [0, 1, 1, 0]
    twice = annotated(annotated(model, samples), samples)
    assert [rule.comment for rule in twice.rules] == [
        "an old hand's rule; support 41%, accuracy 39%",
        "support 55%, accuracy 45%",
        "support 35%, accuracy 71%",
    ]

"""NORFREA, NEFCLASS and Wang-Mendel, against the paper's figures and rules worked by hand."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from locations import ROOT, TABLES

import fuzzcompile
from fuzzcompile.formats.dsl.phrases import rule_text
from fuzzcompile.learning.evaluate import activations, predictions
from fuzzcompile.learning.grid import nefclass, norfrea, wang_mendel
from fuzzcompile.learning.grid.candidates import proposed, ranked
from fuzzcompile.learning.grid.partition import partition
from fuzzcompile.learning.grid.selection import Link, non_redundant
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Input, Output

paper = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "norfrea.py")))
needs_data = pytest.mark.skipif(not TABLES.is_dir(), reason="needs ../shared/data")
pytestmark = pytest.mark.filterwarnings("ignore:no rule concludes")
METHODS = [norfrea, nefclass, wang_mendel]


@pytest.fixture(scope="module")
def sets():
    wbc = {
        part: paper.read(TABLES / f"wbc_{part}.csv", paper.WBC_RANGES) for part in ("train", "test")
    }
    return {"fish": paper.read(TABLES / "fish.csv", paper.FISH_RANGES), **wbc}


def table(x, y, classes=(), high=1.0):
    x = np.array(x, float)
    inputs = tuple(Input(f"x{place + 1}", (0.0, high)) for place in range(x.shape[1]))
    return Samples(inputs, Output("y", categories=tuple(classes)), x, np.array(y, float))


def first(text, count):
    return ",".join(text.split(",")[:count])


@pytest.mark.parametrize(
    ("rules", "steps", "chosen", "links"),
    [
        (paper.TOY, "marked 5; replacing 5; case 2 6", [1, 2, 3, 4, 6], "1ms"),
        (paper.FISH, "marked 2; replacing 2; case 3 5; case 4 6", [1, 3, 4, 6], "1sm 5ms"),
        (
            paper.WBC,
            "marked 2; marked 3; marked 4; replacing 4; case 3 6; case 3 7; case 4 8; "
            "replacing 3; case 4 9; replacing 2; case 4 10",
            [1, 5, 8, 9, 10],
            "1ms 3ms 4ms 6ms 7ms",
        ),
        (
            "ss A, ms A, sl B, ml C, lm C",
            "marked 2; replacing 2; case 1 4; case 2 5",
            [1, 3, 5],
            "1ms",
        ),
        (first(paper.FISH, 5), "marked 2; replacing 2; case 3 5; exhausted 2", [1, 2, 3, 4], ""),
        (
            first(paper.WBC, 9),
            "marked 2; marked 3; marked 4; replacing 4; case 3 6; case 3 7; case 4 8; "
            "replacing 3; case 4 9; replacing 2; exhausted 2",
            [1, 2, 5, 8, 9],
            "1ms 3ms 4ms 6ms 7ms",
        ),
        (
            "ss A, ml B, sl B, ms A, lm C, sm D",
            "marked 3; marked 4; replacing 4; case 2 5; stays 3",
            [1, 2, 3, 5],
            "1ms",
        ),
        ("ss A, ms A", "", [1, 2], ""),
    ],
    ids=["toy", "fish", "wbc", "case 1", "no pool", "no pool later", "stays", "few"],
)
def test_selection(rules, steps, chosen, links):
    selection = non_redundant(paper.listed_rules(rules), len(chosen))
    assert "; ".join(f"{step.event} {step.rule + 1}" for step in selection.steps) == steps
    assert [rank + 1 for rank in selection.rules] == chosen
    wanted = {Link(int(j) - 1, "sml".index(u), "sml".index(v)) for j, u, v in links.split()}
    assert selection.links == wanted


def test_links_on_one_input_may_share_no_label():
    assert Link(0, 1, 0).suits(Link(0, 2, 3))
    assert not Link(0, 1, 0).suits(Link(0, 1, 2))
    assert not Link(0, 1, 0).suits(Link(0, 0, 1))


def test_a_conflict_between_two_labels_keeps_them_apart():
    assert non_redundant(paper.listed_rules("s A, l A, m B, l C"), 3).steps == ()


def test_categories_never_link():
    rules = paper.listed_rules("ss A, ms A, ll B")
    assert non_redundant(rules, 2).rules == (0, 2)
    assert non_redundant(rules, 2, unordered={0}).rules == (0, 1)


@needs_data
def test_the_published_figures_are_met():
    figures = list(paper.figures(TABLES, baseline=False))
    assert sum("performance index" in figure.what for figure in figures) == 16
    assert [figure for figure in figures if not figure.met] == []


@needs_data
def test_candidates(sets):
    fish, wbc = (partition(sets[name], 3, to_the_ends=False) for name in ("fish", "train"))
    assert (len(proposed(fish)[0]), len(proposed(wbc)[0])) == (22, 122)
    best = ranked(wbc, sets["train"].y)[:10]
    assert [r.performance * 3762 for r in best] == pytest.approx(
        [1471, 734, 44, 44, 35, 28, 24, 22, 21, 21]
    )
    assert [r.cell for r in best[8:]] == [r.cell for r in paper.listed_rules(paper.WBC)[:7:-1]]


@needs_data
@pytest.mark.parametrize(
    ("learner", "source", "scored", "rules", "right", "unfired"),
    [
        (nefclass, "fish", "fish", 4, 78, 21),
        (norfrea, "fish", "fish", 4, 94, 7),
        (nefclass, "train", "train", 5, 223, 116),
        (norfrea, "train", "train", 5, 223, 118),
        (nefclass, "train", "test", 5, 209, 127),
        (norfrea, "train", "test", 5, 212, 125),
    ],
)
def test_strict_accuracy_before_tuning(sets, learner, source, scored, rules, right, unfired):
    model = learner(sets[source], rules=rules, constraints=None)
    assert paper.strictly_right(model, sets[scored]) == right
    assert (activations(model, sets[scored]).max(axis=1) == 0).sum() == unfired


@needs_data
def test_the_default_is_the_commonest_class_where_no_rule_fires(sets):
    model = norfrea(sets["train"], rules=5, constraints=None)
    assert model.outputs[0].default == "malignant"
    right = [(predictions(model, sets[part]) == sets[part].y).sum() for part in ("train", "test")]
    assert right == [323, 313]


@needs_data
def test_three_rules_cover_three_fish(sets):
    def classes(learner):
        return {
            r.conclusions[0].term for r in learner(sets["fish"], rules=3, constraints=None).rules
        }

    assert (len(classes(norfrea)), len(classes(nefclass))) == (3, 2)


@needs_data
def test_the_trace_speaks_the_models_words(sets):
    lines = []
    norfrea(sets["fish"], rules=4, constraints=None, trace=lines.append)
    assert lines[1].startswith("   1  0.1712  if weight is low and")
    assert lines[-5:] == [
        "replacing rule 2, which rule 1 covers by height_pct: medium -> low",
        "  rule 5, case 3: discarded, as rule 3 covers it by weight: low -> medium",
        "  rule 6, case 4: selected, as the links held forbid rule 1 weight: medium -> low",
        "selected: 1, 3, 4, 6",
        "links: weight: low -> medium, height_pct: medium -> low",
    ]


@pytest.mark.parametrize("labels", [2, 3, 5, 12])
def test_labels_sum_to_one_and_peak_evenly(labels):
    x = np.linspace(0, labels + 1, 4 * labels + 5)[:, None]
    (degrees,) = partition(table(x, x[:, 0], high=labels + 1), labels, to_the_ends=False).degrees
    assert degrees.sum(axis=0) == pytest.approx(1)
    assert degrees[:, 4:-4:4] == pytest.approx(np.eye(labels))


def test_wang_mendel_gives_a_cell_to_its_surest_row():
    # Degrees in the low cell: 0.8 x 1, then 1 x 0.6 and 0.9 x 0.7 for two rows that agree.
    samples = table([[0.1], [0.0], [0.05], [1.0]], [1, 4.4, 4.3, 6])
    samples = Samples(samples.inputs, Output("y", (0.0, 6.0)), samples.x, samples.y)
    model = wang_mendel(samples, constraints=None)
    assert [rule_text(rule) for rule in model.rules] == [
        "if x1 is low then y is low",
        "if x1 is high then y is very_high",
    ]
    assert [fuzzcompile.compile(model).predict(x) for x in (0.2, 0.9, 0.5)] == pytest.approx(
        [1, 6, 3.92], abs=0.01
    )


def test_wang_mendel_keeps_its_budget_and_gains_by_tuning():
    x = np.random.default_rng(0).random((300, 2))
    samples = table(x, np.sin(3 * x[:, 0]) + x[:, 1] ** 2)
    plain, tuned = (
        wang_mendel(samples, rules=12, labels=5, constraints=c) for c in (None, "ordered")
    )
    assert len(tuned.rules) <= 12
    assert tuned.rules == plain.rules
    before, after = (np.std(predictions(model, samples) - samples.y) for model in (plain, tuned))
    assert after < min(0.7 * before, 0.25 * samples.y.std())


@pytest.mark.parametrize("learner", METHODS)
def test_categories_are_conditions_and_every_input_has_an_answer(learner):
    random = np.random.default_rng(1)
    x = np.column_stack([random.choice([0.05, 0.95], 80), random.integers(2, size=80)])
    inputs = (Input("size", (0.0, 1.0)), Input("colour", categories=("red", "green", "blue")))
    y = ((x[:, 0] > 0.5) == x[:, 1]).astype(float)
    samples = Samples(inputs, Output("ripe", categories=("no", "yes")), x, y)
    model = learner(samples, constraints=None)
    assert len(model.rules) == 4
    assert (predictions(model, samples) == y).all()
    assert fuzzcompile.compile(model).predict(0.5, "blue") in ("no", "yes")
    assert fuzzcompile.parse(fuzzcompile.dumps(model)) == model


@pytest.mark.parametrize("learner", METHODS)
def test_a_grid_too_large_to_list(learner):
    random = np.random.default_rng(2)
    y = random.integers(2, size=400)
    samples = table(0.2 + 0.6 * y[:, None] + random.normal(0, 0.09, (400, 40)), y, "ab")
    model = learner(samples, constraints=None)
    assert (predictions(model, samples) == y).mean() > 0.95


def test_rows_that_cancel_out_still_give_a_model():
    with pytest.warns(fuzzcompile.FuzzWarning, match="no rule concludes `b`"):
        model = norfrea(table([[0.5], [0.5]], [0, 1], "ab"))
    assert fuzzcompile.compile(model).predict(0.1) == "a"


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        ("", {}, "learns classes"),
        ("ab", {"labels": 1}, "2 to 100 labels"),
        ("ab", {"rules": 0}, "1 rule"),
    ],
)
def test_refusals(classes, options, message):
    with pytest.raises(fuzzcompile.FuzzError, match=message):
        norfrea(table([[0], [1]], [0, 1], classes), **options)

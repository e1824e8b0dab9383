import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fuzzcompile
from fuzzcompile.estimators import FuzzyClassifier, FuzzyRegressor
from fuzzcompile.learning.classifier import search
from fuzzcompile.learning.regressor import growth


def orchard(rows=160):
    """Fruit is ripe once it is soft, and pears are so earlier. Sugar follows softness."""
    random = np.random.default_rng(0)
    soft, fruit = random.uniform(0, 10, rows), random.choice(["apple", "pear"], rows)
    ripe = np.where(soft > np.where(fruit == "pear", 3, 7), "ripe", "green")
    sugar = 2 * soft + 10 * (fruit == "pear") + random.normal(0, 0.1, rows)
    columns = {"how soft": soft.tolist(), "fruit": fruit.tolist(), "farm": ["ours"] * rows}
    columns["how soft"][3] = columns["fruit"][5] = None
    return columns, {FuzzyClassifier: ripe, FuzzyRegressor: sugar}


@pytest.mark.parametrize("estimator", [FuzzyClassifier, FuzzyRegressor])
def test_scikit_learn_accepts_it(estimator, monkeypatch):
    # The checks are of the interface, and fit some fifty times.
    monkeypatch.setattr(search, "_PATIENCE", 0)
    monkeypatch.setattr(search, "_TRIES", 2)
    monkeypatch.setattr(growth, "_STEPS", 5)
    results = check_estimator(estimator(max_rules=2), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("estimator", [FuzzyClassifier, FuzzyRegressor])
def test_a_frame_with_text_and_gaps_gives_the_saved_models_answers(estimator, frame, tmp_path):
    columns, targets = orchard()
    fitted = estimator(max_rules=4).fit(frame(columns), targets[estimator])
    assert fitted.score(frame(columns), targets[estimator]) > 0.9
    assert fitted.notes_ == ("left out `farm`: it has only one value",)

    fuzzcompile.save(fitted.model_, tmp_path / "m.fuzz")
    model = fuzzcompile.load(tmp_path / "m.fuzz")
    assert fitted.n_rules_ == len(model.rules) <= 4
    assert all(rule.comment.startswith("support") for rule in fitted.model_.rules)
    columns["fruit"][0], columns["how soft"][1] = "quince", 99.0
    saved = fuzzcompile.compile(model).predict_batch(columns)
    for copy in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert copy.predict(frame(columns)).tolist() == pytest.approx(list(saved))


def test_a_first_gap_at_prediction_gets_an_answer():
    x = np.linspace(0, 10, 41)[:, None]
    assert FuzzyRegressor().fit(x, 3 * x[:, 0]).predict([[np.nan]]) == pytest.approx(15, abs=0.1)


def test_the_likeliest_class_is_the_one_predicted_and_labels_keep_their_type():
    random = np.random.default_rng(1)
    x = random.normal(size=(200, 2))
    y = np.select([x[:, 0] > 0.5, x[:, 1] > 0], [10, 2], -1)
    fitted = FuzzyClassifier().fit(x, y)
    unseen = random.normal(size=(500, 2)) * 2
    odds = fitted.predict_proba(unseen)
    assert fitted.classes_.tolist() == [-1, 2, 10]
    assert odds.sum(axis=1) == pytest.approx(1)
    assert (fitted.classes_[odds.argmax(axis=1)] == fitted.predict(unseen)).all()
    assert fitted.predict([[2, 0], [-1, 2], [-1, -2]]).tolist() == [10, 2, -1]


def test_a_search_over_a_pipeline_finds_that_a_bend_needs_rules():
    x = np.random.default_rng(2).uniform(-5, 5, (120, 1))
    pipeline = make_pipeline(StandardScaler(), FuzzyRegressor())
    grid = GridSearchCV(pipeline, {"fuzzyregressor__max_rules": [1, 3]}, cv=2)
    assert grid.fit(x, abs(x[:, 0])).best_params_ == {"fuzzyregressor__max_rules": 3}


def test_with_nothing_to_learn_the_answer_is_constant():
    x = np.ones((4, 2))
    assert FuzzyRegressor().fit(x, [1, 2, 3, 6]).predict(x[:1]) == pytest.approx(3)
    fitted = FuzzyClassifier().fit(x, list("abbb"))
    assert fitted.predict(x[:1]).tolist() == ["b"]
    assert fitted.predict_proba(x[:1])[0] == pytest.approx([0.25, 0.75], abs=0.03)


def test_pandas_own_column_types_are_understood():
    size = np.arange(60) % 20
    frame = pd.DataFrame(
        {
            "size": pd.array([None, *size[1:]], "Int64"),
            "grade": pd.Categorical([None, *(np.arange(59) % 3)]),
            "price": [Decimal(n * 7 % 11) for n in range(60)],
        }
    )
    y = size + 20.0 * frame["grade"].eq(1) + frame["price"].astype(float) * 3
    inputs = FuzzyRegressor().fit(frame, y).model_.variables
    assert inputs["size"].range == (0, 19)
    assert inputs["grade"].categories == ("0", "1", "2")
    assert inputs["price"].range == (0, 10)


def test_misuse_is_named():
    x = pd.DataFrame({"a": [1.0, 2, 3, 4]})
    with pytest.raises(NotFittedError):
        FuzzyRegressor().predict(x)
    with pytest.raises(ValueError, match="max_rules"):
        FuzzyRegressor(max_rules=0).fit(x, x["a"])
    with pytest.raises(ValueError, match=r"`a` holds inf"):
        FuzzyRegressor().fit(x.replace(2, np.inf), x["a"])
    with pytest.raises(ValueError, match="`a` should hold numbers, but has the text `two`"):
        FuzzyRegressor().fit(x, x["a"]).predict(pd.DataFrame({"a": ["1", "two"]}))


def test_categories_match_whatever_their_letter_case():
    x = pd.DataFrame({"soil": ["clay", "sand", "sand"] * 20})
    fitted = FuzzyClassifier().fit(x, ["wet", "dry", "dry"] * 20)
    assert fitted.predict(pd.DataFrame({"soil": ["CLAY", "Sand"]})).tolist() == ["wet", "dry"]

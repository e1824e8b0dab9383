from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine

import fuzzcompile
from fuzzcompile.learning.classifier import class_probabilities, learn_classifier
from fuzzcompile.learning.classifier.ballot import Ballot, Vote
from fuzzcompile.learning.classifier.edges import candidate_edges, read_rows
from fuzzcompile.learning.classifier.fitting import Fit, assess
from fuzzcompile.learning.classifier.phrasing import phrase, with_round_knots
from fuzzcompile.learning.evaluate import activations, predictions
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import tidy_range
from fuzzcompile.model import Input, Output
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import degree
from fuzzcompile.model.validate import validate


def samples_of(x, y, classes=None):
    x, y = np.array(x, float), np.array(y, float)
    inputs = tuple(Input(f"x{n}", tidy_range(v.min(), v.max())) for n, v in enumerate(x.T))
    labels = tuple(f"c{n}" for n in range(classes or int(y.max()) + 1))
    return Samples(inputs, Output("y", None, (), labels, "", None, "strongest", None), x, y)


def uniform(rows, columns, seed=0):
    return np.random.default_rng(seed).uniform(0, 100, (rows, columns))


def halves(samples):
    rows = np.arange(len(samples))
    return samples.take(rows[::2]), samples.take(rows[1::2])


def accuracy(model, samples):
    return np.mean(predictions(model, samples) == samples.y)


def probabilities(model, samples):
    return class_probabilities(model, activations(model, samples))


@pytest.fixture(scope="module")
def wine():
    train, test = halves(samples_of(*load_wine(return_X_y=True)))
    return learn_classifier(train), train, test


def test_a_small_set_is_learned_and_reads_back(wine):
    model, _, test = wine
    assert accuracy(model, test) >= 0.92
    assert fuzzcompile.parse(fuzzcompile.dumps(model)) == model


def test_terms_are_an_ordered_partition_in_round_numbers(wine):
    for variable in wine[0].inputs:
        names = [term.name for term in variable.terms]
        assert names in (["low", "high"], ["low", "medium", "high"])
        grid = np.linspace(*variable.range, 2001)
        degrees = np.array([degree(ARRAYS, term.definition, grid) for term in variable.terms])
        assert degrees.sum(axis=0) == pytest.approx(1)
        assert degrees.max(axis=1) == pytest.approx(1, abs=0.02)
        assert all(a < b for a, b in pairwise(degrees.argmax(axis=1)))
        numbers = [n for term in variable.terms for n in term.definition.parameters]
        assert numbers == [float(f"{n:.4g}") for n in numbers]


def test_a_conjunction_is_found_among_noise():
    x = uniform(1200, 6)
    train, test = halves(samples_of(x, (x[:, 1] > 60) & (x[:, 4] < 50)))
    model = learn_classifier(train)
    assert [variable.name for variable in model.inputs] == ["x1", "x4"]
    assert len(model.rules) <= 2
    assert accuracy(model, test) >= 0.98
    middles = [np.mean(variable.terms[-1].definition.parameters) for variable in model.inputs]
    assert middles == pytest.approx([60, 50], abs=3)


@pytest.mark.parametrize(
    "concept",
    [
        lambda x: abs(x[:, 0] - 50) < 15,
        lambda x: (x[:, 0] > 50) ^ (x[:, 2] > 50),
        lambda x: x[:, 0] + x[:, 1] - x[:, 2] > 50,
    ],
    ids=["band", "exclusive or", "plane"],
)
def test_other_kinds_of_boundary(concept):
    x = uniform(800, 4)
    train, test = halves(samples_of(x, concept(x)))
    assert accuracy(learn_classifier(train), test) >= 0.95


def test_categories_are_used_as_categories():
    x = uniform(400, 2)
    x[:, 0] //= 25
    samples = samples_of(x, x[:, 0] == 2)
    colour = Input("colour", categories=("red", "green", "blue", "grey"))
    model = learn_classifier(replace(samples, inputs=(colour, samples.inputs[1])))
    assert model.inputs == (colour,)
    [rule] = model.rules
    assert (rule.condition.term, rule.conclusions[0].term) == ("blue", "c1")


def test_noise_earns_hardly_a_rule():
    sets = [uniform(300, 6, seed) for seed in range(6)]
    models = [learn_classifier(samples_of(x[:, 1:], x[:, 0] > 70)) for x in sets]
    assert np.mean([len(model.rules) for model in models]) <= 1.5


def test_many_classes():
    x, y = load_digits(return_X_y=True)
    train, test = halves(samples_of(x[:900], y[:900]))
    model = learn_classifier(train)
    assert len(model.rules) <= 12
    assert accuracy(model, test) >= 0.8
    assert (probabilities(model, test).argmax(axis=1) == predictions(model, test)).all()


@pytest.mark.parametrize("budget", [1, 2])
def test_the_budget_holds(wine, budget):
    model = learn_classifier(wine[1], max_rules=budget)
    assert len(model.rules) == budget
    used = {test.variable for rule in model.rules for test in propositions(rule.condition)}
    assert used == {variable.name for variable in model.inputs}


def test_drawn_rows_keep_a_rare_class_and_follow_the_seed():
    x = uniform(30_000, 2)
    samples = samples_of(x, np.where(x[:, 0] > 99.5, 2, x[:, 1] > 50))
    shares = []
    model = learn_classifier(samples, seed=3, progress=lambda _, done: shares.append(done))
    assert model == learn_classifier(samples, seed=3)
    assert accuracy(model, samples.take(np.flatnonzero(samples.y == 2))) >= 0.8
    assert probabilities(model, samples)[:, 2].mean() == pytest.approx(0.005, rel=0.2)
    assert min(shares) == 0 and max(shares) == shares[-1] == 1


@pytest.mark.parametrize(
    ("x", "y", "classes", "expected"),
    [
        ([[1]], [0], 1, [0]),
        ([[1], [2], [3]], [1, 1, 1], 3, [1, 1, 1]),
        ([[7, 7]] * 5, [0, 1, 1, 1, 0], 2, [1] * 5),
        ([[0], [1]], [0, 1], 2, [0, 1]),
        ([[1e-30 * n, 7] for n in range(10)], [0] * 5 + [1] * 5, 2, None),
        ([[1e15 + n] for n in range(10)], [0] * 5 + [2] * 5, 3, None),
        ([[n] for n in range(199)] + [[1e30]], [0] * 100 + [1] * 100, 2, None),
        ([[n] for n in range(9)] + [[1e30]], [0] * 5 + [1] * 5, 2, None),
        ([[0]] * 500 + [[1], [2], [3], [4]], [0] * 500 + [1] * 4, 2, None),
    ],
    ids=lambda _: "",
)
def test_degenerate_data(x, y, classes, expected):
    samples = samples_of(x, y, classes)
    model = learn_classifier(samples)
    assert validate(model) == []
    assert predictions(model, samples).tolist() == (expected or y)


def test_tied_classes_are_equally_likely(wine):
    output = replace(wine[0].outputs[0], priors=(0.3, 0.1, 0.0))
    [chances] = class_probabilities(replace(wine[0], outputs=(output,)), np.array([[0, 0.2, 0]]))
    assert chances[0] == chances[1] == pytest.approx(1 / (2 + np.exp(-0.3)))


def mixed_ballot(classes):
    """Votes for and against, on outer and middle terms. Each column has six edges."""
    x = uniform(200, 3)
    samples = samples_of(x, np.arange(200) % classes)
    edges = candidate_edges(samples)
    sides = [(9,), (10,), (9, 10), (9, 10, 17), (16, 29), (28,)]
    votes = [Vote(each, (n % classes,)) for n, each in enumerate(sides)]
    votes.append(Vote((8, 17), (0, 2) if classes > 2 else (1,)))
    knots = edges.knots.copy()
    knots *= 0.9  # off the rows and limits, where the loss has kinks
    weights = np.array([1.5, -2.0, -1.0, -3.0, 2.5, -0.7, -1.2])
    ballot = Ballot(edges, tuple(votes), np.arange(classes) / 2, weights, knots)
    return samples, ballot, read_rows(samples, edges, np.ones(200))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_model_means_what_was_fitted(classes):
    samples, ballot, rows = mixed_ballot(classes)
    ballot = with_round_knots(ballot, samples)
    model = phrase(ballot, samples)
    assert validate(model) == []
    assert probabilities(model, samples) == pytest.approx(assess(ballot, rows).chances.T, abs=1e-5)


def test_the_gradient_matches_differences():
    _, ballot, rows = mixed_ballot(3)
    fit = assess(ballot, rows)
    steps = 1e-3 * np.eye(len(fit.point))
    rises = [
        Fit(fit.layout, fit.point + s).loss - Fit(fit.layout, fit.point - s).loss for s in steps
    ]
    assert fit.derivatives[0] == pytest.approx(np.array(rises) / 2e-3, rel=0.02, abs=0.3)

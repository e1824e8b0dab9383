"""Samples for the tests of the Takagi-Sugeno learners."""

import numpy as np
import pytest
from locations import TABLES

from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import tidy_range
from fuzzcompile.model import Input, Output


def samples_of(x, y):
    inputs = (Input(f"x{j + 1}", tidy_range(v.min(), v.max())) for j, v in enumerate(x.T))
    return Samples(tuple(inputs), Output("y"), x, y)


def two_groups(seed):
    """The synthetic set of Fuchs et al. 2020: two planes, told apart by x2, with noise of 0.1."""
    random, first = np.random.default_rng(seed), np.arange(500) < 250
    x1, x2 = random.normal(5, 1.2, 500), random.normal(np.where(first, 3, 7), 0.5)
    y = np.where(first, 0.4 * x1 + 1.2 * x2, -0.2 * x1 + 0.9 * x2) + random.normal(0, 0.1, 500)
    return samples_of(np.column_stack([x1, x2]), y)


def airfoil():
    if not (TABLES / "airfoil.csv").exists():
        pytest.skip("the shared data sets are absent")
    table = np.loadtxt(TABLES / "airfoil.csv", delimiter=",", skiprows=1)
    return samples_of(table[:, :-1], table[:, -1])


def split(samples, seed=0):
    rows = np.random.default_rng(seed).permutation(len(samples))
    return [samples.take(part) for part in np.split(rows, [len(rows) * 3 // 4])]


def rmse(model, samples):
    return np.sqrt(np.mean((predictions(model, samples) - samples.y) ** 2))


def awkward():
    """By name, inputs and a target that invite a division by zero or a singular system."""
    random = np.random.default_rng(0)
    x, y = random.normal(size=(40, 3)), random.normal(size=40)
    return {
        "one row": (x[:1], np.array([2.5e-9])),
        "more columns than rows": (random.normal(size=(5, 8)), y[:5]),
        "constant target": (x, np.ones(40)),
        "constant inputs": (np.ones((40, 2)), y),
        "collinear": (np.column_stack([x, x[:, 0], x.sum(axis=1)]), 2 * x[:, 0] + 1),
        "two distinct rows": (np.repeat(x[:2], 20, axis=0), np.repeat([1.0, 2.0], 20)),
        "huge": (x * 1e20, abs(x[:, 0]) * 1e20),
        "tiny": (x * 1e-20, abs(x[:, 0]) * 1e-20),
        "far from zero": (x + 1e9, abs(x[:, 0])),
    }

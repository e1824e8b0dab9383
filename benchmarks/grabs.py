"""GRABS beside the figures of its paper, and simplifying tuned models. Exits 1 if one falls short.

The folder holds airfoil.csv, concrete.csv, auto_mpg.csv, energy.csv and ccpp.csv, each with a
header and the target in its last column.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, ShuffleSplit

import fuzzcompile
from benchmarks.harness import machine, print_table
from fuzzcompile.arrays import Floats
from fuzzcompile.learning.cluster import learn_clusters
from fuzzcompile.learning.evaluate import predictions
from fuzzcompile.learning.regressor import learn_regressor, learn_unpruned
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Input, Model, Output
from fuzzcompile.simplification.sets import jaccard, merge_similar

DATA_SETS = ("airfoil", "concrete", "auto_mpg", "energy", "ccpp")
TOLERANCE = 0.03


class Figure(NamedTuple):
    what: str
    target: str
    ours: str
    met: bool


def as_samples(names: list[str], table: Floats) -> Samples:
    """Ranges run from the least value to the greatest, as in the paper's Jaccard index."""
    spans = zip(table.min(axis=0).tolist(), table.max(axis=0).tolist(), strict=True)
    inputs = tuple(map(Input, names[:-1], spans))
    return Samples(inputs, Output(names[-1]), table[:, :-1], table[:, -1])


def read(path: Path) -> tuple[list[str], Floats]:
    table = np.loadtxt(path, str, delimiter=",")
    return table[0].tolist(), table[1:].astype(float)


def synthetic(seed: int) -> Floats:
    """Two planes of 250 rows each, in random order. Only x2 tells them apart."""
    random = np.random.default_rng(seed)
    group = random.permutation(500) % 2
    x = random.normal(np.array([[5, 3], [5, 7]])[group], [1.2, 0.5])
    y = (x * np.array([[0.4, 1.2], [-0.2, 0.9]])[group]).sum(axis=1)
    return np.column_stack([x, random.normal(y, 0.1)])


def rmse(model: Model, samples: Samples) -> float:
    return float(np.sqrt(np.mean((predictions(model, samples) - samples.y) ** 2)))


def set_count(model: Model) -> int:
    return sum(len(variable.terms) for variable in model.inputs)


def grabs(
    train: Samples, test: Samples, rules: int, threshold: float
) -> tuple[Model, Model, float, float]:
    """The paper's pipeline: the model and its test error, before and after. Nothing is refitted."""
    model = learn_clusters(train, rules=rules, least_squares="local")
    merged = merge_similar(model, threshold)
    return model, merged, rmse(model, test), rmse(merged, test)


def unchanged(what: str, before: float, after: float) -> Figure:
    change = after / before - 1
    return Figure(
        what, "within 1%", f"{before:.3f} to {after:.3f} ({change:+.2%})", abs(change) <= 0.01
    )


def synthetic_figures() -> Iterator[Figure]:
    runs = []
    splits = [
        [as_samples(["x1", "x2", "y"], part) for part in np.split(synthetic(seed), [375])]
        for seed in range(100)
    ]
    for train, test in splits:
        model, merged, *errors = grabs(train, test, 2, 0.75)
        only_x1 = [len(variable.terms) for variable in merged.inputs] == [1, 2]
        index = jaccard(model.inputs[0], "low", "high")
        runs.append([index, only_x1, *errors])
    index, share, before, after = np.mean(runs, axis=0).tolist()
    default = float(np.mean([rmse(learn_regressor(train), test) for train, test in splits[:20]]))
    yield Figure(
        "Synthetic: Jaccard index of x1", "0.96 ± 0.02", f"{index:.3f}", abs(index - 0.96) <= 0.02
    )
    yield Figure("Synthetic: runs where 0.75 merges x1 alone", "all", f"{share:.0%}", share == 1)
    yield unchanged("Synthetic: RMSE after the merge", before, after)
    yield Figure(
        "Synthetic: RMSE of the default learner", "under 0.12", f"{default:.3f}", default < 0.12
    )


def airfoil_figures(names: list[str], table: Floats) -> Iterator[Figure]:
    runs = []
    for rows in ShuffleSplit(10, test_size=0.25, random_state=0).split(table):
        train, test = (as_samples(names, table[part]) for part in rows)
        model, merged, *errors = grabs(train, test, 4, 0.55)
        runs.append([set_count(model) - set_count(merged), *errors])
    dropped, before, after = np.mean(runs, axis=0).tolist()
    yield Figure(
        "Airfoil: sets that 0.55 drops, of 20", "10 ± 1", f"{dropped:.1f}", abs(dropped - 10) <= 1
    )
    yield unchanged("Airfoil: RMSE after the merge", before, after)


def tuned(names: list[str], table: Floats) -> list[float]:
    """Sets before and after, and test RMSE before and after, as means over five folds."""
    runs = []
    for rows in KFold(5, shuffle=True, random_state=0).split(table):
        train, test = (as_samples(names, table[part]) for part in rows)
        model = learn_unpruned(train, rules=5)
        assert set_count(model) == 5 * len(train.inputs)
        data = dict(zip(names, table[rows[0]].T, strict=True))
        smaller = fuzzcompile.simplify(model, data=data, tolerance=TOLERANCE)
        runs.append([set_count(model), set_count(smaller), rmse(model, test), rmse(smaller, test)])
    return list(np.mean(runs, axis=0))


def tuned_figures(tables: dict[str, tuple[list[str], Floats]]) -> Iterator[Figure]:
    lines, changes = [], []
    for name, table in tables.items():
        sets, left, before, after = tuned(*table)
        lost, rise = 1 - left / sets, after / before - 1
        changes.append([lost, rise])
        errors = [f"{before:.3f}", f"{after:.3f}", f"{rise:+.1%}"]
        lines.append([name, f"{sets:.0f}", f"{left:.1f}", f"{lost:.0%}", *errors])
    header = ["Data", "Sets", "Left", "Lost", "Test RMSE", "Simplified", "Change"]
    print_table("Tuned five-rule models", header, lines)
    lost, rise = np.mean(changes, axis=0).tolist()
    yield Figure("Tuned: mean share of sets lost", "at least 30%", f"{lost:.0%}", lost >= 0.3)
    yield Figure("Tuned: mean change in RMSE", "at most +3%", f"{rise:+.1%}", rise <= 0.03)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    try:
        tables = {name: read(folder / f"{name}.csv") for name in DATA_SETS}
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(machine())
    found = [*synthetic_figures(), *airfoil_figures(*tables["airfoil"]), *tuned_figures(tables)]
    lines = [[what, target, ours, "met" if met else "SHORT"] for what, target, ours, met in found]
    print_table("Figures", ["Figure", "Target", "Ours", ""], lines)
    return int(not all(figure.met for figure in found))


if __name__ == "__main__":
    sys.exit(main())

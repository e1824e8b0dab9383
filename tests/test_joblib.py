"""Cross-validation and sweeps give the same results wherever joblib runs them."""

import joblib
import pytest
from clusters import dask_client
from locations import EXAMPLES

import fuzzcompile

FOLDS = 3

OVERLAPPING = """
model overlapping
input x in 0..10
    a = triangle(-1, 1, 4)
    b = triangle(-1, 1.5, 4.5)
    c = triangle(2, 5, 8)
    d = triangle(4, 7, 11)
output y in 0..10: low, high
if x is a then y is low
if x is b then y is low
if x is c then y is high
if x is d then y is low
"""


def results():
    table = EXAMPLES / "greenhouse.csv"
    learned = fuzzcompile.learn_and_score(table, "health", ignore=["growth"], folds=FOLDS, rules=3)
    return learned, fuzzcompile.sweep(fuzzcompile.parse(OVERLAPPING))


@pytest.fixture(scope="module")
def alone():
    learned, swept = results()
    assert len({point.size for point in swept.points}) > 2
    return learned, swept


def test_threads_give_the_same_results(alone):
    with joblib.parallel_config("threading", n_jobs=2):
        assert results() == alone


@pytest.mark.slow
def test_processes_give_the_same_results(alone):
    with joblib.parallel_config("loky", n_jobs=2):
        assert results() == alone


@pytest.mark.slow
def test_dask_spreads_the_work_and_gives_the_same_results(alone, tmp_path):
    with dask_client(tmp_path) as client, joblib.parallel_config("dask"):
        assert results() == alone
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(tasks.values()) > 0
    assert sum(tasks.values()) > FOLDS

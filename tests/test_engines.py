"""The Dask and Spark examples score a partitioned Parquet set as the reference evaluator does."""

import runpy
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from agreement import assert_agrees
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.verification.rows import trial_rows

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]

MODELS = sorted(path.stem for path in EXAMPLES.glob("*.fuzz"))
PARTS = 3

# Added to an emitted module, so that each process that scores tells what it has imported.
WITNESS = """
def predict_batch(rows, plain=predict_batch):
    import os, pathlib, sys
    answers = plain(rows)
    pathlib.Path({folder!r}, f"{{os.getpid()}}.imports").write_text(" ".join(sys.modules))
    return answers
"""


class Job:
    def __init__(self, name, folder):
        self.model, self.folder = fuzzcompile.load(EXAMPLES / f"{name}.fuzz"), folder
        self.source, self.destination = str(folder / "rows"), str(folder / "scored")
        self.rows = trial_rows(self.model, 100, seed=0)
        names = [variable.name for variable in self.model.inputs]
        records = [
            {"id": place, "part": place % PARTS, **dict(zip(names, row, strict=True))}
            for place, row in enumerate(self.rows)
        ]
        pq.write_to_dataset(pa.Table.from_pylist(records), self.source, partition_cols=["part"])

    def module(self):
        path = self.folder / f"{self.model.name}_rules.py"
        witness = WITNESS.format(folder=str(self.folder))
        path.write_text(fuzzcompile.emit(self.model, "numpy") + witness, encoding="utf-8")
        return str(path)

    def assert_scored(self):
        scored = pq.read_table(self.destination).sort_by("id").to_pylist()
        assert [record["id"] for record in scored] == list(range(len(self.rows)))
        for row, record in zip(self.rows, scored, strict=True):
            assert_agrees(self.model, row, [record[output.name] for output in self.model.outputs])

    def assert_workers_never_imported_fuzzcompile(self, at_least):
        processes = [path.read_text().split() for path in self.folder.glob("*.imports")]
        assert len(processes) >= at_least
        for imported in processes:
            assert "numpy" in imported and "fuzzcompile" not in imported


@pytest.mark.parametrize("name", ["penguin", "room"])
def test_dask_scores_with_an_emitted_module(name, tmp_path):
    pytest.importorskip("distributed", reason="needs dask[dataframe,distributed]")
    job = Job(name, tmp_path)
    script = EXAMPLES / "score_dask.py"
    subprocess.run([sys.executable, script, job.module(), job.source, job.destination], check=True)
    job.assert_scored()
    job.assert_workers_never_imported_fuzzcompile(at_least=2)  # one is the client


@pytest.fixture(scope="module")
def score_on_spark(tmp_path_factory):
    pytest.importorskip("pyspark", reason="needs pyspark")
    if not shutil.which("java"):
        pytest.skip("needs Java 17 or later")
    example = runpy.run_path(str(EXAMPLES / "score_spark.py"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("spark"))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with example["local_session"]() as spark:
            yield lambda code, job: example["score"](spark, code, job.source, job.destination)


@pytest.mark.parametrize("name", MODELS)
def test_spark_scores_with_a_pandas_udf(name, score_on_spark, tmp_path):
    job = Job(name, tmp_path)
    score_on_spark(job.module(), job)
    job.assert_scored()
    job.assert_workers_never_imported_fuzzcompile(at_least=1)


@pytest.mark.parametrize("name", MODELS)
def test_spark_scores_with_sql(name, score_on_spark, tmp_path):
    job, query = Job(name, tmp_path), tmp_path / "query.sql"
    text = fuzzcompile.emit(job.model, "sql", dialect="spark", table="inputs")
    query.write_text(text, encoding="utf-8")
    score_on_spark(query, job)
    job.assert_scored()

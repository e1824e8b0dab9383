"""Runs emitted C: a model and rows in; out, the answers of a program built by the real compiler."""

import math
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fuzzcompile.codegen.driver import emit_files
from fuzzcompile.model import Model, Variable
from fuzzcompile.model.values import Value
from fuzzcompile.templating import environment
from fuzzcompile.verification.toolchain import output_of, require

_WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror")
_BATCH = 128  # rows: at least one whole block


def run(
    model: Model,
    rows: Sequence[Sequence[Any]],
    *,
    batch: bool = False,
    compiler: str | None = None,
    flags: Sequence[str] = ("-O2",),
    **options: Any,
) -> list[tuple[Any, ...]]:
    """With `batch`, the answers come from `predict_batch`. The compiler is $CC, or else cc."""
    program, *words = (compiler or os.environ.get("CC", "")).split() or ["cc"]
    command = [require(program, "install a C compiler, such as gcc"), *words, "-std=c99"]
    real = np.float32 if options.get("float32") else np.float64
    numbers = [[_number(*pair) for pair in zip(model.inputs, row, strict=True)] for row in rows]
    count = math.ceil(len(rows) / _BATCH) * _BATCH if batch else len(rows)
    with np.errstate(over="ignore"):
        table = np.resize(np.array(numbers, real), (count, len(model.inputs)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = emit_files(model, folder / "model.c", "c", "model", **options)
        harness = environment().get_template("c/harness.c.jinja")
        texts[folder / "main.c"] = harness.render(
            single=real is np.float32, count=count, batch=batch
        )
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
        table.tofile(folder / "rows")
        sources = ("main.c", "model.c", "-lm")
        output_of([*command, *_WARNINGS, *flags, *sources, "-o", "main"], folder=folder)
        output_of([folder / "main"], folder=folder)
        answers = np.fromfile(folder / "answers", real).reshape(count, -1)[: len(rows)]
    return [tuple(map(_answer, model.outputs, row)) for row in answers.tolist()]


def _number(variable: Variable, value: Any) -> float:
    if variable.categories:
        return variable.categories.index(value) if value in variable.categories else math.nan
    return math.nan if value is None else float(value)


def _answer(output: Variable, value: float) -> Value:
    if not output.categories:
        return value
    return None if math.isnan(value) else output.categories[int(value)]

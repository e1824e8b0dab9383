"""A model and rows in; out, what the module of a Python target answers in this interpreter."""

from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

from fuzzcompile.codegen.driver import compile
from fuzzcompile.model import Model
from fuzzcompile.model.values import Value
from fuzzcompile.verification.toolchain import require_package


def run(
    model: Model, rows: Sequence[Sequence[Value]], target: str = "python"
) -> list[tuple[Value, ...]]:
    predict = _loaded(model, target).predict
    return _tuples(model, (predict(*row) for row in rows))


def run_batch(
    model: Model, rows: Sequence[Sequence[Value]], target: str = "python"
) -> list[tuple[Value, ...]]:
    return _tuples(model, _loaded(model, target).predict_batch(rows))


def _loaded(model: Model, target: str) -> ModuleType:
    if target == "numba":
        require_package("numba", "install it with `pip install numba`")
    return compile(model, target)


def _tuples(model: Model, answers: Iterable[Any]) -> list[tuple[Value, ...]]:
    return [tuple(answer) if model.outputs[1:] else (answer,) for answer in answers]

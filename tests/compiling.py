"""Models in; out, their loaded modules. Numba is slow to compile, so the tests share them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from agreement import assert_agrees
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.codegen import numba, numpy, python
from fuzzcompile.codegen.targets import PYTHON_TARGETS

every_target = pytest.mark.parametrize("target", PYTHON_TARGETS)

_MACHINES = [(python, "MACHINE"), (numpy, "MACHINE"), (numba, "SINGLE"), (numba, "BATCH")]


@cache
def compiled(text, target="python"):
    return fuzzcompile.compile(fuzzcompile.parse(text), target)


def example(name, target="python"):
    return compiled((EXAMPLES / f"{name}.fuzz").read_text(encoding="utf-8"), target)


def limit_unrolling(monkeypatch, steps=0):
    """Makes small models come out as the tables and loops of large ones."""
    for module, name in _MACHINES:
        monkeypatch.setattr(module, name, replace(getattr(module, name), unroll_limit=steps))


def assert_matches_reference(model, target, rows, copies=8):
    """Row by row and in a batch. Gives the module."""
    module = fuzzcompile.compile(model, target)
    singly = [module.predict(*row) for row in rows]
    exact = [assert_agrees(model, row, got) for row, got in zip(rows, singly, strict=True)]
    assert sum(exact) >= len(rows) / 2
    batch = module.predict_batch(rows * copies)  # enough rows for the vectorised path
    for row, one, together in zip(rows, singly, batch[-len(rows) :], strict=True):
        # The reference is slow, so it is not asked again for a difference in the last digits.
        if _rounded(together) != _rounded(one):
            assert_agrees(model, row, together)
    return module


def _rounded(answer):
    values = np.ravel(np.array(answer, object))
    return [f"{value:.12e}" if isinstance(value, float) else value for value in values]

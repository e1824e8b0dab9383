"""A model in; out, its C batch, compiled and ready to be timed."""

import ctypes
from collections.abc import Callable
from pathlib import Path

import numpy as np

import fuzzcompile
from benchmarks.harness import Rows, output_of

C_FLAGS = {"c -O2": ["-O2"], "c native": ["-O3", "-march=native", "-fno-math-errno"]}


def c_batch(
    model: fuzzcompile.Model, engine: str, folder: Path
) -> Callable[[Rows], Callable[[], Rows]]:
    """Given rows, the result gives the work to time. A folder serves once, as loading is cached."""
    folder.mkdir()
    source, library = folder / "m.c", folder / "m.so"
    source.write_text(fuzzcompile.emit(model, "c", "m"), encoding="utf-8")
    output_of("cc", *C_FLAGS[engine], "-shared", "-fPIC", source, "-o", library, "-lm")
    predict_batch = ctypes.CDLL(str(library)).m_predict_batch

    def prepare(rows: Rows) -> Callable[[], Rows]:
        out = np.empty((len(rows), len(model.outputs)))
        arguments = np.ascontiguousarray(rows).ctypes, out.ctypes, ctypes.c_size_t(len(rows))

        def work() -> Rows:
            predict_batch(*arguments)
            return out

        return work

    return prepare

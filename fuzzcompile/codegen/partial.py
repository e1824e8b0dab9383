"""A Model in, one function of its emitted code out, for callers that need no whole module.

Each function of a module is lowered and printed by itself, so one costs a fraction of them all.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.codegen.driver import loaded
from fuzzcompile.codegen.modules import block_kernel, without_explain
from fuzzcompile.codegen.numpy import MACHINE
from fuzzcompile.kernel.effort import effort_of
from fuzzcompile.lower import lower
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid

Floats = NDArray[np.float64]


def compile_predict(model: Model) -> Callable[..., Any]:
    """The `predict` of the `python` target."""
    require_valid(model)
    predict: Callable[..., Any] = loaded(model, without_explain(model)).predict
    return predict


class Batch:
    """The batch of the `numpy` target, without its reading of tables and labels."""

    def __init__(self, model: Model) -> None:
        require_valid(model)
        kernel = lower(model, MACHINE)
        self.effort, self._width = effort_of(kernel), len(model.outputs)
        self._module = loaded(model, block_kernel(model, kernel))

    def __call__(self, inputs: Sequence[Floats]) -> list[Floats]:
        """A column for each output, from one for each input. A category is its index."""
        size, module = len(inputs[0]), self._module
        outputs = [np.empty(size) for _ in range(self._width)]
        with np.errstate(all="ignore"):
            for start in range(0, size, module._BLOCK):
                part = slice(start, start + module._BLOCK)
                block = [column[part] for column in inputs]
                results = module._predict_block(len(block[0]), *block)
                for output, values in zip(
                    outputs, results if outputs[1:] else [results], strict=True
                ):
                    output[part] = values
        return outputs

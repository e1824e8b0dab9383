"""A Model in, one function of its emitted code out, for callers that need no whole module.

Each function of a module is lowered and printed by itself, so one costs a fraction of them all.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.codegen.driver import loaded
from fuzzcompile.codegen.modules import block_kernel, without_explain
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid

Floats = NDArray[np.float64]
Batch = Callable[[Sequence[Floats]], list[Floats]]
"""From a column for each input to one for each output. A category is its index, and a gap NaN."""


def compile_predict(model: Model) -> Callable[..., Any]:
    """The `predict` of the `python` target."""
    require_valid(model)
    predict: Callable[..., Any] = loaded(model, without_explain(model)).predict
    return predict


def compile_batch(model: Model) -> Batch:
    """The batch of the `numpy` target, without its reading of tables and labels."""
    require_valid(model)
    module = loaded(model, block_kernel(model))

    def batch(inputs: Sequence[Floats]) -> list[Floats]:
        size = len(inputs[0])
        outputs = [np.empty(size) for _ in model.outputs]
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

    return batch

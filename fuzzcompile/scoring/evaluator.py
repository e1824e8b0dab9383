"""Columns of inputs in; columns of outputs, and the rows where no rule fired, out.

All of it is computed by emitted NumPy code. A category is its index, and a gap is NaN.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.codegen.partial import Batch
from fuzzcompile.model import Model
from fuzzcompile.scoring.rulebook import default_value


class Evaluator:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._batch = Batch(model)
        self.effort = self._batch.effort
        self._opposite = cache(self._with_opposite_default)

    def outputs(self, inputs: Sequence[Floats]) -> list[Floats]:
        return self._batch(inputs)

    def unfired(self, place: int, inputs: Sequence[Floats], values: Floats) -> Flags:
        """The rows that have an answer if this output has a default, and none if it has not."""
        output = self.model.outputs[place]
        rows = np.isnan(values) if output.default is None else values == default_value(output)
        if rows.any():
            others = self._opposite(place)([column[rows] for column in inputs])[place]
            rows[rows] = np.isnan(others) != np.isnan(values[rows])
        return rows

    def _with_opposite_default(self, place: int) -> Batch:
        outputs = list(self.model.outputs)
        output = outputs[place]
        any_value = (output.categories or output.range or (0.0,))[0]
        outputs[place] = replace(output, default=any_value if output.default is None else None)
        return Batch(replace(self.model, outputs=tuple(outputs)))

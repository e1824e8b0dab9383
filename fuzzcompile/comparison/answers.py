"""A model and points of a Space in; out, what its emitted NumPy module answers there."""

import numpy as np
from numpy.typing import NDArray

from fuzzcompile.bounding.domain import recoded
from fuzzcompile.comparison.space import Space
from fuzzcompile.learning.samples import Floats
from fuzzcompile.model import Model
from fuzzcompile.scoring.evaluator import Evaluator

Flags = NDArray[np.bool_]


class Answers:
    """Results have a row for each output. A class is its index, and NaN is no answer."""

    def __init__(self, model: Model, space: Space) -> None:
        self.model, self._space, self.evaluator = model, space, Evaluator(model)

    def __reduce__(self) -> tuple[type["Answers"], tuple[Model, Space]]:
        """A loaded module cannot be pickled, so another process compiles its own."""
        return Answers, (self.model, self._space)

    def at(self, points: Floats) -> Floats:
        return np.array(self.evaluator.outputs(self._columns(points)))

    def unfired(self, points: Floats, answers: Floats) -> Flags:
        """Where no rule gives an output its value, even if a default hides that."""
        flags: Flags = np.isnan(answers)
        for place, output in enumerate(self.model.outputs):
            if output.default is not None:
                columns = self._columns(points)
                flags[place] |= self.evaluator.unfired(place, columns, answers[place])
        return flags

    def _columns(self, points: Floats) -> list[Floats]:
        columns = []
        for variable in self.model.inputs:
            place = self._space.places[variable.name]
            values, labels = np.ascontiguousarray(points[:, place]), self._space.inputs[place]
            columns.append(recoded(values, labels.categories, variable.categories))
        return columns

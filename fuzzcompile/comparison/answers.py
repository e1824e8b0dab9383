"""A model and points of a Space in; out, what its emitted NumPy module answers there."""

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.bounding.domain import recoded
from fuzzcompile.comparison.space import Space
from fuzzcompile.model import Model
from fuzzcompile.scoring.evaluator import Evaluator

_BUILD_RULE = 2e-4  # seconds to check and lower a rule, which may leave no statement of its own
_WORTH_KEEPING = 1e-5  # seconds for a row, from which answers are remembered
_MOST_KEPT = 50_000


class Answers:
    """Results have a row for each output. A class is its index, and NaN is no answer.

    `spent` estimates the seconds used so far, from counts.
    """

    def __init__(self, model: Model, space: Space) -> None:
        self.model, self._space, self.evaluator = model, space, Evaluator(model)
        self.row_seconds = self.evaluator.effort.row
        build = self.evaluator.effort.build + len(model.rules) * _BUILD_RULE
        # A default has the model compiled again, to tell where no rule fires.
        self.spent = build * (1 + sum(o.default is not None for o in model.outputs))
        self._known: dict[bytes, Floats] = {}

    def __reduce__(self) -> tuple[type["Answers"], tuple[Model, Space]]:
        """A loaded module cannot be pickled, so another process compiles its own."""
        return Answers, (self.model, self._space)

    def at(self, points: Floats) -> Floats:
        if self.row_seconds < _WORTH_KEEPING or len(points) > _MOST_KEPT:
            return self._computed(points)
        keys = [point.tobytes() for point in points]
        if new := {key: place for place, key in enumerate(keys) if key not in self._known}:
            self._known.update(zip(new, self._computed(points[[*new.values()]]).T, strict=True))
        return np.array([self._known[key] for key in keys]).reshape(-1, len(self.model.outputs)).T

    def _computed(self, points: Floats) -> Floats:
        self.spent += len(points) * self.row_seconds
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

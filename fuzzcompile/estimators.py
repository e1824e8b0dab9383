"""The default learners as scikit-learn estimators.

Arrays or data frames in, with text and gaps. Predictions come from the emitted `numpy` module, so
they are those of the saved `model_`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import FuzzError
from fuzzcompile.learning.annotate import annotated
from fuzzcompile.learning.columns import matrix
from fuzzcompile.learning.evaluate import activations, predictions
from fuzzcompile.learning.fitting import condition_count, fitted
from fuzzcompile.learning.methods import default_learner
from fuzzcompile.learning.prepare import class_output, encoded, filled, with_inputs
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.sources import as_declared
from fuzzcompile.model import Model, Output
from fuzzcompile.tables.frames import Column, column_of, columns_of, is_text, label_of
from fuzzcompile.tables.names import distinct
from fuzzcompile.tables.table import tidied

__all__ = ["FuzzyClassifier", "FuzzyRegressor"]


@contextmanager
def _as_value_errors() -> Iterator[None]:
    """What scikit-learn's users expect of bad data."""
    try:
        yield
    except FuzzError as error:
        raise ValueError(error.diagnostics[0].message) from None


class _FuzzyEstimator(BaseEstimator):  # type: ignore[misc]
    _model: Model
    _samples: Samples | None

    def __init__(self, max_rules: int | None = None, random_state: Any = 0) -> None:
        self.max_rules = max_rules
        self.random_state = random_state

    @property
    def model_(self) -> Model:
        """The fitted model, with each rule's support as a comment."""
        check_is_fitted(self)
        self._annotate()
        return self._model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """The training rows do not travel with the model."""
        if hasattr(self, "_model"):
            self._annotate()
        return dict(super().__getstate__())

    def _annotate(self) -> None:
        """Put off until the model is looked at, since a regressor's errors need it compiled."""
        if (samples := self._samples) is not None:
            self._model, self._samples = annotated(self._model, samples), None

    def _fit(self, columns: dict[str, Column], output: Output, y: Floats) -> Self:
        budget, seed = self.max_rules, self.random_state
        if budget is not None and (not isinstance(budget, Integral) or budget < 1):
            raise ValueError(f"max_rules must be None or a whole number from 1, not {budget!r}")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        while output.name in columns:
            output = replace(output, name=f"{output.name}_")
        # Nothing but its name could show that a column of numbers is not meant as an input.
        numbers = [name for name, column in columns.items() if not is_text(column)]
        keep = () if hasattr(self, "feature_names_in_") else numbers
        table = tidied(columns)
        with _as_value_errors():
            dataset = with_inputs(output, y, table.columns, keep, table.notes)
        # Any input may have its first gap in the rows to be predicted.
        samples = dataset.samples(all_defaults=True)
        model = fitted(samples, partial(default_learner(samples), max_rules=budget, seed=int(seed)))
        self._model, self._samples, self.notes_ = model, samples, dataset.notes
        self.n_rules_, self.n_conditions_ = len(model.rules), condition_count(model)
        return self

    def _training(self, X: Any, y: Any) -> tuple[dict[str, Column], NDArray[Any], str]:
        columns = self._columns(X, reset=True)
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        target = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        check_consistent_length(next(iter(columns.values())), target)
        return columns, target, str(getattr(y, "name", None) or "y")

    def _columns(self, X: Any, *, reset: bool) -> dict[str, Column]:
        if hasattr(X, "columns") and all(X.shape):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = list(columns_of(X).values())
        else:
            # Left to itself, NumPy makes text of the numbers in a list that also holds text.
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            array = np.array(X, object) if mixed else X
            array = validate_data(self, array, reset=reset, dtype=None, ensure_all_finite=False)
            columns = [column_of(values) for values in array.T]
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(len(columns))])
        return dict(zip(distinct(map(str, names)), columns, strict=True))

    def _unseen(self, X: Any) -> Samples:
        check_is_fitted(self)
        columns, inputs = self._columns(X, reset=False), self._model.inputs
        blank = np.full(len(next(iter(columns.values()))), np.nan)
        with _as_value_errors():
            x = matrix([as_declared(v, columns.get(v.name, blank), []) for v in inputs], len(blank))
        return Samples(inputs, self._model.outputs[0], filled(inputs, x), blank)


class FuzzyClassifier(ClassifierMixin, _FuzzyEstimator):  # type: ignore[misc]
    """A few short weighted rules over one ordered partition for each input.

    `max_rules` is a budget; without it, a rule must pay for its size. Once fitted, it has `model_`,
    `classes_`, `n_rules_`, `n_conditions_`, and `notes_` on columns that were left out.
    """

    def fit(self, X: Any, y: Any) -> Self:
        columns, target, name = self._training(X, y)
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        self._labels = tuple(label_of(label) or "blank" for label in self.classes_.tolist())
        output = class_output(name, self._labels)
        return self._fit(columns, output, codes.astype(float))

    def predict(self, X: Any) -> NDArray[Any]:
        samples = self._unseen(X)
        samples = replace(samples, output=class_output(samples.output.name, self._labels))
        codes = predictions(self._model, samples)
        return np.asarray(self.classes_[codes.astype(np.intp)])

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`. The likeliest class is the one that `predict` gives."""
        from fuzzcompile.learning.classifier import class_probabilities

        samples = self._unseen(X)
        result = np.zeros((len(samples), len(self._labels)))
        places = [self._labels.index(label) for label in samples.output.categories]
        result[:, places] = class_probabilities(self._model, activations(self._model, samples))
        return result


class FuzzyRegressor(RegressorMixin, _FuzzyEstimator):  # type: ignore[misc]
    """A tuned, sparse Takagi-Sugeno model.

    `max_rules` is a budget; without it, validation chooses the size. Once fitted, it has `model_`,
    `n_rules_`, `n_conditions_`, and `notes_` on columns that were left out.
    """

    def fit(self, X: Any, y: Any) -> Self:
        columns, target, name = self._training(X, y)
        target = check_array(target, ensure_2d=False, dtype=float, copy=True, input_name="y")
        with _as_value_errors():
            target = encoded(Output(name), target)
        return self._fit(columns, Output(name), target)

    def predict(self, X: Any) -> Floats:
        samples = self._unseen(X)
        return predictions(self._model, samples)

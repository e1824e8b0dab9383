"""An output's numbers and formulas in; out, the ways in which they may move."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.edits import Edits
from fuzzcompile.learning.tuning.knobs import NARROWEST, Knobs, Numbers, to_digits
from fuzzcompile.model import Apply, Expression, Formula, Number
from fuzzcompile.model.editing import TermKey
from fuzzcompile.model.formulas import as_linear, linear


class LinearKnobs(Knobs):
    """Numbers in which their output is linear, so that least squares finds them."""

    output: str

    @abstractmethod
    def effects(self, levels: Mapping[TermKey, Floats], values: Mapping[str, Floats]) -> Floats:
        """A row for each direction: how a step of 1 changes the output's weighted sum."""


class Line(LinearKnobs):
    """The constant and slopes of one formula. It gains no variable that it does not have."""

    def __init__(
        self, key: TermKey, formula: Formula, unit: float, columns: Mapping[str, Floats]
    ) -> None:
        line = as_linear(formula.expression)
        assert line
        constant, slopes = line
        self.output, self._key, self._formula = key[0], key, formula
        self._names = [name for name, slope in slopes.items() if slope]
        known = [columns[name][np.isfinite(columns[name])] for name in self._names]
        self._means = np.array([column.mean() if len(column) else 0.0 for column in known])
        self._units = unit / np.array([1.0, *(spread(column) for column in known)])
        self.start = np.array([constant, *(slopes[name] for name in self._names)], float)
        moves = np.diag(self._units)
        moves[1:, 0] = -self._means * self._units[1:]  # a slope turns about the data's middle
        self.stages = [moves]

    def allows(self, values: Floats) -> bool:
        return bool(np.isfinite(values).all())

    def edits(self, values: Floats) -> Edits:
        constant, *slopes = values.tolist()
        expression = linear(constant, dict(zip(self._names, slopes, strict=True)))
        same = (values == self.start).all()
        return Edits({self._key: self._formula if same else Formula(expression)})

    def rounded(self, values: Floats, digits: int) -> Floats:
        slopes = np.array(
            [to_digits(v, unit, digits) for v, unit in zip(values, self._units, strict=True)][1:]
        )
        constant = values[0] + (values[1:] - slopes) @ self._means
        return np.array([to_digits(constant, self._units[0], digits), *slopes])

    def effects(self, levels: Mapping[TermKey, Floats], values: Mapping[str, Floats]) -> Floats:
        level = levels[self._key]
        return self.stages[0] @ np.array([level, *(level * values[name] for name in self._names)])


class Ladder(LinearKnobs):
    """Constants that stay in their order, given from the lowest to the highest."""

    def __init__(self, constants: Mapping[TermKey, float], unit: float) -> None:
        self._keys, self._unit = list(constants), unit
        self.output = self._keys[0][0]
        self.start = np.array(list(constants.values()), float)
        self.stages = [unit * np.eye(len(constants))]
        self.least_gaps = np.minimum(np.diff(self.start), NARROWEST * unit)

    def allows(self, values: Floats) -> bool:
        return bool((np.diff(values) >= self.least_gaps / 2).all())  # half: room for rounding

    def edits(self, values: Floats) -> Edits:
        pairs = zip(self._keys, values.tolist(), strict=True)
        return Edits({key: Formula(Number(value)) for key, value in pairs})

    def rounded(self, values: Floats, digits: int) -> Floats:
        return np.array([to_digits(value, self._unit, digits) for value in values])

    def effects(self, levels: Mapping[TermKey, Floats], values: Mapping[str, Floats]) -> Floats:
        return self._unit * np.array([levels[key] for key in self._keys])


def spread(values: Floats) -> float:
    """About the width of the range that the values fill, and 1 if they fill none."""
    return 4 * float(values.std()) if len(values) and np.ptp(values) > 0 else 1.0


def formula_knobs(
    formulas: Mapping[TermKey, Formula],
    unit: float,
    columns: Mapping[str, Floats],
    keep_order: bool,
) -> Iterator[Knobs]:
    """Plain numbers that are declared in rising or falling order are taken to be named by it."""
    lines = {key: as_linear(formula.expression) for key, formula in formulas.items()}
    constants = {key: line[0] for key, line in lines.items() if line and not line[1]}
    steps = np.diff(list(constants.values()))
    if (
        keep_order
        and len(constants) == len(formulas) > 1
        and abs(np.sign(steps).sum()) == len(steps)
    ):
        yield Ladder(dict(sorted(constants.items(), key=lambda item: item[1])), unit)
        return
    for key, formula in formulas.items():
        if lines[key]:
            yield Line(key, formula, unit, columns)
        elif numbers := list(_coefficients(formula.expression)):
            yield _curve(key, formula.expression, numbers)


def _curve(key: TermKey, expression: Expression, numbers: list[float]) -> Knobs:
    return Numbers(
        numbers,
        [abs(number) or 1.0 for number in numbers],
        lambda values: Edits({key: Formula(_renumbered(expression, iter(values)))}),
    )


def _open_arguments(call: Apply) -> tuple[Expression, ...]:
    """An exponent is part of a formula's form, and stays."""
    return call.arguments[:1] if call.function == "^" else call.arguments


def _coefficients(expression: Expression) -> Iterator[float]:
    if isinstance(expression, Number):
        yield expression.value
    elif isinstance(expression, Apply):
        for argument in _open_arguments(expression):
            yield from _coefficients(argument)


def _renumbered(expression: Expression, numbers: Iterator[float]) -> Expression:
    if isinstance(expression, Number):
        return Number(next(numbers))
    if isinstance(expression, Apply):
        new = [_renumbered(argument, numbers) for argument in _open_arguments(expression)]
        return replace(expression, arguments=(*new, *expression.arguments[len(new) :]))
    return expression

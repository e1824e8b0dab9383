"""A model and its compiled module in, an error for each expected value that it misses out."""

import math
from collections.abc import Iterator
from types import ModuleType

from fuzzcompile.analyse.answers import by_output
from fuzzcompile.diagnostics import Diagnostic, listed, quoted, span_of
from fuzzcompile.model import Expected, Model
from fuzzcompile.model.accuracy import EXACT
from fuzzcompile.model.values import Value

_ROUNDING = 1e-12  # relative: 0.1 + 0.2 meets an expected 0.3, and 0.125 an expected 0.13


def unmet_expectations(model: Model, predictor: ModuleType) -> Iterator[Diagnostic]:
    for expectation in model.expectations:
        given = dict(expectation.inputs)
        row = [given[variable.name] for variable in model.inputs]
        results = by_output(model, predictor.predict(*row))
        for expected in expectation.outputs:
            result = results[expected.variable]
            if not _meets(result, expected):
                yield Diagnostic(
                    _complaint(result, expected),
                    span_of(expected.span or expectation.span, "value"),
                    _cause(predictor, row, expected.variable),
                )


def _meets(result: Value, expected: Expected) -> bool:
    if isinstance(result, float) and isinstance(expected.value, float | int):
        # Far from 0, a relative allowance would swallow the digits that were written.
        most = max(EXACT, 32 * math.ulp(expected.value))
        slack = expected.tolerance + min(_ROUNDING * abs(expected.value), most)
        return result == expected.value or abs(result - expected.value) <= slack
    return result == expected.value


def _complaint(result: Value, expected: Expected) -> str:
    def shown(value: Value) -> str:
        if value is None:
            return "no answer"
        return (
            quoted(value)
            if isinstance(value, str)
            else f"{value:.{13 if abs(value) < 1e6 else 15}g}"
        )

    wanted = shown(expected.value) + (f" +- {expected.tolerance:g}" if expected.tolerance else "")
    return f"{quoted(expected.variable)} should give {wanted}, but gives {shown(result)}"


def _cause(predictor: ModuleType, row: list[Value], output: str) -> str:
    explanation = predictor.explain(*row)
    if missing := explanation["missing"]:
        return f"this test has no value for {listed(missing)}"
    if output in explanation["unfired"]:
        return f"no rule for {quoted(output)} fires on these inputs"
    return "`fuzzcompile run --explain` shows the rules that fire on these inputs"

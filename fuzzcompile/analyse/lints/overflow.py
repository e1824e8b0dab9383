"""A model in; out, warnings of concluded formulas that give no finite number."""

from collections.abc import Iterator

import numpy as np

from fuzzcompile.analyse.lints.warning import warning
from fuzzcompile.diagnostics import Diagnostic, quoted
from fuzzcompile.formats.dsl import name_text, number_text
from fuzzcompile.model import Expression, Formula, Model, Number
from fuzzcompile.model.allowances import is_silenced
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.formulas import evaluate, names

_CORNERS = 16


def overflowing_formulas(model: Model) -> Iterator[Diagnostic]:
    """A pole or a root of a negative number is left alone, since a rule may well avoid it."""
    for output in model.outputs:
        for term in output.terms:
            if (
                isinstance(term.definition, Formula)
                and not isinstance(term.definition.expression, Number)
                and not is_silenced("overflow", model, output, term)
                and (fault := _fault(model, term.definition.expression))
            ):
                message = f"the formula {quoted(term.name)} {fault}"
                fix = "rescale it, or narrow the ranges"
                yield warning("overflow", message, term.span, fix, "the term")


def _fault(model: Model, expression: Expression) -> str | None:
    """Tries some corners of the ranges, where a formula is most often largest."""
    read = dict.fromkeys(name.name for name in names(expression))
    ranges = {name: ends for name in read if (ends := model.variables[name].range)}
    if len(ranges) < len(read):
        return None
    corners = np.arange(_CORNERS)
    values = {
        name: np.take(ends, corners >> n % 4 & 1) for n, (name, ends) in enumerate(ranges.items())
    }
    overflows: list[str] = []
    with np.errstate(all="ignore", over="call", call=lambda kind, _: overflows.append(kind)):
        finite = np.isfinite(evaluate(ARRAYS, expression, values))
    if finite.all():
        return None
    if not read:
        return "is not a finite number"
    at = int(np.argmin(finite))
    where = ", ".join(f"{name_text(n)} = {number_text(float(v[at]))}" for n, v in values.items())
    return f"overflows, and is not finite at {where}" if overflows else None

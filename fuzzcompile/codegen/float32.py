"""For the targets that can compute in single precision: constants, and what it cannot resolve."""

import math
from collections.abc import Iterator

import numpy as np

from fuzzcompile.diagnostics import Diagnostic, FuzzError, counted
from fuzzcompile.model import Model

_FEWEST_VALUES = 100_000  # in a range; with fewer, rounding alone nears the promised 1e-4


def coarse_ranges(model: Model) -> Iterator[Diagnostic]:
    """A warning for each range that is narrow for its distance from 0."""
    for variable in model.variables.values():
        low, high = variable.range or (0.0, 0.0)
        spacing = math.ulp(max(abs(low), abs(high))) * 2**29  # a double has that many more bits
        if low < high and (values := (high - low) / spacing) < _FEWEST_VALUES:
            few = counted(int(values) + 1, "value")
            yield Diagnostic(
                f"float32 has only {few} in the range of `{variable.name}`,"
                " so answers may be off by more than 1e-4 of their range",
                variable.span,
                "`verify --float32` measures it; to mend it, move the range and its terms near 0",
                "warning",
            )


def float32_text(value: float) -> str:
    """The fewest digits that read back as the nearest single-precision number."""
    if abs(value) > float(np.finfo(np.float32).max):
        raise FuzzError([Diagnostic(f"this model needs {value:g}, which is too large for float32")])
    return str(np.float32(value))

"""A variable's value or term in; out, the number that stands for it in arrays and kernels."""

import math

from fuzzcompile.model.nodes import Variable

Value = float | str | None
"""A number or a category. None is a missing input, or no answer."""


def as_number(variable: Variable, value: Value) -> float:
    """A category is its index, and nothing is NaN."""
    if isinstance(value, str):
        return float(variable.categories.index(value))
    return math.nan if value is None else float(value)


def term_names(variable: Variable) -> list[str]:
    """Its categories or its terms, in the order that numbers them."""
    return list(variable.categories) or [term.name for term in variable.terms]

"""The namespace that every formula is written over, and the one that evaluates it on arrays.

Values support `+ - * /` and `< <= > >=`; all else goes through the namespace. The kernel's builder
is another such namespace, so the same formula that evaluates here builds code there.
"""

from functools import cached_property, reduce
from typing import Any, Protocol

Num = Any
"""A float, or a value of the namespace in use."""


class Arithmetic(Protocol):
    tiny: float
    """A positive number whose reciprocal is still safe to compute with."""

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Num: ...

    def minimum(self, *values: Num) -> Num: ...

    def maximum(self, *values: Num) -> Num: ...

    def quotient(self, dividend: Num, divisor: Num, otherwise: Num) -> Num:
        """`dividend / divisor` where the divisor is positive."""

    def fraction(self, part: Num, whole: float) -> Num:
        """`part / whole` to the last digit or so, and exactly 1 where the two are equal."""

    def call(self, function: str, *arguments: Num) -> Num:
        """A function by its NumPy name. Outside its domain it gives NaN or infinity."""


class ArrayArithmetic:
    """Evaluates on NumPy arrays or scalars. Callers silence warnings with `np.errstate`."""

    tiny = 1e-300

    @cached_property
    def _np(self) -> Any:
        """Reading and writing a model needs no NumPy, which is slow to import."""
        import numpy

        return numpy

    def where(self, condition: Num, chosen: Num, otherwise: Num) -> Num:
        return self._np.where(condition, chosen, otherwise)

    def minimum(self, *values: Num) -> Num:
        return reduce(self._np.minimum, values)

    def maximum(self, *values: Num) -> Num:
        return reduce(self._np.maximum, values)

    def quotient(self, dividend: Num, divisor: Num, otherwise: Num) -> Num:
        return self._np.where(divisor > 0, self._np.divide(dividend, divisor), otherwise)

    def fraction(self, part: Num, whole: float) -> Num:
        return part / whole

    def call(self, function: str, *arguments: Num) -> Num:
        return getattr(self._np, function)(*arguments)


ARRAYS: Arithmetic = ArrayArithmetic()

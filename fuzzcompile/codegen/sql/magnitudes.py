"""Straight steps in; out, which may underflow, overflow or be infinite, and so need a test."""

import math

from fuzzcompile.kernel.ir import UNKNOWN, Operand, Table, Value

Decades = tuple[float, float]
"""The powers of ten between which a value lies, where it is finite and not zero."""

_ANY: Decades = (-324.0, 308.3)
_INPUT: Decades = (-100.0, 308.3)
_DIGITS = 17  # that a difference may lose
_CHOICES = ("minimum", "maximum", "clamp", "copy", "abs", "negative")
_POLES = ("divide", "power", "exp", "log", "log10", "log1p", "sinh", "cosh", "arctanh")


class Magnitudes:
    def __init__(self, steps: list[Value]) -> None:
        self._known: dict[Value, Decades] = {}
        self._infinite: set[Value] = set()
        self.underflows: set[Value] = set()
        self.overflows: set[Value] = set()
        for step in steps:
            least, most = self._result(step)
            if step.bounds != UNKNOWN:
                low, high = step.bounds
                most = min(most, math.log10(max(-low, high, 5e-324)))
                if low > 0 or high < 0:
                    least = max(least, math.log10(max(low, -high)))
            elif (
                (step.op in _POLES and not step.in_domain)
                or (step.op == "multiply" and most > 308)
                or any(map(self.may_be_infinite, step.operands))
            ):
                self._infinite.add(step)
            if least < -323:
                self.underflows.add(step)
            if most > 308:
                self.overflows.add(step)
            self._known[step] = max(least, _ANY[0]), min(most, _ANY[1])

    def may_be_infinite(self, operand: Operand) -> bool:
        if isinstance(operand, Value):
            return operand in self._infinite
        return isinstance(operand, float) and math.isinf(operand)

    def _decades(self, operand: object) -> Decades:
        if isinstance(operand, Value):
            return self._known.get(operand, _INPUT)
        if isinstance(operand, int | float) and operand and math.isfinite(operand):
            return math.log10(abs(operand)), math.log10(abs(operand))
        return _ANY[1], _ANY[0]

    def _result(self, step: Value) -> Decades:
        sizes = [self._decades(operand) for operand in step.operands]
        if step.kind != "real" or step.op in ("floor", "ceil"):
            return 0.0, _ANY[1]
        match step.op, step.operands:
            case "multiply", _:
                return sizes[0][0] + sizes[1][0], sizes[0][1] + sizes[1][1]
            case "divide" | "quotient", _:
                return _widest([(sizes[0][0] - sizes[1][1], sizes[0][1] - sizes[1][0]), *sizes[2:]])
            case "add" | "subtract", _:
                # Operands can cancel only where they are of one size.
                (first, _), (second, _) = sizes
                least = min(first, second, max(first, second) - _DIGITS)
                return least, _widest(sizes)[1] + 0.31
            case "where", _:
                return _widest(sizes[1:])
            case "sqrt", _:
                return sizes[0][0] / 2, sizes[0][1] / 2
            case "log" | "log10", _:
                return -_DIGITS, 3.0
            case "lookup" | "cell", (Table() as table, *_, int(column)):
                return _widest([self._decades(cell) for cell in table.columns[column]])
        return _widest(sizes) if step.op in _CHOICES else _ANY


def _widest(sizes: list[Decades]) -> Decades:
    return min(least for least, _ in sizes), max(most for _, most in sizes)

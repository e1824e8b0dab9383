"""What a comparison of two models' answers found, and how it reads."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from fuzzcompile.bounding.wording import rounded_up
from fuzzcompile.diagnostics import counted
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.words import figure
from fuzzcompile.model.values import Value

ROUNDING = 1e-9
"""A change below this share of the range comes from the order of the arithmetic."""

_LARGEST_SHARE = 100  # of the span; a percentage beyond it tells a reader nothing


@dataclass(frozen=True, slots=True)
class Example:
    """Inputs at which two models differ, and what each answers. None is no answer."""

    inputs: Mapping[str, Value]  # None is a gap, which each model fills with its own default
    a: Value
    b: Value
    digits: int = field(default=6, compare=False)  # enough for the narrowest of the ranges

    def __str__(self) -> str:
        where = ", ".join(
            f"{name_text(name)} = {'missing' if value is None else self._shown(value)}"
            for name, value in self.inputs.items()
        )
        return f"{self._shown(self.a)} becomes {self._shown(self.b)} at {where}"

    def _shown(self, value: Value) -> str:
        if value is None:
            return "no answer"
        return name_text(value) if isinstance(value, str) else f"{value:.{self.digits}g}"


@dataclass(frozen=True, slots=True)
class Change:
    """How one output differs.

    For a number, `largest` and `typical` (the mean) are absolute, over the points where both
    models answer, and `span` is the width of its range. For a class, both are the share of points
    with another class, and `span` is 1.
    """

    output: str
    is_class: bool
    largest: float
    typical: float
    span: float
    only_a: float  # the share of points at which only the first model answers
    only_b: float
    examples: tuple[Example, ...]  # the worst first, and then any with one answer only
    at_most: float | None = None  # a proved limit on a number's change, wherever both answer
    has_range: bool = True  # or else `span` is the spread of the first model's answers

    def with_proof(self, bound: float) -> "Change":
        """A limit as wide as the range says nothing, unless the change is nearly that large."""
        telling = bound < max(self.span, 2 * self.largest)
        return replace(self, at_most=max(bound, self.largest)) if telling else self

    @property
    def largest_share(self) -> float:
        return self.largest / self.span

    @property
    def typical_share(self) -> float:
        return self.typical / self.span

    def lines(self, point: str, beside_proofs: bool = False) -> Iterator[str]:
        parts = []
        if self.is_class and self.largest:
            parts.append(f"another class at {percent(self.largest)} of {point}s")
        elif self.largest_share > ROUNDING:
            whole = " of its range" if self.has_range else " of the spread of its answers"
            parts.append(
                f"largest {_amount(self.largest, self.largest_share, whole)},"
                f" typical {_amount(self.typical, self.typical_share)}"
            )
        for share, which in ((self.only_a, "first"), (self.only_b, "second")):
            if share:
                parts.append(f"only the {which} model answers at {percent(share)} of {point}s")
        nothing = "no change found" if self.at_most else "no change"
        yield f"{name_text(self.output)}: {'; '.join(parts) or nothing}"
        if self.at_most:
            most, share = rounded_up(self.at_most), rounded_up(self.at_most / self.span)
            yield f"  proved: at most {_amount(most, share)} wherever both models answer"
        elif self.at_most == 0:
            yield "  proved: no change wherever both models answer"
        elif beside_proofs:
            yield "  only measured, not proved"
        yield from (f"  {example}" for example in self.examples)


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: tuple[Change, ...]
    points: int
    over_rows: bool  # or else over the whole input range
    notes: tuple[str, ...] = ()

    @property
    def same(self) -> bool:
        """Whether no difference was found."""
        return not any(change.examples for change in self.changes)

    def __str__(self) -> str:
        point = "row" if self.over_rows else "point"
        where, amount = "data" if self.over_rows else "input range", counted(self.points, point)
        proofs = any(change.at_most is not None for change in self.changes)
        lines = [line for change in self.changes for line in change.lines(point, proofs)]
        basis = f"measured at {amount}{'' if proofs else ', not proved'}"
        return "\n  ".join([f"Change over the {where} ({basis}):", *lines])


def _amount(size: float, share: float, whole: str = "") -> str:
    if math.isinf(size):
        return "infinite"
    return f"{figure(size)} ({percent(share)}{whole})" if share <= _LARGEST_SHARE else figure(size)


def percent(share: float) -> str:
    return f"{figure(100 * share)}%"

"""An output after its rules have fired: the sets, and a level for each entry."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import Value
from fuzzcompile.kernel.precision import DOUBLE
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.levels import Levels
from fuzzcompile.lower.scale import HUGE, Linear
from fuzzcompile.lower.sets.geometry import (
    Cells,
    Floats,
    FuzzySet,
    Universe,
    rounded,
    straight_cells,
)
from fuzzcompile.model import Output
from fuzzcompile.model.arithmetic import Num


@dataclass(frozen=True, slots=True)
class Entry:
    """A set, cut down by an implication. Under `max`, all rules that conclude it share one."""

    shape: int
    implication: str


@dataclass(frozen=True)
class Fired:
    b: Builder
    output: Output
    sets: list[FuzzySet]
    entries: list[Entry]
    joined: Levels
    may_pass_one: bool  # whether a rule may be stronger than 1
    at_once: int  # the most entries that are ever above zero together

    @property
    def aggregation(self) -> str:
        return self.output.aggregation or "max"

    @cached_property
    def implications(self) -> list[str]:
        return list(dict.fromkeys(entry.implication for entry in self.entries))

    def uses(self, implication: str, aggregation: str) -> bool:
        """With one implication and `max`, entries and sets are one and the same list."""
        return self.implications == [implication] and self.aggregation == aggregation

    @cached_property
    def universe(self) -> Universe:
        assert self.output.range
        return Universe(*map(float, self.output.range))

    @cached_property
    def cells(self) -> Cells | None:
        """None unless every set is straight."""
        return straight_cells(self.sets, self.universe)

    @property
    def piecewise_linear(self) -> bool:
        """Whether the aggregated set is made of lines, whatever the levels."""
        plain = set(self.implications) <= {"min", "product"}
        straight = self.cells is not None
        return plain and straight and self.aggregation in ("max", "sum", "bounded_sum")

    @property
    def cut_off(self) -> bool:
        """Whether a set may be scaled past 1, and then count as 1 in the aggregation."""
        on_degrees = self.aggregation not in ("max", "sum", "bounded_sum")
        return self.may_pass_one and "product" in self.implications and on_degrees

    @property
    def has_room(self) -> bool:
        """For long tables and loops over them. Single precision is for small machines."""
        return self.b.precision is DOUBLE and self.b.machine.walks

    def level(self, entry: Num) -> Num:
        return self.b.hint(self.joined.values[entry], "level")

    def rows(self, name: str, fields: str, rows: Sequence[Sequence[Num]]) -> Rows:
        return Rows(f"{self.output.name} {name}", fields, rows)

    def announce(self, text: str) -> None:
        kind = self.output.defuzzifier.replace("_", " ")
        self.b.note(text.format(name=self.output.name, kind=kind), heading=True)

    def each_entry(self, work: float) -> Iterator[tuple[Num, Num, str]]:
        """Runs the caller's loop body with each level above zero, its set and its implication."""
        b = self.b
        for implication in self.implications:
            members = [
                (n, e.shape) for n, e in enumerate(self.entries) if e.implication == implication
            ]
            # This is the inside of other loops, so it is unrolled only when very short.
            for entry, shape in self.rows("entries", "entry shape", members).each(
                b, work if len(members) <= 3 else float("inf"), "entry"
            ):
                level = self.level(entry)
                with b.guard(level > 0.0, work):
                    yield level, shape, implication

    def height(self, own: Iterable[Num], capped: bool = True) -> Num:
        """The aggregated set where the sets have these heights."""
        scale, heights = Linear(self.b), list(own)
        height = self.join(
            scale.both(entry.implication, self.level(place), heights[entry.shape])
            for place, entry in enumerate(self.entries)
            if isinstance(heights[entry.shape], Value) or heights[entry.shape]
        )
        bounded = capped and self.aggregation == "bounded_sum"
        return self.b.minimum(height, 1.0) if bounded else height

    def join(self, heights: Iterable[Num]) -> Num:
        """Aggregates in pairs, to stay shallow. A bounded sum is left for the caller to cap."""
        scale, parts = Linear(self.b), list(heights)
        norm = "sum" if self.aggregation == "bounded_sum" else self.aggregation
        while parts[1:]:
            pairs = zip(parts[::2], parts[1::2], strict=False)
            odd = parts[len(parts) // 2 * 2 :]
            parts = [*(scale.either(norm, *pair) for pair in pairs), *odd]
        return self.b.hint(parts[0], "height") if parts else 0.0

    def joined_at(self, heights: Iterable[Floats], digits: int = 17) -> Tally:
        """The aggregated set at fixed nodes, given each set's `heights` there."""
        b, count = self.b, 0
        spans: list[tuple[int, int]] = []
        samples: list[tuple[int, float]] = []
        for own in heights:
            nodes, count = np.flatnonzero(own), len(own)
            spans.append((len(samples), len(samples) + len(nodes)))
            samples += [(node, rounded(own[node], digits)) for node in nodes.tolist()]
        work = 4 * sum(spans[e.shape][1] - spans[e.shape][0] for e in self.entries)
        if not b.machine.walks and b.can_unroll(work):
            dense = np.zeros((count, len(spans)))
            for shape, (start, stop) in enumerate(spans):
                for node, height in samples[start:stop]:
                    dense[node, shape] = height
            return Tally.of(b, "heights", [self.height(own) for own in dense])
        scale, joined = Linear(b), Tally(b, "heights", ["height"] * count, bounds=(0.0, HUGE))
        if not samples:
            return joined
        joined.array()
        combine = scale.joining(self.aggregation)
        span_rows = self.rows("spans", "start stop", spans)
        sample_rows = self.rows("samples", "node height", samples)
        for level, shape, implication in self.each_entry(4 * len(samples) / len(spans)):
            start, stop = span_rows.at(b, shape)
            with b.loop("sample", stop, start) as index:
                node, height = sample_rows.at(b, index)
                joined.update(
                    node, combine, b.hint(scale.both(implication, level, height), "height")
                )
        return joined

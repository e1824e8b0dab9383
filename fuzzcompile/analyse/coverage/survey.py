"""One output in, its gaps out, and whether there can be any others."""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.firing import Firing
from fuzzcompile.analyse.coverage.gaps import Gap
from fuzzcompile.analyse.coverage.places import Box, Place, all_of, any_of, holds, leeway, slab
from fuzzcompile.analyse.coverage.remedies import remedy
from fuzzcompile.analyse.coverage.running import Trial, needed_for, trial
from fuzzcompile.analyse.coverage.search import Cell, uncovered
from fuzzcompile.analyse.coverage.space import box_at, constraints, domain_of, drawn, point_in
from fuzzcompile.analyse.coverage.values import Values
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.model import Model, Output
from fuzzcompile.model.dependencies import reads

if TYPE_CHECKING:
    from fuzzcompile.analyse.coverage.narrowing import Narrowing

_CELLS_AT_ONCE = 64  # that wait for bounds, while cheaper gaps are looked for

_WIDENING_SECONDS = 0.5  # it grows with the square of the inputs, and a narrow gap is still a gap


class Survey:
    """Raises `OutOfTimeError` when its clock does."""

    def __init__(self, model: Model, output: Output, clock: Clock, beyond_ranges: bool = False):
        self.model, self.output, self.clock = needed_for(model, output), output, clock
        self.domain = domain_of(self.model, beyond_ranges)
        self.firing = Firing(self.model, self.domain, clock)
        self.complete = True  # whether every cell so far was proved or refuted

    def gaps(self, by_bounds: bool = True) -> Iterator[Gap]:
        """Ends after a gap that is known only as a point, since its neighbours would follow."""
        settled = self.firing.answered(self.output)
        unsure: list[Cell] = []
        while (cell := uncovered(settled, self.domain, self.clock)) or unsure:
            found = None
            if cell and not (found := self._failure([cell])):
                unsure.append(cell)
                settled = self._with(settled, {n: values.between(*run) for n, run in cell.items()})
            if not found and (not cell or len(unsure) >= _CELLS_AT_ONCE):
                if not by_bounds:
                    self.complete = False
                    return
                found = self._failure(self._narrowing.suspects(unsure, self.clock))
                self.complete &= self._narrowing.complete
                unsure = []
            if found:
                with self.clock.overtime():
                    gap, box = self._described(*found)
                yield gap
                if box is None:
                    return
                settled = self._with(settled, box)

    def gap_by_chance(self, clock: Clock) -> Gap | None:
        """For when the search ran out of time: a wide gap is easily hit, and proves itself."""
        rng = random.Random(0)
        with self.clock.overtime():
            while clock.left:
                cell = {v.name: drawn(v, self.domain[v.name], rng) for v in self.model.inputs}
                if found := self._failure([cell]):
                    return self._described(*found)[0]
        return None

    def _with(self, place: Place, box: Box) -> Place:
        sides = (slab(name, among) for name, among in box.items() if among != self.domain[name])
        return any_of([place, all_of(sides)])

    def _failure(self, cells: Iterable[Cell]) -> tuple[Point, Trial] | None:
        """Runs the model once in each cell, until it gives no answer."""
        for cell in cells:
            self.clock.tick()
            point = point_in(self.model, cell)
            if (result := trial(self.model, self.output, point)).cause:
                return point, result
        return None

    @cached_property
    def _narrowing(self) -> "Narrowing":
        from fuzzcompile.analyse.coverage.narrowing import Narrowing

        return Narrowing(self.model, self.output)

    @cached_property
    def _silent(self) -> Place:
        return self.firing.silent(self.output)

    def _described(self, witness: Point, result: Trial) -> tuple[Gap, dict[str, Values] | None]:
        """The gap, and its box unless no more is known of it than the witness."""
        assert result.cause
        box, cause = box_at(self.model, result.values, self.domain), result.cause
        exact = cause != "upstream" and holds(self._silent, box)
        if exact:
            box = self._widened(box)
            if not holds(self.firing.silent(self.output, weighty=False), box):
                cause = "weightless"
        else:
            box = self._only_inputs(box)
        rule = None if cause == "upstream" else remedy(self.firing, self.output, box)
        region = tuple(constraints(self.model, box, self.domain))
        return Gap(self.output.name, region, witness, cause, rule), box if exact else None

    def _only_inputs(self, box: Box) -> dict[str, Values]:
        """The box with no limits but those on the inputs that the output depends on."""
        read = {name for names in reads(self.model).values() for name in names}
        return self.domain | {v.name: box[v.name] for v in self.model.inputs if v.name in read}

    def _widened(self, box: dict[str, Values]) -> dict[str, Values]:
        """As far as it goes. Variables that can be left out altogether come first."""
        clock = Clock(_WIDENING_SECONDS)
        for name in reversed(self.domain):
            if clock.left and holds(self._silent, box | {name: self.domain[name]}):
                box[name] = self.domain[name]
        for name, variable in self.firing.variables.items():
            if clock.left and box[name] != self.domain[name]:
                room = values.intersection((leeway(self._silent, box, name), self.domain[name]))
                around = (values.between(*run) for run in values.runs(room))
                box[name] = (
                    room
                    if variable.categories
                    else next((run for run in around if values.includes(run, box[name])), box[name])
                )
        return box

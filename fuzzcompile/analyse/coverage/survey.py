"""One output in, its gaps out, and whether there can be any others."""

from collections.abc import Iterator
from functools import cached_property

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.clock import Clock
from fuzzcompile.analyse.coverage.firing import Firing
from fuzzcompile.analyse.coverage.gaps import Gap
from fuzzcompile.analyse.coverage.places import Box, Place, all_of, any_of, holds, leeway, slab
from fuzzcompile.analyse.coverage.remedies import remedy
from fuzzcompile.analyse.coverage.running import Trial, needed_for, trial
from fuzzcompile.analyse.coverage.search import Cell, uncovered
from fuzzcompile.analyse.coverage.space import box_at, constraints, domain_of, point_in
from fuzzcompile.analyse.coverage.values import Values
from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.model import Model, Output
from fuzzcompile.model.dependencies import reads


class Survey:
    """Raises `OutOfTimeError` when its clock does."""

    def __init__(self, model: Model, output: Output, clock: Clock, beyond_ranges: bool = False):
        self.model, self.output, self.clock = needed_for(model, output), output, clock
        self.domain = domain_of(self.model, beyond_ranges)
        self.firing = Firing(self.model, self.domain, clock)
        self.doubtful: Cell | None = None  # the first cell that was neither proved nor refuted

    def gaps(self) -> Iterator[Gap]:
        settled = self.firing.answered(self.output)
        while cell := uncovered(settled, self.domain, self.clock):
            box = {name: values.between(*run) for name, run in cell.items()}
            if found := self._examine(cell):
                with self.clock.overtime():
                    gap, region = self._described(*found)
                yield gap
                if region is None:
                    return
                box = region
            sides = (slab(name, among) for name, among in box.items() if among != self.domain[name])
            settled = any_of([settled, all_of(sides)])

    def _examine(self, cell: Cell) -> tuple[Point, Trial] | None:
        """A point of the cell at which the model gives no answer, if one is found."""
        point = point_in(self.model, cell)
        if (result := trial(self.model, self.output, point)).cause:
            return point, result
        self.doubtful = self.doubtful or cell
        return None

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
            box = self.only_inputs(box)
        rule = None if cause == "upstream" else remedy(self.firing, self.output, box)
        region = tuple(constraints(self.model, box, self.domain))
        return Gap(self.output.name, region, witness, cause, rule), box if exact else None

    def only_inputs(self, box: Box) -> dict[str, Values]:
        """The box with no limits but those on the inputs that the output depends on."""
        read = {name for names in reads(self.model).values() for name in names}
        return self.domain | {v.name: box[v.name] for v in self.model.inputs if v.name in read}

    def _widened(self, box: dict[str, Values]) -> dict[str, Values]:
        """As far as it goes. Variables that can be left out altogether come first."""
        for name in reversed(self.domain):
            if holds(self._silent, box | {name: self.domain[name]}):
                box[name] = self.domain[name]
        for name, variable in self.firing.variables.items():
            if box[name] != self.domain[name]:
                room = values.intersection((leeway(self._silent, box, name), self.domain[name]))
                around = (values.between(*run) for run in values.runs(room))
                box[name] = (
                    room
                    if variable.categories
                    else next((run for run in around if values.includes(run, box[name])), box[name])
                )
        return box

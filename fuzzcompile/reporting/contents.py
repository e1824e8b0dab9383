"""A model in; out, everything that its report shows, measured and drawn."""

from dataclasses import dataclass

from fuzzcompile.analyse import Examination, examine
from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.reach import Reach, reach
from fuzzcompile.model import Model
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.reporting import response
from fuzzcompile.reporting.comparison import BeforeAndAfter
from fuzzcompile.reporting.fits import fit_plot
from fuzzcompile.reporting.holes import Hole, holes_in
from fuzzcompile.reporting.memberships import membership_plot, set_places, shaped
from fuzzcompile.reporting.ranges import range_plot
from fuzzcompile.reporting.rendering import Figure
from fuzzcompile.reporting.response import Colouring
from fuzzcompile.scoring.evaluator import Evaluator
from fuzzcompile.scoring.statistics import Statistics


@dataclass(frozen=True, slots=True)
class OutputView:
    reach: Reach
    range: Figure | None
    holes: list[Hole]
    varied: list[int]
    scale: Colouring
    map: Figure
    joined: Figure | None  # the frame for its joined set, if rules give it one
    places: Floats | None  # where that set is read
    fit: Figure | None


@dataclass(frozen=True, slots=True)
class Contents:
    model: Model
    examination: Examination
    outputs: list[OutputView]
    sets: dict[int, Figure]  # by the variable's place among the inputs and then the outputs
    statistics: Statistics | None
    comparison: BeforeAndAfter | None

    @property
    def figures(self) -> list[Figure]:
        """Those that mean something without the page."""
        drawn = (each for view in self.outputs for each in (view.map, view.range, view.fit))
        compared = self.comparison.figures if self.comparison else []
        return [*self.sets.values(), *filter(None, drawn), *compared]


def contents_of(
    model: Model, seconds: float, statistics: Statistics | None, comparison: BeforeAndAfter | None
) -> Contents:
    examination = examine(model, seconds=seconds)
    evaluator = Evaluator(model)
    views = []
    for place, reached in enumerate(reach(evaluator, seconds)):
        output = model.outputs[place]
        holes = holes_in(model, output, examination.gaps)
        survey = response.survey(evaluator, place, holes)
        scale = response.colouring(output, survey.ends, reached.attained or ())
        has_set = output.defuzzifier in SET_DEFUZZIFIERS and model.concluding[output.name]
        views.append(
            OutputView(
                reached,
                range_plot(output, reached),
                holes,
                survey.varied,
                scale,
                response.response_plot(model, survey, scale),
                membership_plot(output, f"result {output.name}", joined=True) if has_set else None,
                set_places(output) if has_set else None,
                fit_plot(statistics.fits[place]) if statistics else None,
            )
        )
    sets = {
        place: membership_plot(variable, f"sets {variable.name}")
        for place, variable in enumerate(model.variables.values())
        if shaped(variable)
    }
    return Contents(model, examination, views, sets, statistics, comparison)

"""Two compiled models in; out, a proved limit on the distance between an output of each."""

import math
from dataclasses import replace

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.budget import WORK_PER_SECOND, Budget
from fuzzcompile.bounding.domain import Domain
from fuzzcompile.bounding.outputs import Bounder, Subject
from fuzzcompile.bounding.quantities import Gap
from fuzzcompile.bounding.search import Extreme, Search
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.space import Space
from fuzzcompile.model import Model

_CLOSE_ENOUGH = 0.01  # of the largest distance found
_NEGLIGIBLE = 1e-4  # of the output's range
_PATIENCE = 20  # work is what counts, but the clock stops a model that is very slow to run


def largest_gap(
    sides: tuple[tuple[Answers, str], tuple[Answers, str]],
    space: Space,
    worst: Floats,
    span: float,
    seconds: float,
) -> Extreme:
    """`sides` name an output of each model. The search starts from the points `worst`."""
    (a, first), (b, second) = sides
    if first == second and _meaning(a.model) == _meaning(b.model):
        return Extreme(0.0, worst[0], 0.0)
    if any(_lacks_a_category(each.model, space) for each in (a, b)):
        return Extreme(0.0, worst[0], math.inf)
    domain = Domain(space.inputs)
    gap = Gap(*(Bounder(Subject(side.evaluator, domain), output) for side, output in sides))
    budget = Budget(_PATIENCE * seconds, WORK_PER_SECOND * seconds)
    return Search(gap, budget, worst.T).within(_NEGLIGIBLE * span, _CLOSE_ENOUGH)


def _meaning(model: Model) -> object:
    """All that decides the answers to a complete row."""
    inputs = {v.name: replace(v, default=None, unit="") for v in model.inputs}
    return inputs, [replace(output, unit="") for output in model.outputs], model.blocks


def _lacks_a_category(model: Model, space: Space) -> bool:
    """The model would take it as missing, which the bounds do not cover."""
    return any(
        len(variable.categories) != len(space.inputs[space.places[variable.name]].categories)
        for variable in model.inputs
    )

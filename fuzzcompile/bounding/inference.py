"""A model and one batch of boxes in; out, bounds on each step from degrees to an output."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding import degrees
from fuzzcompile.bounding.averages import Defuzzified, weighted_average, weighted_sum
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.domain import Domain, finite_range
from fuzzcompile.bounding.intervals import INTERVALS, Interval, Truth, chosen, interval
from fuzzcompile.bounding.plan import Plan
from fuzzcompile.bounding.sets import Fired, defuzzified
from fuzzcompile.bounding.slopes import FLAT, ROUGH, SLOPES, Sloped, sloped, stacked
from fuzzcompile.model import Formula, Input, Is, Output, Variable
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.formulas import evaluate, names
from fuzzcompile.model.operators import SET_DEFUZZIFIERS, TIE, activation_norm

_STEP = 2_000  # the work of a step's NumPy calls, however short the arrays
_FAINTEST = 1e-190  # below this strength, emitted code promises less
_NO, _YES = Truth(np.False_, np.False_), Truth(np.True_, np.True_)


@dataclass(frozen=True, slots=True)
class Bounds:
    """Of one output. The last axis is the box's."""

    value: Interval  # wherever it has an answer
    slope: Interval  # along each input; NaN where the output may jump or have no answer
    centre: Interval  # its value at the box's centre
    answers: Truth
    classes: Num  # for each class, whether it may be the answer


class Inference:
    """Slopes have one more direction if outputs are chained: that of the emitted code's error."""

    def __init__(
        self, plan: Plan, domain: Domain, boxes: Interval, cells: int, budget: Budget
    ) -> None:
        self._plan, self._domain, self._cell_count, self._budget = plan, domain, cells, budget
        self._inputs, self._boxes = boxes.low.shape
        self._directions = self._inputs + (len(plan.outputs) > 1)
        self._reach = np.ones((self._directions, self._boxes), boxes.low.dtype)
        self._reach[: self._inputs] = boxes.radius + 1e-15 * boxes.magnitude
        self._values: dict[str, Sloped] = {}
        self._labels: dict[str, dict[str, Truth]] = {}
        self._fired: dict[str, list[Fired]] = {}
        self._degrees: dict[Is, Sloped] = {}
        self._blocked: dict[str, Truth] = {}  # by an output that it reads, which has no answer
        self._bounds: dict[str, Bounds] = {}
        for variable in plan.inputs.values():
            self._admit(variable, boxes)

    def run(self, at_centres: Mapping[str, Floats]) -> Bounds:
        for output in self._plan.outputs:
            self._fired[output.name] = self._fire(output)
            if output.categories:
                bounds = self._class(output)
            else:
                bounds = self._number(output, at_centres[output.name])
            blocked = self._blocked[output.name] = self._blocking(output)
            bounds = self._bounds[output.name] = replace(
                bounds,
                slope=bounds.slope.only(~blocked.possible),
                answers=bounds.answers & ~blocked,
            )
        return bounds

    def _spend(self, steps: int, items: int) -> None:
        weight = 1 if self._reach.dtype == np.float64 else 5
        self._budget.spend(steps * _STEP + weight * items * self._boxes * (self._directions + 1))

    def _full(self, value: Num, items: int = 1) -> Sloped:
        return sloped(value).spread(self._directions, items, self._boxes)

    def _admit(self, variable: Input, boxes: Interval) -> None:
        place = self._domain.places[variable.name]
        box = boxes[place : place + 1]
        if variable.categories:
            self._labels[variable.name] = {
                label: (box <= index) & (box >= index)
                for index, label in enumerate(self._domain.inputs[place].categories)
            }
        else:
            along = np.eye(self._directions)[place, :, None, None]
            self._values[variable.name] = _held(variable, Sloped(box, interval(along)))

    def _blocking(self, output: Output) -> Truth:
        blocked = _NO
        for source in self._bounds.keys() & set(self._plan.sources[output.name]):
            crisp = source in self._plan.crisp[output.name]
            blocked |= ~self._bounds[source].answers if crisp else self._blocked[source]
        return blocked

    def _degree(self, test: Is) -> Sloped:
        if test not in self._degrees:
            self._spend(5, 10)
            self._degrees[test] = self._full(self._proposition(test))
        return self._degrees[test]

    def _proposition(self, test: Is) -> Num:
        if test.term is None:
            return 1.0
        variable = self._plan.variables[test.variable]
        if test.by_activation:
            assert isinstance(variable, Output)
            return self._activation(variable, test.term)
        if variable.categories:
            return SLOPES.where(self._labels[variable.name].get(test.term, _NO), 1.0, 0.0)
        definition = next(t.definition for t in variable.terms if t.name == test.term)
        return degrees.degree(definition, self._values[variable.name])

    def _fire(self, output: Output) -> list[Fired]:
        """For each conclusion, an item for each of its rules that may fire in any of the boxes."""
        fired = []
        for rules, implication, places in self._plan.blocks[output.name]:
            awake, strengths, selected = rules.over(self._degree, self._spend)
            items = np.full(rules.count, -1)
            items[awake] = np.arange(len(awake))
            for conclusion, drawing in places.items():
                own = items[drawing]
                if not len(own := own[own >= 0]):
                    continue
                self._spend(1, len(own))
                strength = degrees.with_hedges(conclusion.degree_hedges, strengths[own])
                if selected is not None:
                    own_turn = Truth(selected.certain[own], selected.possible[own])
                    strength = SLOPES.where(own_turn, strength, 0.0)
                if (live := (strength.value.high != 0).any(axis=1)).any():
                    strength = _normal(strength[live])
                    fired.append(Fired(conclusion.term, conclusion.hedges, implication, strength))
        return fired

    def _activation(self, output: Output, term: str) -> Sloped:
        strengths = [each.strength for each in self._fired[output.name] if each.term == term]
        self._spend(2, sum(map(len, strengths)))
        return degrees.all_joined(activation_norm(output), stacked(strengths or [self._full(0.0)]))

    def _class(self, output: Output) -> Bounds:
        scores = stacked([self._activation(output, label) for label in output.categories]).value
        fires = Truth((scores.low > 0).any(axis=0), (scores.high > 0).any(axis=0))
        scored = True if output.priors else scores.high > 0
        if output.defuzzifier == "vote" and output.priors:
            scores = scores + np.array(output.priors)[:, None]
        classes = (scores.high >= scores.low.max(axis=0) * (1 - 2 * TIE)) & scored & fires.possible
        # The first declared wins a tie.
        classes[1:] &= scores.high[1:] > np.maximum.accumulate(scores.low)[:-1]
        if isinstance(output.default, str):
            classes[output.categories.index(output.default)] |= ~fires.certain
            fires |= _YES
        alone = classes.sum(axis=0) == 1
        self._labels[output.name] = {
            label: Truth(row[None] & alone, row[None])
            for label, row in zip(output.categories, classes, strict=True)
        }
        nothing = self._full(Sloped(ROUGH, ROUGH))
        return Bounds(nothing.value[0], nothing.slope[:, 0], nothing.value[0], fires, classes)

    def _number(self, output: Output, answer: Floats) -> Bounds:
        found = self._defuzzified(output)
        fires, value = found.fires, found.value.only(found.fires.possible)
        low, high = finite_range(output) or (0.0, 0.0)
        size = np.maximum(np.nan_to_num(abs(answer)), max(abs(low), abs(high)))
        error = self._plan.accuracy[output.name] * (high - low or size) + 1e-13 * size
        centre = interval(answer).widened(error).only(self._is_accurate(output))

        def around_centre(slope: Interval) -> Interval:
            return centre.widened((slope.magnitude * self._reach).sum(axis=0) * (1 + 1e-12))

        # Should the code miss its promise, nothing may be proved from its answer.
        held = _held(output, Sloped(value)).value
        value = value.only(~(fires.certain & ((centre < held) | (centre > held)).certain))
        smooth = fires.certain & np.isfinite(value.magnitude)
        unclamped = (value.low > low) & (value.high < high) if output.clamped else True
        value = value.within(around_centre(found.slope(value)).only(smooth & unclamped))
        slope = found.slope(value).only(smooth)
        answers = Truth(fires.certain & ~value.unknown, fires.possible)
        if isinstance(output.default, int | float) and not math.isnan(output.default):
            value = INTERVALS.where(fires, value, output.default)
            slope = chosen(fires.possible, slope, FLAT)
            answers = Truth(~value.unknown, fires.possible | True)
        slope = slope.each(lambda end: np.broadcast_to(end, self._reach.shape)[:, None])
        result = self._full(_held(output, Sloped(value[None], slope)).settled())
        value, slope = result.value[0], result.slope[:, 0].only(answers.certain)
        value = value.within(around_centre(slope))
        if self._directions > self._inputs:
            centre = centre.widened(slope.magnitude[-1])
            drift = np.eye(self._directions)[-1, :, None] * error
            self._values[output.name] = Sloped(
                value.widened(error)[None], slope.widened(drift)[:, None]
            )
        return Bounds(value, slope, centre, answers, np.zeros((0, self._boxes), bool))

    def _is_accurate(self, output: Output) -> Num:
        if output.defuzzifier not in SET_DEFUZZIFIERS and all(
            isinstance(term.definition, Formula) for term in output.terms
        ):
            return True
        strengths = (each.strength.value.low.max(axis=0) for each in self._fired[output.name])
        return np.max([np.zeros(self._boxes), *strengths], axis=0) > _FAINTEST

    def _defuzzified(self, output: Output) -> Defuzzified:
        fired, never = self._fired[output.name], np.zeros(self._boxes, bool)
        if not fired:
            return Defuzzified(self._full(0.0).value[0], Truth(never, never))
        if output.defuzzifier in SET_DEFUZZIFIERS:
            cells = self._plan.cells(output, self._cell_count)
            sets = [single for each in fired for single in _separate(output, each)]
            self._spend(3 * len(sets) + 10, (len(sets) + 2) * len(cells.widths) // 2)
            return defuzzified(cells, sets)
        weights, places = [], []
        for term in output.terms:
            if strengths := [each.strength for each in fired if each.term == term.name]:
                if output.aggregation or isinstance(term.definition, Formula):
                    strengths = [self._activation(output, term.name)]
                weights.append(weight := stacked(strengths))
                if isinstance(term.definition, Formula):
                    steps = 2 * sum(1 for _ in names(term.definition.expression))
                    self._spend(steps + 1, steps + 4)
                    place = evaluate(SLOPES, term.definition.expression, self._values)
                else:
                    self._spend(20, 20 * len(weight))
                    limits = output.range or (-math.inf, math.inf)
                    place = degrees.inverse(term.definition, weight, *limits)
                places.append(self._full(place, len(weight)))
        combine = weighted_average if output.defuzzifier == "weighted_average" else weighted_sum
        return combine(stacked(weights), stacked(places))


def _normal(strength: Sloped) -> Sloped:
    """Near underflow a number loses its digits, and so could not be weighed against another."""
    low, high = strength.value.low, strength.value.high
    least = np.finfo(low.dtype).tiny * 1e20
    value = Interval(low * (low >= least), np.maximum(high, least * (high > 0)))
    return Sloped(value, strength.slope)


def _separate(output: Output, fired: Fired) -> list[Fired]:
    """The rules of one conclusion as one set, where their strengths can be joined first."""
    strengths, aggregation = fired.strength, output.aggregation
    if aggregation == "max" or (aggregation == "sum" and fired.implication == "product"):
        return [fired._replace(strength=degrees.all_joined(aggregation, strengths))]
    return [fired._replace(strength=strengths[at : at + 1]) for at in range(len(strengths))]


def _held(variable: Variable, value: Sloped) -> Sloped:
    if not (variable.clamped and variable.range):
        return value
    return SLOPES.minimum(SLOPES.maximum(value, variable.range[0]), variable.range[1])

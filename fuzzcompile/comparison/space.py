"""Models or a table in; out, points at which to compare the models.

Points are a matrix with a column for each input of any of the models. A category is its index.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.domain import extent, finite_range, named
from fuzzcompile.diagnostics import listed, quoted, refusal
from fuzzcompile.model import Input, Model, Term, Variable
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import degree, landmarks, landmarks_of


class Space:
    """The inputs of some models, matched by name, each over all that any of the models allows."""

    def __init__(self, *models: Model) -> None:
        self.models = models
        joined: dict[str, Input] = {}
        for variable in (variable for model in models for variable in model.inputs):
            joined[variable.name] = _joined(joined.get(variable.name, variable), variable)
        self.inputs = tuple(joined.values())
        self.places = {name: place for place, name in enumerate(joined)}
        self.is_category = np.array([bool(v.categories) for v in self.inputs])
        self.low, self.high = np.array([extent(v) for v in self.inputs]).reshape(-1, 2).T
        self.breakpoints = [self._breakpoints(place) for place in range(len(self.inputs))]

    def notes(self) -> Iterator[str]:
        for variable, low, high in zip(self.inputs, self.low, self.high, strict=True):
            if not variable.categories and not finite_range(variable):
                yield f"{quoted(variable.name)} has no range, so it was tried on {low:g}..{high:g}"

    def points(self, count: int, random: np.random.Generator) -> Floats:
        """Corners, breakpoints and every rule's peak, with about `count` points in all besides."""
        ends = [np.array(pair) for pair in zip(self.low, self.high, strict=True)]
        mixed = self._spread(count // 8, random)
        snapped = self._picks(self.breakpoints, len(mixed), random)
        return np.vstack(
            [
                self._grid(ends, count // 16, random),
                self._grid(self.breakpoints, count // 4, random),
                np.where(random.random(mixed.shape) < 0.5, mixed, snapped),
                self._spread(count * 9 // 16, random),
                *(self._peaks(model, random) for model in self.models),
            ]
        )

    def near(self, points: Floats, reach: float, random: np.random.Generator) -> Floats:
        """Each point with some of its inputs moved, by about `reach` of their range."""
        steps = random.normal(size=points.shape) * reach * (self.high - self.low)
        moved = np.clip(points + steps, self.low, self.high)
        jumps = self.is_category | (random.random(points.shape) < 0.1)
        moved = np.where(jumps, self._picks(self.breakpoints, len(points), random), moved)
        chances = random.random(points.shape)
        shares = np.maximum(random.random((len(points), 1)), chances.min(axis=1, keepdims=True))
        return np.where(chances <= shares, moved, points)

    def named(self, point: Floats) -> dict[str, float | str | None]:
        """A gap is None."""
        gaps = np.isnan(point)
        values = named(self.inputs, np.where(gaps, 0.0, point)).items()
        return {name: None if gap else v for (name, v), gap in zip(values, gaps, strict=True)}

    def _spread(self, count: int, random: np.random.Generator) -> Floats:
        """Roberts' additive sequence, which is even in any dimension, at a random offset."""
        size, ratio = len(self.inputs), 2.0
        for _ in range(40):
            ratio = (1 + ratio) ** (1 / (size + 1))
        steps = ratio ** -np.arange(1.0, size + 1)
        # With many inputs the steps are nearly equal, so that neighbouring columns would agree.
        even = (random.random(size) + np.outer(np.arange(count), steps)) % 1
        shares = even if size <= 8 else random.permuted(even, axis=0)
        values: Floats = self.low + shares * (self.high - self.low + self.is_category)
        values[:, self.is_category] //= 1
        return values

    def _grid(self, values: list[Floats], most: int, random: np.random.Generator) -> Floats:
        if prod(map(len, values)) > most:
            return self._picks(values, most, random)
        return np.array(list(product(*values)), float)

    def _picks(self, values: list[Floats], count: int, random: np.random.Generator) -> Floats:
        return np.array([random.choice(each, count) for each in values]).T

    def _breakpoints(self, place: int) -> Floats:
        variable, low, high = self.inputs[place], self.low[place], self.high[place]
        if variable.categories:
            return np.arange(len(variable.categories), dtype=np.float64)
        marks = landmarks_of(variable.terms)
        return np.unique(np.clip([low, high, *marks], low, high))

    def _peaks(self, model: Model, random: np.random.Generator) -> Floats:
        """Among many inputs, a rule fires in so small a part that even points would miss it."""
        tops: dict[tuple[str, str | None], float] = {}
        for variable in model.inputs:
            place = self.places[variable.name]
            tops |= {(variable.name, c): i for i, c in enumerate(self.inputs[place].categories)}
            tops |= {(variable.name, t.name): self._top(place, t) for t in variable.terms}
        points = self._spread(len(model.rules), random)
        for point, rule in zip(points, model.rules, strict=True):
            for each in propositions(rule.condition):
                if (each.variable, each.term) in tops and "not" not in each.hedges:
                    point[self.places[each.variable]] = tops[each.variable, each.term]
        return points

    def _top(self, place: int, term: Term) -> float:
        low, high = self.low[place], self.high[place]
        values = np.append(np.clip(landmarks(term.definition), low, high), np.linspace(low, high))
        with np.errstate(all="ignore"):
            return float(values[np.argmax(degree(ARRAYS, term.definition, values))])


def require_same_kind(a: Variable, b: Variable) -> None:
    if bool(a.categories) != bool(b.categories):
        name = quoted(a.name) if a.name == b.name else f"the output ({listed((a.name, b.name))})"
        raise refusal(
            f"{name} is a number in one model and a category in the other,"
            " so their answers cannot be compared"
        )


def _joined(a: Input, b: Input) -> Input:
    require_same_kind(a, b)
    ends = [end for variable in (a, b) for end in finite_range(variable) or ()]
    return replace(
        a,
        range=(min(ends), max(ends)) if ends else None,
        terms=tuple(dict.fromkeys((*a.terms, *b.terms))),
        categories=tuple(dict.fromkeys((*a.categories, *b.categories))),
        default=a.default if a.default == b.default else None,
    )

"""Samples in; out, evenly spaced labels for each input, and each row's degrees in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import term_names, tidy_range
from fuzzcompile.model import And, Condition, Input, Is, Shape, Term
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import T_NORMS
from fuzzcompile.model.terms import degree

Cells = Indexes
"""Cells of the grid as rows, with a label's index for each input."""


@dataclass(frozen=True, slots=True)
class Partition:
    inputs: tuple[Input, ...]
    degrees: tuple[Floats, ...]  # for each input, a row for each label

    def best_cells(self) -> Cells:
        """Each row's cell: its labels of highest degree, the lower on a tie."""
        return np.array([np.round(each, 12).argmax(axis=0) for each in self.degrees]).T

    def activation(self, cell: Sequence[int] | Cells, conjunction: str) -> Floats:
        norm = T_NORMS[conjunction]
        first, *others = (each[label] for each, label in zip(self.degrees, cell, strict=True))
        for other in others:
            first = norm(ARRAYS, first, other)
        return np.asarray(first)

    def label(self, place: int, index: int) -> str:
        variable = self.inputs[place]
        return variable.categories[index] if variable.categories else variable.terms[index].name

    def condition(self, cell: Sequence[int]) -> Condition:
        tests = [Is(self.inputs[j].name, self.label(j, index)) for j, index in enumerate(cell)]
        return And(tuple(tests)) if len(tests) > 1 else tests[0]


def partition(samples: Samples, labels: int, *, to_the_ends: bool) -> Partition:
    """The outer labels peak at the ends of a range, or else one spacing inside them."""
    inputs, degrees = [], []
    for variable, column in zip(samples.inputs, samples.x.T, strict=True):
        if variable.categories:
            rows = [column == index for index in range(len(variable.categories))]
        else:
            extent = variable.range or tidy_range(column.min(), column.max())
            peaks = spaced(*extent, labels) if to_the_ends else spaced(*extent, labels + 2)[1:-1]
            variable = replace(variable, range=extent, terms=_terms(peaks))
            rows = [degree(ARRAYS, term.definition, column) for term in variable.terms]
        inputs.append(variable)
        degrees.append(np.array(rows, float))
    return Partition(tuple(inputs), tuple(degrees))


def spaced(low: float, high: float, count: int) -> list[float]:
    return [float(f"{value:.15g}") for value in np.linspace(low, high, count)]


def _terms(peaks: list[float]) -> tuple[Term, ...]:
    shapes = [
        Shape("ramp", (peaks[1], peaks[0])),
        *(Shape("triangle", (a, b, c)) for (a, b), (_, c) in pairwise(pairwise(peaks))),
        Shape("ramp", (peaks[-2], peaks[-1])),
    ]
    return tuple(map(Term, term_names(len(peaks)), shapes))

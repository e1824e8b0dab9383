"""The classifier while it is learned: a multinomial logistic model over rule strengths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.learning.classifier.edges import NARROWEST, Edges, Singles


class Vote(NamedTuple):
    """A product of sides that is added to the scores of classes.

    Side `2 * e + 1` rises over edge `e`, and side `2 * e` falls.
    """

    sides: tuple[int, ...]
    classes: tuple[int, ...]


@dataclass(frozen=True)
class Ballot:
    """A negative weight is a vote against. Edges that no vote uses have their starting knots."""

    edges: Edges
    votes: tuple[Vote, ...]
    biases: Floats
    weights: Floats
    knots: Floats

    @cached_property
    def used(self) -> Indexes:
        """The edges in use, by column and then from left to right."""
        used = {side // 2 for vote in self.votes for side in vote.sides}
        order = sorted(used, key=lambda e: (self.edges.column[e], self.knots[e].sum(), e))
        return np.array(order, np.intp)

    @cached_property
    def neighbours(self) -> list[tuple[int, int]]:
        """The places in `used` of edges that share a column."""
        column = self.edges.column[self.used]
        return [(a, b) for a, b in pairwise(range(len(column))) if column[a] == column[b]]

    def conditions(self, vote: Vote) -> int:
        """Two sides on one column are one condition: its middle term."""
        return len({self.edges.column[side // 2] for side in vote.sides})

    def plus(self, vote: Vote) -> "Ballot":
        return replace(self, votes=(*self.votes, vote), weights=np.append(self.weights, 0.0))

    def without(self, place: int) -> "Ballot":
        votes = self.votes[:place] + self.votes[place + 1 :]
        rest = replace(self, votes=votes, weights=np.delete(self.weights, place))
        knots = self.edges.knots.copy()
        knots[rest.used] = self.knots[rest.used]
        return replace(rest, knots=knots)

    def in_order(self, knots: Floats) -> Floats:
        """Knots for the edges in use, moved so that they keep their limits, widths and order."""
        low, high = self.edges.limits[self.used].T
        for left, right in self.neighbours:
            joint = (knots[left, 1] + knots[right, 0]) / 2
            joint = min(max(joint, low[left] + NARROWEST), high[left] - NARROWEST)
            high[left] = low[right] = joint
        start = np.maximum(np.minimum(knots[:, 0], high - NARROWEST), low)
        end = np.maximum(np.minimum(knots[:, 1], high), start + NARROWEST)
        return np.column_stack([start, end])


def side_degrees(rising: Singles) -> Singles:
    """The degrees of every side of some edges, and last a row of ones that pads short votes."""
    degrees = np.ones((2 * len(rising) + 1, rising.shape[1]), np.float32)
    degrees[1::2] = rising
    degrees[:-1:2] -= rising
    return degrees


def side_table(votes: Sequence[Vote]) -> Indexes:
    """The sides of each vote, padded with -1."""
    width = max([1, *(len(vote.sides) for vote in votes)])
    padded = [vote.sides + (-1,) * (width - len(vote.sides)) for vote in votes]
    return np.array(padded, np.intp).reshape(-1, width)


def class_table(votes: Sequence[Vote], classes: int) -> Singles:
    """For each vote, 1 under its classes."""
    table = np.zeros((len(votes), classes), np.float32)
    for place, vote in enumerate(votes):
        for voted in vote.classes:
            table[place, voted] = 1
    return table


def strengths(degrees: Singles, sides: Indexes) -> Singles:
    product = degrees[sides[:, 0]]
    for more in sides.T[1:]:
        product *= degrees[more]
    return product

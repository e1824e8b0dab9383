"""A fitted ballot in; out, the votes that are worth a closer look, found by a beam search."""

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.classifier.ballot import (
    Vote,
    class_table,
    side_degrees,
    side_table,
    strengths,
)
from fuzzcompile.learning.classifier.edges import ramps
from fuzzcompile.learning.classifier.fitting import SLOPE_PENALTY, WEIGHT_PENALTY, Effects, Fit

_MOST_CONDITIONS = 3
_MOST_CLASSES = 3
_APART = 0.1  # the least distance between centers on one column, over the sum of the widths
_BEAM = 12
_CHILDREN = 4  # kept for each parent
_SINGLES = 120  # kept in all


class Proposals:
    """Every candidate edge on the rows of a fit, and which of them a new vote may use."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.ballot = fit, fit.ballot
        self.column = self.ballot.edges.column
        knots = self.ballot.knots
        self.rising = ramps(fit.rows.values[self.column], knots)
        self.squared = self.rising**2
        self.degrees = side_degrees(self.rising)
        self.widths, self.centers = knots[:, 1] - knots[:, 0], knots.mean(axis=1)
        self.steepness = np.append(np.repeat(SLOPE_PENALTY / self.widths**2, 2), 0.0)

        self.is_used = np.isin(np.arange(len(knots)), self.ballot.used)
        self.on_column = self.column[:, None] == self.column
        # Edges may share a column if they lie far enough apart for tuning to part them.
        distance = np.abs(self.centers[:, None] - self.centers)
        self.apart = distance > _APART * (self.widths[:, None] + self.widths)
        rivals = self.on_column[self.ballot.used]
        crowded = (rivals.sum(axis=0) > 1) | (rivals & ~self.apart[self.ballot.used]).any(axis=0)
        self.available = self.is_used | ~crowded
        self.has_room = self.is_used | ~rivals.any(axis=0)

    def effects(self, votes: list[Vote]) -> Effects:
        amounts = strengths(self.degrees, side_table(votes))
        return Effects(amounts, class_table(votes, len(self.ballot.biases)))

    def stiffness(self, votes: list[Vote]) -> Floats:
        """The curvature of the penalties along the weight of each vote."""
        return np.asarray(WEIGHT_PENALTY + self.steepness[side_table(votes)].sum(axis=1))

    def spread(self, effects: Effects) -> Floats:
        """The curvature of the cross-entropy along the score of each effect's classes."""
        chance = effects.classes @ self.fit.chances
        return np.asarray(np.abs(chance * (1 - chance)) * self.fit.rows.weights)

    def votes(self) -> list[Vote]:
        present, count = list(self.ballot.votes), len(self.ballot.biases)
        # With two classes, a vote for one is a vote against the other.
        roots = [Vote((), (voted,)) for voted in range(count == 2, count)]
        singles = self._children(roots, max(2 * _SINGLES // len(roots), 2))
        shorter = [
            Vote(tuple(s for s in vote.sides if s != side), vote.classes)
            for vote in present
            for side in vote.sides
            if len(vote.sides) > 1
        ]
        beam = self.varied(singles)
        beam += [Vote((vote.sides[0] ^ 1,), vote.classes) for vote in beam]
        pairs = self._children(list(dict.fromkeys(present + shorter + beam)), _CHILDREN)
        triples = self._children(self.varied(pairs), _CHILDREN)
        risers = [vote for vote in singles if vote.sides[0] % 2]
        found = dict.fromkeys(risers + shorter + pairs + triples + self._regrouped())
        return [vote for vote in found if vote not in present]

    def _regrouped(self) -> list[Vote]:
        """The present votes, each for one class more or less."""
        count = len(self.ballot.biases)
        found = []
        pulls = self.fit.strengths @ self.fit.errors.T * np.sign(self.fit.weights)[:, None]
        for vote, pull in zip(self.ballot.votes, pulls, strict=True):
            for voted in {*np.argsort(pull)[:3].tolist(), *vote.classes}:
                classes = tuple(sorted({*vote.classes} ^ {voted}))
                if 0 < len(classes) <= min(_MOST_CLASSES, count // 3):
                    found.append(Vote(vote.sides, classes))
        return found

    def varied(self, votes: list[Vote]) -> list[Vote]:
        """The first few votes that differ in their columns or classes."""
        first: dict[tuple[frozenset[int], tuple[int, ...]], Vote] = {}
        for vote in votes:
            columns = frozenset(self.column[side // 2] for side in vote.sides)
            first.setdefault((columns, vote.classes), vote)
            if len(first) == _BEAM:
                break
        return list(first.values())

    def _children(self, parents: list[Vote], each: int) -> list[Vote]:
        """For each parent its best extensions by one side; the most promising come first."""
        if not parents:
            return []
        gains = self._gains(parents) * np.array([self._may_extend(vote) for vote in parents])
        best = np.argsort(-gains, axis=1, kind="stable")[:, :each]
        gains = np.take_along_axis(gains, best, axis=1).ravel()
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
        return [
            Vote(tuple(sorted((*parents[parent].sides, side))), parents[parent].classes)
            for parent, side in zip(
                (order // best.shape[1]).tolist(), best.ravel()[order].tolist(), strict=True
            )
        ]

    def _gains(self, parents: list[Vote]) -> Floats:
        """The Newton gain of each parent times each side, beyond the parent or else the bias."""
        effects = self.effects(parents)
        strength, spread = effects.amounts, self.spread(effects)
        is_present = np.array([vote in self.ballot.votes for vote in parents])
        base = np.where(is_present[:, None], strength, np.float32(1))
        squares = strength * strength * spread
        factors = np.vstack(
            [strength * (effects.classes @ self.fit.errors), strength * base * spread, squares]
        )
        rising = (factors @ self.rising.T).astype(np.float64)
        sums = np.stack([factors.sum(axis=1)[:, None] - rising, rising], axis=2)
        slope, shared, curvature = sums.reshape(3, len(parents), -1)
        dip = sums[-len(parents) :, :, 1] - squares @ self.squared.T  # of r (1 - r)
        curvature = curvature - np.repeat(dip, 2, axis=1)
        curvature -= shared**2 / ((base * base * spread).sum(axis=1)[:, None] + 1e-9)
        stiffness = self.stiffness(parents)[:, None] + self.steepness[:-1]
        return np.asarray(slope**2 / (np.maximum(curvature, 0) + stiffness))

    def _may_extend(self, vote: Vote) -> Floats:
        """1 for each side that the vote can take: on a new column, or closing a middle term."""
        edges = [side // 2 for side in vote.sides]
        allowed = np.zeros((len(self.column), 2))
        if self.ballot.conditions(vote) < _MOST_CONDITIONS:
            allowed[self.available & ~self.on_column[edges].any(axis=0)] = 1
        columns = self.column[edges].tolist()
        for side, column in zip(vote.sides, columns, strict=True):
            edge, rises = divmod(side, 2)
            if columns.count(column) == 1:
                beyond = (self.centers > self.centers[edge]) == rises
                fits = self.available if self.has_room[edge] else self.is_used
                allowed[self.on_column[edge] & self.apart[edge] & beyond & fits, 1 - rises] = 1
        return allowed.ravel()

"""A ballot and rows in; out, its biases, weights and knots tuned together by Gauss-Newton steps.

The loss is the cross-entropy in nats, plus penalties on large weights, on steep votes (weight over
edge width, which widens the margin between classes) and on knots that stray from their start.
Parameters are in the order biases, weights, knots.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.classifier.ballot import (
    Ballot,
    class_table,
    side_degrees,
    side_table,
    strengths,
)
from fuzzcompile.learning.classifier.edges import NARROWEST, Rows, Singles, ramps

WEIGHT_PENALTY = 0.005
SLOPE_PENALTY = 0.2
_GENTLE = 3.0  # past this slope its penalty grows ever less, so that sharp bounds can be learned
_KNOT_PENALTY = 0.5
_BIAS_PENALTY = 1e-3
_STIFF = 1e6  # the curvature that holds a knot at a limit


@dataclass(frozen=True, slots=True)
class Effects:
    """Ways to change the scores: each adds its `amounts`, row by row, to its `classes`."""

    amounts: Singles
    classes: Singles


class Layout:
    """What stays the same while the numbers of a ballot move."""

    def __init__(self, ballot: Ballot, rows: Rows) -> None:
        self.ballot, self.rows = ballot, rows
        used, edges = ballot.used, ballot.edges
        self.values = rows.values[edges.column[used]]
        renumbered = np.full(2 * len(edges.column) + 1, -1)
        renumbered[2 * used] = 2 * np.arange(len(used))
        renumbered[2 * used + 1] = 2 * np.arange(len(used)) + 1
        self.sides = renumbered[side_table(ballot.votes)]
        self.classes = class_table(ballot.votes, len(ballot.biases))
        self.first_weight = len(ballot.biases)
        self.first_knot = self.first_weight + len(ballot.votes)
        self.size = self.first_knot + 2 * len(used)

        # A "use" is one side within one vote.
        self.voter, position = np.nonzero(self.sides >= 0)
        self.edge, rises = np.divmod(self.sides[self.voter, position], 2)
        self.direction = (2 * rises - 1) * edges.movable[used][self.edge]
        self.others = self.sides[self.voter]
        self.others[np.arange(len(position)), position] = -1

        starts = self.first_knot + 2 * self.edge
        moved = np.concatenate([np.arange(self.first_knot), starts, starts + 1])
        self.owners = np.eye(self.size)[:, moved]  # the parameter behind each effect
        each, by_use = np.eye(self.first_weight, dtype=np.float32), self.classes[self.voter]
        self.effect_classes = np.vstack([each, self.classes, by_use, by_use])
        self.rest = np.append(np.zeros(self.first_knot), edges.knots[used])
        self.pull = np.repeat(
            [_BIAS_PENALTY, WEIGHT_PENALTY, _KNOT_PENALTY],
            [self.first_weight, len(ballot.votes), 2 * len(used)],
        )


class Fit:
    """The loss and its derivatives at one point."""

    def __init__(self, layout: Layout, point: Floats) -> None:
        self.layout, self.rows = layout, layout.rows
        self.biases = point[: layout.first_weight]
        self.weights = point[layout.first_weight : layout.first_knot]
        self.knots = layout.ballot.in_order(point[layout.first_knot :].reshape(-1, 2))
        self.point = np.append(point[: layout.first_knot], self.knots)
        self.widths = self.knots[:, 1] - self.knots[:, 0]
        self.degrees = side_degrees(ramps(layout.values, self.knots))
        self.strengths = strengths(self.degrees, layout.sides)

        scores = (layout.classes.T * self.weights.astype(np.float32)) @ self.strengths
        scores += self.biases.astype(np.float32)[:, None]
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -25))  # smaller ones end as slow subnormal numbers
        total = odds.sum(axis=0)
        self.chances: Singles = odds / total
        surprise = np.log(total) - (scores * self.rows.truth).sum(axis=0)
        self.slopes = self.weights[layout.voter] / self.widths[layout.edge]
        penalty = SLOPE_PENALTY * _GENTLE**2 * np.log1p((self.slopes / _GENTLE) ** 2).sum()
        penalty += layout.pull @ (self.point - layout.rest) ** 2
        self.loss = float(surprise @ self.rows.weights + penalty / 2)

    @cached_property
    def ballot(self) -> Ballot:
        before = self.layout.ballot
        knots = before.knots.copy()
        knots[before.used] = self.knots
        return replace(before, biases=self.biases, weights=self.weights, knots=knots)

    @cached_property
    def errors(self) -> Singles:
        """The slope of the loss along each class's score."""
        return (self.chances - self.rows.truth) * self.rows.weights

    @cached_property
    def effects(self) -> Effects:
        layout = self.layout
        rising = self.degrees[2 * layout.edge + 1]
        shift = strengths(self.degrees, layout.others) * ((rising > 0) & (rising < 1))
        shift *= (-self.slopes * layout.direction).astype(np.float32)[:, None]
        of_end = shift * rising
        ones = np.ones_like(self.chances)
        amounts = np.vstack([ones, self.strengths, shift - of_end, of_end])
        return Effects(amounts, layout.effect_classes)

    def gradient_along(self, effects: Effects) -> Floats:
        by_class = effects.amounts @ self.errors.T
        return np.asarray((by_class * effects.classes).sum(axis=1), np.float64)

    def curvature_with(self, other: Effects) -> Floats:
        """The second derivatives of the cross-entropy between the parameters and other effects."""
        own, weights = self.effects, self.rows.weights
        mixed = self._mean_effects @ (other.amounts * (other.classes @ self.chances)).T
        for voted in np.flatnonzero(other.classes.any(axis=0)):
            mine, theirs = own.classes[:, voted].nonzero()[0], other.classes[:, voted].nonzero()[0]
            weighted = own.amounts[mine] * (self.chances[voted] * weights)
            mixed[mine[:, None], theirs] -= weighted @ other.amounts[theirs].T
        return -self.layout.owners @ mixed

    @cached_property
    def _mean_effects(self) -> Singles:
        own = self.effects
        return own.amounts * (own.classes @ (self.chances * self.rows.weights))

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient, and a positive definite stand-in for the Hessian."""
        layout = self.layout
        uses, starts = np.arange(len(layout.voter)), layout.first_knot + 2 * layout.edge
        steepening = np.zeros((len(uses), layout.size))
        steepening[uses, layout.first_weight + layout.voter] = 1 / self.widths[layout.edge]
        narrowing = self.slopes / self.widths[layout.edge] * np.abs(layout.direction)
        steepening[uses, starts], steepening[uses, starts + 1] = narrowing, -narrowing

        gradient = layout.owners @ self.gradient_along(self.effects)
        firmness = SLOPE_PENALTY / (1 + (self.slopes / _GENTLE) ** 2)
        gradient += (firmness * self.slopes) @ steepening
        gradient += layout.pull * (self.point - layout.rest)
        hessian = self.curvature_with(self.effects) @ layout.owners.T
        hessian += (firmness * steepening.T) @ steepening
        # The share of the diagonal outweighs the rounding of single precision.
        hessian += np.diag(layout.pull + 1e-5 * np.abs(hessian.diagonal()))
        self._hold_at_limits(
            gradient[layout.first_knot :], hessian[layout.first_knot :, layout.first_knot :]
        )
        return gradient, hessian

    def _hold_at_limits(self, gradient: Floats, hessian: Floats) -> None:
        """Stiffen the knots that the gradient presses against a limit or each other."""
        ballot, knots = self.layout.ballot, self.knots.ravel()
        at_limit = np.abs(knots - ballot.edges.limits[ballot.used].ravel()) < 1e-9
        outward = gradient * np.tile([1, -1], len(self.knots)) > 0
        held = np.flatnonzero(at_limit & outward)
        hessian[held, held] += _STIFF
        joints = [2 * left + 1 for left, _ in ballot.neighbours]
        touching = [knot for knot in joints if knots[knot + 1] - knots[knot] < 1e-9]
        for knot in [*touching, *2 * np.flatnonzero(self.widths < NARROWEST + 1e-9)]:
            if gradient[knot] < gradient[knot + 1]:
                hessian[knot : knot + 2, knot : knot + 2] += [[_STIFF, -_STIFF], [-_STIFF, _STIFF]]


def assess(ballot: Ballot, rows: Rows) -> Fit:
    point = np.concatenate([ballot.biases, ballot.weights, ballot.knots[ballot.used].ravel()])
    return Fit(Layout(ballot, rows), point)


def tune(fit: Fit, steps: int, enough: float, *, knots: bool = True) -> Fit:
    """Descend until a step gains less than `enough`."""
    free = fit.layout.size if knots else fit.layout.first_knot
    for _ in range(steps):
        gradient, hessian = fit.derivatives
        step = np.zeros(fit.layout.size)
        step[:free] = np.linalg.solve(hessian[:free, :free], -gradient[:free])
        trials = (Fit(fit.layout, fit.point + share * step) for share in (1, 0.4, 0.1, 0.02))
        better = next((trial for trial in trials if trial.loss < fit.loss), fit)
        fit, gain = better, fit.loss - better.loss
        if gain < enough:
            break
    return fit

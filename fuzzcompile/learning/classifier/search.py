"""Rows in; out, a ballot with a low cost: its loss plus the price of its size.

A move adds a vote, drops one, or does both. A quadratic model of the loss ranks the moves, with
all other parameters free to follow; the best few are then tuned and judged by their true cost.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.classifier.ballot import Ballot, Vote
from fuzzcompile.learning.classifier.edges import Edges, Rows
from fuzzcompile.learning.classifier.fitting import Fit, assess, tune
from fuzzcompile.learning.classifier.proposals import Proposals
from fuzzcompile.learning.samples import Progress

_TRIES = 6  # moves that are tuned before the best is taken
_BATCHES = 2  # of tries, while none has paid
_PATIENCE = 4  # moves in a row that may fail to beat the best ballot
_SPARE_MOVES = 40  # beyond one for each rule
_FEW_CLASSES = 8  # with more, each fit is slower, so tries and spare moves are cut

_LEAST_PRICE = 1.5  # nats

# Sizes, in rules of one condition. Conjunctions are many, so more of them fit by chance.
_MORE_CONDITIONS = 1.2
_MIDDLE_TERM = 0.3
_MORE_CLASSES = 0.4


class Move(NamedTuple):
    added: Vote | None
    dropped: int | None


def search(edges: Edges, rows: Rows, most_rules: int, progress: Progress) -> Ballot:
    counts = (rows.truth @ rows.weights).astype(np.float64)
    biases = np.log(counts + 0.01)
    fit = assess(Ballot(edges, (), biases - biases.mean(), np.zeros(0), edges.knots), rows)
    if not len(edges.column) or np.count_nonzero(counts) < 2:
        return fit.ballot
    first_loss, rounds = fit.loss, most_rules + _afforded(_SPARE_MOVES, fit)
    best, setbacks = fit, 0
    visited: set[frozenset[Vote]] = {frozenset()}
    for done in range(rounds):
        progress("Choosing rules", done / rounds)
        price = _price(best, first_loss, most_rules)
        # The best move is taken even at a loss, since some votes only pay in pairs.
        if (moved := _step(fit, price, most_rules, visited)) is None:
            break
        fit = moved
        if _cost(fit, price) < _cost(best, price):
            best, setbacks = fit, 0
        elif (setbacks := setbacks + 1) > _PATIENCE:
            break
    return best.ballot


def _afforded(count: int, fit: Fit) -> int:
    return max(count * _FEW_CLASSES // max(len(fit.biases), _FEW_CLASSES), 2)


def _price(fit: Fit, first_loss: float, most_rules: int) -> float:
    """The loss that a rule of one condition must save: the highest of three hurdles."""
    # The best of many useless votes gains about the log of their number, times the dispersion of
    # the errors. Shrinkage makes one cheap to keep, unless the rules explain little else.
    variance = (fit.chances * (1 - fit.chances) * fit.rows.weights).sum()
    dispersion = min(float((fit.errors**2).sum() / variance), 1.0)
    choices = 2 * len(fit.ballot.edges.column) * (len(fit.biases) - 1)
    chance = (0.3 + 0.6 * (fit.loss / first_loss) ** 3) * dispersion * math.log(choices)
    # With many rows everything is significant, but only a share of the loss is worth reading.
    share = (0.04 * fit.loss + 0.02 * first_loss) / max(10, most_rules, len(fit.biases))
    return max(chance, share, min(_LEAST_PRICE, first_loss / 20))


def _sizes(ballot: Ballot, votes: Sequence[Vote]) -> Floats:
    conditions = np.array([ballot.conditions(vote) for vote in votes])
    middles = np.array([len(vote.sides) for vote in votes]) - conditions
    classes = np.array([len(vote.classes) for vote in votes])
    extras = _MORE_CONDITIONS * (conditions - 1) + _MORE_CLASSES * (classes - 1)
    return np.asarray(1 + extras + _MIDDLE_TERM * middles)


def _cost(fit: Fit, price: float) -> float:
    return fit.loss + price * float(_sizes(fit.ballot, fit.ballot.votes).sum())


def _step(fit: Fit, price: float, most_rules: int, visited: set[frozenset[Vote]]) -> Fit | None:
    """The best ballot found one move away that is not yet in `visited`."""

    def outcome(move: Move) -> frozenset[Vote]:
        kept = [vote for place, vote in enumerate(fit.ballot.votes) if place != move.dropped]
        return frozenset(kept if move.added is None else [*kept, move.added])

    moves = (move for move in _moves(fit, price, most_rules) if outcome(move) not in visited)
    trials: list[Fit] = []
    for _ in range(_BATCHES):
        for move in islice(moves, _afforded(_TRIES, fit)):
            visited.add(outcome(move))
            trials.append(tune(assess(_moved(fit, move), fit.rows), 4, 0.3 * price))
        if any(_cost(trial, price) < _cost(fit, price) for trial in trials):
            break
    else:  # Nothing pays, and growing is the likeliest way out.
        trials = [trial for trial in trials if len(trial.weights) > len(fit.weights)] or trials
    if not trials:
        return None
    return tune(min(trials, key=lambda trial: _cost(trial, price)), 4, 0.1 * price)


def _moved(fit: Fit, move: Move) -> Ballot:
    """The ballot after a move. The other votes take over what they can of a dropped one."""
    ballot = fit.ballot if move.added is None else fit.ballot.plus(move.added)
    if move.dropped is None:
        return ballot
    both = fit if move.added is None else assess(ballot, fit.rows)
    first, count = both.layout.first_weight, both.layout.first_knot
    hessian = both.derivatives[1][:count, :count]
    follow = np.linalg.solve(hessian, np.eye(count)[first + move.dropped])
    point = both.point[:count] - follow * fit.weights[move.dropped] / follow[first + move.dropped]
    return replace(both.ballot, biases=point[:first], weights=point[first:]).without(move.dropped)


def _moves(fit: Fit, price: float, most_rules: int) -> Iterator[Move]:
    """Additions in turn with the other moves, each kind with its most promising first."""
    ballot, proposals = fit.ballot, Proposals(fit)
    gradient, hessian = fit.derivatives
    inverse = np.linalg.inv(hessian)
    weights = slice(fit.layout.first_weight, fit.layout.first_knot)
    variances = np.abs(inverse.diagonal()[weights])
    refunds = price * _sizes(ballot, ballot.votes)
    worth = fit.weights**2 / (2 * variances)
    drops = [Move(None, place) for place in range(len(worth))]
    # The quadratic model underrates a vote that settles its rows, so its worth is scaled most
    # of the way to the true loss without it. Tuning would win back the rest.
    missed = np.array([assess(_moved(fit, m), fit.rows).loss - fit.loss for m in drops])
    scale = np.maximum(missed / (worth + 1e-9), 1) ** 0.7
    additions, others = [], list(zip(refunds - worth * scale, drops, strict=True))

    if votes := proposals.votes():
        effects = proposals.effects(votes)
        mixed = fit.curvature_with(effects)
        follow = inverse @ mixed
        own = (effects.amounts**2 * proposals.spread(effects)).sum(axis=1)
        curvature = np.maximum(own - (mixed * follow).sum(axis=0), 0) + proposals.stiffness(votes)
        slope = fit.gradient_along(effects) - gradient @ follow
        adds = slope**2 / (2 * curvature) - price * _sizes(ballot, votes)
        if len(ballot.votes) < most_rules:
            ranked = [votes[place] for place in np.argsort(-adds)]
            additions = [Move(vote, None) for vote in proposals.varied(ranked)]
        if ballot.votes:
            after = fit.weights[:, None] + follow[weights] * (slope / curvature)
            losses = after**2 / (2 * (variances[:, None] + follow[weights] ** 2 / curvature))
            swaps = adds + refunds[:, None] - losses * scale[:, None]
            profits, dropped = swaps.max(axis=0), swaps.argmax(axis=0)
            others += [(profits[v], Move(vote, int(dropped[v]))) for v, vote in enumerate(votes)]
    others.sort(key=lambda pair: -pair[0])
    changes = [move for profit, move in others if profit > -0.5 * price]
    return (move for pair in zip_longest(additions, changes) for move in pair if move)

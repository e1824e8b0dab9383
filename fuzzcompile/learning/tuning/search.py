"""A problem in; out, a better point, one move at a time. Needing no slopes, it can count errors."""

from collections.abc import Iterator

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.problem import Point, Problem

_STEPS = (0.005, 0.015, 0.04, 0.08, 0.14, 0.22, 0.35)
_DIGITS = range(2, 10)


def search(problem: Problem, point: Point, work: float, random: np.random.Generator) -> Point:
    """Sweeps all moves until they stop paying, letting in finer ones stage by stage."""
    depth = max(len(knobs.stages) for knobs in problem.knobs)
    end = problem.network.work + work
    point = _widened(problem, point)
    for stage in range(0 if problem.jumps else depth - 1, depth):
        limit = problem.network.work + (end - problem.network.work) / (depth - stage)
        moves = list(_moves(problem, stage, depth))
        while problem.network.work < limit:
            before = point.loss
            for place in random.permutation(len(moves)):
                if problem.network.work < limit:
                    point = _along(problem, point, *moves[place])
            if not point.loss.beats(before, 5e-3):
                break
    return point


def rounded(problem: Problem, point: Point) -> Point:
    """Each group of knobs that moved, at the fewest digits that cost next to nothing."""
    allowance = 1.01 if problem.network.target.categories else 1.004
    unseen = 1e-8 * len(problem.y)  # errors of a ten-thousandth of the range
    pending = [g for g, knobs in enumerate(problem.knobs) if (point.values[g] != knobs.start).any()]
    # Past a few dozen groups, trying each by itself would take longer than the tuning did.
    size = len(pending) // 64 + 1
    batches = [pending[first : first + size] for first in range(0, len(pending), size)]
    for digits in _DIGITS:
        bearable = point.loss._replace(squares=point.loss.squares * allowance + unseen)
        if point.loss < problem.start.loss:
            bearable = min(bearable, problem.start.loss)
        for batch in list(batches):
            changes = {g: problem.knobs[g].rounded(point.values[g], digits) for g in batch}
            if all(problem.allows(*change) for change in changes.items()):
                trial = problem.moved(point, changes)
                if trial.loss <= bearable:
                    point = trial
                    batches.remove(batch)
    return point


def _widened(problem: Problem, point: Point) -> Point:
    """A row that several conditions of a rule shut out is reached by no move of a single term."""
    trials = [point]
    for step in _STEPS[3:]:
        wider = {
            group: point.values[group] + step * knobs.widening
            for group, knobs in enumerate(problem.knobs)
            if knobs.widening is not None
        }
        trials.append(
            problem.moved(point, {g: v for g, v in wider.items() if problem.allows(g, v)})
        )
    return min(trials, key=lambda trial: trial.loss)


def _moves(problem: Problem, stage: int, depth: int) -> Iterator[tuple[int, Floats]]:
    for group, knobs in enumerate(problem.knobs):
        admitted = knobs.stages[: max(0, len(knobs.stages) - (depth - 1 - stage))]
        distinct = {move.tobytes(): move for moves in admitted for move in moves}
        yield from ((group, move) for move in distinct.values())


def _along(problem: Problem, point: Point, group: int, move: Floats) -> Point:
    """The best of some steps either way. Where answers jump, it looks past a step that is worse."""
    best, looks_far = point, problem.jumps or point.loss.gaps
    for side in (1, -1):
        for step in _STEPS:
            values = point.values[group] + side * step * move
            if not problem.allows(group, values):
                break
            trial = problem.moved(point, {group: values})
            if trial.loss.beats(best.loss):
                best = trial
            elif not looks_far and trial.loss != best.loss:
                break
    return best

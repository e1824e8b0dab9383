"""A problem with a numeric target in; out, a better point, by Levenberg-Marquardt steps."""

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.tuning.consequents import Ladder, LinearKnobs
from fuzzcompile.learning.tuning.problem import Point, Problem

_RIDGE = 1e-7  # holds a consequent near its place where the data says next to nothing about it
_NUDGE = 1e-4
_MOST_ROUNDS = 60
_MOST_UNKNOWNS = 2000


def least_squares(problem: Problem, point: Point) -> Point:
    """The best linear consequents of the target, with all else as it is."""
    effects = _linear_effects(problem, point)
    if not effects:
        return point
    design = np.concatenate(list(effects.values()))
    curvature = design @ design.T / len(problem.y) + _RIDGE * np.eye(len(design))
    pull = -design @ problem.residuals(point.state) / len(problem.y)
    first = next(iter(effects))
    if isinstance(ladder := problem.knobs[first], Ladder):
        step = _ordered_step(ladder, point.values[first], curvature, pull)
    else:
        step = _solved(curvature, pull)
    moves = {group: problem.knobs[group].stages[-1] for group in effects}
    trial = _stepped(problem, point, moves, step)
    return trial if trial.loss < point.loss else point


def descend(problem: Problem, point: Point, work: float) -> Point:
    limit, damping, slow = problem.network.work + work, 1e-2, 0
    for _ in range(_MOST_ROUNDS):
        moves, jacobian = _slopes(problem, point, limit)
        if not moves:
            break
        curvature = jacobian @ jacobian.T / len(problem.y)
        pull = -jacobian @ problem.residuals(point.state) / len(problem.y)
        problem.network.work += len(pull) ** 2 * (len(problem.y) + len(pull)) / 10
        while damping < 100:
            step = _solved(curvature + damping * np.eye(len(pull)), pull)
            if (trial := _stepped(problem, point, moves, step)).loss.beats(point.loss):
                break
            damping *= 5
        else:
            break
        slow = 0 if trial.loss.beats(point.loss, 2e-3) else slow + 1
        point, damping = trial, max(damping / 4, 10 * _RIDGE)
        if slow == 3 or problem.network.work > limit:
            break
    return point


def _solved(matrix: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, right), np.float64)


def _linear_effects(problem: Problem, point: Point) -> dict[int, Floats]:
    target, state = problem.network.target, point.state
    groups = {
        group: knobs
        for group, knobs in enumerate(problem.knobs)
        if isinstance(knobs, LinearKnobs) and knobs.output == target.name
    }
    if not 0 < sum(len(knobs.start) for knobs in groups.values()) <= _MOST_UNKNOWNS:
        return {}
    divisor = problem.network.divisor(state, target) * problem.unit
    answered = state.answered[target.name]
    return {
        group: np.where(
            answered, np.nan_to_num(knobs.effects(state.levels, state.values)) / divisor, 0.0
        )
        for group, knobs in groups.items()
    }


def _ordered_step(ladder: Ladder, values: Floats, curvature: Floats, pull: Floats) -> Floats:
    """In terms of the lowest constant and the gaps above it, order is a bound on each gap."""
    from scipy.optimize import lsq_linear

    root = np.linalg.cholesky(curvature)
    summed = np.tri(len(values))
    least = np.append(-np.inf, (ladder.least_gaps - np.diff(values)) / ladder.stages[0][0, 0])
    fit = lsq_linear(root.T @ summed, np.linalg.solve(root, pull), (least, np.inf), "bvls")
    return np.asarray(summed @ fit.x)


def _slopes(problem: Problem, point: Point, limit: float) -> tuple[dict[int, Floats], Floats]:
    """The directions that are open downhill, and the residuals' slope along each."""
    residuals = problem.residuals(point.state)
    effects = _linear_effects(problem, point)
    moves = {group: problem.knobs[group].stages[-1] for group in effects}
    slopes = [row for effect in effects.values() for row in effect]
    for group, knobs in enumerate(problem.knobs):
        if group in effects or problem.network.work > limit:
            continue
        here, open_moves = point.values[group], []
        for move in knobs.stages[-1]:
            sides = [h for h in (_NUDGE, -_NUDGE) if problem.allows(group, here + h * move)]
            if sides:
                nudged = problem.moved(point, {group: here + sides[0] * move})
                same = (
                    nudged.state.answered[(name := problem.network.target.name)]
                    == point.state.answered[name]
                )
                slope = same * (problem.residuals(nudged.state) - residuals) / sides[0]
                if any(side * (slope @ residuals) < 0 for side in sides):
                    open_moves.append(move)
                    slopes.append(slope)
        if open_moves:
            moves[group] = np.array(open_moves)
    return moves, np.array(slopes)


def _stepped(problem: Problem, point: Point, moves: dict[int, Floats], step: Floats) -> Point:
    """A group that cannot take its whole step takes as much of each move as it can."""
    changes = {}
    ends = np.cumsum([len(each) for each in moves.values()])
    for (group, directions), amounts in zip(moves.items(), np.split(step, ends[:-1]), strict=True):
        here, shifts = point.values[group], amounts[:, None] * directions
        if problem.allows(group, whole := here + shifts.sum(axis=0)):
            here = whole
        else:
            for shift in shifts:
                tries = (here + share * shift for share in (1.0, 0.5, 0.1))
                here = next((each for each in tries if problem.allows(group, each)), here)
        changes[group] = here
    return problem.moved(point, changes)

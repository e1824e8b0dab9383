"""A function and a box in; out, the lowest point that Fuzzy Self-Tuning PSO finds there.

After Nobile et al., Swarm and Evolutionary Computation 39, 2018. Fifteen Sugeno rules set each
particle's factors from its distance to the best point and from how its last move went.
"""

import math
from collections.abc import Callable

import numpy as np

from fuzzcompile.arrays import Floats

_ITERATIONS = 100

# For each setting, three rules: the terms that are joined by `or`, and the value concluded.
_RULES = {
    "inertia": (("worse close", 0.3), ("unchanged near", 0.5), ("better far", 1.0)),
    "social": (("better near", 1.0), ("unchanged close", 2.0), ("worse far", 3.0)),
    "cognitive": (("far", 0.1), ("worse unchanged close near", 1.5), ("better", 3.0)),
    "slowest": (("unchanged better far", 0.0), ("close near", 0.001), ("worse", 0.01)),
    "fastest": (("close", 0.1), ("unchanged better near", 0.15), ("worse far", 0.2)),
}


def settings(distance: Floats, change: Floats) -> dict[str, Floats]:
    """`distance` is a share of the box's diagonal; `change` runs from -1 (better) to 1 (worse)."""
    degrees = {
        "close": np.interp(distance, (0.2, 0.4), (1, 0)),
        "near": np.interp(distance, (0.2, 0.4, 0.6), (0, 1, 0)),
        "far": np.interp(distance, (0.4, 0.6), (0, 1)),
        "better": np.interp(change, (-1, 0), (1, 0)),
        "unchanged": np.interp(change, (-1, 0, 1), (0, 1, 0)),
        "worse": np.interp(change, (0, 1), (0, 1)),
    }
    found = {}
    for setting, rules in _RULES.items():
        strengths = np.array([np.max([degrees[t] for t in terms.split()], 0) for terms, _ in rules])
        found[setting] = np.array([value for _, value in rules]) @ strengths / strengths.sum(axis=0)
    return found


def minimise(
    function: Callable[[Floats], float], lows: Floats, highs: Floats, random: np.random.Generator
) -> Floats:
    """`function` must not be negative."""
    sides = highs - lows
    diagonal = float(np.linalg.norm(sides)) or 1.0
    size = (int(10 + 2 * math.sqrt(len(sides))), len(sides))
    positions, velocities = lows + sides * random.random(size), np.zeros(size)
    values = np.array([function(position) for position in positions])
    own_best, own_least = positions.copy(), values.copy()
    worst, change = values.max() or 1.0, np.zeros(len(values))
    for _ in range(_ITERATIONS):
        to_best = own_best[own_least.argmin()] - positions
        chosen = settings(np.linalg.norm(to_best, axis=1) / diagonal, change)
        factor = {setting: column[:, None] for setting, column in chosen.items()}
        velocities = (
            factor["inertia"] * velocities
            + factor["social"] * random.random(size) * to_best
            + factor["cognitive"] * random.random(size) * (own_best - positions)
        )
        speeds = np.clip(np.abs(velocities), factor["slowest"] * sides, factor["fastest"] * sides)
        velocities = np.copysign(speeds, velocities)
        moved = positions + velocities
        # A particle that would leave the box bounces back, damped.
        walls = np.clip(moved, lows, highs)
        moved = np.where(moved == walls, moved, walls - random.random(size) * velocities)
        reached = np.array([function(position) for position in moved])
        gain = (np.minimum(reached, worst) - np.minimum(values, worst)) / worst
        change = np.linalg.norm(moved - positions, axis=1) / diagonal * gain
        positions, values = moved, reached
        improved = values < own_least
        own_best[improved], own_least[improved] = positions[improved], values[improved]
    return np.asarray(own_best[own_least.argmin()])

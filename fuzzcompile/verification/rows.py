"""A model in; out, the rows on which its code is most likely to be wrong, and some random ones."""

import numpy as np

from fuzzcompile.comparison.space import Space
from fuzzcompile.model import Model
from fuzzcompile.model.values import Value

Row = tuple[Value, ...]

_FEWEST_POINTS = 16  # that give `Space.points` some of every kind


def trial_rows(model: Model, count: int, seed: int) -> list[Row]:
    """About `count` rows: corners, breakpoints, rules' peaks, missing and outlying values.

    They are shuffled, so that the first few are a fair sample.
    """
    if not model.inputs:
        return [()]
    space, random = Space(model), np.random.default_rng(seed)
    share = max(count // 8, 1)
    longest = min(max(map(len, space.breakpoints)), 2 * share)
    breakpoints = np.array([np.resize(random.permutation(b), longest) for b in space.breakpoints]).T
    inside = random.permutation(space.points(max(count, _FEWEST_POINTS), random))[
        : count * 3 // 4 + 1
    ]
    beyond = np.where(space.is_category, 0, (space.high - space.low) / 4)
    ends = space.low, space.high, space.low - beyond, space.high + beyond
    rows: list[Row] = [
        tuple(space.named(point).values()) for point in np.vstack([*ends, breakpoints, inside])
    ]
    below, above = rows[2:4]
    for place in random.permutation(len(model.inputs))[:share]:
        for value in (None, below[place], above[place]):
            row = rows[-1 - random.integers(len(inside))]
            rows.insert(0, (*row[:place], value, *row[place + 1 :]))
    rows = list(dict.fromkeys([*rows, (None,) * len(model.inputs)]))
    return [rows[place] for place in random.permutation(len(rows))]

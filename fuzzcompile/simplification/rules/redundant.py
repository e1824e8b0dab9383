"""Offers to drop the rules that fire much as some others do, the most redundant first.

    if x is about_4 then y is low
    if x is near_4 then y is low    ->    if x is about_4 then y is low

Pivoted QR of the firing matrix takes next the column that those already taken explain least.
"""

import numpy as np

from fuzzcompile.simplification.rule_edits import Edit
from fuzzcompile.simplification.rules.influence import Influence

_EXPLAINED = 0.75  # the most that may be left of a column's length


def redundant_rules(influence: Influence) -> list[Edit]:
    from scipy.linalg import qr

    shares = influence.shares
    triangle, order = qr(shares, mode="r", pivoting=True)
    left = np.zeros(len(order))
    left[: min(triangle.shape)] = np.abs(np.diag(triangle))
    explained = left <= _EXPLAINED * np.linalg.norm(shares, axis=0)[order]
    return [{place: None} for place in order[explained][::-1].tolist()]

"""Offers to drop the rules that have little say, the least active first.

if x is low then y is low
if x is low then y is high with 0.001    ->    if x is low then y is low
"""

import numpy as np

from fuzzcompile.simplification.rule_edits import Edit
from fuzzcompile.simplification.rules.influence import Influence


def weak_rules(influence: Influence) -> list[Edit]:
    shares = influence.shares
    activity = shares.max(axis=0) + shares.mean(axis=0)
    return [{place: None} for place in np.argsort(activity, kind="stable").tolist()]

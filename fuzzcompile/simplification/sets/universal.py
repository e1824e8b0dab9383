"""Drops the conditions that nearly every value meets.

    if x is wide and z is low then y is low    ->    if z is low then y is low

Approximate.
"""

from functools import cache

from fuzzcompile.facts.profiles import profiles
from fuzzcompile.model import Is, Model
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.operators import hedged
from fuzzcompile.simplification.set_edits import without_tests


def drop_universal_sets(model: Model, threshold: float) -> Model:
    """Those whose Jaccard index with the universal set, their mean degree, is above the threshold.

    Hedges count as part of the set. `not` is left alone: it is how a rule excludes a narrow set.
    """
    sampled = {v.name: profiles(v) for v in model.inputs if v.range and v.terms}
    rows = {
        (name, term.name): row
        for name, found in sampled.items()
        for term, row in zip(found.sets, found.degrees, strict=True)
    }

    @cache
    def is_universal(test: Is) -> bool:
        if test.term is None or (test.variable, test.term) not in rows or "not" in test.hedges:
            return False
        degrees = hedged(ARRAYS, test.hedges, rows[test.variable, test.term])
        return min(float(degrees @ sampled[test.variable].widths), 1.0) > threshold

    return without_tests(model, is_universal)

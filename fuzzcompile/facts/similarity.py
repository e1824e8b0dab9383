"""A variable in; out, how alike its sets are: shared area over joint area, within its range."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from fuzzcompile.facts.profiles import profiles, sets_of
from fuzzcompile.model import Term, Variable

_NO_AREA = 1e-12
_BINS = 32


def similarities(variable: Variable) -> dict[tuple[str, str], float]:
    """The Jaccard index of every pair, in the order of declaration."""
    from scipy.spatial.distance import pdist

    if len(sets_of(variable)) < 2:
        return {}
    sets, _, widths, degrees = profiles(variable)
    areas = dict(zip((term.name for term in sets), (degrees @ widths).tolist(), strict=True))
    differences = pdist(degrees * widths, "cityblock").tolist()
    return {
        (a.name, b.name): _jaccard(a, b, areas[a.name] + areas[b.name], apart)
        for (a, b), apart in zip(combinations(sets, 2), differences, strict=True)
    }


def close_pairs(variable: Variable, least: float) -> Iterator[tuple[Term, Term, float]]:
    """For each set, the first earlier one with at least that index: it, the set, and the index."""
    if len(sets_of(variable)) < 2:
        return
    sets, _, widths, degrees = profiles(variable)
    masses = degrees * widths
    areas = masses.sum(axis=1)
    # Sets differ at least as much as their areas within a few bins, which rules out most pairs.
    bins = np.add.reduceat(masses, range(0, len(widths), max(len(widths) // _BINS, 1)), axis=1)
    for place, later in enumerate(sets):
        both = areas[:place] + areas[place]
        coarse = abs(bins[:place] - bins[place]).sum(axis=1)
        for other in np.flatnonzero(both - coarse >= least * (both + coarse)):
            apart = float(abs(masses[other] - masses[place]).sum())
            if (index := _jaccard(sets[other], later, float(both[other]), apart)) >= least:
                yield sets[other], later, index
                break


def _jaccard(a: Term, b: Term, both: float, apart: float) -> float:
    """Sets without area, such as singletons, are alike only if they are defined alike."""
    if both <= _NO_AREA:
        return float(a.definition == b.definition)
    # Twice the lesser of two degrees is their sum less their difference.
    return max(both - apart, 0.0) / (both + apart)

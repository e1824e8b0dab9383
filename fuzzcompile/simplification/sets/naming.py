"""Gives words in rising order to the terms that a program numbered.

    if x is in1mf2 then y is mf1    ->    if x is high then y is low

Exact. A variable keeps its names if a person chose any of them, or if words would mislead.
"""

import re
from itertools import pairwise

import numpy as np

from fuzzcompile.facts.profiles import MOST_SETS, profiles
from fuzzcompile.learning.wording import term_names
from fuzzcompile.model import Formula, Model, Term, Variable
from fuzzcompile.model.editing import with_terms
from fuzzcompile.model.formulas import as_linear
from fuzzcompile.model.terms import singleton_position
from fuzzcompile.simplification.set_edits import renamed

_NUMBERED = re.compile(r"(?i:((in|out)(put)?_?\d+_?)?(mf|cluster|term|set)[_ ]?\d+)|t\d+")


def name_sets(model: Model) -> Model:
    words: dict[tuple[str, str], str] = {}
    ordered: dict[str, tuple[Term, ...]] = {}
    for variable in model.variables.values():
        numbered = all(_NUMBERED.fullmatch(term.name) for term in variable.terms)
        if numbered and 2 <= len(variable.terms) <= MOST_SETS and (terms := _rising(variable)):
            ordered[variable.name] = terms
            for term, word in zip(terms, term_names(len(terms)), strict=True):
                words[variable.name, term.name] = word
    return renamed(with_terms(model, lambda v: ordered.get(v.name, v.terms)), words)


def _rising(variable: Variable) -> tuple[Term, ...]:
    """The terms from low to high, or none if they have no such order."""
    stretches = _points(variable) or _half_heights(variable)
    order = sorted(stretches, key=stretches.__getitem__)
    for lower, upper in pairwise(stretches[term] for term in order):
        if lower == upper or lower[1] > upper[1]:  # the same place, or one within the other
            return ()
    return tuple(order)


def _points(variable: Variable) -> dict[Term, tuple[float, float]]:
    """Where the terms stand, if all are numbers or singletons."""
    found = {}
    for term in variable.terms:
        place = singleton_position(term.definition)
        if isinstance(term.definition, Formula):
            line = as_linear(term.definition.expression)
            place = line[0] if line and not any(line[1].values()) else None
        if place is None:
            return {}
        found[term] = place, place
    return found


def _half_heights(variable: Variable) -> dict[Term, tuple[float, float]]:
    """Where each set is above half its height, if that is one stretch that a word could name."""
    sets, places, _, degrees = profiles(variable)
    found = {}
    for term, row in zip(sets, degrees, strict=True):
        above = np.flatnonzero(row > row.max() / 2)
        if not 0 < len(above) < len(row) or len(above) <= above[-1] - above[0]:
            return {}
        found[term] = float(places[above[0]]), float(places[above[-1]])
    middles = [(start + end) / 2 for start, end in found.values()]
    # `low` must not lie in the upper half of the range, nor `high` in the lower.
    return found if len(found) == len(variable.terms) and min(middles) < 0.5 < max(middles) else {}

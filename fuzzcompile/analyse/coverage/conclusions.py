"""A conclusion in, the strength that it needs in order to give its output an answer out."""

import numpy as np

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.degrees import height, pieces
from fuzzcompile.analyse.coverage.levels import FULL, POSITIVE, STRICT_NORMS, Level
from fuzzcompile.model import Definition, Hedge, Output, Shape, terms
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import MAXIMA, SET_DEFUZZIFIERS, hedged
from fuzzcompile.model.sampling import sample_places, sample_weights, sampling_of

_FORMULA_MARKS = 65
_NEAR = 1e-9  # of a piece's width: how close to its ends it is read


def strength_needed(
    output: Output, definition: Definition | None, hedges: tuple[Hedge, ...], implication: str
) -> Level | None:
    """None where no strength will do, since the set has nothing to weigh within the range."""
    if definition is None or output.defuzzifier not in SET_DEFUZZIFIERS:
        return POSITIVE
    top = _weighed_heights(output, definition, hedges).max(initial=0)
    if not top > 0:
        return None if isinstance(definition, Shape) else _formula_need(output, definition, hedges)
    if implication in STRICT_NORMS or top >= 1:
        return POSITIVE
    if implication == "drastic_product" or 1 - top > 1 - _NEAR:
        return FULL
    return Level(True, float(1 - top) * (1 + _NEAR), True)


def _weighed_heights(output: Output, definition: Definition, hedges: tuple[Hedge, ...]) -> Num:
    """Heights that the defuzzifier is sure to see."""
    assert output.range
    low, high = output.range
    if terms.has_only_singletons(output):
        places = [terms.singleton_position(term.definition) for term in output.terms]
        return height(definition, [x for x in places if x is not None and low <= x <= high], hedges)
    if sampling := sampling_of(output):
        samples = sample_places(sampling, low, high)
        weighed = samples[sample_weights(sampling, output.defuzzifier) > 0]
        with np.errstate(all="ignore"):  # sampling tools work in double precision
            degrees = terms.degree(ARRAYS, definition, weighed) + np.zeros(len(weighed))
            return hedged(ARRAYS, hedges, degrees)
    marks = terms.landmarks(definition) or np.linspace(low, high, _FORMULA_MARKS).tolist()
    parts = [p for p in pieces([low, high, *marks]) if low <= p[0] and p[1] <= high]
    starts, ends = np.array([part for part in parts if part[0] < part[1]]).reshape(-1, 2).T
    shares = np.array([_NEAR, 2 * _NEAR, 0.5, 0.501, 1 - 2 * _NEAR, 1 - _NEAR])
    heights = height(definition, starts[:, None] + (ends - starts)[:, None] * shares, hedges)
    # Only a stretch has area, so the lower of two neighbours counts.
    stretches = np.minimum(heights[:, ::2], heights[:, 1::2]).ravel()
    if output.defuzzifier not in MAXIMA:
        return stretches
    return np.append(stretches, height(definition, [values.inner(*p) for p in parts], hedges))


def _formula_need(
    output: Output, definition: Definition, hedges: tuple[Hedge, ...]
) -> Level | None:
    """A formula may be positive between the places that were read, so it is integrated."""
    from fuzzcompile.reference.defuzzify import of_set
    from fuzzcompile.reference.sets import FiredSet, Union

    assert output.range
    if sampling_of(output):
        return None
    fired = FiredSet(definition, hedges, "min", np.longdouble(1))
    with np.errstate(all="ignore"):
        answer = of_set(output.defuzzifier, Union([fired], "max", output.range, terms.degree))
    return None if answer is None else FULL

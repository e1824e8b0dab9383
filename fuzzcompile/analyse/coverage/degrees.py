"""A term and a level in, the values at which the term's degree is surely at that level out."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.levels import FULL, PARTIAL, POSITIVE, ZERO, Level
from fuzzcompile.analyse.coverage.values import EVERYTHING, NOTHING, Run, Values
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.model import Definition, Hedge, Shape, terms
from fuzzcompile.model.arithmetic import ARRAYS, Num
from fuzzcompile.model.operators import hedged

_MOST_UNSURE = 64  # more stretches than this at once is rounding noise
_SATURATING = ("bell", "sigmoid", "sigmoid_product", "sigmoid_difference")
"""These round to 1 over whole stretches on which they are truly less."""


def where_degree_is(
    definition: Definition, hedges: Sequence[Hedge], level: Level, domain: Values, clock: Clock
) -> Values:
    if not isinstance(definition, Shape):
        return _by_bounds(definition, hedges, level, domain, clock)
    plain = level.under(hedges)
    if plain in (POSITIVE, ZERO):
        return _support(definition) if plain.up else values.complement(_support(definition))
    if plain in (FULL, PARTIAL):
        if definition.kind not in _SATURATING:
            return _by_pieces(definition, plain)
        if plain.up:
            marks = terms.landmarks(definition) if definition.kind == "bell" else []
            return values.union(values.between(x, x) for x in marks if height(definition, x) >= 1)
    if plain:
        hedges, level = (), plain
    level = level.past_rounding
    if _turns_between_landmarks(definition):
        return _by_bounds(definition, hedges, level, domain, clock)
    return values.union(
        _passing_part(piece, lambda x: level.admits(height(definition, x, hedges)))
        for piece in pieces(terms.landmarks(definition))
    )


def height(definition: Definition, x: Num, hedges: Sequence[Hedge] = ()) -> Num:
    """The hedged degree, in the precision of the reference evaluator."""
    with np.errstate(all="ignore"):
        degree = terms.degree(ARRAYS, definition, np.asarray(x, np.longdouble))
        return hedged(ARRAYS, hedges, degree + np.zeros(np.shape(x)))


def pieces(marks: Sequence[float]) -> Iterator[Run]:
    """The whole line, cut into the marks and the open intervals between them."""
    for left, right in pairwise([-math.inf, *sorted(set(filter(math.isfinite, marks))), math.inf]):
        if values.after(left) <= values.before(right):
            yield values.after(left), values.before(right)
        if right < math.inf:
            yield right, right


def _support(shape: Shape) -> Values:
    if shape.kind == "sigmoid_difference":
        left, rise, right, fall = shape.parameters
        if rise == fall:
            return NOTHING if left == right else EVERYTHING
        crossing = (rise * left - fall * right) / (rise - fall)
        return values.complement(values.between(crossing, crossing))
    if shape.kind == "concave" or ((kind := terms.curve(shape)) and kind.log_degree):
        return EVERYTHING
    return _by_pieces(shape, POSITIVE)


def _by_pieces(shape: Shape, level: Level) -> Values:
    """A shape reaches 0 or 1 only at its landmarks, so one value speaks for each piece."""
    parts = list(pieces(terms.landmarks(shape)))
    degrees = height(shape, [values.inner(*part) for part in parts])
    return values.union(
        values.between(*part) for part, y in zip(parts, degrees, strict=True) if level.admits(y)
    )


def _turns_between_landmarks(shape: Shape) -> bool:
    if shape.kind == "gaussian2":
        return shape.parameters[0] > shape.parameters[2]
    if shape.kind == "pi_shape":
        return shape.parameters[1] > shape.parameters[2]
    return shape.kind in ("sigmoid_product", "sigmoid_difference")


def _passing_part(piece: Run, passes: Callable[[float], bool]) -> Values:
    """For a test whose answer changes once at most along the piece."""
    first, last = piece
    low, high = max(first, -1e100), min(last, 1e100)
    if (at_first := passes(low)) == passes(high):
        return values.between(first, last) if at_first else NOTHING
    while low < (middle := values.halfway(low, high)) < high:
        low, high = (middle, high) if passes(middle) == at_first else (low, middle)
    return values.between(first, low) if at_first else values.between(high, last)


def _by_bounds(
    definition: Definition, hedges: Sequence[Hedge], level: Level, domain: Values, clock: Clock
) -> Values:
    """Halves the domain wherever interval bounds do not yet tell."""
    from fuzzcompile.bounding.degrees import degree, with_hedges
    from fuzzcompile.bounding.intervals import Interval
    from fuzzcompile.bounding.slopes import Sloped

    sure, waiting = [], values.runs(domain)
    while waiting:
        clock.tick()
        first, last = np.nan_to_num(np.array(waiting)).T[:, None]  # the largest floats for infinity
        with np.errstate(all="ignore"):
            bounds = with_hedges(hedges, degree(definition, Sloped(Interval(first, last)))).value
        ends = (np.broadcast_to(end, first.shape)[0] for end in (bounds.low, bounds.high))
        unsure = []
        for run, low, high in zip(waiting, *ends, strict=True):
            if level.admits(low) and level.admits(high):
                sure.append(values.between(*run))
            elif run[0] < run[1] and (level.admits(low) or level.admits(high)):
                unsure.append(run)
        widest = sorted(unsure, key=lambda run: run[0] - run[1])[:_MOST_UNSURE]
        waiting = [part for run in widest for half in _halves(run) for part in _halves(half)]
    return values.union(sure)


def _halves(run: Run) -> list[Run]:
    first, last = run
    if first == last:
        return [run]
    middle = min(values.halfway(first, last), math.nextafter(last, -math.inf))
    return [(first, middle), (math.nextafter(middle, math.inf), last)]

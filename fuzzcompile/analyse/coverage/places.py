"""Places in a model's input space: "this variable is among these values", with `and` and `or`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fuzzcompile.analyse.coverage import values
from fuzzcompile.analyse.coverage.values import EVERYTHING, NOTHING, Values

Box = Mapping[str, Values]


@dataclass(frozen=True, slots=True)
class Slab:
    variable: str
    values: Values


@dataclass(frozen=True, slots=True, eq=False)
class Joined:
    """Where `every` part holds, or else where any does."""

    every: bool
    parts: tuple["Place", ...]


Place = Slab | Joined

EVERYWHERE = Joined(True, ())
NOWHERE = Joined(False, ())


def slab(variable: str, among: Values) -> Place:
    if among == EVERYTHING:
        return EVERYWHERE
    return Slab(variable, among) if among else NOWHERE


def all_of(parts: Iterable[Place]) -> Place:
    return _joined(True, parts)


def any_of(parts: Iterable[Place]) -> Place:
    return _joined(False, parts)


def _joined(every: bool, parts: Iterable[Place]) -> Place:
    """Flat, and with one slab at most for each variable."""
    neutral, absorbing = (EVERYWHERE, NOWHERE) if every else (NOWHERE, EVERYWHERE)
    slabs: dict[str, Slab] = {}
    rest: list[Place] = []
    for part in parts:
        if part is absorbing:
            return absorbing
        for each in part.parts if isinstance(part, Joined) and part.every == every else (part,):
            if isinstance(each, Joined):
                rest.append(each)
            elif (earlier := slabs.setdefault(each.variable, each)) is not each:
                both = _merged(every, (earlier.values, each.values))
                if both == (NOTHING if every else EVERYTHING):
                    return absorbing
                slabs[each.variable] = Slab(each.variable, both)
    kept = (*slabs.values(), *dict.fromkeys(rest))
    if len(kept) == 1:
        return kept[0]
    return Joined(every, kept) if kept else neutral


def _merged(every: bool, sets: Iterable[Values]) -> Values:
    return values.intersection(sets) if every else values.union(sets)


def holds(place: Place, box: Box) -> bool:
    """Whether the box is plainly inside: some one part of each `or` holds all of it."""
    return leeway(place, box, None) == EVERYTHING


def leeway(place: Place, box: Box, variable: str | None) -> Values:
    """The values that one variable can take inside the place, as the others range over the box."""
    includes = lru_cache(maxsize=None)(values.includes)
    known: dict[Joined, Values] = {}

    def within(place: Place) -> Values:
        if isinstance(place, Slab):
            if place.variable == variable:
                return place.values
            return EVERYTHING if includes(place.values, box[place.variable]) else NOTHING
        if place not in known:
            decisive, found = NOTHING if place.every else EVERYTHING, []
            for part in place.parts:
                found.append(within(part))
                if found[-1] == decisive:
                    found = [decisive]
                    break
            known[place] = _merged(place.every, found)
        return known[place]

    return within(place)

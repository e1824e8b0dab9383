"""The centroid of a few curved sets under min implication, with one table lookup for each."""

from collections.abc import Iterator

from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.cubics import STEPS
from fuzzcompile.lower.sets.curved.shares import Tables, tabulate
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.model.arithmetic import Num

_WORK = 30


def centroid_by_tables(fired: Fired) -> Answer | None:
    if not (fired.uses("min", "max") or fired.uses("min", "sum")):
        return None
    if fired.cells is not None:
        return None  # straight sets are promised more digits than tables have
    overlapping = fired.aggregation == "max"
    tables = tabulate(tuple(fired.sets), fired.universe, overlapping, fired.b.precision)
    if tables is None:
        return None
    lookups = _each_ranked(fired, tables.shares) if overlapping else _each_entry(fired)
    return _read(fired, tables, lookups)


Lookup = tuple[Num, Num, Num]
"""A level, its log, and the number of the table to read at it."""


def _log_level(fired: Fired, entry: Num) -> Num:
    b, logs = fired.b, fired.joined.logs
    return logs[entry] if logs else b.call("log", b.maximum(fired.level(entry), b.precision.least))


def _each_entry(fired: Fired) -> Iterator[Lookup]:
    rows = [(place, entry.shape) for place, entry in enumerate(fired.entries)]
    for entry, shape in fired.rows("entries", "entry shape", rows).each(
        fired.b, _WORK + 12, "entry"
    ):
        level = fired.level(entry)
        with fired.b.guard(level > 0.0, _WORK):
            yield level, _log_level(fired, entry), shape


def _each_ranked(fired: Fired, choices: list[list[int]]) -> Iterator[Lookup]:
    b = fired.b
    levels = [fired.level(shape) for shape in range(len(choices))]
    for shape, level in enumerate(levels):
        name = fired.sets[shape].name
        b.note(f"What {name} adds to the sets that are stronger than it")
        with b.guard(level > 0.0, _WORK):
            beaten = [other >= level for other in levels[:shape]]
            beaten += [other > level for other in levels[shape + 1 :]]
            mask = sum((b.where(flag, 1 << bit, 0) for bit, flag in enumerate(beaten)), 0)
            rows = fired.rows(f"{name} shares", "share", [(n,) for n in choices[shape]])
            yield level, _log_level(fired, shape), rows.at(b, b.hint(mask, "stronger"))[0]


def _read(fired: Fired, tables: Tables, lookups: Iterator[Lookup]) -> Answer:
    b = fired.b
    fired.announce("Centroid of {name}: area and moment from tables of cubics")
    read = tables.cubics.reader(b, fired.output.name)
    deepest = (tables.length - 1) / STEPS
    area, moment = Total(b, "area"), Total(b, "moment")
    for level, log_level, table in lookups:
        square = b.minimum(b.maximum(b.hint(-log_level, "depth"), 0.0), deepest**2)
        depth = b.hint(b.call("sqrt", b.hint(square, "depth")), "depth")
        own_area, own_moment = read(table * tables.length, depth)
        height = b.hint(b.minimum(level, 1.0), "h")
        area.add(height * own_area)
        moment.add(height * own_moment)
    b.note("", heading=True)
    return Answer.mean(b, moment.value, area.value, (fired.universe.low + fired.universe.high) / 2)

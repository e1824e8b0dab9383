"""From degrees to the strength of each rule, by whichever way costs the machine least.

A grid is read cell by cell. Other rules are written out one by one while the kernel is small,
and become tables and loops after that.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby

from fuzzcompile.formats.dsl.phrases import rule_text
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.lower.clusters import gaussian_strengths
from fuzzcompile.lower.degrees import degree_array
from fuzzcompile.lower.grid import fire_grids
from fuzzcompile.lower.scale import Linear, Scale
from fuzzcompile.lower.scene import Contest, Firing, Scene
from fuzzcompile.model import And, Condition, Hedge, Is, Not, Or
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.nodes import propositions

Sink = Callable[[Num, Num], None]
"""Takes an entry and a strength. A strength of zero must change nothing."""

_FEW_RULES = 8  # so few read best without any branches
_DEEPEST_GUARD = 3


def fire(
    scene: Scene, scale: Scale, firings: Sequence[Firing], sink: Sink, tallied: bool = True
) -> None:
    """`tallied` is whether the sink writes to a place that depends on the entry."""
    b = scene.b
    _fire_selected(scene, scale, firings, sink)
    if not (firings := [firing for firing in firings if not firing.contest]):
        return
    if isinstance(scale, Linear):
        firings = fire_grids(scene, firings, sink, tallied)
    elif (strengths := gaussian_strengths(scene, firings)) is not None:
        for firing, strength in zip(firings, strengths, strict=True):
            _announce(scene, firing)
            sink(firing.entry, strength())
        return
    if not firings:
        return
    tests = [test for firing in firings for test in propositions(firing.rule.condition)]
    if not b.can_unroll(len(tests) + len(firings) + scene.degree_steps(scale, tests)):
        _fire_from_tables(scene, scale, firings, sink)
        return
    scene.prepare(scale, tests)
    b.note("", heading=True)
    if b.machine.branches and isinstance(scale, Linear) and len(firings) > _FEW_RULES:
        _fire_guarded(scene, scale, firings, sink, 0)
    else:
        for firing in firings:
            _fire_one(scene, scale, firing, sink)


def _fire_selected(scene: Scene, scale: Scale, firings: Sequence[Firing], sink: Sink) -> None:
    """Rules under an activation method have their strengths already."""
    b = scene.b
    groups: dict[tuple[Contest, tuple[Hedge, ...]], list[tuple[int, int]]] = defaultdict(list)
    for firing in firings:
        if contest := firing.contest:
            row = firing.number - contest.first, firing.entry
            groups[contest, firing.conclusion.degree_hedges].append(row)
    for (contest, hedges), rows in groups.items():
        selection = scene.selection(contest)
        own = selection.scale
        for place, entry in Rows("conclusions", "place entry", rows).each(b, 5, "rule"):
            hedged = own.hedged(hedges, selection.strengths[place])
            strength = b.where(selection.kept[place] > 0.0, hedged, own.zero)
            if type(own) is not type(scale):
                strength = (
                    scale.of(strength) if isinstance(own, Linear) else b.call("exp", strength)
                )
            sink(entry, b.hint(strength, "strength"))


def _strength(scale: Scale, firing: Firing, degree: Callable[[Is], Num], weight: Num) -> Num:
    """`degree` gives a proposition with its hedges; `weight` is on the scale."""
    operators, b = firing.operators, scale.b

    def truth(condition: Condition) -> Num:
        match condition:
            case Is():
                return degree(condition)
            case Not(operand):
                return scale.hedged(("not",), truth(operand))
            case And(operands):
                join, norm = scale.both, operators.conjunction
            case Or(operands):
                join, norm = scale.either, operators.disjunction
        return reduce(lambda a, c: b.hint(join(norm, a, c), "strength"), map(truth, operands))

    condition = firing.rule.condition
    weighted = weight if condition is None else scale.both("product", truth(condition), weight)
    return b.hint(scale.hedged(firing.conclusion.degree_hedges, weighted), "strength")


def _announce(scene: Scene, firing: Firing) -> None:
    if scene.commented:
        scene.b.note(f"{firing.number}. {rule_text(firing.rule)}")


def _fire_one(scene: Scene, scale: Scale, firing: Firing, sink: Sink) -> None:
    _announce(scene, firing)
    weight = scale.of(float(firing.rule.weight))

    def degree(test: Is) -> Num:
        return scale.hedged(test.hedges, scene.degree(scale, test))

    sink(firing.entry, _strength(scale, firing, degree, weight))


def gates_of(scene: Scene, firing: Firing) -> list[Is]:
    """The propositions that are often zero, and that silence the rule when they are."""
    condition = firing.rule.condition
    if "not" in firing.conclusion.degree_hedges:
        return []
    return [
        test
        for test in (condition.operands if isinstance(condition, And) else (condition,))
        if isinstance(test, Is) and test.term is not None and "not" not in test.hedges
        if (test.variable, test.term) not in scene.smooth
    ]


def _fire_guarded(
    scene: Scene, scale: Linear, firings: Sequence[Firing], sink: Sink, depth: int
) -> None:
    """Rules that start with the same proposition sit behind one test of it."""
    b = scene.b
    groups: dict[Is | None, list[Firing]] = defaultdict(list)
    for firing in firings:
        gates = gates_of(scene, firing)[depth:_DEEPEST_GUARD]
        groups[gates[0] if gates else None].append(firing)
    for gate, group in groups.items():
        if gate is None:
            for firing in group:
                _fire_one(scene, scale, firing, sink)
            continue
        gates = [gate] if len(group) > 1 else gates_of(scene, group[0])[depth:_DEEPEST_GUARD]
        tests = [scene.degree(scale, test) > 0.0 for test in gates]
        with b.guard(reduce(lambda a, c: a & c, tests), 5 * len(group)):
            _fire_guarded(scene, scale, group, sink, depth + len(gates))


def _pattern(condition: Condition | None) -> object:
    """A condition's structure without its propositions."""
    match condition:
        case And(operands) | Or(operands):
            return type(condition), tuple(map(_pattern, operands))
        case Not(operand):
            return Not, _pattern(operand)
    return type(condition)


def _fire_from_tables(scene: Scene, scale: Scale, firings: Sequence[Firing], sink: Sink) -> None:
    """Rules of one structure share a loop, and differ only in their rows of a table."""
    b = scene.b
    tested = [list(propositions(firing.rule.condition)) for firing in firings]
    degrees, places = degree_array(scene, scale, [test for tests in tested for test in tests])
    groups: dict[tuple[object, ...], list[tuple[Firing, list[int]]]] = defaultdict(list)
    for firing, tests in zip(firings, tested, strict=True):
        rule, read = firing.rule, [places[test] for test in tests]
        gated = bool(tests) and gates_of(scene, firing)[:1] == tests[:1]
        operators = firing.operators.conjunction, firing.operators.disjunction
        hedges = firing.conclusion.degree_hedges
        groups[_pattern(rule.condition), operators, hedges, gated].append((firing, read))

    def fire_row(example: Firing, row: list[Num]) -> None:
        *read, weight, entry = row
        values = iter(b.load(degrees, place) for place in read)
        sink(entry, _strength(scale, example, lambda _: next(values), weight))

    for (*_, is_gated), group in groups.items():
        group.sort(key=lambda member: member[1])
        example, width = group[0][0], len(group[0][1])
        fields = " ".join([*(f"test_{n + 1}" for n in range(width)), "weight", "entry"])
        cells = [(*read, scale.of(float(f.rule.weight)), f.entry) for f, read in group]
        rows = Rows("rules", fields, cells)
        b.note(f"{len(group)} rules of the form: {rule_text(example.rule)}", heading=True)
        runs, start = [], 0
        for first, run in groupby(row[0] for row in cells):
            stop = start + len(list(run))
            runs.append((first, start, stop))
            start = stop
        work = (width + 2) * len(cells) / len(runs)
        if is_gated and isinstance(scale, Linear) and work >= b.machine.guard_above and runs[1:]:
            with b.loop("run", len(runs)) as index:
                first, start, stop = Rows("rule runs", "first start stop", runs).at(b, index)
                with (
                    b.guard(b.load(degrees, first) > 0.0, work),
                    b.loop("rule", stop, start) as rule_index,
                ):
                    fire_row(example, rows.at(b, rule_index))
        else:
            for row in rows.each(b, width + 2, "rule"):
                fire_row(example, row)

"""A model in; out, the groups of rules that differ only in what they ask of one variable."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from fuzzcompile.facts.conditions import Codes, numbered, operands
from fuzzcompile.model import And, Condition, Is, Model, Operators, Or, Rule
from fuzzcompile.simplification.rule_edits import Edit, joined, joined_allowances, joined_comments

_WIDEST = 100  # conditions in a rule; the index grows with their square
# A small grid is worth keeping while it prints as a table, and a large one while it is looked up.
_LARGE_GRID, _SMALL_FILL, _LARGE_FILL = 64, 3 / 4, 1 / 8


@dataclass(frozen=True, slots=True)
class Family:
    variable: str
    operators: Operators
    places: tuple[int, ...]
    rules: tuple[Rule, ...]
    differing: tuple[Condition, ...]  # one for each rule

    @property
    def shared(self) -> list[Condition]:
        parts = operands(And, self.rules[0].condition)
        parts.remove(self.differing[0])
        return parts

    def as_one_rule(self, instead: Condition | None) -> Edit:
        """The first rule, with `instead` in the place of its own part, stands for all."""
        parts = operands(And, self.rules[0].condition)
        at = parts.index(self.differing[0])
        parts[at : at + 1] = [instead] if instead else []
        comment, allowed = joined_comments(self.rules), joined_allowances(self.rules)
        rule = replace(
            self.rules[0], condition=joined(And, parts), comment=comment, allowed=allowed
        )
        return {**dict.fromkeys(self.places), self.places[0]: rule}


def families(model: Model) -> Iterator[Family]:
    """A rule can be in several, one for each of its variables."""
    codes, rules = Codes(), model.rules
    outcomes: dict[Hashable, int] = {}
    found: dict[tuple[str, int, tuple[int, ...]], dict[int, Condition]] = defaultdict(dict)
    operators_at = []
    for place, rule, operators in numbered(model):
        operators_at.append(operators)
        parts = operands(And, rule.condition)
        if len(parts) > _WIDEST:
            continue
        outcome = outcomes.setdefault((rule.conclusions, rule.weight, operators), len(outcomes))
        own = codes.of_all(parts)
        for part in parts:
            if variable := _subject(part):
                at = own.index(codes.of(part))
                found[variable, outcome, own[:at] + own[at + 1 :]][place] = part
    for (variable, _, _), members in found.items():
        if len(members) > 1:
            places = tuple(members)
            own_rules = tuple(rules[place] for place in places)
            yield Family(variable, operators_at[places[0]], places, own_rules, (*members.values(),))


def grids(model: Model) -> dict[int, int]:
    """For each rule of a well-filled grid, by its place: the place of that grid's first rule.

    A grid reads as a table and compiles to a lookup, and rewriting a part of it would lose both.
    """
    cells: dict[Hashable, dict[int, list[str | None]]] = defaultdict(dict)
    for place, rule, operators in numbered(model):
        parts = operands(And, rule.condition)
        terms = {p.variable: p.term for p in parts if isinstance(p, Is) and not p.hedges}
        if len(terms) == len(parts):
            axes = tuple(sorted(terms))
            outputs = frozenset(conclusion.variable for conclusion in rule.conclusions)
            cells[axes, outputs, operators][place] = [terms[axis] for axis in axes]
    found: dict[int, int] = {}
    for members in cells.values():
        sizes = [len(set(axis)) for axis in zip(*members.values(), strict=True)]
        fill = _SMALL_FILL if len(members) < _LARGE_GRID else _LARGE_FILL
        if sum(size > 1 for size in sizes) > 1 and len(members) / math.prod(sizes) >= fill:
            found |= dict.fromkeys(members, min(members))
    return found


def _subject(part: Condition) -> str | None:
    """The variable of a test, or of alternative tests that all have the same one."""
    if isinstance(part, Is):
        return part.variable
    subjects = {way.variable if isinstance(way, Is) else None for way in operands(Or, part)}
    return subjects.pop() if len(subjects) == 1 else None

"""Merges rules that say the same, in whatever order they say it.

    if x is low and z is low then y is a with 0.25
    if z is low and x is low then y is a with 0.25  ->  if x is low and z is low then y is a with W

Where an output takes the maximum, the repeat goes and W is 0.25. Where strengths only add up (see
`Laws.adds`), W is 0.5. Under any other aggregation both rules stay.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from fuzzcompile.facts.conditions import Codes, numbered, operands
from fuzzcompile.facts.laws import Laws
from fuzzcompile.model import And, Model, Rule
from fuzzcompile.simplification.rule_edits import (
    Edit,
    edited,
    joined_allowances,
    joined_comments,
    without_noise,
)


def without_duplicate_rules(model: Model) -> Model:
    laws, codes, rules = Laws(model), Codes(), model.rules
    alike: dict[tuple[bool, Hashable], list[int]] = defaultdict(list)
    for place, rule, operators in numbered(model):
        condition = codes.of_all(operands(And, rule.condition))
        drawn = frozenset(rule.conclusions)
        if all(map(laws.ignores_repeats, drawn)):
            alike[False, (condition, drawn, operators, rule.weight)].append(place)
        elif len(drawn) == len(rule.conclusions) and laws.all_add(rule, operators):
            alike[True, (condition, drawn, operators)].append(place)
    edits: Edit = {}
    for (adds, _), (first, *repeats) in alike.items():
        if repeats and (merged := _merged([rules[place] for place in (first, *repeats)], adds)):
            edits |= {first: merged, **dict.fromkeys(repeats)}
    return edited(model, edits)


def _merged(rules: list[Rule], adds: bool) -> Rule | None:
    weight = without_noise(sum(rule.weight for rule in rules)) if adds else rules[0].weight
    if math.isinf(weight):
        return None
    return replace(
        rules[0], weight=weight, comment=joined_comments(rules), allowed=joined_allowances(rules)
    )

"""Offers to drop single conditions, first those that seem to make the least difference.

    if x is low and z is low then y is low    ->    if x is low then y is low

A rule that loses a condition has more say somewhere. That matters as far as the model's answer
there differs from its answer where the rule is strongest.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzcompile.model import And, Condition, Not, Or
from fuzzcompile.simplification.rule_edits import Edit
from fuzzcompile.simplification.rules.influence import Influence

_LEAST_DISAGREEMENT = 0.02


def idle_conditions(influence: Influence) -> list[Edit]:
    edits: list[Edit] = [
        {place: replace(rule, condition=shorter)}
        for place, rule in enumerate(influence.model.rules)
        if rule.condition
        for shorter in _shorter(rule.condition)
    ]
    answers, strongest = influence.answers, influence.strengths.argmax(axis=0)
    harms = []
    for (place,), shift in zip(edits, influence.shifts(edits), strict=True):
        apart = np.nan_to_num(np.abs(answers - answers[:, [strongest[place]]]), nan=1.0)
        harm = shift * np.clip(apart.max(axis=0), _LEAST_DISAGREEMENT, 1.0)
        harms.append(np.mean(harm**2))
    return [edits[place] for place in np.argsort(harms, kind="stable")]


def _shorter(condition: Condition) -> Iterator[Condition | None]:
    """The condition without one of its tests, in every way."""
    match condition:
        case And(operands) | Or(operands):
            for place, operand in enumerate(operands):
                for part in _shorter(operand):
                    rest = (*operands[:place], *filter(None, [part]), *operands[place + 1 :])
                    yield replace(condition, operands=rest) if rest[1:] else rest[0]
        case Not(operand):
            yield from (part and Not(part) for part in _shorter(operand))
        case _:
            yield None

"""Merges the rules that always fire into one, whose formula is the weighted mean of theirs.

    always y is one
    always y is five  ->  always y is typical with 2    (typical = 3)

Exact for linear formulas whose strengths are summed. The weight goes too if the output averages no
other rule. A rule that reads the output's activation tells the terms apart, so then they stay.
"""

import math
from dataclasses import replace
from itertools import count

from fuzzcompile.model import Conclusion, Formula, Model, Output, Rule, Term
from fuzzcompile.model.editing import with_terms
from fuzzcompile.model.formulas import as_linear, linear, names
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS, activation_norm
from fuzzcompile.scoring.rulebook import concludes
from fuzzcompile.simplification.rule_edits import (
    edited,
    joined_allowances,
    joined_comments,
    without_noise,
)

_Line = tuple[float, dict[str, float]]  # a constant, and slopes by name


def with_one_unconditional_rule(model: Model) -> Model:
    if sum(rule.condition is None for rule in model.rules) < 2:
        return model
    tests = (test for rule in model.rules for test in propositions(rule.condition))
    activated = {test.variable for test in tests if test.by_activation}
    for output in model.outputs:
        adds = output.defuzzifier in WEIGHTED_DEFUZZIFIERS and activation_norm(output) == "sum"
        if adds and output.name not in activated:
            model = _merged(model, output)
    return model


def _merged(model: Model, output: Output) -> Model:
    lines = {
        Conclusion(output.name, term.name): line
        for term in output.terms
        if isinstance(term.definition, Formula) and (line := as_linear(term.definition.expression))
    }
    own = {place: rule for place, rule in enumerate(model.rules) if concludes(rule, output)}
    always = {
        place: rule
        for place, rule in own.items()
        if rule.condition is None and rule.weight > 0
        if len(rule.conclusions) == 1 and rule.conclusions[0] in lines
    }
    rules = list(always.values())
    # Repeats of one conclusion are left to the pass on duplicates, which keeps the term's name.
    if len({rule.conclusions for rule in rules}) < 2 or not (formula := _mean(rules, lines)):
        return model
    term = Term(_unused_name(output), formula)
    alone = len(always) == len(own) and output.defuzzifier == "weighted_average"
    one = replace(
        rules[0],
        conclusions=(Conclusion(output.name, term.name),),
        weight=1.0 if alone else without_noise(sum(rule.weight for rule in rules)),
        comment=joined_comments(rules),
        allowed=joined_allowances(rules),
    )
    model = with_terms(model, lambda v: (*v.terms, term) if v.name == output.name else v.terms)
    return edited(model, dict.fromkeys(always), {min(always): one})


def _mean(rules: list[Rule], lines: dict[Conclusion, _Line]) -> Formula | None:
    """None if the weights overflow, or if slopes cancel so that a missing value would not count."""
    total = sum(rule.weight for rule in rules)
    constant, slopes = 0.0, dict[str, float]()
    for rule in rules:
        own_constant, own_slopes = lines[rule.conclusions[0]]
        constant += own_constant * (rule.weight / total)
        for name, slope in own_slopes.items():
            slopes[name] = slopes.get(name, 0.0) + slope * (rule.weight / total)
    mean = linear(without_noise(constant), {n: without_noise(s) for n, s in slopes.items()})
    reads_all = {each.name for each in names(mean)} == slopes.keys()
    return Formula(mean) if reads_all and math.isfinite(total) else None


def _unused_name(output: Output) -> str:
    taken = {term.name for term in output.terms}
    choices = ("typical" if number == 1 else f"typical_{number}" for number in count(1))
    return next(name for name in choices if name not in taken)

"""A valid model in; out, warnings about its rules, inputs and terms, unless it silences them."""

from fuzzcompile.analyse.lints.idle_rules import rules_that_never_fire
from fuzzcompile.analyse.lints.overflow import overflowing_formulas
from fuzzcompile.analyse.lints.rule_base import RuleBase
from fuzzcompile.analyse.lints.rule_pairs import contradictions, duplicates, subsumed_rules
from fuzzcompile.analyse.lints.sets import similar_terms, terms_outside_range
from fuzzcompile.analyse.lints.unused import unused_inputs, unused_terms
from fuzzcompile.diagnostics import Diagnostic, in_order
from fuzzcompile.model import Model


def lints(model: Model) -> list[Diagnostic]:
    """One mistake gives one warning: a rule that one lint finds idle is hidden from the next."""
    rules = RuleBase(model)
    of_rules = (rules_that_never_fire, duplicates, contradictions, subsumed_rules)
    of_variables = (
        unused_inputs,
        unused_terms,
        terms_outside_range,
        similar_terms,
        overflowing_formulas,
    )
    found = [warning for lint in of_rules for warning in lint(rules)]
    return in_order([*found, *(warning for lint in of_variables for warning in lint(model))])

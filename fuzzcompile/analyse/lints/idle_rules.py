"""Rules in; out, a warning for each whose strength is proved to be 0 for every input."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fuzzcompile.analyse.lints.rule_base import RuleBase
from fuzzcompile.analyse.lints.sets import is_outside
from fuzzcompile.diagnostics import Diagnostic, listed, quoted
from fuzzcompile.facts.conditions import operands
from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import keeps_zero
from fuzzcompile.formats.dsl import condition_text
from fuzzcompile.model import And, Condition, Is, Rule


class _Cause(NamedTuple):
    reason: str
    fix: str
    tests: tuple[Condition, ...] = ()


def rules_that_never_fire(base: RuleBase) -> Iterator[Diagnostic]:
    degrees = Degrees(base.model)
    concluded = {(c.variable, c.term) for rule in base.rules for c in rule.conclusions}
    outside = {(v.name, t.name) for v in base.model.inputs for t in v.terms if is_outside(v, t)}
    for place, rule in enumerate(base.rules):
        # `at not strength` turns a strength of 0 into 1.
        if not all(keeps_zero(conclusion.degree_hedges) for conclusion in rule.conclusions):
            continue
        if not (cause := _cause(rule, degrees) or _unconcluded(rule, base, concluded)):
            continue
        base.idle.update((place, conclusion) for conclusion in rule.conclusions)
        if not any(isinstance(t, Is) and (t.variable, t.term) in outside for t in cause.tests):
            message = f"{base.this(place)} never fires: {cause.reason}"
            related = [
                (t.term_span if isinstance(t, Is) else t.span, "tested here") for t in cause.tests
            ]
            yield from base.warn("never_fires", (place,), message, cause.fix, related)


def _cause(rule: Rule, degrees: Degrees) -> _Cause | None:
    if rule.weight == 0:
        return _Cause("its weight is 0", "remove it, or give it a weight")
    if not degrees.never(rule.condition):
        return None
    tests = defaultdict(list)
    for part in operands(And, rule.condition):
        if degrees.never(part):
            reason = f"{quoted(condition_text(part))} holds for no input"
            return _Cause(reason, "correct that condition, or remove the rule", (part,))
        if isinstance(part, Is):
            tests[part.variable].append(part)
    clash = next(same for same in map(tuple, tests.values()) if degrees.never(And(same)))
    reason = f"{listed(map(condition_text, clash))} never hold together"
    return _Cause(reason, "join them with `or`, or correct one", clash)


def _unconcluded(rule: Rule, base: RuleBase, concluded: set[tuple[str, str]]) -> _Cause | None:
    """A test of how strongly a term was concluded, or of which class won, waits on other rules."""
    for test in operands(And, rule.condition) if len(base.outputs) > 1 else ():
        if not isinstance(test, Is) or not (output := base.outputs.get(test.variable)):
            continue
        if test.term is None or (test.variable, test.term) in concluded:
            continue
        wins_unaided = output.priors or output.default == test.term
        needs_a_rule = not wins_unaided if output.categories else test.by_activation
        if needs_a_rule and keeps_zero(test.hedges):
            reason = f"no rule concludes {quoted(condition_text(Is(test.variable, test.term)))}"
            return _Cause(reason, "add a rule that does, or remove this one", (test,))
    return None

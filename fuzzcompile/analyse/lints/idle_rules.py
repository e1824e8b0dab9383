"""Rules in; out, a warning for each whose strength is proved to be 0 for every input."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzcompile.analyse.lints.rule_base import RuleBase
from fuzzcompile.analyse.lints.sets import is_outside
from fuzzcompile.diagnostics import Diagnostic, listed, quoted
from fuzzcompile.facts.conditions import by_variable, operands
from fuzzcompile.facts.degrees import Degrees
from fuzzcompile.facts.laws import keeps_zero, within_one
from fuzzcompile.formats.dsl import condition_text, number_text
from fuzzcompile.model import And, Block, Condition, Is, Rule
from fuzzcompile.model.activation import LIMITING, band

_STERN_NORMS = ("bounded_difference", "drastic_product")  # 0 unless the degrees add up to over 1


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
        cause = _cause(rule, degrees) or _unconcluded(rule, base, concluded)
        if not (cause := cause or _held_back(rule, base.blocks[place], degrees)):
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
    parts = operands(And, rule.condition)
    for part in parts:
        if degrees.never(part):
            reason = f"{quoted(condition_text(part))} holds for no input"
            return _Cause(reason, "correct that condition, or remove the rule", (part,))
    clash = next(same for same in by_variable(parts) if degrees.never(And(same)))
    reason = f"{listed(map(condition_text, clash))} never hold together"
    return _Cause(reason, "join them with `or`, or correct one", clash)


def _held_back(rule: Rule, block: Block, degrees: Degrees) -> _Cause | None:
    """By the operator for `and`, or by the threshold of an activation method."""
    norm, method = block.operators.conjunction, block.activation
    if norm in _STERN_NORMS and degrees.fall_short_by_one(operands(And, rule.condition)):
        reason = f"its conditions are never true enough together for {quoted(norm)}"
        return _Cause(reason, "widen the terms, or choose another operator for `and`")
    if not method or method.method not in LIMITING or method.comparison not in (">=", ">", "=="):
        return None
    if rule.weight < band(method)[0] and within_one(rule.condition, block.operators):
        weight, threshold = number_text(rule.weight), number_text(method.threshold)
        reason = f"its weight, {weight}, is below its block's threshold of {threshold}"
        return _Cause(reason, "raise the weight, or lower the threshold")
    return None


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

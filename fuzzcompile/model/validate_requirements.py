"""A model's `require` lines in, their mistakes out."""

import math
from collections import defaultdict
from collections.abc import Sequence

from fuzzcompile.diagnostics import listed, quoted, span_of
from fuzzcompile.model.nodes import (
    Among,
    Constraint,
    Input,
    Output,
    Requirement,
    Span,
    Trend,
    Variable,
    Within,
)
from fuzzcompile.model.validate_context import Context


def check_requirement(context: Context, requirement: Requirement) -> None:
    claim, tolerance = requirement.claim, requirement.tolerance
    span = claim.span or requirement.span
    output = context.variable(claim.variable, span)
    if isinstance(output, Input):
        message = f"{quoted(output.name)} is an input, so it belongs after `when`"
        context.error(message, span, "a `require` line starts with an output")
    elif output and isinstance(claim, Trend):
        _check_trend(context, claim, output, span)
    elif output and not isinstance(claim, Trend):
        _check_constraint(context, claim, output, span)
    if tolerance is not None:
        context.tolerance(tolerance, not isinstance(claim, Among), requirement.span)
    _check_when(context, requirement)


def _check_trend(context: Context, trend: Trend, output: Output, span: Span | None) -> None:
    place = span_of(span, "input")
    along = context.variable(trend.input, place)
    if isinstance(along, Output):
        help = "an output rises or falls with an input"
        context.error(f"{quoted(along.name)} is an output, so it cannot be varied", place, help)
        along = None
    for variable, where in ((output, span), (along, place)):
        if variable and variable.categories:
            message = f"{quoted(variable.name)} has categories, which neither rise nor fall"
            context.error(message, where)


def _check_when(context: Context, requirement: Requirement) -> None:
    sound: dict[str, list[Constraint]] = defaultdict(list)
    for constraint in requirement.when:
        span = constraint.span or requirement.span
        variable = context.variable(constraint.variable, span)
        if isinstance(variable, Output):
            message = f"{quoted(variable.name)} is an output, but `when` takes only inputs"
            context.error(message, span)
        elif variable and _check_constraint(context, constraint, variable, span):
            sound[variable.name].append(constraint)
    for name, constraints in sound.items():
        variable = context.variables[name]
        if isinstance(variable, Input) and not _can_meet(variable, constraints):
            ends = variable.range if variable.clamped else None
            within = f" in {ends[0]:.15g}..{ends[1]:.15g}" if ends else ""
            context.error(
                f"no value of {quoted(name)}{within} meets this `when`",
                constraints[-1].span or requirement.span,
                "the line would hold without testing anything; all parts of a `when` apply at once",
            )


def _check_constraint(
    context: Context, constraint: Constraint, variable: Variable, span: Span | None
) -> bool:
    name = quoted(variable.name)
    if isinstance(constraint, Within):
        if variable.categories:
            help = f"write `is` and {listed(variable.categories, 'or')}"
            context.error(f"{name} has categories, and is not a number", span, help)
        elif fault := _ends_fault(constraint):
            context.error(fault, span_of(span, "value"))
        else:
            return True
        return False
    if not variable.categories:
        help = "a term holds only to a degree; compare with a number, as in `>= 5` or `in 5..8`"
        context.error(
            f"{name} is a number, and has no categories", span_of(span, "category 0"), help
        )
        return False
    if not constraint.categories:
        context.error(f"no category of {name} is named here", span)
    known = [
        context.has_label(variable, label, span_of(span, f"category {number}"))
        for number, label in enumerate(constraint.categories)
    ]
    return bool(known) and all(known)


def _ends_fault(within: Within) -> str | None:
    low, high = within.low, within.high
    finite = math.isfinite(low), math.isfinite(high)
    if math.isnan(low) or math.isnan(high) or not any(finite):
        return "a limit must be a finite number"
    if low > high:
        return f"a range goes from low to high, but this is {low:.15g}..{high:.15g}"
    if (within.low_open and finite != (True, False)) or (
        within.high_open and finite != (False, True)
    ):
        return "an open end must be the only finite one"
    return None


def _can_meet(variable: Input, constraints: Sequence[Constraint]) -> bool:
    if variable.categories:
        left = set(variable.categories)
        for each in constraints:
            if isinstance(each, Among):
                left = left - {*each.categories} if each.negated else left & {*each.categories}
        return bool(left)
    limits = [each for each in constraints if isinstance(each, Within)]
    if variable.range and variable.clamped:
        limits.append(Within(variable.name, *variable.range))
    low = max(math.nextafter(e.low, math.inf) if e.low_open else e.low for e in limits)
    high = min(math.nextafter(e.high, -math.inf) if e.high_open else e.high for e in limits)
    return low <= high

"""A variable in; out, the mistakes in its range, terms, default and way of being defuzzified."""

import math

from fuzzcompile.diagnostics import listed, quoted, span_of
from fuzzcompile.limits import LARGEST_NUMBER, MAX_SAMPLES, NARROWEST_WIDTH
from fuzzcompile.model.formulas import FUNCTIONS, OPERATORS, function_named
from fuzzcompile.model.nodes import (
    Apply,
    Formula,
    Input,
    Membership,
    Name,
    Number,
    Output,
    Sampling,
    Shape,
    Span,
    Term,
    Variable,
)
from fuzzcompile.model.operators import (
    CLASS_DEFUZZIFIERS,
    S_NORMS,
    SET_DEFUZZIFIERS,
    WEIGHTED_DEFUZZIFIERS,
)
from fuzzcompile.model.sampling import SCHEMES
from fuzzcompile.model.shapes import SHAPES
from fuzzcompile.model.terms import is_monotone, shape_fault
from fuzzcompile.model.validate_context import Context

_ADD_RANGE = "add one after its name, such as `in 0..100`"


def check_variable(context: Context, variable: Variable) -> None:
    name = quoted(variable.name)
    if variable.categories and (variable.terms or variable.range):
        message = f"{name} has categories, so it cannot also have terms or a range"
        context.error(message, variable.terms[0].span if variable.terms else variable.span)
        return
    places = (span_of(variable.span, f"category {n}") for n in range(len(variable.categories)))
    context.distinct(zip(variable.categories, places, strict=True), "category", "declared")
    context.distinct(((term.name, term.span) for term in variable.terms), "term", "defined")
    if variable.range and (fault := range_fault(*variable.range)):
        context.error(f"the range of {name} {fault}", span_of(variable.span, "range"))
    elif isinstance(variable, Output) and variable.range and not _integrable(*variable.range):
        limits = f"within ±{LARGEST_NUMBER:g}, and at least {NARROWEST_WIDTH:g} wide"
        context.error(f"the range of {name} must be {limits}", span_of(variable.span, "range"))
    if variable.default is not None:
        check_value(context, variable, variable.default, span_of(variable.span, "default"))
    sound = [term for term in variable.terms if _check_term(context, variable, term)]
    if isinstance(variable, Output):
        _check_output(context, variable, sound)


def _integrable(low: float, high: float) -> bool:
    return max(-low, high) <= LARGEST_NUMBER and high - low >= NARROWEST_WIDTH


def range_fault(low: float, high: float) -> str | None:
    if not math.isfinite(high - low):
        return "must be finite"
    return None if low < high else f"must go from low to high, but it is {low:.15g}..{high:.15g}"


def check_value(
    context: Context, variable: Variable, value: float | str, span: Span | None
) -> None:
    """A default or an expected value must be of its variable's kind."""
    name = quoted(variable.name)
    if variable.categories and isinstance(value, str):
        if variable.name not in context.repeated:
            context.has_label(variable, value, span)
    elif variable.categories:
        help = f"write {listed(variable.categories, 'or')}"
        if f"{value:g}" in variable.categories:
            help = f'put the name in quotes: `"{value:g}"`'
        context.error(f"{name} takes a category, not a number", span, help)
    elif isinstance(value, str):
        context.error(f"{name} takes a number, not {quoted(value)}", span)
    elif not math.isfinite(value):
        context.error(f"{name} takes a finite number, not {value:g}", span)


def _check_term(context: Context, variable: Variable, term: Term) -> bool:
    """Whether the term's definition can be relied on by further checks."""
    definition = term.definition
    span = definition.span or term.span
    if isinstance(definition, Shape):
        if not context.choice(definition.kind, SHAPES, "shape", span):
            return False
        if fault := shape_fault(definition):
            context.error(f"the {definition.kind} {quoted(term.name)} is impossible: {fault}", span)
        return not fault
    if isinstance(definition, Formula) and isinstance(variable, Input):
        context.error(
            f"the term {quoted(term.name)} of the input {quoted(variable.name)} needs a shape",
            span,
            "write a shape such as `triangle(0, 5, 10)`, or give the degree as `membership(...)`",
        )
        return False
    for node in context.nodes(definition.expression, "formula", term.span):
        place = node.span or span
        if isinstance(node, Number) and not math.isfinite(node.value):
            context.error(f"a number in a formula must be finite, not {node.value:g}", place)
        elif isinstance(node, Apply):
            _check_call(context, node, place)
        elif isinstance(node, Name) and isinstance(definition, Membership):
            if node.name != variable.name:
                message = f"a membership formula cannot read {quoted(node.name)}"
                help = f"it is a function of its own variable, {quoted(variable.name)}, alone"
                context.error(message, place, help)
        elif isinstance(node, Name):
            read = context.variable(node.name, place)
            if read and read.categories:
                message = f"{quoted(node.name)} is a category, so a formula cannot compute with it"
                context.error(message, place, "test it in the rule's condition instead")
    return True


def _check_call(context: Context, call: Apply, span: Span | None) -> None:
    name, given = call.function, len(call.arguments)
    if name in OPERATORS or context.choice(name, FUNCTIONS, "function", span):
        arity = function_named(name).arity
        fits = given >= 2 if arity is None else given == arity
        if not fits:
            wanted = "1 argument" if arity == 1 else f"{arity or '2 or more'} arguments"
            context.error(f"`{name}` takes {wanted}, but has {given}", span)


def _check_output(context: Context, output: Output, terms: list[Term]) -> None:
    name, method = quoted(output.name), output.defuzzifier
    if output.clamped and not output.range:
        message = f"{name} has no range to be clamped to"
        context.error(message, span_of(output.span, "clamped"))
    if output.aggregation is not None:
        context.choice(
            output.aggregation, S_NORMS, "aggregation", span_of(output.span, "aggregation")
        )
    numeric = (*SET_DEFUZZIFIERS, *WEIGHTED_DEFUZZIFIERS)
    suitable = CLASS_DEFUZZIFIERS if output.categories else numeric
    place = span_of(output.span, "defuzzifier")
    if method not in (*numeric, *CLASS_DEFUZZIFIERS):
        context.choice(method, suitable, "defuzzifier", place)
    elif method not in suitable:
        message = f"{name} is a {'class' if output.categories else 'number'}"
        context.error(
            f"{message}, which `{method}` cannot give", place, f"write {listed(suitable, 'or')}"
        )
    elif output.categories:
        _check_classes(context, output)
    elif not output.terms:
        if not context.unsure:
            help = "list them after a colon, or define each on a line of its own below"
            context.error(f"the output {name} has no terms", output.span, help)
    elif method in SET_DEFUZZIFIERS:
        _check_sets(context, output, terms)
    else:
        _check_weighted(context, output, terms)
    if output.priors and method != "vote" and method in suitable:
        help = "add `using defuzzifier = vote`" if output.categories else ""
        context.error("priors only count in a vote", span_of(output.span, "priors"), help)
    if output.sampling:
        _check_sampling(context, output, output.sampling)


def _check_sampling(context: Context, output: Output, sampling: Sampling) -> None:
    span = sampling.span or output.span
    context.choice(sampling.scheme, SCHEMES, "sampling scheme", span)
    if output.defuzzifier in (*WEIGHTED_DEFUZZIFIERS, *CLASS_DEFUZZIFIERS):
        context.error(f"{quoted(output.name)} is not made of sets, so it cannot be sampled", span)
    elif not isinstance(sampling.points, int) or not 2 <= sampling.points <= MAX_SAMPLES:
        context.error(f"the number of samples must be from 2 to {MAX_SAMPLES:,}", span)


def _check_classes(context: Context, output: Output) -> None:
    name, place = quoted(output.name), span_of(output.span, "priors")
    if output.aggregation in S_NORMS:
        context.error(
            f"the class output {name} takes no aggregation",
            span_of(output.span, "aggregation"),
            "the defuzzifier decides: `strongest` joins rules by max, and `vote` by sum",
        )
    if output.priors and len(output.priors) != len(output.categories):
        counts = f"{len(output.categories)} categories, but {len(output.priors)} priors"
        context.error(f"{name} has {counts}", place)
    if not all(0 <= prior < math.inf for prior in output.priors):
        context.error(f"the priors of {name} must be finite and 0 or more", place)


def _check_sets(context: Context, output: Output, terms: list[Term]) -> None:
    name, method = quoted(output.name), output.defuzzifier
    if formula := next((term for term in terms if isinstance(term.definition, Formula)), None):
        context.error(
            f"`{method}` needs shapes, but {quoted(formula.name)} is a number or formula",
            formula.span,
            f"make every term of {name} a shape, or every one a number or formula "
            "under `weighted_average`",
        )
    elif terms and not output.range:
        context.error(f"{name} needs a range to take its {method} over", output.span, _ADD_RANGE)
    if output.aggregation is None:
        place = span_of(output.span, "aggregation")
        context.error(f"{name} needs an aggregation, such as `max`, to join its sets", place)


def _check_weighted(context: Context, output: Output, terms: list[Term]) -> None:
    shaped = [term for term in terms if not isinstance(term.definition, Formula)]
    if unfit := [term for term in shaped if not is_monotone(term.definition)]:
        context.error(
            f"`{output.defuzzifier}` cannot weigh {listed(term.name for term in unfit)}",
            unfit[0].span,
            "it takes numbers, formulas, and shapes that only rise or only fall, such as `ramp`",
        )
    kinds = {term.definition.kind for term in shaped if isinstance(term.definition, Shape)}
    if "sigmoid" in kinds and not output.range:
        message = f"{quoted(output.name)} needs a range, since a sigmoid never reaches its top"
        context.error(message, output.span, _ADD_RANGE)

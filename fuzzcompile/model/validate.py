"""Any model in, all its independent mistakes out. Later stages assume a model that has none."""

import math
from collections.abc import Collection
from graphlib import CycleError

from fuzzcompile.diagnostics import Diagnostic, FuzzError, listed, quoted, span_of
from fuzzcompile.limits import MAX_DEPTH, MAX_RULES
from fuzzcompile.model.activation import COMPARISONS, METHODS
from fuzzcompile.model.allowances import CODES, carriers
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.nodes import (
    Activation,
    And,
    Block,
    Conclusion,
    Expectation,
    Formula,
    Hedge,
    Input,
    Is,
    Model,
    Or,
    Output,
    Rule,
    Span,
    Variable,
    propositions,
)
from fuzzcompile.model.operators import (
    HEDGES,
    S_NORMS,
    T_NORMS,
    WEIGHTED_DEFUZZIFIERS,
)
from fuzzcompile.model.validate_context import Context
from fuzzcompile.model.validate_requirements import check_requirement
from fuzzcompile.model.validate_size import size_mistake
from fuzzcompile.model.validate_variables import check_value, check_variable


def validate(model: Model, unsure: Collection[str] = ()) -> list[Diagnostic]:
    """The mistakes in a model.

    A reader that had to skip declarations gives the names in them as `unsure`, and what may only
    follow from their absence is left unsaid.
    """
    if excess := size_mistake(model):
        return [excess]
    context = Context(model, unsure)
    variables: tuple[Variable, ...] = (*model.inputs, *model.outputs)
    for kind, declared in (("input", model.inputs), ("output", model.outputs)):
        if not declared and not unsure:
            context.error(f"the model has no {kind}s", None)
    context.distinct(((v.name, v.span) for v in variables), "variable", "declared")
    for variable in variables:
        check_variable(context, variable)
    for block in model.blocks:
        _check_operators(context, block)
        if block.activation:
            _check_activation(context, block.activation, block.activation.span or block.span)
        for rule in block.rules:
            _check_rule(context, rule)
    if not context.too_deep and not context.repeated:
        _check_cycles(context, model)
    for expectation in model.expectations:
        _check_expectation(context, model, expectation)
    for requirement in model.requirements:
        check_requirement(context, requirement)
    _check_allowances(context, model)
    return list(dict.fromkeys(context.found))


def require_valid(model: Model) -> None:
    """Raise `FuzzError` if the model has mistakes."""
    if mistakes := validate(model):
        raise FuzzError(mistakes)


def _check_allowances(context: Context, model: Model) -> None:
    for node in carriers(model):
        for allowance in node.allowed:
            code, span = allowance.code, allowance.span or node.span
            if code not in CODES:
                context.unknown(f"there is no warning {quoted(code)}", code, CODES, span)
            elif not isinstance(node, (Model, *CODES[code].nodes)):
                help = f"it goes on {CODES[code].words}, or on the `model` line"
                context.error(f"{quoted(code)} is not a warning that arises here", span, help)


def _check_operators(context: Context, block: Block) -> None:
    operators = block.operators
    for setting, name, known in (
        ("and", operators.conjunction, T_NORMS),
        ("or", operators.disjunction, S_NORMS),
        ("implication", operators.implication, T_NORMS),
    ):
        context.choice(name, known, f"`{setting}` operator", block.span)


def _check_activation(context: Context, activation: Activation, span: Span | None) -> None:
    context.choice(activation.method, METHODS, "activation method", span)
    context.choice(activation.comparison, COMPARISONS, "comparison", span)
    if not isinstance(activation.count, int) or not 1 <= activation.count <= MAX_RULES:
        context.error(f"the number of rules to fire must be from 1 to {MAX_RULES:,}", span)
    if not 0 <= activation.threshold < math.inf:
        message = f"a threshold must be finite and 0 or more, but it is {activation.threshold:g}"
        context.error(message, span)


def _check_rule(context: Context, rule: Rule) -> None:
    for node in context.nodes(rule.condition, "condition", rule.span) if rule.condition else ():
        if isinstance(node, Is):
            _check_proposition(context, node, node.span or rule.span)
        elif isinstance(node, (And, Or)) and len(node.operands) < 2:
            word = type(node).__name__.lower()
            context.error(f"`{word}` needs two or more conditions", node.span or rule.span)
    if not rule.conclusions:
        context.error("a rule needs a conclusion", rule.span)
    for conclusion in rule.conclusions:
        _check_conclusion(context, conclusion, conclusion.span or rule.span)
    if not 0 <= rule.weight < math.inf:
        message = f"a rule's weight must be finite and 0 or more, but it is {rule.weight:g}"
        context.error(message, span_of(rule.span, "weight"))


def _check_proposition(context: Context, test: Is, span: Span | None) -> None:
    variable = context.variable(test.variable, span)
    if test.hedges and not _check_hedges(context, test.hedges, span, "hedge"):
        return
    if not variable:
        return
    if test.by_activation and isinstance(variable, Input):
        message = f"{quoted(variable.name)} is an input, so it has no activation"
        context.error(
            message, span, "rules activate the terms of outputs; leave out `by activation`"
        )
    place = test.term_span or span
    if test.term is None or not context.has_label(variable, test.term, place):
        return
    if isinstance(variable, Output) and not test.by_activation:
        term = context.terms[variable.name].get(test.term)
        if term and isinstance(term.definition, Formula):
            context.error(
                f"{quoted(term.name)} is a number or formula, so no value has a degree in it",
                place,
                "to read how strongly rules concluded it, add `by activation`",
            )


def _check_conclusion(context: Context, conclusion: Conclusion, span: Span | None) -> None:
    output = context.variable(conclusion.variable, span)
    _check_hedges(context, conclusion.degree_hedges, span, "degree hedge")
    if not _check_hedges(context, conclusion.hedges, span, "hedge") or not output:
        return
    if isinstance(output, Input):
        context.error(f"{quoted(output.name)} is an input, so a rule cannot conclude it", span)
        return
    known = context.has_label(output, conclusion.term, conclusion.term_span or span)
    has_no_sets = output.categories or output.defuzzifier in WEIGHTED_DEFUZZIFIERS
    if known and conclusion.hedges and has_no_sets:
        words = " ".join(h if isinstance(h, str) else f"power({h:g})" for h in conclusion.hedges)
        context.error(
            f"{quoted(words)} reshapes a set, but {quoted(output.name)} is not made of sets",
            span_of(span, "hedge 0"),
            f"to change the rule's strength instead, write `at {words} strength` after the term",
        )


def _check_hedges(
    context: Context, hedges: tuple[Hedge, ...], span: Span | None, part: str
) -> bool:
    if len(hedges) > MAX_DEPTH:
        context.error(f"there are more than {MAX_DEPTH} hedges here", span)
        return False
    for number, hedge in enumerate(hedges):
        place = span_of(span, f"{part} {number}")
        if isinstance(hedge, str):
            if not context.choice(hedge, HEDGES, "hedge", place):
                return False
        elif not 0 < hedge < math.inf:
            context.error(f"a power must be finite and above 0, but it is {hedge:g}", place)
    return True


def _check_cycles(context: Context, model: Model) -> None:
    try:
        evaluation_order(model)
    except CycleError as error:
        cycle: list[str] = error.args[1][::-1]
        path = ", which reads ".join(quoted(name) for name in cycle[1:])
        readings = (
            test.span
            for rule in model.rules
            if any(conclusion.variable == cycle[0] for conclusion in rule.conclusions)
            for test in propositions(rule.condition)
            if test.variable == cycle[1]
        )
        help = "to feed a result back, pass it in as an input on the next call"
        if any(
            block.activation and c.variable in cycle
            for block in model.blocks
            for rule in block.rules
            for c in rule.conclusions
        ):
            help = "under an activation method, an output reads all that its block's rules read"
        context.error(
            f"outputs form a cycle: {quoted(cycle[0])} reads {path}",
            next(readings, context.variables[cycle[0]].span),
            help,
        )


def _check_expectation(context: Context, model: Model, expectation: Expectation) -> None:
    span = expectation.span
    mistakes = len(context.found)
    given = [(name, span_of(span, f"name {n}")) for n, (name, _) in enumerate(expectation.inputs)]
    for number, (name, value) in enumerate(expectation.inputs):
        variable = context.variable(name, given[number][1])
        if isinstance(variable, Output):
            message = f"{quoted(name)} is an output, so it belongs after the `->`"
            context.error(message, given[number][1])
        elif variable and value is not None:
            check_value(context, variable, value, span_of(span, f"value {number}"))
    for expected in expectation.outputs:
        place = expected.span or span
        given.append((expected.variable, place))
        variable = context.variable(expected.variable, place)
        if isinstance(variable, Input):
            message = f"{quoted(variable.name)} is an input, so it belongs before the `->`"
            context.error(message, place)
        elif variable and expected.value is not None:
            check_value(context, variable, expected.value, span_of(place, "value"))
        if expected.tolerance:
            is_number = expected.value is not None and not isinstance(expected.value, str)
            context.tolerance(expected.tolerance, is_number, place)
    context.distinct(given, "variable", "given")
    if not expectation.outputs:
        context.error("an `expect` line needs an output to test", span)
    named = {name for name, _ in given}
    absent = [variable.name for variable in model.inputs if variable.name not in named]
    if absent and len(context.found) == mistakes and not context.repeated:
        help = "give every input, if need be as `NAME is missing`"
        context.error(f"this test gives no value for {listed(absent)}", span, help)

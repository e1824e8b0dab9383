"""Any model in; out, the first limit of size that it passes."""

from collections.abc import Iterator

from fuzzcompile import limits
from fuzzcompile.diagnostics import Diagnostic
from fuzzcompile.model.nodes import And, Condition, Is, Model, Not, Or, Shape, Span, Variable


def size_mistake(model: Model) -> Diagnostic | None:
    for limit, count, span in _counts(model):
        if count > limit.most:
            return Diagnostic(limit.passed(), span)
    return None


def _counts(model: Model) -> Iterator[tuple[limits.Limit, int, Span | None]]:
    variables: tuple[Variable, ...] = (*model.inputs, *model.outputs)
    yield limits.VARIABLES, len(variables), None
    yield limits.RULES, len(model.rules), None
    yield limits.BLOCKS, len(model.blocks), None
    yield limits.TERMS, sum(len(v.terms) + len(v.categories) for v in variables), None
    yield limits.CLAIMS, len(model.expectations) + len(model.requirements), None
    yield limits.CLAUSES, _clauses(model), None
    yield limits.NAME_LENGTH, len(model.name), model.span
    for variable in variables:
        longest = max(map(len, (variable.name, variable.unit, *variable.categories)))
        yield limits.NAME_LENGTH, longest, variable.span
        for term in variable.terms:
            yield limits.NAME_LENGTH, len(term.name), term.span
            if isinstance(term.definition, Shape):
                yield limits.POINTS, len(term.definition.parameters) // 2, term.span


def _clauses(model: Model) -> int:
    """Without recursion, since depth is not yet checked."""
    count = sum(len(rule.conclusions) for rule in model.rules)
    waiting: list[Condition | None] = [rule.condition for rule in model.rules]
    while waiting and count <= limits.CLAUSES.most:
        node = waiting.pop()
        if isinstance(node, Is):
            count += 1
        elif isinstance(node, (And, Or)):
            waiting += node.operands
        elif isinstance(node, Not):
            waiting.append(node.operand)
    return count

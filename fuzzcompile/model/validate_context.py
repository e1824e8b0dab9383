"""What all checks of a model share: its names, and the list of mistakes found so far."""

import math
from collections.abc import Collection, Iterable

from fuzzcompile.diagnostics import Diagnostic, quoted, span_of, suggestion
from fuzzcompile.limits import MAX_DEPTH, MAX_EXPLAINED
from fuzzcompile.model.nodes import (
    And,
    Apply,
    Condition,
    Expression,
    Model,
    Not,
    Or,
    Span,
    Variable,
)


class Context:
    def __init__(self, model: Model, unsure: Collection[str]) -> None:
        self.unsure = unsure
        self.found: list[Diagnostic] = []
        self.too_deep = False
        declared: tuple[Variable, ...] = (*model.inputs, *model.outputs)
        self.variables: dict[str, Variable] = {}
        self.repeated: set[str] = set()
        for variable in declared:
            if self.variables.setdefault(variable.name, variable) is not variable:
                self.repeated.add(variable.name)
        self.terms = {
            name: {term.name: term for term in variable.terms}
            for name, variable in self.variables.items()
        }
        self.categories = {
            name: dict.fromkeys(variable.categories) for name, variable in self.variables.items()
        }

    def error(self, message: str, span: Span | None, help: str = "") -> None:
        self.found.append(Diagnostic(message, span_of(span), help))

    def unknown(self, message: str, name: str, known: Collection[str], span: Span | None) -> None:
        """Report a name that is not among the known ones, with the nearest or else all of them."""
        if name in self.unsure:
            return
        flooded = len(self.found) > MAX_EXPLAINED
        self.error(message, span, "" if flooded else suggestion(name, known))

    def choice(self, name: str, known: Collection[str], what: str, span: Span | None) -> bool:
        """Whether `name` is one of the language's own, such as a shape. If not, says so."""
        if name not in known:
            self.unknown(f"there is no {what} {quoted(name)}", name, known, span)
        return name in known

    def variable(self, name: str, span: Span | None) -> Variable | None:
        """The one variable of that name. None means that a mistake has been reported."""
        self.choice(name, self.variables, "variable", span)
        return None if name in self.repeated else self.variables.get(name)

    def has_label(self, variable: Variable, label: str, span: Span | None) -> bool:
        """Whether a variable has that term or category. If not, says so."""
        known = self.categories[variable.name] or self.terms[variable.name]
        if label in known:
            return True
        kind = "category" if variable.categories else "term"
        self.unknown(f"{quoted(variable.name)} has no {kind} {quoted(label)}", label, known, span)
        return False

    def distinct(self, names: Iterable[tuple[str, Span | None]], what: str, verb: str) -> None:
        first: dict[str, Span | None] = {}
        for name, span in names:
            if not name:
                self.error(f"the name of this {what} is empty", span)
            elif name in first:
                earlier = span_of(first[name])
                related = ((earlier, f"first {verb} here"),) if earlier else ()
                message = f"the {what} {quoted(name)} is {verb} twice"
                self.found.append(Diagnostic(message, span_of(span), related=related))
            first.setdefault(name, span)

    def tolerance(self, tolerance: float, applies: bool, span: Span | None) -> None:
        if not 0 <= tolerance < math.inf:
            self.error("a tolerance must be finite and 0 or more", span_of(span, "tolerance"))
        elif not applies:
            self.error("only a number can have a tolerance", span_of(span, "tolerance"))

    def nodes(
        self, root: Condition | Expression, what: str, span: Span | None
    ) -> list[Condition | Expression]:
        """Every node of a tree, level by level; or none, and a mistake, if it is too deep."""
        found: list[Condition | Expression] = []
        level = [root]
        for _ in range(MAX_DEPTH):
            found += level
            level = [child for node in level for child in _children(node)]
            if not level:
                return found
        self.too_deep = True
        self.error(f"this {what} is nested more than {MAX_DEPTH} levels deep", span)
        return []


def _children(node: Condition | Expression) -> tuple[Condition | Expression, ...]:
    if isinstance(node, (And, Or)):
        return node.operands
    if isinstance(node, Not):
        return (node.operand,)
    return node.arguments if isinstance(node, Apply) else ()

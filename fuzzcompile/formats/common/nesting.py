"""A function and its arguments in; out, the expression, unless that is nested too deep."""

from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.model import Apply, Expression, Span

Nested = tuple[Expression, int]
"""An expression and the depth of its tree."""


class FormulaReader:
    """What the readers of formulas share, whatever their notation."""

    def __init__(self, words: Cursor) -> None:
        self.words = words

    def apply(self, function: str, *arguments: Nested, span: Span | None = None) -> Nested:
        """Without a `span`, it is placed at its first argument."""
        depth = 1 + max(depth for _, depth in arguments)
        self.words.limit(depth)
        expressions = tuple(expression for expression, _ in arguments)
        return Apply(function, expressions, span=span or expressions[0].span), depth

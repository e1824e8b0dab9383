"""The parts of a lint's finding in, a warning that names its code out."""

from collections.abc import Iterable

from fuzzcompile.diagnostics import Diagnostic, span_of
from fuzzcompile.model import Span
from fuzzcompile.model.allowances import how_to_allow

Related = Iterable[tuple[Span | None, str]]


def warning(
    code: str, message: str, span: Span | None, fix: str, place: str, related: Related = ()
) -> Diagnostic:
    """The `place` is where to silence it, such as "the rule"."""
    marks = tuple((mark, label) for where, label in related if (mark := span_of(where)))
    help = f"{fix}; {how_to_allow(code, place)}"
    return Diagnostic(message, span_of(span), help, "warning", marks, code)

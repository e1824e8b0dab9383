"""The grammar's actions for a `require` line: its parts in, a `Requirement` out."""

from typing import Any

from fuzzcompile.diagnostics import with_parts
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.tokens import NUMBER, Token
from fuzzcompile.model import Among, Constraint, Requirement, Trend, Within


class RequirementActions:
    def requirement(self, parts: list[Any]) -> Requirement:
        keyword, claim, tolerance, when = parts
        span = with_parts(keyword.span, {"tolerance": tolerance.span} if tolerance else {})
        return Requirement(claim, when or (), tolerance and float(tolerance.text), span=span)

    def when(self, parts: list[Constraint]) -> tuple[Constraint, ...]:
        return tuple(parts)

    def trend(self, parts: list[Token]) -> Trend:
        output, verb, _, along = parts
        span = with_parts(output.span, {"input": along.span})
        return Trend(output.name, along.name, verb.key == "rises", span=span)

    def comparison(self, parts: list[Token]) -> Constraint:
        name, sign, value = parts[0], parts[1].key, parts[-1]
        if value.type != NUMBER:
            return _among(name, [value], negated=sign == "!=" or parts[2].key == "not")
        limit, span = float(value.text), with_parts(name.span, {"value": value.span})
        if sign in (">", ">="):
            return Within(name.name, low=limit, low_open=sign == ">", span=span)
        if sign in ("<", "<="):
            return Within(name.name, high=limit, high_open=sign == "<", span=span)
        return Within(name.name, limit, limit, span=span)

    def containment(self, parts: list[Any]) -> Constraint:
        name, negation, _, domain = parts
        if isinstance(domain, list):
            return _among(name, domain, negated=negation is not None)
        if negation:
            help = "write one `require` line for each side, with `<` and `>`"
            raise Mistake("a range cannot be negated", negation.span, help)
        low, high = domain
        span = with_parts(name.span, {"value": low.through(high)})
        return Within(name.name, float(low.text), float(high.text), span=span)


def _among(name: Token, labels: list[Token], negated: bool) -> Among:
    places = {f"category {number}": label.span for number, label in enumerate(labels)}
    categories = tuple(label.name for label in labels)
    return Among(name.name, categories, negated, span=with_parts(name.span, places))

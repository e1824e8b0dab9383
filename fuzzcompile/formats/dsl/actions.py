"""The grammar's actions: the parts of one statement in, a node or a record out.

Each method is called with the parts of the grammar rule that has its name. None keeps state, so
one parser serves every thread.
"""

from typing import Any

from fuzzcompile.diagnostics import quoted, with_parts
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.defaults import implied_tolerance
from fuzzcompile.formats.dsl.definitions import DefinitionActions
from fuzzcompile.formats.dsl.records import (
    Allowing,
    BlockEnd,
    BlockStart,
    Cell,
    Declaration,
    Phrase,
    Row,
    Setting,
    TableStart,
    Title,
    Using,
)
from fuzzcompile.formats.dsl.requirements import RequirementActions
from fuzzcompile.formats.dsl.tokens import NUMBER, Token
from fuzzcompile.model import (
    Allowance,
    And,
    Conclusion,
    Condition,
    Expectation,
    Expected,
    Hedge,
    Is,
    Not,
    Or,
    Rule,
    Span,
)
from fuzzcompile.model.operators import HEDGES

_PlacedHedge = tuple[Hedge, Span]


class Actions(DefinitionActions, RequirementActions):
    def allowing(self, parts: list[Any]) -> Allowing:
        subject, codes = parts
        return Allowing(subject, tuple(Allowance(c.name.lower(), span=c.span) for c in codes))

    def model(self, parts: list[Token]) -> Title:
        return Title(parts[0].name)

    def using(self, parts: list[Setting]) -> Using:
        return Using(parts)

    def setting(self, parts: list[Any]) -> Setting:
        return Setting(parts[0], parts[2], [part for part in parts if isinstance(part, tuple)])

    def limit(self, parts: list[Any]) -> tuple[str, Token]:
        comparison, number = parts
        return comparison.key if comparison else "", number

    def variable(self, parts: list[Any]) -> Declaration:
        keyword, name, *options, _, term_names = parts
        settings = [pair for o in options if isinstance(o, Using) for pair in o.settings]
        others = [option for option in options if not isinstance(option, Using)]
        return Declaration(keyword.key == "input", name, others, settings, term_names or [])

    def option(self, parts: list[Any]) -> Using | tuple[Token, Any]:
        keyword, value = parts[0], parts[-1]
        return keyword if isinstance(keyword, Using) else (keyword, value)

    def range(self, parts: list[Token]) -> tuple[Token, ...]:
        return tuple(parts)

    def _listed(self, parts: list[Any]) -> list[Any]:
        return parts

    names = priors = prior = conclusions = _listed

    def block(self, parts: list[Any]) -> BlockStart:
        name, using = parts
        return BlockStart(name.name if name else "", using.settings if using else [])

    def end(self, parts: list[Any]) -> BlockEnd:
        return BlockEnd()

    def rule(self, parts: list[Any]) -> Rule:
        keyword, *condition, conclusions, weight = parts
        return weighted_rule(condition[0] if condition else None, conclusions, weight, keyword.span)

    def disjunction(self, parts: list[Any]) -> Or:
        return Or(tuple(parts))

    def conjunction(self, parts: list[Any]) -> And:
        return And(tuple(parts))

    def negation(self, parts: list[Any]) -> Not:
        return Not(parts[0])

    def proposition(self, parts: list[Any]) -> Is:
        variable, _, *hedges, term, by, _ = parts
        return proposition(variable, _phrase(hedges, term, "hedge"), by is not None)

    def conclusion(self, parts: list[Any]) -> Conclusion:
        variable, phrase, strength = parts
        return conclusion(variable, phrase, strength)

    def strength(self, parts: list[Any]) -> Phrase:
        last = parts[-1]
        if last.key != "strength":
            message = f"expected `strength`, but found {quoted(last.text)}"
            raise Mistake(message, last.span, "a rule's strength is hedged as `at very strength`")
        return _phrase(parts[:-1], last, "degree hedge")

    def phrase(self, parts: list[Any]) -> Phrase:
        return _phrase(parts[:-1], parts[-1], "hedge")

    def hedge(self, parts: list[Token]) -> _PlacedHedge:
        word = parts[0]
        if word.key == "allow":
            help = "it ends a whole statement, such as a rule, a `table` line or the `model` line"
            raise Mistake("this `allow` is out of place", word.span, help)
        if len(parts) == 1:
            return word.key if word.key in HEDGES else word.text, word.span
        if word.key != "power":
            message = f"{quoted(word.text)} takes no number"
            raise Mistake(message, word.span, "the only hedge that does is `power`")
        return float(parts[2].text), word.through(parts[3])

    def table(self, parts: list[Token]) -> TableStart:
        return TableStart(*parts)

    def row(self, parts: list[Any]) -> Row:
        bars = [parts[1], *parts[1::2]]
        cells = zip(parts[::2], bars, strict=True)
        return Row([cell or Cell(bar.span, blank=True) for cell, bar in cells])

    def cell(self, parts: list[Any]) -> Cell:
        if isinstance(parts[0], Token):
            return Cell(parts[0].span)
        return Cell(parts[0].term.span, *parts)

    def expectation(self, parts: list[Any]) -> Expectation:
        given = [part for part in parts if isinstance(part, tuple)]
        places: dict[str, Span] = {}
        for number, (name, value) in enumerate(given):
            places |= {f"name {number}": name.span, f"value {number}": (value or name).span}
        return Expectation(
            tuple((name.name, value and value_of(value)) for name, value in given),
            tuple(part for part in parts if isinstance(part, Expected)),
            span=with_parts(parts[0].span, places),
        )

    def given(self, parts: list[Token]) -> tuple[Token, Token | None]:
        name, verb, value = parts
        return name, value if verb.key == "=" else None

    def wanted(self, parts: list[Any]) -> Expected:
        name, value, stated = parts
        tolerance = float(stated.text) if stated else implied_tolerance(value.text)
        places = {"value": value.span, "tolerance": (stated or value).span}
        return Expected(name.name, float(value.text), tolerance, span=with_parts(name.span, places))

    def wanted_name(self, parts: list[Any]) -> Expected:
        name, value, second = parts
        if second and (value.key, second.key) != ("no", "answer"):
            help = "a name of several words goes in quotes"
            raise Mistake("expected a value or `no answer`", value.through(second), help)
        span = with_parts(name.span, {"value": value.span})
        return Expected(name.name, None if second else value.name, span=span)

    def number(self, parts: list[Any]) -> Token:
        sign, digits = parts
        text = (sign.text if sign else "") + digits.text
        return Token(NUMBER, text, text, text, (sign or digits).line, (sign or digits).column)


def value_of(token: Token) -> float | str:
    return float(token.text) if token.type == NUMBER else token.name


def weighted_rule(
    condition: Condition | None, conclusions: list[Conclusion], weight: Token | None, span: Span
) -> Rule:
    if weight:
        span = with_parts(span, {"weight": weight.span})
    return Rule(condition, tuple(conclusions), float(weight.text) if weight else 1.0, span=span)


def proposition(variable: Token, phrase: Phrase, by_activation: bool = False) -> Is:
    term = phrase.term
    return Is(
        variable.name,
        None if term.key == "any" else term.name,
        phrase.hedges,
        by_activation,
        span=with_parts(variable.span, phrase.places),
        term_span=term.span,
    )


def conclusion(variable: Token, phrase: Phrase, strength: Phrase | None = None) -> Conclusion:
    return Conclusion(
        variable.name,
        phrase.term.name,
        phrase.hedges,
        strength.hedges if strength else (),
        span=with_parts(variable.span, phrase.places | (strength.places if strength else {})),
        term_span=phrase.term.span,
    )


def _phrase(hedges: list[_PlacedHedge], term: Token, part: str) -> Phrase:
    if not hedges:
        return Phrase(term, (), {})
    places = {f"{part} {number}": span for number, (_, span) in enumerate(hedges)}
    return Phrase(term, tuple(hedge for hedge, _ in hedges), places)

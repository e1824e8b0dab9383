"""One `rule:` line -> a Rule."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from fuzzcompile.formats.common.cursor import Cursor
from fuzzcompile.formats.common.hedges import read_hedges
from fuzzcompile.formats.common.text import Text
from fuzzcompile.model import And, Conclusion, Condition, Is, Or, Rule

_TOKEN = re.compile(r"[()]|[^\s()]+")
_NO_NAME = frozenset(("", "(", ")"))
_AFTER_TERM = _NO_NAME | {"and", "or", "then", "with"}


@dataclass(frozen=True, slots=True)
class Names:
    """What rules may mention. Names that are not found pass through, for validation to report."""

    variables: Mapping[str, str]  # by their spellings
    terms: Mapping[str, Mapping[str, str]]  # for each variable, by their spellings
    outputs: set[str]
    disabled: set[str]


class RuleReader:
    def __init__(self, line: Text, names: Names) -> None:
        self.line = line
        self.names = names
        self.words = Cursor(line, _TOKEN)
        self.connectives: dict[str, Text] = {}  # the first `and` and `or` of the condition

    def rule(self) -> Rule:
        self.words.expect("if")
        condition = self.disjunction(0)
        self.words.expect("then", "`and`, `or` or `then`")
        conclusions = [self.conclusion()]
        while self.words.accept("and"):
            conclusions.append(self.conclusion())
        weighted = self.words.accept("with")
        weight = self.words.take().number() if weighted else 1.0
        self.words.expect("", "the end of the rule" if weighted else "`and` or `with`")
        dropped = self.names.disabled & self.names.outputs
        kept = tuple(c for c in conclusions if c.variable not in dropped)
        return Rule(condition, kept, weight, span=self.line.span)

    def joined_by(self, connective: str) -> bool:
        if self.words.keyword == connective and connective not in self.connectives:
            self.connectives[connective] = self.words.next
        return self.words.accept(connective)

    def disjunction(self, depth: int) -> Condition:
        self.words.limit(depth)
        operands = [self.conjunction(depth)]
        while self.joined_by("or"):
            operands.append(self.conjunction(depth))
        return Or(tuple(operands), span=operands[0].span) if operands[1:] else operands[0]

    def conjunction(self, depth: int) -> Condition:
        operands = [self.operand(depth)]
        while self.joined_by("and"):
            operands.append(self.operand(depth))
        return And(tuple(operands), span=operands[0].span) if operands[1:] else operands[0]

    def operand(self, depth: int) -> Condition:
        if self.words.accept("("):
            inner = self.disjunction(depth + 1)
            self.words.expect(")", "`and`, `or` or `)`")
            return inner
        subject, variable, hedges, word, term = self.proposition()
        is_any = term is None and word.text.lower() == "any"
        if variable in self.names.disabled and (term or is_any):
            return Is(variable, None, ("not",), span=subject.span)
        if is_any:
            return Is(variable, None, hedges, span=subject.span)
        chained = variable in self.names.outputs
        return Is(
            variable, term or word.text, hedges, chained, span=subject.span, term_span=word.span
        )

    def conclusion(self) -> Conclusion:
        subject, variable, hedges, word, term = self.proposition()
        return Conclusion(
            variable, term or word.text, (), hedges, span=subject.span, term_span=word.span
        )

    def goes_on(self, word: Text) -> bool:
        return word.text not in _NO_NAME and self.words.keyword not in _AFTER_TERM

    def proposition(self) -> tuple[Text, str, tuple[str, ...], Text, str | None]:
        """The variable as written and as declared, the hedges, and the term in the same ways."""
        subject = self.words.take()
        if subject.text in _NO_NAME:
            raise subject.unexpected("a variable")
        variable = self.names.variables.get(subject.text, subject.text)
        terms = self.names.terms.get(variable, {})
        self.words.expect("is")
        hedges, word = read_hedges(self.words.take(), self.words, terms, self.goes_on)
        term = terms.get(word.text)
        if term is None and word.text.lower() in _AFTER_TERM:
            raise word.unexpected("a term")
        return subject, variable, hedges, word, term

"""One `RULE` statement -> Rules: one, unless its conclusions have weights of their own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.common.hedges import read_hedges
from fuzzcompile.formats.common.text import Mistake, Text
from fuzzcompile.formats.fcl.dialects import Context, Spellings
from fuzzcompile.formats.fcl.sections import Statement
from fuzzcompile.formats.fcl.words import Words, is_name
from fuzzcompile.model import And, Conclusion, Condition, Is, Not, Or, Rule

_AFTER_TERM = ("and", "or", "then", "with")


@dataclass(frozen=True, slots=True)
class Names:
    terms: Mapping[str, Spellings]  # for each variable
    outputs: Collection[str]
    sets: Collection[str]  # the outputs that are not weighted


def _chain(connective: str, operands: list[Condition]) -> Condition:
    kind = And if connective == "and" else Or
    return kind(tuple(operands), span=operands[0].span) if operands[1:] else operands[0]


class RuleReader:
    def __init__(self, statement: Statement, names: Names, context: Context) -> None:
        self.words = Words(statement.words)
        self.names = names
        self.context = context

    def rules(self) -> list[Rule]:
        words = self.words
        span = words.take().span
        if words.keyword not in (":", "if"):
            words.name("the rule's number")
        words.accept(":")
        words.expect("if", "`IF`")
        condition = self.condition(0)
        words.expect("then", "`AND`, `OR` or `THEN`")
        parts = [self.weighted_conclusion()]
        while words.accept(",") or words.accept("and"):
            parts.append(self.weighted_conclusion())
        words.expect("", "`,`, `WITH` or `;`")
        # One `WITH` at the end weighs the whole rule in both engines.
        if all(weight is None for _, weight in parts[:-1]):
            groups = [(tuple(conclusion for conclusion, _ in parts), parts[-1][1])]
        else:
            groups = [((conclusion,), weight) for conclusion, weight in parts]
        return [
            Rule(condition, conclusions, 1.0 if weight is None else weight, span=span)
            for conclusions, weight in groups
        ]

    def condition(self, depth: int) -> Condition:
        self.words.limit(depth)
        return self.and_first(depth) if self.context.fuzzylite else self.left_to_right(depth)

    def and_first(self, depth: int) -> Condition:
        groups = [[self.operand(depth)]]
        while self.words.keyword in ("and", "or"):
            if self.words.take().text.lower() == "or":
                groups.append([])
            groups[-1].append(self.operand(depth))
        return _chain("or", [_chain("and", group) for group in groups])

    def left_to_right(self, depth: int) -> Condition:
        operands = [self.operand(depth)]
        connective, warned = self.words.keyword, False
        while self.words.keyword in ("and", "or"):
            if self.words.keyword != connective:
                operands = [_chain(connective, operands)]
                connective, depth = self.words.keyword, depth + 1
                self.words.limit(depth)
                if connective == "and" and not warned:
                    warned = True
                    self.context.log.warn(
                        "as in jFuzzyLogic, this `AND` takes all that is left of it; the standard "
                        "and fuzzylite would apply it before the `OR`",
                        self.words.next.span,
                        "add parentheses to get the same results everywhere",
                    )
            self.words.take()
            operands.append(self.operand(depth))
        return _chain(connective, operands)

    def operand(self, depth: int) -> Condition:
        span = self.words.next.span
        if self.words.accept("not"):
            self.words.limit(depth)
            return Not(self.operand(depth + 1), span=span)
        if self.words.accept("("):
            inner = self.condition(depth + 1)
            self.words.expect(")", "`AND`, `OR` or `)`")
            return inner
        variable, hedges, word, term = self.proposition()
        if term.lower() == "any" and term not in self.names.terms.get(variable, ()):
            return Is(variable, None, hedges, span=span)
        chained = variable in self.names.outputs
        if chained and not self.context.fuzzylite:
            self.context.log.warn(
                f"this reads the current value of the output {quoted(variable)}, while "
                "jFuzzyLogic runs every rule before it has one",
                span,
            )
        by_activation = chained and self.context.fuzzylite
        return Is(variable, term, hedges, by_activation, span=span, term_span=word.span)

    def weighted_conclusion(self) -> tuple[Conclusion, float | None]:
        bracketed = self.words.accept("(")
        span = self.words.next.span
        variable, hedges, word, term = self.proposition()
        if bracketed:
            self.words.expect(")")
        reshapes = variable in self.names.sets and not self.context.fuzzylite
        on_set, on_degree = (hedges, ()) if reshapes else ((), hedges)
        conclusion = Conclusion(variable, term, on_set, on_degree, span=span, term_span=word.span)
        return conclusion, self.words.number("a weight") if self.words.accept("with") else None

    def goes_on(self, _word: Text) -> bool:
        return is_name(self.words.next) and self.words.keyword not in _AFTER_TERM

    def proposition(self) -> tuple[str, tuple[str, ...], Text, str]:
        """The variable, the hedges, and the term as written and as declared."""
        words = self.words
        subject = words.name("a variable")
        variable = self.context.variables.declared(subject.text)
        terms = self.names.terms.get(variable) or Spellings(())
        if variable in self.names.terms and words.keyword in (*_AFTER_TERM, ")", ",", ""):
            message = "a variable that stands for a degree, without `IS`, is not supported"
            raise Mistake(message, subject.span, f"write `{subject.text} IS` and a term")
        words.expect("is", "`IS`")
        hedges, word = read_hedges(words.name("a term"), words, terms, self.goes_on)
        term = terms.declared(word.text)
        if term not in terms and term.lower() in _AFTER_TERM:
            raise word.unexpected("a term")
        return variable, hedges, word, term

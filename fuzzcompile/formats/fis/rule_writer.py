"""A model's rules -> lines of indexes, split or joined where that is exact."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fuzzcompile.diagnostics import refusal
from fuzzcompile.formats.fis.term_writer import limited_to
from fuzzcompile.formats.fis.vocabulary import FUZZYLITE, MATLAB, NAMED_POWERS, OCTAVE, power_of
from fuzzcompile.formats.rewriting import Report, number, split_rule, without_not
from fuzzcompile.limits import EMITTED_NUMBERS
from fuzzcompile.model import Block, Conclusion, Hedge, Is, Model, Or, Rule
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS

AND, OR = 1, 2
_SHARED_HUNDREDTHS = (5, 20, 40)  # hedges that mean the same to Octave and fuzzylite

Places = Mapping[str, Mapping[str, int]]


@dataclass(slots=True)
class Row:
    tests: tuple[str, ...]
    conclusions: dict[str, str]
    weight: float
    connective: int

    def line(self, model: Model) -> str:
        conclusions = " ".join(self.conclusions.get(output.name, "0") for output in model.outputs)
        return f"{' '.join(self.tests)}, {conclusions} ({number(self.weight)}) : {self.connective}"


def written_rules(model: Model, report: Report) -> list[Row]:
    if len(model.rules) * len(model.variables) > EMITTED_NUMBERS.most:
        help = "a `.fis` rule has an index for every variable; use another format"
        raise refusal(EMITTED_NUMBERS.passed(), help)
    places = {
        name: {term.name: place for place, term in enumerate(variable.terms, 1)}
        for name, variable in model.variables.items()
    }
    sugeno = model.outputs[0].defuzzifier in WEIGHTED_DEFUZZIFIERS
    rows: list[Row] = []
    unfilled: dict[
        tuple[object, ...], Row
    ] = {}  # rules that differ only in their outputs share a row
    for block in model.blocks:
        if block.activation:
            report.refuse(f"the activation method `{block.activation.method}`", block.span)
        for rule in block.rules:
            if rule.weight > 1:
                report.refuse("a rule's weight above 1", rule.span)
            for tests, connective in _flat(rule, block, model, report):
                indexes = _tests(tests, model, places, report)
                key = (indexes, rule.weight, connective)
                for conclusion in rule.conclusions:
                    row = unfilled.get(key)
                    if not row or conclusion.variable in row.conclusions:
                        rows.append(row := Row(indexes, {}, rule.weight, connective))
                        unfilled[key] = row
                    row.conclusions[conclusion.variable] = _conclusion(
                        conclusion, sugeno, places, report
                    )
    return rows


def _flat(rule: Rule, block: Block, model: Model, report: Report) -> Iterator[tuple[list[Is], int]]:
    """Conditions that each have one connective, and test no input twice."""
    plain = rule.condition and without_not(rule.condition, block.operators)
    if isinstance(plain, Or):
        tests = [part for part in plain.operands if isinstance(part, Is) and part.term]
        if len(tests) == len(plain.operands) and _each_once(tests):
            yield tests, OR
            return
    if (parts := split_rule(rule, block, model)) is None:
        help = "rules can be split only where `or` and the aggregation are both `max`"
        report.refuse("this nesting of `and`, `or` and `not`", rule.span, help)
    for part in parts or ():
        tests = [test for test in propositions(part.condition) if test.term or test.hedges]
        if block.operators.conjunction == "min":
            tests = list(dict.fromkeys(tests))
        if not _each_once(tests):
            report.refuse("an `and` that tests one input twice", rule.span)
        yield tests, AND


def _each_once(tests: Sequence[Is]) -> bool:
    return len({test.variable for test in tests}) == len(tests)


def _tests(tests: Sequence[Is], model: Model, places: Places, report: Report) -> tuple[str, ...]:
    indexes = dict.fromkeys((variable.name for variable in model.inputs), "0")
    if not tests:
        limited_to([MATLAB], "a rule without a condition", report)
    for test in tests:
        if test.variable not in indexes:
            report.refuse("a condition on an output", test.span)
        elif test.term is None:
            report.refuse("`any` under a hedge", test.span)
        else:
            place = places[test.variable].get(test.term, 0)  # categories are refused elsewhere
            indexes[test.variable] = _index(place, test.hedges, test, report)
    return tuple(indexes.values())


def _conclusion(conclusion: Conclusion, sugeno: bool, places: Places, report: Report) -> str:
    place = places[conclusion.variable].get(conclusion.term, 0)
    if sugeno and "not" not in conclusion.degree_hedges:
        return _index(place, conclusion.degree_hedges, conclusion, report, inverse=True)
    if conclusion.degree_hedges:
        report.refuse("`not` or a hedge on a rule's strength", conclusion.span)
    if conclusion.hedges:
        limited_to([MATLAB, OCTAVE], "`not` or a hedge in a conclusion", report)
    return _index(place, conclusion.hedges, conclusion, report)


def _index(
    place: int,
    hedges: Sequence[Hedge],
    part: Is | Conclusion,
    report: Report,
    inverse: bool = False,
) -> str:
    """The sign is an outermost `not`, and the fraction a tenth of the power or of its inverse."""
    sign = "-" * (tuple(hedges[:1]) == ("not",))
    powers = hedges[len(sign) :]
    if not powers:
        return f"{sign}{place}"
    power = math.prod(NAMED_POWERS.get(h, math.nan) if isinstance(h, str) else h for h in powers)
    hundredths = next((n for n in range(1, 99) if power_of(n, inverse) == power), None)
    if not hundredths:
        words = " ".join(h if isinstance(h, str) else f"power({h:g})" for h in hedges)
        report.refuse(f"the hedge `{words}`", part.span)
        return ""
    tools = [OCTAVE, FUZZYLITE] if hundredths in _SHARED_HUNDREDTHS and not inverse else [OCTAVE]
    limited_to(tools, f"the hedge `.{hundredths:02}` (a power of {power:g})", report)
    return f"{sign}{place}.{hundredths:02}"

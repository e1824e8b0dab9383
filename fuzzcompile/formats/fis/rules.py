"""Rule lines such as `1 -2, 3 (0.5) : 1` -> Rules over the variables' terms."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from fuzzcompile.diagnostics import quoted, with_parts
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.formats.fis.sections import indexes_in
from fuzzcompile.formats.fis.system import System
from fuzzcompile.formats.fis.vocabulary import FUZZYLITE, NAMED_POWERS, power_of
from fuzzcompile.formats.rewriting import respelled
from fuzzcompile.model import (
    And,
    Conclusion,
    Formula,
    Hedge,
    Input,
    Is,
    Number,
    Or,
    Output,
    Rule,
    Term,
    Variable,
)

_RULE = re.compile(r"([^():]*)\(([^()]*)\)\s*:([^:]*)")
_POWERS: dict[float, Hedge] = {power: name for name, power in NAMED_POWERS.items()}
# By the hundredths of an index.
_FUZZYLITE_HEDGES: dict[int, tuple[Hedge, ...]] = {
    1: ("seldom",),
    5: ("somewhat",),
    20: ("very",),
    30: ("extremely",),
    40: ("very", "very"),
}
_ANY = 0.99


def read_rule(
    line: Text, inputs: Sequence[Input], outputs: Sequence[Output], system: System, log: Log
) -> Rule | None:
    """None for a rule that cannot fire. A rule may come back without conclusions."""
    if not (found := _RULE.fullmatch(line.text)):
        raise line.unexpected("a rule such as `1 2, 1 (1) : 1`")
    vector, weight, connective = (line.part(*found.span(group)) for group in (1, 2, 3))
    indexes = indexes_in(vector)
    before, comma, after = vector.text.partition(",")
    misplaced = comma and "," not in after and len(before.split()) != len(inputs)
    if misplaced or len(indexes) != len(inputs) + len(outputs):
        raise Mistake(
            "a rule needs an index for each input, a comma, and an index for each output",
            vector.span,
            f"the inputs number {len(inputs)} and the outputs {len(outputs)}; 0 leaves one out",
        )
    if connective.number() not in (1, 2):
        raise connective.unexpected("1 for `and` or 2 for `or`")
    join = And if connective.number() == 1 else Or
    tests = [
        t
        for pair in zip(indexes, inputs, strict=False)
        if pair[0] and (t := _test(pair[0], pair[1], system))
    ]
    conclusions = [
        conclusion
        for pair in zip(indexes[len(inputs) :], outputs, strict=True)
        if pair[0] and (conclusion := _conclusion(pair[0], pair[1], system, log))
    ]
    if not tests and join is Or:
        log.warn("this `or` rule tests no input, so it never fires and is left out", line.span)
        return None
    return Rule(
        join(tuple(tests)) if tests[1:] else next(iter(tests), None),
        tuple(conclusions),
        weight.number(),
        span=with_parts(line.span, {"weight": weight.span}),
    )


def _test(index: Text, variable: Input, system: System) -> Is | None:
    value = index.number()
    negation = ("not",) * (value < 0)
    if abs(value) == _ANY:
        return Is(variable.name, None, negation, span=index.span)
    if not value:
        return None
    term, hedges = _term(index, variable), _hedges(index, system)
    return Is(variable.name, term, (*negation, *hedges), span=index.span)


def _conclusion(index: Text, output: Output, system: System, log: Log) -> Conclusion | None:
    if not (value := index.number()):
        return None
    plain = Conclusion(output.name, _term(index, output), span=index.span)
    negation = ("not",) * (value < 0)
    if system.tool == FUZZYLITE:
        return replace(plain, degree_hedges=(*negation, *_hedges(index, system)))
    if not system.weighted:
        return replace(plain, hedges=(*negation, *_hedges(index, system)))
    if negation:
        log.warn(
            "a number has no complement, so this rule counts with 1 minus its strength", index.span
        )
    return replace(plain, degree_hedges=(*negation, *_hedges(index, system, inverse=True)))


def _term(index: Text, variable: Variable) -> str:
    place, count = abs(index.number()), len(variable.terms)
    if not 1 <= place < count + 1:
        message = f"{quoted(variable.name)} has no term number {quoted(index.text.lstrip('-'))}"
        raise Mistake(message, index.span, f"it has {count}")
    return variable.terms[int(place) - 1].name


def _hedges(index: Text, system: System, inverse: bool = False) -> tuple[Hedge, ...]:
    if not (fraction := abs(index.number()) % 1):
        return ()
    hundredths = round(100 * fraction)
    exact = math.isclose(hundredths, 100 * fraction, abs_tol=1e-6)
    if not (exact and hundredths) or (
        system.tool == FUZZYLITE and hundredths not in _FUZZYLITE_HEDGES
    ):
        message = f"the fraction of {quoted(index.text)} names no hedge"
        raise Mistake(message, index.span, "`.05` is `somewhat` and `.2` is `very`")
    if system.tool == FUZZYLITE:
        return _FUZZYLITE_HEDGES[hundredths]
    power = power_of(hundredths, inverse)
    return (_POWERS.get(power, power),)


def with_zeros(output: Output, rules: Sequence[Rule], log: Log) -> tuple[Output, list[Rule]]:
    """MATLAB divides by the strengths of all rules, so one that skips an output concludes 0."""
    skips = [all(c.variable != output.name for c in rule.conclusions) for rule in rules]
    if not any(skips):
        return output, list(rules)
    name = respelled([*(term.name for term in output.terms), ""], lambda old: old or "none")[""]
    log.warn(
        f"a rule that leaves out {quoted(output.name)} pulls it towards 0, as in MATLAB",
        rules[skips.index(True)].span,
        f"such rules conclude the new term {quoted(name)}; Octave and fuzzylite skip them instead",
    )
    zero = Conclusion(output.name, name)
    return replace(output, terms=(*output.terms, Term(name, Formula(Number(0.0))))), [
        replace(rule, conclusions=(*rule.conclusions, zero)) if skip else rule
        for rule, skip in zip(rules, skips, strict=True)
    ]

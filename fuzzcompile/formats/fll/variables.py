"""`InputVariable` and `OutputVariable` sections -> Inputs and Outputs."""

import math
from dataclasses import replace

from fuzzcompile.formats.common.fuzzylite.terms import Scope, read_term
from fuzzcompile.formats.common.fuzzylite.vocabulary import DEFUZZIFIERS, S_NORMS
from fuzzcompile.formats.common.text import Log, Mistake
from fuzzcompile.formats.fll.sections import Section
from fuzzcompile.model import Input, Output, Sampling, Shape, Term
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.sampling import SCHEMES

_WEIGHTINGS = {name: name for name in ("Automatic", "TakagiSugeno", "Tsukamoto")}
_STAND_IN = (0.0, 1.0)  # for a faulty range, which is reported once


def read_input(section: Section, scope: Scope) -> Input:
    terms = _terms(section, scope)
    clamped = section.flag("lock-range", False, scope.log)
    limits = _range(section, scope.log, _why_needed(section, clamped))
    return Input(
        section.name.text,
        limits,
        terms,
        clamped=clamped and limits is not None,
        span=section.name.span,
        comment=section.description,
    )


def read_output(section: Section, scope: Scope, enabled: bool) -> Output:
    log = scope.log
    defuzzifier, weighting = _defuzzifier(section, log)
    terms = _terms(section, replace(scope, weighting=weighting))
    clamped = section.flag("lock-range", False, log)
    need = _why_needed(section, clamped) if weighting else "its defuzzifier"
    limits = _range(section, log, need)
    default = _default(section, log)
    return Output(
        section.name.text,
        limits,
        terms,
        default=default if enabled else None,
        defuzzifier=defuzzifier,
        aggregation=_aggregation(section, terms, weighting, log),
        clamped=clamped and limits is not None,
        keeps_previous=section.flag("lock-previous", False, log),
        sampling=None if weighting else _sampling(section),
        span=section.name.span,
        comment=section.description,
    )


def _terms(section: Section, scope: Scope) -> tuple[Term, ...]:
    terms = []
    for line in section.items:
        with scope.log:
            terms.append(read_term(line, scope))
    return tuple(terms)


def _why_needed(section: Section, clamped: bool) -> str:
    """Locking a range that is open at both ends, as it is by default, does nothing."""
    ends = section.settings["range"].words() if "range" in section.settings else []
    bounded = any(end.is_number() and math.isfinite(end.number()) for end in ends)
    return "`lock-range`" if clamped and bounded else ""


def _range(section: Section, log: Log, need: str) -> tuple[float, float] | None:
    """None where the range is open or empty and nothing needs it."""
    with log:
        low, high = -math.inf, math.inf
        if line := section.settings.get("range"):
            ends = [end.number() for end in line.words()]
            if len(ends) != 2:
                raise Mistake(f"`range` takes 2 numbers, but has {len(ends)}", line.span)
            low, high = ends
        if low > high:
            message = f"a range must not go backwards, but {low:g} comes before {high:g}"
            raise Mistake(message, section.place("range"))
        if math.isfinite(low) and math.isfinite(high) and low < high:
            return low, high
        if not need:
            return None
        message = f"`{section.name.text}` lacks a finite range of some width, which {need} needs"
        raise Mistake(message, section.place("range"), "write, for example, `range: 0 100`")
    return _STAND_IN


def _defuzzifier(section: Section, log: Log) -> tuple[str, str | None]:
    """Our name for it, and its type if it is a weighted one."""
    # If it is faulty, the likelier kind stands in, so that the terms are not blamed as well.
    kinds = {word.text.lower() for line in section.items for word in line.words()[1:2]}
    name = "weighted_average" if kinds <= {"constant", "linear", "function"} else "centroid"
    with log:
        if not (line := section.given("defuzzifier")):
            message = f"`{section.name.text}` has no defuzzifier"
            raise Mistake(message, section.place("defuzzifier"), "write `defuzzifier: Centroid`")
        word, *options = line.words()
        name = word.choice("defuzzifier", DEFUZZIFIERS)
        if options[1:]:
            raise options[1].unexpected("the end of the line")
        if options and name in WEIGHTED_DEFUZZIFIERS:
            return name, options[0].choice("type of weighting", _WEIGHTINGS)
        if options and not options[0].is_number():
            raise options[0].unexpected("a resolution, such as 100")
    return name, "Automatic" if name in WEIGHTED_DEFUZZIFIERS else None


def _sampling(section: Section) -> Sampling:
    line = section.given("defuzzifier")
    for word in line.words()[1:2] if line else ():
        if word.is_number() and 1 <= word.number() < math.inf:
            return Sampling(int(word.number()), "midpoints", span=word.span)
    return SCHEMES["midpoints"]


def _aggregation(
    section: Section, terms: tuple[Term, ...], weighting: str | None, log: Log
) -> str | None:
    if word := section.given("aggregation"):
        with log:
            return word.choice("aggregation", S_NORMS)
    elif weighting:
        # fuzzylite then sums the strengths of each term, which matters only to an inverse.
        return "sum" if any(isinstance(term.definition, Shape) for term in terms) else None
    return "max"  # the rule reader reports its absence, if a rule needs it


def _default(section: Section, log: Log) -> float | None:
    with log:
        if (word := section.given("default")) and not math.isnan(value := word.number()):
            return value
    return None

"""Rules in; out, a warning for each that repeats, adds nothing to, or contradicts another."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from fuzzcompile.analyse.lints.rule_base import RuleBase
from fuzzcompile.diagnostics import Diagnostic, listed, quoted
from fuzzcompile.facts.subsumption import Subsumption, subsumptions
from fuzzcompile.formats.dsl import conclusion_text
from fuzzcompile.model import Conclusion


def duplicates(base: RuleBase) -> Iterator[Diagnostic]:
    for place, other, conclusions in _by_rule(base, _repeats(base)):
        what, part = _parts(base, place, conclusions)
        counts = base.blocks[place].activation or not all(
            map(base.laws.ignores_repeats, conclusions)
        )
        message = f"{what} repeats {base.other(other)}" + (", so it counts twice" if counts else "")
        fix = f"remove {part}" + (", and weight the first if need be" if counts else "")
        related = [(base.rules[other].span, "first stated here")]
        yield from base.warn("duplicate_rule", (place, other), message, fix, related)


def _repeats(base: RuleBase) -> Iterator[Subsumption]:
    first: dict[Hashable, int] = {}
    for place, conclusion in base.live_conclusions():
        block = base.blocks[place]
        # Under an activation method, a rule competes with the others of its own block.
        setting = id(block) if block.activation else block.operators
        key = base.conditions[place], conclusion, base.rules[place].weight, setting
        if (other := first.setdefault(key, place)) != place:
            yield Subsumption(place, conclusion, other)


def subsumed_rules(base: RuleBase) -> Iterator[Diagnostic]:
    found = (each for each in subsumptions(base.model) if each[:2] not in base.idle)
    for place, other, conclusions in _by_rule(base, found):
        what, part = _parts(base, place, conclusions)
        message = f"{what} adds nothing: {base.other(other)} always concludes the same"
        fix = f"only the strongest rule counts, so remove {part} or narrow the other"
        related = [(base.rules[other].span, "fires at least as strongly")]
        yield from base.warn("subsumed_rule", (place, other), message, fix, related)


def _by_rule(
    base: RuleBase, found: Iterable[Subsumption]
) -> Iterator[tuple[int, int, list[Conclusion]]]:
    """Marks conclusions as idle, and gathers those of one rule that one other makes so."""
    for (place, other), group in groupby(list(found), lambda each: (each.place, each.general)):
        conclusions = [each.conclusion for each in group]
        base.idle.update((place, conclusion) for conclusion in conclusions)
        yield place, other, conclusions


def _parts(base: RuleBase, place: int, conclusions: list[Conclusion]) -> tuple[str, str]:
    """A long and a short name for some of a rule's conclusions, which may be all."""
    if set(conclusions) == set(base.rules[place].conclusions):
        return base.this(place), "it"
    drawn = listed(map(conclusion_text, conclusions))
    return f"concluding {drawn} in {base.this(place)}", "that part"


def contradictions(base: RuleBase) -> Iterator[Diagnostic]:
    """Rules with weights share a condition on purpose: they split it between conclusions."""
    first: dict[Hashable, tuple[int, Conclusion]] = {}
    reported: set[int] = set()
    for place, conclusion in base.live_conclusions():
        if base.rules[place].weight != 1 or conclusion.degree_hedges:
            continue
        key = base.conditions[place], conclusion.variable
        other, earlier = first.setdefault(key, (place, conclusion))
        if other == place or place in reported or conclusion in base.rules[other].conclusions:
            continue
        if _disagree(base, conclusion, earlier):
            reported.add(place)
            ours, theirs = (quoted(conclusion_text(each)) for each in (conclusion, earlier))
            message = (
                f"{base.this(place)} contradicts {base.other(other)}: "
                f"on the same condition, it concludes {ours} and not {theirs}"
            )
            fix = "correct or remove one, or give them weights to blend the two"
            related = [(earlier.term_span or base.rules[other].span, "the other conclusion")]
            yield from base.warn("contradiction", (place, other), message, fix, related)


def _disagree(base: RuleBase, a: Conclusion, b: Conclusion) -> bool:
    """The terms of a weighted sum are addends, and `not low` agrees with `high`."""
    if base.outputs[a.variable].defuzzifier == "weighted_sum":
        return False
    negated = [each.hedges.count("not") % 2 for each in (a, b)]
    if a.term == b.term:
        return negated[0] != negated[1]
    meanings = {base.definitions.get((each.variable, each.term), each.term) for each in (a, b)}
    return not any(negated) and len(meanings) == 2

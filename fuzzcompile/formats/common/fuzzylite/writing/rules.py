"""Blocks and rules in; out, the order and the words in which fuzzylite fires them as we do."""

import math
from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.rewriting import Report, number, without_not
from fuzzcompile.model import And, Block, Conclusion, Condition, Hedge, Is, Model, Not, Rule, Span
from fuzzcompile.model.nodes import propositions

_Concluded = tuple[str, str | None]  # an output and one of its terms


def in_firing_order(model: Model, report: Report) -> Sequence[Block]:
    """The blocks, cut and sorted if need be, as a rule sees only the activations above it."""
    rules = model.rules
    last = {made: place for place, rule in enumerate(rules) for made in _concluded(rule)}
    if all(last.get(read, -1) < place for place, rule in enumerate(rules) for read in _read(rule)):
        return model.blocks
    units = [
        (place, unit)
        for place, block in enumerate(model.blocks)
        for unit in ([block.rules] if block.activation else [(rule,) for rule in block.rules])
    ]
    try:
        depths = _depths([unit for _, unit in units])
    except CycleError:
        report.refuse("a block with an activation method that waits on its own conclusions")
        return model.blocks
    order = sorted(range(len(units)), key=depths.__getitem__)
    return [
        replace(model.blocks[place], rules=tuple(rule for u in group for rule in units[u][1]))
        for place, group in groupby(order, lambda u: units[u][0])
    ]


def _concluded(rule: Rule) -> list[_Concluded]:
    return [(conclusion.variable, conclusion.term) for conclusion in rule.conclusions]


def _read(rule: Rule) -> list[_Concluded]:
    return [(p.variable, p.term) for p in propositions(rule.condition) if p.by_activation]


def _depths(units: Sequence[Sequence[Rule]]) -> dict[int | _Concluded, int]:
    """For each group of rules, by its place, the length of the longest chain that leads to it."""
    sources: dict[int | _Concluded, list[int | _Concluded]] = {}
    for place, unit in enumerate(units):
        sources[place] = [read for rule in unit for read in _read(rule)]
        for made in (made for rule in unit for made in _concluded(rule)):
            sources.setdefault(made, []).append(place)
    depths: dict[int | _Concluded, int] = {}
    for node in TopologicalSorter(sources).static_order():
        depths[node] = max((depths[source] + 1 for source in sources.get(node, ())), default=0)
    return depths


def rule_texts(rule: Rule, block: Block, model: Model, report: Report) -> list[str]:
    """One rule, or several where fuzzylite would let a hedge leak into later conclusions."""
    condition = rule.condition or Is(next(iter(model.variables)), None)
    if not (plain := without_not(condition, block.operators)):
        report.refuse(
            f"`not (...)` with `and = {block.operators.conjunction}` "
            f"and `or = {block.operators.disjunction}`",
            condition.span,
            "it has `not` only before a term, and these operators do not let it move there",
        )
        return []
    hedged = [conclusion for conclusion in rule.conclusions if conclusion.degree_hedges]
    first = [conclusion for conclusion in rule.conclusions if not conclusion.degree_hedges]
    if hedged[1:] and block.activation:
        report.refuse("two hedged conclusions in one rule under an activation method", rule.span)
    test = _condition(plain, model, report)
    weight = "" if rule.weight == 1 else f" with {number(rule.weight)}"
    return [
        f"if {test} then {' and '.join(_conclusion(each, report) for each in group)}{weight}"
        for group in [first + hedged[:1], *([conclusion] for conclusion in hedged[1:])]
    ]


def _condition(condition: Condition, model: Model, report: Report) -> str:
    assert not isinstance(condition, Not)
    if isinstance(condition, Is):
        return _proposition(condition, model, report)
    texts = [
        (text if isinstance(part, Is) else f"({text})")
        for part in condition.operands
        for text in [_condition(part, model, report)]
    ]
    return (" and " if isinstance(condition, And) else " or ").join(texts)


def _proposition(read: Is, model: Model, report: Report) -> str:
    crisp = read.term is not None and not read.by_activation
    if crisp and read.variable in model.concluding:
        report.refuse(
            f"a condition on the value of the output {quoted(read.variable)}",
            read.span,
            "its rules can read an output only `by activation`",
        )
    hedges = _hedges(read.hedges, read.span, report)
    return " ".join([read.variable, "is", *hedges, read.term or "any"])


def _conclusion(conclusion: Conclusion, report: Report) -> str:
    if conclusion.hedges:
        report.refuse(
            f"a hedge that reshapes the set {quoted(conclusion.term)} "
            f"of {quoted(conclusion.variable)}",
            conclusion.span,
            "its hedges change the rule's strength instead; declare the reshaped set as a term",
        )
    hedges = _hedges(conclusion.degree_hedges, conclusion.span, report)
    return " ".join([conclusion.variable, "is", *hedges, conclusion.term])


def _hedges(hedges: Sequence[Hedge], span: Span | None, report: Report) -> list[str]:
    """A power of 2, 4, 8... is a run of `very`, and one of 1/2, 1/4... a run of `somewhat`."""
    words: list[str] = []
    for hedge in hedges:
        if isinstance(hedge, str):
            words.append(hedge)
        elif math.frexp(hedge)[0] == 0.5 and abs(doublings := round(math.log2(hedge))) <= 8:
            words += ["very" if doublings > 0 else "somewhat"] * abs(doublings)
        else:
            report.refuse(f"the hedge `power({number(hedge)})`", span)
    return words

"""A weighted output that joins the rules of each term in; out, one rule for each of its terms.

pyfuzzylite 8 joins them by the output's aggregation, but fuzzylite 6 weighs each rule by itself.
With an `or` in the aggregation's place, both give our results.
"""

from collections import defaultdict
from dataclasses import replace

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.rewriting import Report, without_not
from fuzzcompile.formats.rewriting.rules import connectives
from fuzzcompile.model import Block, Conclusion, Condition, Model, Or, Output, Rule, Shape
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS


def with_one_rule_a_term(model: Model, output: Output, report: Report) -> Model:
    norm = output.aggregation
    if output.defuzzifier not in WEIGHTED_DEFUZZIFIERS or not norm:
        return model
    if norm == "sum" and not any(isinstance(term.definition, Shape) for term in output.terms):
        return model
    uses: dict[str, list[tuple[int, Condition | None]]] = defaultdict(list)
    for place, block in enumerate(model.blocks):
        for rule in block.rules:
            for c in rule.conclusions:
                if c.variable == output.name:
                    uses[c.term].append((place, _joinable(rule, c, block, norm)))
    if not any(found[1:] for found in uses.values()):
        return model
    places = {place if condition else None for found in uses.values() for place, condition in found}
    if len(places) > 1 or (home := places.pop()) is None:
        report.warn(
            f"{quoted(output.name)} joins the rules of each term before weighting, as pyfuzzylite "
            "8 does; fuzzylite 6 weighs each rule by itself and gives other results"
        )
        return model
    joined = tuple(
        Rule(Or(parts) if parts[1:] else parts[0], (Conclusion(output.name, term),))
        for term, found in uses.items()
        if (parts := tuple(condition for _, condition in found if condition))
    )
    block = model.blocks[home]
    others = tuple(
        replace(rule, conclusions=left)
        for rule in block.rules
        if (left := tuple(c for c in rule.conclusions if c.variable != output.name))
    )
    own = replace(block, rules=joined, operators=replace(block.operators, disjunction=norm))
    blocks = list(model.blocks)
    blocks[home : home + 1] = [own, replace(block, rules=others)] if others else [own]
    return replace(model, blocks=tuple(blocks))


def _joinable(rule: Rule, conclusion: Conclusion, block: Block, norm: str) -> Condition | None:
    """The rule's condition, if that alone is its strength in a block whose `or` is `norm`."""
    if not rule.condition or rule.weight != 1 or conclusion.degree_hedges or block.activation:
        return None
    plain = without_not(rule.condition, block.operators)
    keeps_meaning = block.operators.disjunction == norm or "disjunction" not in connectives(plain)
    return plain if keeps_meaning else None

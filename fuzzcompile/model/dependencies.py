"""Which variables each output reads, and so in which order outputs are computed."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import Formula, Model, Output, Rule, propositions


def reads(model: Model) -> dict[str, list[str]]:
    """For each output, the variables in its rules' conditions and its concluded formulas.

    Under an activation method, whether a rule fires depends on all the rules of its block.
    """
    kept: dict[str, dict[str, list[str]]] = vars(model)  # beside the model's own indexes
    if "reads" not in kept:
        kept["reads"] = _reads(model)
    return kept["reads"]


def _reads(model: Model) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {output.name: {} for output in model.outputs}
    in_formula = {
        (output.name, term.name): dict.fromkeys(n.name for n in names(term.definition.expression))
        for output in model.outputs
        for term in output.terms
        if isinstance(term.definition, Formula)
    }
    for block in model.blocks:
        for rule in block.rules:
            tested = _tested([rule])
            for conclusion in rule.conclusions:
                if conclusion.variable in found:
                    used = in_formula.get((conclusion.variable, conclusion.term), {})
                    found[conclusion.variable] |= tested | used
        if block.activation:
            tested = _tested(block.rules)
            for name in {
                c.variable for r in block.rules for c in r.conclusions if c.variable in found
            }:
                found[name] |= tested
    return {name: list(variables) for name, variables in found.items()}


def _tested(rules: Iterable[Rule]) -> dict[str, None]:
    tests = (test for rule in rules for test in propositions(rule.condition))
    return {test.variable: None for test in tests if test.term is not None}


def evaluation_order(model: Model) -> list[Output]:
    """The outputs, each after those that it reads. Raises `graphlib.CycleError` on a cycle."""
    outputs = {output.name: output for output in model.outputs}
    graph = {name: [v for v in read if v in outputs] for name, read in reads(model).items()}
    return [outputs[name] for name in TopologicalSorter(graph).static_order()]


def needed_by(model: Model, output: str) -> set[str]:
    """The output, and every variable that it reads, however indirectly."""
    sources, needed, waiting = reads(model), {output}, [output]
    while waiting:
        new = set(sources.get(waiting.pop(), ())) - needed
        needed |= new
        waiting += new
    return needed

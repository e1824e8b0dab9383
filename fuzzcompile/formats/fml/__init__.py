"""IEEE 1855 Fuzzy Markup Language (`.xml`, `.fml`) -> a Model with JFML's meaning, and diagnostics.

What is faulty is reported and replaced by a stand-in, so that validation adds only new mistakes.
"""

from pathlib import PurePath

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source, in_order, quoted
from fuzzcompile.formats.common.text import Log
from fuzzcompile.formats.fml.elements import Element
from fuzzcompile.formats.fml.rules import RULE_BASES, RuleReader
from fuzzcompile.formats.fml.tree import read_tree
from fuzzcompile.formats.fml.variables import is_input, read_input, read_output
from fuzzcompile.model import Input, Model, Output, Rule
from fuzzcompile.model.nodes import propositions

_ROOTS = ("fuzzysystem", "fuzzycontroller")  # the second is from before the standard
_VARIABLES = ["fuzzyVariable", "tskVariable", "tsukamotoVariable", "aggregatedFuzzyVariable"]


def read(source: Source) -> tuple[Model, list[Diagnostic]]:
    root, log = read_tree(source), Log()
    if root.kind not in _ROOTS:
        message = f"this is no FML model: it starts with {quoted(root.tag.text)}, not `fuzzySystem`"
        raise FuzzError([Diagnostic(message, root.span)], source)
    parts = root.open(["name"], ["knowledgeBase", *RULE_BASES], log)
    knowledge = [part for part in parts if part.kind == "knowledgebase"]
    bases = [part for part in parts if part.kind != "knowledgebase"]
    declared = []
    with log:
        declared = root.one(knowledge, "`knowledgeBase`").open([], _VARIABLES, log)
    if not bases and len(parts) == len(root.children):
        log.error("the model has no rule base", root.span, "add, for example, a `mamdaniRuleBase`")
    if len(knowledge) != 1 or len(declared) < len(knowledge[0].children):
        raise FuzzError(in_order(log), source)  # every rule would be blamed as well
    inputs, outputs = _variables([e for e in declared if not _is_aggregated(e)], log)
    reader = RuleReader(log)
    for element in filter(_is_aggregated, declared):
        with log:
            reader.add_aggregated(element)
    blocks = tuple(block for base in bases for block in reader.blocks(base))
    name = root.get("name")
    model = Model(name.text if name else PurePath(source.name).stem, inputs, outputs, blocks)
    for twice in reader.aggregated.keys() & model.variables.keys():
        log.error(f"the variable {quoted(twice)} is declared twice", model.variables[twice].span)
    _warn_of_early_readings(model.rules, log)
    return model, list(log)


def _is_aggregated(element: Element) -> bool:
    return element.kind == "aggregatedfuzzyvariable"


def _variables(elements: list[Element], log: Log) -> tuple[tuple[Input, ...], tuple[Output, ...]]:
    inputs, outputs = [], []
    for element in elements:
        with log:
            if is_input(element, log):
                inputs.append(read_input(element, log))
    names = [variable.name for variable in inputs]
    for element in elements:
        with log:
            if not is_input(element, log):
                outputs.append(read_output(element, names, log))
    return tuple(inputs), tuple(outputs)


def _warn_of_early_readings(rules: tuple[Rule, ...], log: Log) -> None:
    concluded_later: set[str] = set()
    places = {id(rule): (rule.span.line, rule.span.column) for rule in rules if rule.span}
    for rule in sorted(rules, key=lambda rule: places[id(rule)], reverse=True):
        for test in propositions(rule.condition):
            if test.variable in concluded_later:
                message = f"JFML reads {quoted(test.variable)} before later rules conclude it"
                log.warn(f"{message}; here all its rules count", test.span)
        concluded_later |= {conclusion.variable for conclusion in rule.conclusions}

"""A `RuleBlock` section -> a Block."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from fuzzcompile.formats.common.activation import METHOD_NAMES, read_activation
from fuzzcompile.formats.common.fuzzylite.vocabulary import S_NORMS, T_NORMS
from fuzzcompile.formats.common.text import Log, Mistake
from fuzzcompile.formats.fll.rules import Names, RuleReader
from fuzzcompile.formats.fll.sections import Section
from fuzzcompile.model import Activation, Block, Operators, Rule, Span

_ACTIVATIONS = {
    "General": "general",
    **dict.fromkeys(METHOD_NAMES, "method"),
    **dict.fromkeys(T_NORMS, "implication"),
}
_OPERATORS = {"conjunction": T_NORMS, "disjunction": S_NORMS, "implication": T_NORMS}


def read_block(section: Section, names: Names, sets: Collection[str], log: Log) -> Block:
    """`sets` has the outputs that are defuzzified as sets, and so need an implication."""
    section, activation = _with_activation(section, log)
    rules: list[Rule] = []
    needs: dict[str, Span | None] = {}
    for line in section.items:
        with log:
            reader = RuleReader(line, names)
            rule = reader.rule()
            for connective, word in reader.connectives.items():
                needs.setdefault("conjunction" if connective == "and" else "disjunction", word.span)
            for conclusion in rule.conclusions:
                if conclusion.variable in sets:
                    needs.setdefault("implication", conclusion.span)
            if rule.conclusions:
                rules.append(rule)
            elif activation and activation.method != "threshold":
                raise Mistake(
                    "this rule concludes only disabled outputs, yet takes part in the activation",
                    rule.span,
                    "remove the rule, or enable its output",
                )
    return Block(
        tuple(rules),
        _operators(section, needs, log),
        section.name.text,
        activation,
        span=section.name.span,
        comment=section.description,
    )


def _with_activation(section: Section, log: Log) -> tuple[Section, Activation | None]:
    """Up to version 5, `activation` named the implication."""
    if not (line := section.given("activation")):
        return section, None
    word, *options = line.words()
    with log:
        meaning = word.choice("activation", _ACTIVATIONS)
        if meaning == "method":
            return section, read_activation(word, options)
        if options:
            raise options[0].unexpected("the end of the line")
        if meaning == "general":
            return section, None
        if section.given("implication"):
            message = "a t-norm here is the old spelling of `implication`, which is also set"
            raise Mistake(message, word.span, "write `activation: General`")
        return replace(section, settings=section.settings | {"implication": word}), None
    stand_in = {"implication": word._replace(text="Minimum")}  # it may have been meant as one
    return replace(section, settings=stand_in | section.settings), None


def _operators(section: Section, needs: Mapping[str, Span | None], log: Log) -> Operators:
    found = {}
    for key, known in _OPERATORS.items():
        with log:
            if word := section.given(key):
                found[key] = word.choice(key, known)
            elif key in needs:
                hint = f"write, for example, `{key}: {next(iter(known))}` in the block"
                raise Mistake(
                    f"this rule needs the block's `{key}`, but it has none", needs[key], hint
                )
    return Operators(**found)

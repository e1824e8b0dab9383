"""The FuzzyLite Language (`.fll`) -> a Model, with diagnostics.

What is faulty is reported and replaced by a stand-in, so that validation adds only new mistakes.
"""

from pathlib import PurePath

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source
from fuzzcompile.formats.common.fuzzylite.differences import warn_of_differences
from fuzzcompile.formats.common.fuzzylite.terms import Scope
from fuzzcompile.formats.common.fuzzylite.vocabulary import spellings
from fuzzcompile.formats.common.text import Log
from fuzzcompile.formats.fll.blocks import read_block
from fuzzcompile.formats.fll.rules import Names
from fuzzcompile.formats.fll.sections import Section, read_sections
from fuzzcompile.formats.fll.variables import read_input, read_output
from fuzzcompile.model import Block, Input, Model, Output
from fuzzcompile.model.operators import SET_DEFUZZIFIERS

_WHEN_DISABLED = {
    "InputVariable": "every condition on it has degree 0",
    "OutputVariable": "no rule concludes it, and its value is NaN",
    "RuleBlock": "its rules are left out",
}


def read(source: Source) -> tuple[Model, list[Diagnostic]]:
    log = Log()
    sections = read_sections(source.lines, log)
    if not sections:
        absent = Diagnostic("this is no FLL model: it has no `Engine`, variable or `RuleBlock`")
        raise FuzzError([*log[:1], absent], source)
    engines = _of_kind("Engine", sections)
    for extra in engines[1:]:
        log.error("a file holds one `Engine`, and this is another", extra.name.span)
    disabled = [section for section in sections if not _is_enabled(section, log)]
    off = {section.name.text for section in disabled if section.kind != "RuleBlock"}
    inputs, outputs = _variables(sections, off, log)
    names = _names(inputs, outputs, off)
    sets = {output.name for output in outputs if output.defuzzifier in SET_DEFUZZIFIERS}
    unused = {section.name.line for section in disabled}
    blocks = tuple(
        read_block(section, names, sets, log)
        for section in _of_kind("RuleBlock", sections)
        if section.name.line not in unused
    )
    _require_aggregations(sections, blocks, sets, log)
    model = Model(
        (engines and engines[0].name.text) or PurePath(source.name).stem,
        inputs,
        outputs,
        tuple(block for block in blocks if block.rules),
        comment=engines[0].description if engines else "",
    )
    warn_of_differences(model, log)
    return model, list(log)


def _of_kind(kind: str, sections: list[Section]) -> list[Section]:
    return [section for section in sections if section.kind == kind]


def _is_enabled(section: Section, log: Log) -> bool:
    enabled = section.flag("enabled", True, log)
    if not enabled:
        message = f"this `{section.kind}` is disabled: {_WHEN_DISABLED[section.kind]}"
        log.warn(message, section.place("enabled"))
    return enabled


def _variables(
    sections: list[Section], disabled: set[str], log: Log
) -> tuple[tuple[Input, ...], tuple[Output, ...]]:
    inputs, outputs = _of_kind("InputVariable", sections), _of_kind("OutputVariable", sections)
    input_names = [section.name.text for section in inputs]
    known = spellings(section.name.text for section in inputs + outputs)

    def scope(section: Section) -> Scope:
        return Scope(section.name.text, None, input_names, known, log)

    return (
        tuple(read_input(section, scope(section)) for section in inputs),
        tuple(read_output(s, scope(s), s.name.text not in disabled) for s in outputs),
    )


def _names(inputs: tuple[Input, ...], outputs: tuple[Output, ...], disabled: set[str]) -> Names:
    variables: tuple[Input | Output, ...] = (*inputs, *outputs)
    terms = {v.name: spellings(term.name for term in v.terms) for v in variables}
    return Names(spellings(terms), terms, {output.name for output in outputs}, disabled)


def _require_aggregations(
    sections: list[Section], blocks: tuple[Block, ...], sets: set[str], log: Log
) -> None:
    concluded = {c.variable for block in blocks for rule in block.rules for c in rule.conclusions}
    needing = sets & concluded
    for section in _of_kind("OutputVariable", sections):
        if section.name.text in needing and not section.given("aggregation"):
            log.error(
                f"`{section.name.text}` needs an aggregation to join its rules' sets",
                section.place("aggregation"),
                "write, for example, `aggregation: Maximum`",
            )

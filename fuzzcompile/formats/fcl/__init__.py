"""The Fuzzy Control Language of IEC 61131-7 (`.fcl`) -> a Model, with diagnostics.

A file means what it does in jFuzzyLogic, unless it is in fuzzylite's dialect. What is faulty is
reported and replaced by a stand-in, so that validation adds only new mistakes.
"""

from collections.abc import Sequence
from pathlib import PurePath

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source, listed, quoted, suggestion
from fuzzcompile.formats.common.fuzzylite.differences import warn_of_differences
from fuzzcompile.formats.common.text import Log
from fuzzcompile.formats.fcl.blocks import read_block, warn_of_namesakes, with_aggregations
from fuzzcompile.formats.fcl.dialects import Context, Spellings, is_fuzzylite
from fuzzcompile.formats.fcl.rules import Names
from fuzzcompile.formats.fcl.sections import FunctionBlock, Section, read_function_blocks
from fuzzcompile.formats.fcl.variables import (
    Declaration,
    read_declarations,
    read_input,
    read_output,
)
from fuzzcompile.formats.fcl.words import split
from fuzzcompile.limits import MAX_EXPLAINED
from fuzzcompile.model import Input, Model, Output
from fuzzcompile.model.operators import SET_DEFUZZIFIERS


def read(source: Source, name: str | None = None) -> tuple[Model, list[Diagnostic]]:
    """The function block called `name`, or else the first."""
    log = Log()
    blocks = []
    with log:
        blocks = read_function_blocks(split(source.text), log)
    if not blocks and not log:
        log.error("this is no FCL model: it has no `FUNCTION_BLOCK`", None)
    _stop_at_errors(log, source)
    names = [block.name.text or PurePath(source.name).stem for block in blocks]
    place = _choose(blocks, names, name, log)
    _stop_at_errors(log, source)
    return _model(blocks[place], names[place], source, log), list(log)


def _stop_at_errors(log: Log, source: Source) -> None:
    if any(found.severity == "error" for found in log):
        raise FuzzError(log, source)


def _choose(blocks: list[FunctionBlock], names: list[str], wanted: str | None, log: Log) -> int:
    if wanted is None:
        if names[1:]:
            message = f"this file has {len(names)} function blocks, and only the first is read"
            log.warn(message, blocks[0].name.span, f"choose {listed(names, 'or')} by name")
        return 0
    name = Spellings(names).declared(wanted)
    places = [place for place, other in enumerate(names) if other == name]
    if not places:
        log.error(f"there is no function block {quoted(wanted)}", None, suggestion(wanted, names))
    for place in places[1:]:
        log.error(f"this is a second function block {quoted(name)}", blocks[place].name.span)
    return places[0] if places else 0


def _model(block: FunctionBlock, name: str, source: Source, log: Log) -> Model:
    for section in block.sections:
        if section.kind == "VAR" and section.statements:
            log.error("local variables (`VAR`) are not supported", section.name.span)
        elif section.kind.startswith("OPTION"):
            log.warn("a vendor's `OPTIONS` have no meaning here", section.name.span)
    read_in, written = (
        [d for section in block.of_kind(kind) for d in read_declarations(section, log)]
        for kind in ("VAR_INPUT", "VAR_OUTPUT")
    )
    variables = Spellings(declared.name.text for declared in read_in + written)
    context = Context(is_fuzzylite(block), tuple(d.name.text for d in read_in), variables, log)
    mistakes = len(log)
    fuzzified = _sections(block, "FUZZIFY", read_in, context)
    defuzzified = _sections(block, "DEFUZZIFY", written, context)
    if len(log) > mistakes:  # every rule would be blamed for the terms that are lost
        raise FuzzError(log, source)
    inputs = _inputs(read_in, fuzzified, context)
    outputs = [read_output(d, s, context) for d, s in zip(written, defuzzified, strict=True)]
    names = _names(inputs, outputs)
    rule_blocks = [read_block(section, names, context) for section in block.of_kind("RULEBLOCK")]
    model = Model(
        name,
        inputs,
        with_aggregations(outputs, rule_blocks, context),
        tuple(rule_block for rule_block, _ in rule_blocks if rule_block.rules),
    )
    if context.fuzzylite:
        warn_of_differences(model, log)
    else:
        warn_of_namesakes(model.blocks, log)
    return model


def _sections(
    block: FunctionBlock, kind: str, declarations: list[Declaration], context: Context
) -> list[Section]:
    """The section of each declared variable. An input may do without one."""
    log, mistakes = context.log, len(context.log)
    home = "VAR_INPUT" if kind == "FUZZIFY" else "VAR_OUTPUT"
    found = {d.name.text: Section(kind, d.name) for d in declarations}
    seen: set[str] = set()
    for section in block.of_kind(kind):
        name, span = context.variables.declared(section.name.text), section.name.span
        if name in seen:
            log.error(f"{quoted(name)} already has a `{kind}`", span)
        elif name in found:
            found[name] = section
            seen.add(name)
        else:
            advise = name not in context.variables and len(log) < MAX_EXPLAINED
            hint = suggestion(name, found) if advise else ""
            log.error(f"`{kind}` needs a variable of `{home}`, not {quoted(name)}", span, hint)
    if kind == "DEFUZZIFY" and len(log) == mistakes:
        for name in (name for name in found if name not in seen):
            log.error(f"the output {quoted(name)} has no `DEFUZZIFY`", found[name].name.span)
    return [found[declared.name.text] for declared in declarations]


def _inputs(
    declarations: list[Declaration], sections: list[Section], context: Context
) -> tuple[Input, ...]:
    found = [read_input(d, s, context) for d, s in zip(declarations, sections, strict=True)]
    if inferred := [variable for variable, is_inferred in found if is_inferred]:
        context.log.note(
            f"no `RANGE` is given for {listed(variable.name for variable in inferred)}, so it is "
            "what the terms cover; values outside it are not clamped",
            inferred[0].span,
        )
    return tuple(variable for variable, _ in found)


def _names(inputs: Sequence[Input], outputs: Sequence[Output]) -> Names:
    variables: tuple[Input | Output, ...] = (*inputs, *outputs)
    return Names(
        {v.name: Spellings(term.name for term in v.terms) for v in variables},
        {output.name for output in outputs},
        {output.name for output in outputs if output.defuzzifier in SET_DEFUZZIFIERS},
    )

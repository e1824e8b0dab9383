"""A valid model in, FLL text out, which fuzzylite 6 and pyfuzzylite 8 both load."""

import math
from collections.abc import Mapping

from fuzzcompile.diagnostics import printable, quoted
from fuzzcompile.formats.common.fuzzylite.vocabulary import DEFUZZIFIERS, S_NORMS, T_NORMS
from fuzzcompile.formats.common.fuzzylite.writing.names import with_legal_names
from fuzzcompile.formats.common.fuzzylite.writing.outputs import with_plain_outputs
from fuzzcompile.formats.common.fuzzylite.writing.rules import in_firing_order, rule_texts
from fuzzcompile.formats.common.fuzzylite.writing.terms import term_text
from fuzzcompile.formats.rewriting import Report, number
from fuzzcompile.formats.rewriting.names import spelling
from fuzzcompile.model import Block, Input, Model, Output, Shape, Variable
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS

RESOLUTION = 10_000
"""Stands for the true integral. Even a maximum or a bisector is then within 1e-4 of the range."""


def write(model: Model) -> str:
    report = Report("FLL")
    report.drop_extras(model)
    model = with_legal_names(with_plain_outputs(model, report), report)
    lines = _heading("Engine", model.name, model.comment)
    for variable in model.variables.values():
        lines += _variable(variable, model, report)
    for block in in_firing_order(model, report):
        lines += _block(block, model, report)
    report.finish()
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    """`#` would start a comment."""
    return printable(" ".join(text.replace("#", " ").split()))


def _heading(kind: str, name: str, comment: str) -> list[str]:
    description = _one_line(comment)
    head = f"{kind}: {_one_line(name)}".rstrip()
    return [head, f"  description: {description}"] if description else [head]


def _settings(settings: Mapping[str, str | bool]) -> list[str]:
    return [
        f"  {key}: {str(value).lower() if isinstance(value, bool) else value}"
        for key, value in settings.items()
    ]


def _spelled(ours: str | None, table: Mapping[str, str]) -> str:
    return spelling(ours, table) or "none"


def _variable(variable: Variable, model: Model, report: Report) -> list[str]:
    name = quoted(variable.name)
    if variable.categories:
        report.refuse(f"the categories of {name}", variable.span)
        return []
    settings: dict[str, str | bool] = {
        "enabled": True,
        "range": " ".join(map(number, variable.range or (-math.inf, math.inf))),
        "lock-range": variable.clamped and variable.range is not None,
    }
    if isinstance(variable, Output):
        settings |= {
            "aggregation": _spelled(variable.aggregation, S_NORMS),
            "defuzzifier": _defuzzifier(variable, report),
            "default": number(math.nan if variable.default is None else float(variable.default)),
            "lock-previous": variable.keeps_previous,
        }
    elif variable.default is not None:
        report.warn(f"FLL has no default for a missing input, so {name} will have none")
    kind = "InputVariable" if isinstance(variable, Input) else "OutputVariable"
    lines = [*_heading(kind, variable.name, variable.comment), *_settings(settings)]
    for term in variable.terms:
        line = f"  term: {term.name} {term_text(term, variable, model, report)}"
        lines.append(_commented(line, term.comment))
    return lines


def _commented(line: str, comment: str) -> str:
    return f"{line}  # {text}" if (text := _one_line(comment)) else line


def _defuzzifier(output: Output, report: Report) -> str:
    method = _spelled(output.defuzzifier, DEFUZZIFIERS)
    if output.defuzzifier in WEIGHTED_DEFUZZIFIERS:
        shapes = {isinstance(term.definition, Shape) for term in output.terms}
        if len(shapes) > 1:
            report.refuse(f"both shapes and formulas in {quoted(output.name)}", output.span)
        return f"{method} {'Tsukamoto' if True in shapes else 'TakagiSugeno'}"
    if output.sampling and output.sampling.scheme != "midpoints":
        report.refuse(
            f"the sampling `{output.sampling.scheme}` of {quoted(output.name)}",
            output.sampling.span or output.span,
            "fuzzylite samples at `midpoints`; convert the model without its sampling",
        )
    return f"{method} {output.sampling.points if output.sampling else RESOLUTION}"


def _block(block: Block, model: Model, report: Report) -> list[str]:
    settings: dict[str, str | bool] = {
        "enabled": True,
        "conjunction": _spelled(block.operators.conjunction, T_NORMS),
        "disjunction": _spelled(block.operators.disjunction, S_NORMS),
        "implication": _spelled(block.operators.implication, T_NORMS),
        "activation": _activation(block),
    }
    lines = [*_heading("RuleBlock", block.name, block.comment), *_settings(settings)]
    for rule in block.rules:
        texts = rule_texts(rule, block, model, report)
        lines += [_commented(f"  rule: {text}", rule.comment) for text in texts]
    return lines


def _activation(block: Block) -> str:
    if not (activation := block.activation):
        return "General"
    method, threshold = activation.method.capitalize(), number(activation.threshold)
    match activation.method:
        case "first" | "last":
            return f"{method} {activation.count} {threshold}"
        case "highest" | "lowest":
            return f"{method} {activation.count}"
        case "threshold":
            return f"{method} {activation.comparison} {threshold}"
    return method

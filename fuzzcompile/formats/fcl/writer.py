"""A valid model in, FCL text out: the standard's wherever fuzzylite, too, reads that rightly.

So rules are in lower case and `ACCU` is in `DEFUZZIFY`. Mixed `and` and `or` are always bracketed.
"""

from collections.abc import Sequence

from fuzzcompile.diagnostics import listed, printable, quoted
from fuzzcompile.formats.common.fuzzylite.writing.names import RULE_WORDS, with_legal_names
from fuzzcompile.formats.common.fuzzylite.writing.outputs import with_plain_outputs
from fuzzcompile.formats.common.fuzzylite.writing.rules import in_firing_order, rule_texts
from fuzzcompile.formats.common.fuzzylite.writing.terms import needs_function, term_text
from fuzzcompile.formats.fcl.joining import with_joined_rules
from fuzzcompile.formats.fcl.vocabulary import METHODS, S_NORMS, T_NORMS
from fuzzcompile.formats.rewriting import Report, as_points, number, respelled
from fuzzcompile.formats.rewriting.names import identifier, spelling
from fuzzcompile.model import Block, Input, Model, Output, Shape, Term, Variable
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.shapes import Point

_SECTIONS = ("function_block", "fuzzify", "defuzzify", "ruleblock")
_KEYWORDS = {
    *RULE_WORDS,
    *("rule", "term"),
    *("var_input", "var_output", "end_var", *_SECTIONS, *(f"end_{kind}" for kind in _SECTIONS)),
}


def write(model: Model) -> str:
    report = Report("FCL")
    report.drop_extras(model)
    _check_settings(model, report)
    model = with_legal_names(
        with_plain_outputs(with_joined_rules(model), report), report, _KEYWORDS
    )
    name = respelled([model.name], reserved=_KEYWORDS)[model.name]
    if name != model.name:
        report.warn(f"the function block {quoted(model.name)} is respelled as {quoted(name)}")
    parts = [
        [*_comment(model.comment), f"FUNCTION_BLOCK {name}"],
        _declarations("VAR_INPUT", model.inputs),
        _declarations("VAR_OUTPUT", model.outputs),
        *(_variable(variable, model, report) for variable in model.variables.values()),
        *_rule_blocks(model, report),
        ["END_FUNCTION_BLOCK"],
    ]
    report.finish()
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _check_settings(model: Model, report: Report) -> None:
    for block in model.blocks:
        if activation := block.activation:
            method = f"the activation method `{activation.method}`"
            report.refuse(method, activation.span or block.span, "all of its rules fire")
    for name, variable in model.variables.items():
        if variable.categories:
            report.refuse(f"the categories of {quoted(name)}", variable.span)
        elif isinstance(variable, Output) and variable.sampling:
            hint = "each engine has its own; convert the model without it"
            report.refuse(f"the sampling of {quoted(name)}", variable.span, hint)
    if defaulted := [variable.name for variable in model.inputs if variable.default is not None]:
        report.warn(
            f"FCL has no default for a missing input, so {listed(defaulted)} will have none"
        )
    if clamped := [variable.name for variable in model.inputs if _needs_clamping(variable)]:
        report.warn(
            f"FCL does not clamp inputs, so results differ for {listed(clamped)} out of range"
        )


def _needs_clamping(variable: Input) -> bool:
    if not (variable.clamped and variable.range):
        return False
    low, high = variable.range
    outlines = [_outline(term, variable) for term in variable.terms]
    return not all(points and low <= points[0][0] <= points[-1][0] <= high for points in outlines)


def _comment(text: str) -> list[str]:
    """fuzzylite rejects the standard's `(* *)`."""
    return [f"// {printable(line)}".rstrip() for line in text.splitlines()]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _declarations(heading: str, variables: Sequence[Variable]) -> list[str]:
    return [heading, *_indented([f"{variable.name} : REAL;" for variable in variables]), "END_VAR"]


def _variable(variable: Variable, model: Model, report: Report) -> list[str]:
    if variable.categories:
        return []
    lines = []
    for term in variable.terms:
        lines += _comment(term.comment)
        lines.append(f"TERM {term.name} := {_definition(term, variable, model, report)};")
    if isinstance(variable, Output):
        lines += _output_settings(variable, report)
    if variable.range:
        lines.append(f"RANGE := ({number(variable.range[0])} .. {number(variable.range[1])});")
    kind = "FUZZIFY" if isinstance(variable, Input) else "DEFUZZIFY"
    head = [*_comment(variable.comment), f"{kind} {variable.name}"]
    return [*head, *_indented(lines), f"END_{kind}"]


def _is_weighted(variable: Variable) -> bool:
    return isinstance(variable, Output) and variable.defuzzifier in WEIGHTED_DEFUZZIFIERS


def _output_settings(output: Output, report: Report) -> list[str]:
    if _is_weighted(output) and len({isinstance(t.definition, Shape) for t in output.terms}) > 1:
        report.refuse(f"both shapes and formulas in {quoted(output.name)}", output.span)
    lines = [f"METHOD : {spelling(output.defuzzifier, METHODS)};"]
    if output.aggregation:
        lines.append(f"ACCU : {spelling(output.aggregation, S_NORMS)};")
    default = "nan" if output.default is None else number(float(output.default))
    if output.keeps_previous:
        lines.append(f"DEFAULT := {default} | NC;")  # fuzzylite rejects `NC` alone
    elif output.default is not None:
        lines.append(f"DEFAULT := {default};")
    return [*lines, "LOCK : RANGE;"] if output.clamped else lines


def _definition(term: Term, variable: Variable, model: Model, report: Report) -> str:
    if not _is_weighted(variable) and (points := _outline(term, variable)):
        return " ".join(f"({number(x)}, {number(degree)})" for x, degree in points)
    return term_text(term, variable, model, report).removeprefix("Constant ")


def _outline(term: Term, variable: Variable) -> list[Point] | None:
    """The term as the standard's list of points, if every engine then gives it our degrees."""
    if not (points := as_points(term.definition)):
        return None
    if variable.range and (isinstance(variable, Output) or variable.clamped):
        # Nothing beyond the range counts, so an edge at its end becomes a shoulder.
        low, high = variable.range
        if points[1:] and points[0][0] == points[1][0] <= low and points[0] < points[1]:
            points = points[1:]
        if points[1:] and points[-1][0] == points[-2][0] >= high and points[-1] < points[-2]:
            points = points[:-1]
    # Exactly on a vertical edge, engines differ. That matters to an input, not to an integral.
    has_edge = len({x for x, _ in points}) < len(points)
    return None if has_edge and isinstance(variable, Input) else points


def _rule_blocks(model: Model, report: Report) -> list[list[str]]:
    end = "" if _needs_fuzzylite(model) else ";"
    blocks = [block for block in in_firing_order(model, report) if block.rules]
    # jFuzzyLogic keeps only one block of each name.
    names = respelled(
        (f"{place} {block.name or 'rules'}" for place, block in enumerate(blocks)),
        lambda key: identifier(key.partition(" ")[2]),
        _KEYWORDS,
    )
    return [
        [
            *_comment(block.comment),
            f"RULEBLOCK {name}",
            *_indented(_rules(block, end, model, report)),
            "END_RULEBLOCK",
        ]
        for block, name in zip(blocks, names.values(), strict=True)
    ]


def _needs_fuzzylite(model: Model) -> bool:
    """Whether jFuzzyLogic's dialect would mean something else. Rules without `;` rule it out."""
    return any(
        needs_function(term, model) or getattr(term.definition, "kind", "") == "cosine"
        for variable in model.variables.values()
        for term in variable.terms
    ) or any(
        any(conclusion.degree_hedges for conclusion in rule.conclusions)
        or any(read.by_activation for read in propositions(rule.condition))
        for rule in model.rules
    )


def _rules(block: Block, end: str, model: Model, report: Report) -> list[str]:
    lines = [
        f"AND : {spelling(block.operators.conjunction, T_NORMS)};",
        f"OR : {spelling(block.operators.disjunction, S_NORMS)};",
        f"ACT : {spelling(block.operators.implication, T_NORMS)};",
    ]
    for place, rule in enumerate(block.rules, 1):
        lines += _comment(rule.comment)
        lines += [f"RULE {place} : {text}{end}" for text in rule_texts(rule, block, model, report)]
    return lines

"""A valid model in, `.fuzz` text out, which reads back as an equal model."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from fuzzcompile.diagnostics import display_width, printable
from fuzzcompile.formats.dsl.defaults import (
    default_aggregation,
    default_defuzzifier,
    implied_tolerance,
)
from fuzzcompile.formats.dsl.layout import COMMENT_GAP, INDENT, WIDTH, padded, table_lines, wrapped
from fuzzcompile.formats.dsl.methods import activation_text, sampling_text
from fuzzcompile.formats.dsl.phrases import (
    comma_clauses,
    definition_clauses,
    name_text,
    number_text,
    requirement_clauses,
    rule_clauses,
    string_text,
    value_text,
)
from fuzzcompile.formats.dsl.vocabulary import RULE_SETTINGS
from fuzzcompile.model import (
    Expectation,
    Expected,
    Input,
    Model,
    Operators,
    Output,
    Requirement,
    Rule,
    Variable,
)
from fuzzcompile.model.grids import Grid, runs, two_input_grid
from fuzzcompile.model.nodes import Commented
from fuzzcompile.model.terms import even_partition

Paragraph = list[str]


def write(model: Model) -> str:
    usage = Counter(block.operators for block in model.blocks)
    shared = next(iter(usage)) if len(usage) == 1 else Operators()
    heading = [
        *_comment_lines(model.comment),
        *_allowing([f"model {name_text(model.name)}"], model),
    ]
    if using := _using(_operator_settings(shared, Operators())):
        heading.append(using)
    paragraphs = [
        heading,
        *_variables([*model.inputs, *model.outputs]),
        *_blocks(model, shared),
        [line for expectation in model.expectations for line in _expectation(expectation)],
        [line for requirement in model.requirements for line in _requirement(requirement)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _comment_lines(comment: str, indent: str = "") -> list[str]:
    return [f"{indent}# {printable(line.expandtabs(4))}".rstrip() for line in comment.splitlines()]


def _commented(lines: list[str], comment: str, indent: str = "") -> list[str]:
    """A short comment goes at the end of the line, and any other above."""
    above = _comment_lines(comment, indent)
    if len(above) == len(lines) == 1:
        joined = lines[0] + COMMENT_GAP + above[0].lstrip()
        if display_width(joined) <= WIDTH:
            return [joined]
    return above + lines


def _allowing(lines: list[str], node: Commented, indent: str = "") -> list[str]:
    """A statement's lines, with the warnings that its node silences at their end."""
    if not node.allowed:
        return lines
    clause = f"allow {', '.join(allowance.code for allowance in node.allowed)}"
    if display_width(joined := f"{lines[-1]} {clause}") <= WIDTH:
        return [*lines[:-1], joined]
    return [*lines, indent + INDENT + clause]


def _annotated(lines: list[str], node: Commented, indent: str = "") -> list[str]:
    return _commented(_allowing(lines, node, indent), node.comment, indent)


def _using(settings: dict[str, str]) -> str:
    pairs = ", ".join(f"{setting} = {value}" for setting, value in settings.items())
    return pairs and f"using {pairs}"


def _operator_settings(operators: Operators, inherited: Operators) -> dict[str, str]:
    return {
        setting: getattr(operators, field)
        for setting, field in RULE_SETTINGS.items()
        if getattr(operators, field) != getattr(inherited, field)
    }


def _variables(variables: Sequence[Variable]) -> list[Paragraph]:
    """One paragraph each, except that one-line inputs stay together, as do one-line outputs."""
    paragraphs: list[Paragraph] = []
    open_to: type | None = None
    for variable in variables:
        lines = _variable(variable)
        if len(lines) == 1 and type(variable) is open_to:
            paragraphs[-1] += lines
        else:
            paragraphs.append(lines)
        open_to = type(variable) if len(lines) == 1 else None
    return paragraphs


def _variable(variable: Variable) -> Paragraph:
    clauses = _declaration(variable)
    names = [name_text(term.name) for term in variable.terms]
    if _is_even_partition(variable):
        clauses[-1] += ":"
        lines = wrapped([*clauses, ", ".join(names)])
        if display_width(lines[-1]) > WIDTH:
            lines[-1:] = wrapped(comma_clauses(names, INDENT))
        return _annotated(lines, variable)
    lines = _annotated(wrapped(clauses), variable)
    for name, term in zip(padded(names), variable.terms, strict=True):
        first, *rest = definition_clauses(term.definition)
        lines += _annotated(wrapped([f"{name} = {first}", *rest], INDENT), term, INDENT)
    return lines


def _is_even_partition(variable: Variable) -> bool:
    terms = variable.terms
    if not variable.range or len(terms) < 2 or any(t.comment or t.allowed for t in terms):
        return False
    return terms == even_partition([term.name for term in terms], *variable.range)


def _declaration(variable: Variable) -> list[str]:
    head = f"{'input' if isinstance(variable, Input) else 'output'} {name_text(variable.name)}"
    clauses = [head]
    if variable.categories:
        clauses = comma_clauses(map(name_text, variable.categories), f"{head} in {{", "}")
    elif variable.range:
        clauses = [f"{head} in {'..'.join(map(number_text, variable.range))}"]
    if variable.unit:
        clauses.append(f"unit {string_text(variable.unit)}")
    if variable.default is not None:
        clauses.append(f"default {value_text(variable.default)}")
    if isinstance(variable, Input):
        return clauses if variable.clamped else [*clauses, "unclamped"]
    if variable.clamped:
        clauses.append("clamped")
    if variable.keeps_previous:
        clauses.append("keep previous")
    if using := _using(_output_settings(variable)):
        clauses[-1] += f" {using}"  # at the start of a line it would be the model's
    if variable.priors:
        priors = zip(variable.categories, variable.priors, strict=True)
        pairs = (f"{name_text(name)} = {number_text(prior)}" for name, prior in priors)
        clauses += comma_clauses(pairs, "priors {", "}")
    return clauses


def _output_settings(output: Output) -> dict[str, str]:
    settings = {}
    if output.defuzzifier != default_defuzzifier(output.terms, output.categories):
        settings["defuzzifier"] = output.defuzzifier
    if output.aggregation and output.aggregation != default_aggregation(output.defuzzifier):
        settings["aggregation"] = output.aggregation
    if output.sampling:
        settings["sampling"] = sampling_text(output.sampling)
    return settings


def _blocks(model: Model, shared: Operators) -> Iterator[Paragraph]:
    bare, variables = False, model.variables
    for block in model.blocks:
        settings = _operator_settings(block.operators, shared)
        if block.activation:
            settings["activation"] = activation_text(block.activation)
        using = _using(settings)
        # Two bare blocks in a row would read back as one.
        has_head = block.name or using or block.comment or block.allowed
        bare = bool(block.rules) and not (bare or has_head)
        if bare:
            yield _rules(block.rules, variables, "")
        else:
            head = " ".join(filter(None, ["rules", block.name and name_text(block.name), using]))
            yield [
                *_comment_lines(block.comment),
                *_allowing([head], block),
                *_rules(block.rules, variables, INDENT),
                "end",
            ]


def _rules(rules: Sequence[Rule], variables: Mapping[str, Variable], indent: str) -> Paragraph:
    lines: list[str] = []
    for run in runs(rules, weighted=True):
        grid = two_input_grid(run, weighted=True)
        if grid and (declared := grid.as_declared(variables)).rules == run:
            grid = declared
        apart = any(rule.comment or rule.allowed != run[0].allowed for rule in run[1:])
        if grid and grid.rules == run and not apart:
            head, *rows = _table(grid, indent)
            lines += [""] if lines and lines[-1] else []
            lines += _comment_lines(run[0].comment, indent)
            lines += [*_allowing([head], run[0], indent), *rows, ""]
        else:
            for rule in run:
                lines += _annotated(_rule(rule, indent), rule, indent)
    return lines[:-1] if lines and not lines[-1] else lines


def _rule(rule: Rule, indent: str) -> list[str]:
    *condition, outcome = clauses = rule_clauses(rule)
    line = indent + " ".join(clauses)
    if display_width(line) <= WIDTH or not condition:
        return [line]
    return [*wrapped(condition, indent), indent + INDENT + outcome]


def _table(grid: Grid, indent: str) -> list[str]:
    rows = [["", *map(name_text, grid.columns)]]
    for row, terms in zip(grid.rows, grid.cells, strict=True):
        rows.append([name_text(row)])
        for column, term in zip(grid.columns, terms, strict=True):
            cell = "-" if term is None else name_text(term)
            weight = grid.weights.get((row, column))
            rows[-1].append(cell if weight is None else f"{cell} with {number_text(weight)}")
    output, *axes = map(name_text, (grid.output, grid.row_variable, grid.column_variable))
    head = f"{indent}table {output} by {', '.join(axes)}"
    return [head, *(indent + INDENT + line for line in table_lines(rows))]


def _expectation(expectation: Expectation) -> list[str]:
    given = [
        f"{name_text(name)} " + ("is missing" if value is None else f"= {value_text(value)}")
        for name, value in expectation.inputs
    ]
    wanted = [f"{name_text(e.variable)} = {_expected_text(e)}" for e in expectation.outputs]
    clauses = [*comma_clauses(given, "expect "), *comma_clauses(wanted, "-> ")]
    return _commented(wrapped(clauses), expectation.comment)


def _requirement(requirement: Requirement) -> list[str]:
    return _annotated(wrapped(requirement_clauses(requirement)), requirement)


def _expected_text(expected: Expected) -> str:
    value, tolerance = expected.value, expected.tolerance
    if value is None or isinstance(value, str):
        return "no answer" if value is None else name_text(value)
    if 1e-20 < tolerance <= 0.5:
        digits = f"{value:.{round(-math.log10(2 * tolerance))}f}"
        if float(digits) == value and implied_tolerance(digits) == tolerance:
            return digits
    return f"{number_text(value)} +- {number_text(tolerance)}"

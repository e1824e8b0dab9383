"""A valid model in, the parts of its listing out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.document import Bullets, Heading, Numbered, Paragraph, Part, Table
from fuzzcompile.listings.requirement_words import describe_requirement
from fuzzcompile.listings.rule_words import describe_activation, describe_operators, describe_rule
from fuzzcompile.listings.score_words import (
    describe_figures,
    results_on_data,
    rule_figures,
    without_score,
)
from fuzzcompile.listings.term_words import describe_term
from fuzzcompile.listings.variable_words import describe_input, describe_result, describe_values
from fuzzcompile.listings.words import number, value
from fuzzcompile.model import Block, Expectation, Expected, Model, Rule, Variable
from fuzzcompile.model.grids import runs, two_input_grid

if TYPE_CHECKING:
    from fuzzcompile.scoring import Statistics

_HOW_TO_READ = (
    "A statement is true to a degree, from 0 (false) to 1 (fully true). A rule fires when its "
    "condition is at all true, and that degree is the rule's strength."
)
_MISSING_INPUT = (
    "If an input is missing and nothing stands in for it, every output that depends on it has no "
    "answer."
)


def outline(model: Model, statistics: "Statistics | None" = None) -> Iterator[Part]:
    yield Heading(1, f"Model {name_text(model.name)}")
    yield from _remark(model.comment)
    yield Paragraph(_HOW_TO_READ)

    yield Heading(2, "Inputs")
    for variable in model.inputs:
        yield from _variable(variable, describe_input(variable))
    yield Heading(2, "Outputs")
    for output in model.outputs:
        yield from _variable(output, describe_values(output))

    yield Heading(2, "Rules")
    if statistics:
        yield Paragraph(describe_figures(statistics))
    yield from _rules(model, rule_figures(statistics) if statistics else {})

    yield Heading(2, "From rules to results")
    yield Bullets([f"{name_text(out.name)}: {describe_result(out)}" for out in model.outputs])
    yield Paragraph(_MISSING_INPUT)

    if model.expectations:
        yield Heading(2, "Expected results")
        yield Bullets([_noted(_expectation(e), e.comment) for e in model.expectations])
    if required := model.requirements:
        yield Heading(2, "Requirements")
        yield Paragraph("The author asks these of the model. Listing them does not prove them.")
        yield Bullets([_noted(describe_requirement(r, model), r.comment) for r in required])
    if statistics:
        yield from results_on_data(statistics)


def _remark(comment: str) -> Iterator[Part]:
    if words := comment.split():
        yield Paragraph(" ".join(words))


def _noted(sentence: str, comment: str) -> str:
    return f"{sentence} (Note: {' '.join(comment.split())})" if comment.strip() else sentence


def _variable(variable: Variable, description: str) -> Iterator[Part]:
    yield Heading(3, name_text(variable.name))
    yield Paragraph(_noted(description, variable.comment))
    if variable.terms:
        yield Bullets(
            [
                _noted(f"{name_text(term.name)}: {describe_term(term, variable)}.", term.comment)
                for term in variable.terms
            ]
        )


def _rules(model: Model, figures: Mapping[int, str]) -> Iterator[Part]:
    blocks = [block for block in model.blocks if block.rules]
    if not blocks:
        yield Paragraph("The model has no rules.")
    first = 1
    for place, block in enumerate(blocks, 1):
        if block.name or len(blocks) > 1:
            yield Heading(3, f"Group {name_text(block.name) if block.name else place}")
        yield from _block(model, block, first, figures)
        first += len(block.rules)


def _block(model: Model, block: Block, first: int, figures: Mapping[int, str]) -> Iterator[Part]:
    yield from _remark(block.comment)
    yield Numbered(first, [_rule(r, figures.get(n)) for n, r in enumerate(block.rules, first)])
    for run in runs(block.rules):
        yield from _table(model, run, first)
        first += len(run)
    if block.activation:
        yield Paragraph(describe_activation(block.activation))
    if operators := describe_operators(block, model):
        yield Paragraph("In these rules:")
        yield Bullets(operators)


def _rule(rule: Rule, figures: str | None) -> str:
    if figures is None:
        return _noted(describe_rule(rule), rule.comment)
    # A learned rule's own figures are from other rows, and would read as a contradiction.
    return _noted(f"{describe_rule(rule)} {figures}", without_score(rule.comment))


def _table(model: Model, rules: Sequence[Rule], first: int) -> Iterator[Part]:
    if not (grid := two_input_grid(rules)):
        return
    cells = {
        (row, column): name_text(term)
        for row, terms in zip(grid.rows, grid.cells, strict=True)
        for column, term in zip(grid.columns, terms, strict=True)
        if term is not None
    }
    rows = _as_declared(model.variables[grid.row_variable], grid.rows)
    columns = _as_declared(model.variables[grid.column_variable], grid.columns)
    output, down, across = map(name_text, (grid.output, grid.row_variable, grid.column_variable))
    gaps = " A dash means that no rule applies." if len(cells) < len(rows) * len(columns) else ""
    yield Paragraph(
        f"Rules {first} to {first + len(rules) - 1} as a table of {output}, with {down} down the "
        f"side and {across} across the top.{gaps}"
    )
    body = [[name_text(r), *(cells.get((r, c), "-") for c in columns)] for r in rows]
    yield Table([["", *map(name_text, columns)], *body])


def _as_declared(variable: Variable, labels: Sequence[str]) -> list[str]:
    declared = chain(variable.categories, (term.name for term in variable.terms))
    used = set(labels)
    return [label for label in declared if label in used]


def _expectation(expectation: Expectation) -> str:
    given = [
        f"{name_text(name)} is {'missing' if reading is None else value(reading)}"
        for name, reading in expectation.inputs
    ]
    return f"When {series(given)}, {series([_expected(e) for e in expectation.outputs])}."


def _expected(expected: Expected) -> str:
    if expected.value is None:
        return f"{name_text(expected.variable)} has no answer"
    margin = f" (give or take {number(expected.tolerance)})" if expected.tolerance else ""
    return f"{name_text(expected.variable)} is {value(expected.value)}{margin}"

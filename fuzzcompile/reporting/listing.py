"""A model in; out, its listing's parts, and which rule stands in each cell of their tables."""

from collections.abc import Iterator

from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.document import Part, Table
from fuzzcompile.listings.outline import outline
from fuzzcompile.model import Model
from fuzzcompile.model.grids import runs, two_input_grid
from fuzzcompile.model.nodes import propositions

Cells = dict[tuple[str, ...], int]
"""A rule's number, by the labels of its row and its column."""


def listing_parts(model: Model) -> list[Part]:
    """Without the title and the model's comment, which the page around it has."""
    return list(outline(model))[2 if model.comment.strip() else 1 :]


def table_cells(model: Model, parts: list[Part]) -> dict[int, Cells]:
    """By the place of each table among the parts."""
    places = [place for place, part in enumerate(parts) if isinstance(part, Table)]
    return dict(zip(places, _cells(model), strict=True))


def _cells(model: Model) -> Iterator[Cells]:
    first = 1
    for run in (run for block in model.blocks for run in runs(block.rules)):
        if two_input_grid(run):
            yield {
                tuple(name_text(test.term or "") for test in propositions(rule.condition)): number
                for number, rule in enumerate(run, first)
            }
        first += len(run)

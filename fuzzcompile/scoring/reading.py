"""A model and a table's header or piece in; out, which column is whose, and the values there."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import quoted
from fuzzcompile.model import Model, Variable
from fuzzcompile.scoring.answering import Answering
from fuzzcompile.tables import cells
from fuzzcompile.tables.cells import Converted
from fuzzcompile.tables.names import fault, matching, place_of
from fuzzcompile.tables.pieces import OpenTable, Piece


def input_places(
    model: Model, header: Sequence[str], table: str, note: Callable[[str], None]
) -> dict[str, int]:
    """The column of each input. One that has a default may lack a column, but not all may."""
    present = [variable for variable in model.inputs if matching(variable.name, header)]
    owners: dict[int, str] = {}
    for variable in model.inputs:
        if variable in present or variable.default is None or not present:
            place = place_of(variable.name, header, table)
            if (other := owners.setdefault(place, variable.name)) != variable.name:
                both = f"{quoted(other)} or {quoted(variable.name)}"
                message = f"the column {quoted(header[place])} could be {both}"
                raise fault(table, message, "give each a column with its exact name")
        else:
            note(f"the table has no column {quoted(variable.name)}")
    return {name: place for place, name in owners.items()}


def read_columns(
    variables: Sequence[Variable], places: Mapping[str, int], table: OpenTable, piece: Piece
) -> list[Converted]:
    """Text where a number belongs is refused, and an unknown category is a gap."""

    def read(variable: Variable) -> Converted:
        if (place := places.get(variable.name)) is None:
            return Converted(np.full(piece.size, np.nan))
        if variable.categories:
            return cells.indexes(piece, place, variable.categories)
        return cells.numbers(table, piece, place, variable.unit)

    columns = [(variable, read(variable)) for variable in variables]
    if faulty := [(v, c) for v, c in columns if c.rejected and not v.categories]:
        variable, column = min(faulty, key=lambda pair: pair[1].first_rejected)
        raise cells.bad_number(table, places[variable.name], *column.first(piece), variable.unit)
    for variable, column in columns:
        if column.markers:
            cells.note_gaps(table, places[variable.name], column.markers)
    return [column for _, column in columns]


def read_inputs(
    answering: Answering, places: Mapping[str, int], table: OpenTable, piece: Piece
) -> list[Floats]:
    inputs = answering.model.inputs
    columns = read_columns(inputs, places, table, piece)
    for variable, column in zip(inputs, columns, strict=True):
        if column.rejected:
            # Finding a row's number is slow, so a later piece does not try.
            wanted = answering.lacks_example(variable.name, piece.row_number(0))
            first = column.first(piece) if wanted else None
            answering.count_unknown(variable.name, column.rejected.total(), first)
    return [column.values for column in columns]

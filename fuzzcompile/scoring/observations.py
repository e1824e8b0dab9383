"""A table's path, a data frame or a dict in; out, a model's inputs and its outputs' true values."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import counted, listed, quoted
from fuzzcompile.model import Model, Output, Variable
from fuzzcompile.scoring.answering import Answering
from fuzzcompile.scoring.reading import input_places, read_columns, read_inputs
from fuzzcompile.tables import cells, open_table
from fuzzcompile.tables.cells import Converted
from fuzzcompile.tables.frames import Column, as_text, columns_of, is_text, not_numbers
from fuzzcompile.tables.names import fault, folded, matching, place_of
from fuzzcompile.tables.pieces import Piece
from fuzzcompile.tables.table import ends_in_total

_FRAME = "the data"


@dataclass(frozen=True, slots=True)
class Observations:
    """A category is its index, and a gap is NaN."""

    inputs: list[Floats]
    actual: dict[str, Floats]  # for the outputs that have a column
    notes: list[str]


def observe(
    answering: Answering, data: Any, predict: str | None, **reading: str | None
) -> Observations:
    """`reading` may name a table's `encoding`, `sheet` and `decimal` mark."""
    if isinstance(data, str | os.PathLike):
        name, seen = os.fspath(data), _of_file(answering, data, predict, reading)
    else:
        name, seen = _FRAME, _of_frame(answering, data, predict)
    if not len(seen.inputs[0]):
        raise fault(name, "the table has no rows")
    return seen


def _of_file(
    answering: Answering, path: Any, predict: str | None, reading: Mapping[str, str | None]
) -> Observations:
    model = answering.model
    with open_table(path, wanted=[v.name for v in model.inputs], **reading) as table:
        places = input_places(model, table.header, table.name, table.note)
        places |= _output_places(model, table.header, table.name, predict, places)
        outputs = [output for output in model.outputs if output.name in places]
        unknown = {output.name: Counter[str]() for output in outputs}
        last_row: list[str] = []

        def read(piece: Piece) -> list[Floats]:
            truths = read_columns(outputs, places, table, piece)
            for output, column in zip(outputs, truths, strict=True):
                unknown[output.name] += column.rejected
            if piece.size:
                last_row[:] = cells.last_row(piece, len(table.header))
            return [*read_inputs(answering, places, table, piece), *(c.values for c in truths)]

        columns = [np.concatenate(c) for c in zip(*table.map(read, serial=True), strict=True)]
        variables: list[Variable] = [*model.inputs, *outputs]
        numeric = [c for v, c in zip(variables, columns, strict=True) if not v.categories]
        if ends_in_total(table, last_row, numeric):
            columns = [column[:-1] for column in columns]
            for variable in variables:  # its label is no unknown category
                if variable.categories and variable.name in places:
                    finder = cells.category_finder(variable.categories)
                    label = cells.by_spelling([last_row[places[variable.name]]], finder).rejected
                    if isinstance(variable, Output):
                        unknown[variable.name] -= label
                    else:
                        answering.count_unknown(variable.name, -label.total(), None)
    actual = {o.name: c for o, c in zip(outputs, columns[len(model.inputs) :], strict=True)}
    notes = [*table.notes, *_truth_notes(actual, unknown)]
    return Observations(columns[: len(model.inputs)], actual, notes)


def _of_frame(answering: Answering, data: Any, predict: str | None) -> Observations:
    model, notes, frame = answering.model, list[str](), columns_of(data)
    if not frame:
        raise fault(_FRAME, "the table has no columns")
    header, given = list(frame), list(frame.values())
    places = input_places(model, header, _FRAME, notes.append)
    places |= _output_places(model, header, _FRAME, predict, places)
    read = {name: _converted(model.variables[name], given[at]) for name, at in places.items()}
    absent = Converted(np.full(len(given[0]), np.nan))
    for variable in model.inputs:
        if (column := read.setdefault(variable.name, absent)).rejected:
            first = column.first_rejected + 1, next(iter(column.rejected))
            answering.count_unknown(variable.name, column.rejected.total(), first)
    actual = {
        output.name: read[output.name].values for output in model.outputs if output.name in read
    }
    notes += _truth_notes(actual, {name: read[name].rejected for name in actual})
    return Observations([read[variable.name].values for variable in model.inputs], actual, notes)


def _converted(variable: Variable, column: Column) -> Converted:
    if not variable.categories:
        if is_text(column):
            raise not_numbers(variable.name, column)
        return Converted(column)
    categories = variable.categories
    if not is_text(column) and {"true", "false"} >= set(map(folded, categories)):
        categories = tuple(str(int(folded(label) == "true")) for label in categories)
    texts = [text or "" for text in as_text(column).tolist()]
    return cells.by_spelling(texts, cells.category_finder(categories))


def _output_places(
    model: Model, header: Sequence[str], table: str, predict: str | None, taken: Mapping[str, int]
) -> dict[str, int]:
    if predict is not None and len(model.outputs) == 1:
        return {model.outputs[0].name: place_of(predict, header, table)}
    names = [output.name for output in model.outputs]
    if predict is not None:
        if not (found := matching(predict, names)):
            advice = f"name each column of true values as its output: {listed(names)}"
            raise fault(table, f"the model has no output {quoted(predict)}", advice)
        return {names[found[0]]: place_of(predict, header, table)}
    places = {name: place_of(name, header, table) for name in names if matching(name, header)}
    return {name: place for name, place in places.items() if place not in taken.values()}


def _truth_notes(
    actual: Mapping[str, Floats], unknown: Mapping[str, Counter[str]]
) -> Iterator[str]:
    for name, values in actual.items():
        strangers = unknown[name]
        causes = {
            "is missing": int((~np.isfinite(values)).sum()) - strangers.total(),
            f"is {listed(strangers, 'or')}, which the model does not know,": strangers.total(),
        }
        for cause, count in causes.items():
            if count:
                rows = f"{count:,} of {counted(len(values), 'row')}"
                yield f"the true {quoted(name)} {cause} in {rows}; that counts for support alone"

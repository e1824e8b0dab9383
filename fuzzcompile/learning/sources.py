"""A path, data frame or dict in, with a choice of columns; out, the Dataset to learn from."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fuzzcompile.diagnostics import counted, listed, quoted, refusal
from fuzzcompile.learning.columns import matrix
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import Dataset, encoded, prepare, rows_with_target
from fuzzcompile.model import Input, Model, Output, Variable
from fuzzcompile.tables import Table, read_table
from fuzzcompile.tables.frames import Column, as_text, columns_of, is_number, is_text, not_numbers
from fuzzcompile.tables.names import folded, matching
from fuzzcompile.tables.table import tidied

Kind = TypeVar("Kind", Input, Output)


def read(data: Any, predict: str, options: Options) -> Table:
    """The table without the columns that are to be ignored."""
    if any(folded(name) == folded(predict) for name in options.ignore):
        raise refusal(f"{quoted(predict)} is the column to predict, so it cannot be ignored")
    if isinstance(data, str | os.PathLike):
        inputs = options.start.inputs if options.start else ()
        return read_table(
            data,
            wanted=[predict, *(variable.name for variable in inputs)],
            encoding=options.encoding,
            sheet=options.sheet,
            decimal=options.decimal,
            skip=options.ignore,
            fractions=_not_in_percent(options.start, predict) if options.start else (),
        )
    table = Table(columns_of(data))
    for name in {table.find(name) for name in options.ignore}:
        del table.columns[name]
    return table if options.start else tidied(table.columns)  # a model has its own spellings


def _not_in_percent(model: Model, predict: str) -> list[str]:
    units = {name: variable.unit for name, variable in model.variables.items()}
    if len(model.outputs) == 1:
        units[predict] = model.outputs[0].unit
    return [name for name, unit in units.items() if unit != "%"]


def fresh_dataset(table: Table, predict: str, options: Options) -> Dataset:
    target = table.find(predict)
    kept = {table.find(name) for name in (*options.keep, *options.ranges)}
    for name, column in table.columns.items():
        meant_as_text = name in kept or (name == target and options.task == "classes")
        if is_text(column) and not meant_as_text and _are_measurements(column):
            raise not_numbers(name, column)
    dataset = prepare(table.columns, target, task=options.task, keep=kept)
    _require_variety(dataset)
    ranges = {table.find(name): span for name, span in options.ranges.items()}
    inputs = tuple(_with_unit(_ranged(variable, ranges), table) for variable in dataset.inputs)
    output = _with_unit(_ranged(dataset.output, ranges), table)
    return replace(dataset, inputs=inputs, output=output, notes=(*table.notes, *dataset.notes))


def dataset_for(model: Model, table: Table, predict: str) -> Dataset:
    """The columns that a model reads, and the one that holds the right answers."""
    outputs = {folded(output.name): output for output in model.outputs}
    output = model.outputs[0] if len(model.outputs) == 1 else outputs.get(folded(predict))
    if not output:
        known = listed(output.name for output in model.outputs)
        raise refusal(f"the model has no output {quoted(predict)}", f"it has {known}")
    notes = list(table.notes)
    y = as_declared(output, column_for(output, table, predict), notes)
    rows, left_out = rows_with_target(output, y)
    x = [as_declared(v, column_for(v, table, v.name), notes)[rows] for v in model.inputs]
    dataset = Dataset(model.inputs, output, matrix(x, len(y[rows])), y[rows])
    # Tuning adds no defaults, so it has no use for a row that the model cannot answer.
    needed = [variable.default is None for variable in model.inputs]
    complete = ~np.isnan(dataset.x[:, needed]).any(axis=1)
    if complete.sum() < 2:
        raise refusal("fewer than 2 rows have a value for the output and for every input")
    if count := int((~complete).sum()):
        left_out.append(f"left out {counted(count, 'row')} missing an input that has no default")
    notes += _beyond_ranges(dataset)
    return replace(dataset, x=dataset.x[complete], y=dataset.y[complete], notes=(*notes, *left_out))


def column_for(variable: Variable, table: Table, name: str) -> Column:
    name = table.find(name)
    if variable.unit and (unit := table.units.get(name, variable.unit)) != variable.unit:
        units = f"{quoted(unit)}, but the model's unit is {quoted(variable.unit)}"
        raise refusal(f"{quoted(name)} is in {units}", "convert the column")
    return table.columns[name]


def as_declared(variable: Variable, column: Column, notes: list[str]) -> Column:
    """A column as numbers, with categories in whatever letter case and spacing."""
    if not variable.categories:
        return encoded(variable, column)
    column = as_text(column)
    places = {
        text: matching(text, variable.categories) for text in sorted(set(column.tolist()) - {None})
    }
    known = {text: found[0] for text, found in places.items() if len(found) == 1}
    if unknown := [text for text in places if text not in known]:
        name = quoted(variable.name)
        notes.append(f"the model's {name} has no {listed(unknown, 'or')}, so that counts as a gap")
    return np.array([known.get(text, np.nan) for text in column.tolist()], float)


def _beyond_ranges(dataset: Dataset) -> Iterator[str]:
    """Data in other units than the model's would otherwise be clamped without a word."""
    variables: list[Variable] = [*dataset.inputs, dataset.output]
    for variable, values in zip(variables, (*dataset.x.T, dataset.y), strict=True):
        if variable.range and variable.clamped:
            low, high = variable.range
            if count := int(((values < low) | (values > high)).sum()):
                yield (
                    f"{quoted(variable.name)} is outside the model's range, {low:g}..{high:g},"
                    f" in {count:,} of {counted(len(values), 'row')}"
                )


def _with_unit(variable: Kind, table: Table) -> Kind:
    return replace(variable, unit=table.units.get(variable.name, ""))


def _ranged(variable: Kind, ranges: Mapping[str, tuple[float, float]]) -> Kind:
    if variable.name not in ranges:
        return variable
    if variable.categories:
        raise refusal(f"{quoted(variable.name)} holds categories, so it cannot have a range")
    low, high = ranges[variable.name]
    return replace(variable, range=(float(low), float(high)))


def _are_measurements(column: Column) -> bool:
    """Whether the texts are numbers, perhaps with a few slips, and so no set of categories."""
    counts = Counter(filter(None, column.tolist()))
    numbers = [count for text, count in counts.items() if is_number(text)]
    return len(numbers) > 10 and sum(numbers) >= 0.9 * counts.total()


def _require_variety(dataset: Dataset) -> None:
    name = quoted(dataset.output.name)
    if np.ptp(dataset.y) == 0:
        rows = "the only row" if len(dataset) == 1 else "every row"
        raise refusal(f"{name} has one value in {rows}, so there is nothing to learn")
    if not dataset.inputs:
        reasons = [note for note in dataset.notes if note.startswith("left out `")]
        raise refusal(f"no column is left to predict {name} from", "; ".join(reasons[:5]))

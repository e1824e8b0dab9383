"""A table file, data frame or dict of columns in; out, its rows as points of a Space."""

from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.comparison.space import Space
from fuzzcompile.diagnostics import counted, refusal
from fuzzcompile.learning import sources
from fuzzcompile.learning.columns import matrix
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import filled
from fuzzcompile.tables import Table


def table_for(space: Space, data: Any, predict: str | None = None, **reading: str | None) -> Table:
    """`reading` may name the table's `encoding`, `sheet` and `decimal` mark."""
    if isinstance(data, Table):
        return data
    model = space.models[0]
    settings: dict[str, Any] = reading
    return sources.read(data, predict or model.outputs[0].name, Options(start=model, **settings))


def rows_of(space: Space, table: Table) -> tuple[Floats, list[str]]:
    """The rows that are complete once defaults fill their gaps, and notes on the others."""
    notes = list(table.notes)
    columns = [
        sources.as_declared(variable, sources.column_for(variable, table, variable.name), notes)
        for variable in space.inputs
    ]
    points = filled(space.inputs, matrix(columns, len(columns[0])))
    # Where the defaults differ, the gap stays for each model to fill.
    needed = {v.name for model in space.models for v in model.inputs if v.default is None}
    complete = ~np.isnan(points[:, [v.name in needed for v in space.inputs]]).any(axis=1)
    if not complete.any():
        raise refusal("no row has a value for every input")
    if count := int((~complete).sum()):
        notes.append(f"left out {counted(count, 'row')} missing an input that has no default")
    return points[complete], notes

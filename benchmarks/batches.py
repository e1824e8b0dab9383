"""Times `predict_batch` of each Python target, by the batch's size and the form of its rows."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

import fuzzcompile
from benchmarks.harness import figure, machine, nanoseconds_per_row, print_table
from fuzzcompile import Model
from fuzzcompile.codegen.targets import PYTHON_TARGETS

SIZES = (1, 100, 1_000, 20_000)


def _forms(model: Model, size: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    columns: dict[str, Any] = {
        v.name: rng.choice(np.array(v.categories, object), size)
        if v.categories
        else rng.uniform(*(v.range or (0.0, 1.0)), size)
        for v in model.inputs
    }
    array = np.column_stack(list(columns.values()))
    return {
        "array": array,
        "lists": array.tolist(),
        "dicts": [dict(zip(columns, row, strict=True)) for row in array.tolist()],
        "columns": columns,
        "pandas": pd.DataFrame(columns),
        "polars": pl.DataFrame({name: column.tolist() for name, column in columns.items()}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = fuzzcompile.load(parser.parse_args().model)
    table = []
    for target in PYTHON_TARGETS:
        batch = fuzzcompile.compile(model, target).predict_batch
        for size in SIZES:
            forms = _forms(model, size).values()
            times = [nanoseconds_per_row(partial(batch, rows), size, 0.005) for rows in forms]
            table.append([target, f"{size:,}", *map(figure, times)])
    print_table(f"ns per row; {machine()}", ["target", "rows", *_forms(model, 1)], table)


if __name__ == "__main__":
    main()

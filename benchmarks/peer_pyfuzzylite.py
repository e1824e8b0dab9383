"""An FLL file and rows in, pyfuzzylite's times out as JSON. Exits 1 if it cannot run the model.

Runs in the peers' own environment: `python -m benchmarks.peer_pyfuzzylite MODEL.fll ROWS.npy`.
"""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import fuzzylite
import numpy as np

from benchmarks.harness import Rows, best_batch, nanoseconds_per_row


def process(engine: Any, values: Rows) -> Rows:
    """`values` holds a number or a column for each input. Gives the first output."""
    for place, value in enumerate(values):
        engine.input_variable(place).value = value
    engine.process()
    return np.ravel(engine.output_variable(0).value)


def measure(fll: str, rows: Rows, checked: Rows) -> dict[str, Any]:
    engine = fuzzylite.FllImporter().from_string(fll)
    calls = rows[:3]
    # Without rules it gives one number for a whole batch, and so has no time per row.
    answers_each_row = len(process(engine, calls.T)) == len(calls)
    batch = best_batch(lambda some: partial(process, engine, some.T.copy()), rows)
    return {
        "call": nanoseconds_per_row(lambda: [process(engine, r) for r in calls], len(calls), 0.005),
        "batch": batch if answers_each_row else np.nan,
        "answers": process(engine, checked.T).tolist(),
    }


def main(fll: str, saved_rows: str) -> None:
    rows = np.load(saved_rows)
    try:
        with np.errstate(all="ignore"):
            result = measure(Path(fll).read_text(encoding="utf-8"), rows, rows[:2])
    except Exception:  # it has no error type of its own
        sys.exit(1)
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])

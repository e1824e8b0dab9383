"""A model that integrates, and the same sampled, in; out, how far apart they are, in one line."""

import math
import random
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fuzzcompile.bounding.domain import extent
from fuzzcompile.codegen.partial import compile_predict
from fuzzcompile.diagnostics import counted, quoted
from fuzzcompile.limits import MAX_SAMPLES
from fuzzcompile.model import Input, Model
from fuzzcompile.model.sampling import sampling_of

_ROWS = 300
_SECONDS = 0.2  # of processor time, for the rows
_MOST_TABULATED = 20_000  # samples of all terms, past which compiling them takes too long


def sampling_gap(exact: Model, sampled: Model, quick_to_compile: bool = True) -> str:
    """Measured on seeded random rows, of which a slow model gets fewer."""
    outputs = [(n, o, s) for n, o in enumerate(sampled.outputs) if (s := sampling_of(o))]
    counts = sorted({sampling.points for _, _, sampling in outputs})
    source = f"the source tool's {' or '.join(f'{count:,}' for count in counts)} samples"
    if counts[0] < 2 or counts[-1] > MAX_SAMPLES:
        return f"outputs are integrated exactly, and were not compared with {source}"
    small = sum(len(o.terms) * sampling.points for _, o, sampling in outputs) <= _MOST_TABULATED
    ours, theirs = (_predictor(model, quick_to_compile and small) for model in (exact, sampled))
    rng, deadline = random.Random(0), time.process_time() + _SECONDS
    gaps, rows = [], 0
    while rows < _ROWS and time.process_time() < deadline:
        row = [_drawn(rng, variable) for variable in exact.inputs]
        a, b = ours(row), theirs(row)
        rows += 1
        for place, output, _ in outputs:
            if output.range and not math.isnan(gap := abs(a[place] - b[place])):
                gaps.append((gap / (output.range[1] - output.range[0]), gap, output.name))
    tried = counted(rows, "random row")
    if not gaps:
        found = f"no rule fired on {tried} to compare them with {source}"
    else:
        share, gap, name = max(gaps)
        size = f"{gap:.2g} in {quoted(name)} ({100 * share:.2g}% of its range)"
        found = f"on {tried}, {source} differ by up to {size}"
    return f"outputs are integrated exactly; {found}; --sampled gives that tool's digits"


def _predictor(model: Model, compiled: bool) -> Callable[[list[Any]], tuple[Any, ...]]:
    """A default is left out, since it would hide that only one of the two has an answer."""
    model = replace(model, outputs=tuple(replace(o, default=None) for o in model.outputs))
    if not compiled:
        from fuzzcompile import reference

        return lambda row: reference.predict(model, row)
    predict = compile_predict(model)
    return lambda row: predict(*row) if model.outputs[1:] else (predict(*row),)


def _drawn(rng: random.Random, variable: Input) -> float | str:
    if variable.categories:
        return rng.choice(variable.categories)
    return rng.uniform(*extent(variable))

"""A model and a target in; out, how far its running code is from the reference evaluator."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from fuzzcompile.codegen.driver import require_target
from fuzzcompile.codegen.targets import PYTHON_TARGETS, Options
from fuzzcompile.diagnostics import Diagnostic, FuzzError, counted
from fuzzcompile.model import Model, Output
from fuzzcompile.model.validate import require_valid
from fuzzcompile.verification import python
from fuzzcompile.verification.agreement import DOUBLE, SINGLE, Agreement
from fuzzcompile.verification.result import Finding, Verification
from fuzzcompile.verification.rows import Row, trial_rows

Runner = Callable[..., Sequence[Row]]

_USUAL_ROWS, _FEWEST_ROWS = 600, 16
_SECONDS = 4.0  # of processor time, for the reference evaluator


def verify(
    model: Model, target: str = "python", *, rows: int | None = None, seed: int = 0, **options: Any
) -> Verification:
    """Runs the emitted code on about `rows` rows. The options are the target's, as for `emit`.

    Without `rows`, it stops early on a model for which the reference evaluator is slow.
    """
    require_target(target, Options(**options))
    require_valid(model)
    options = {name: value for name, value in options.items() if value}
    tried = trial_rows(model, rows or _USUAL_ROWS, seed)
    runs = [_answers(run, model, tried, options) for run in _runners(target, options)]
    precision = SINGLE if "float32" in options else DOUBLE
    deadline = math.inf if rows else time.process_time() + _SECONDS
    agreements: list[Agreement] = []
    for count, (row, *answers) in enumerate(zip(tried, *runs, strict=True), 1):
        agreements += (Agreement(model, row, each, precision) for each in dict.fromkeys(answers))
        if count >= _FEWEST_ROWS and time.process_time() > deadline:
            break
    return Verification(target, count, tuple(_worst(o, agreements) for o in model.outputs))


def _runners(target: str, options: Mapping[str, Any]) -> list[Runner]:
    """For single calls, and for batches where they have code of their own."""
    name = "micropython" if "micropython" in options else target
    if name in PYTHON_TARGETS:
        return [partial(run, target=target) for run in (python.run, python.run_batch)]
    module = import_module(f"{__package__}.{name}")
    if target == "c":
        run = partial(module.run, flags=("-O2", "-w"))  # another compiler's warning is no verdict
        return [run, partial(run, batch=True)]
    return [module.run, module.run_batch] if target == "js" else [module.run]


def _answers(run: Runner, model: Model, rows: list[Row], options: Mapping[str, Any]) -> list[Row]:
    answers = run(model, rows, **options)
    if len(answers) != len(rows):
        problem = f"the code gave {counted(len(answers), 'answer')} for {counted(len(rows), 'row')}"
        raise FuzzError([Diagnostic(problem)])
    return [tuple(answer) for answer in answers]


def _worst(output: Output, agreements: Sequence[Agreement]) -> Finding:
    """Forgiving is slow, so it goes from the worst row down and stops at the first that stands."""

    def badness(each: Agreement) -> tuple[bool, float]:
        return each.error(output) > each.allowed(output), each.error(output)

    forgiven = set()
    for each in sorted(agreements, key=badness, reverse=True):
        if each.error(output) <= each.allowed(output) or not each.forgives(output):
            break
        forgiven.add(tuple(each.row))
    return Finding(
        output.name,
        each.error(output),
        each.allowed(output),
        {v.name: value for v, value in zip(each.model.inputs, each.row, strict=True)},
        each.got[output.name],
        each.expected[output.name],
        len(forgiven),
    )

"""Times every target beside the peers on generated models, and prints Markdown tables.

Exits 1 if a target's answers stray from the reference.
"""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

import fuzzcompile
from benchmarks import peers
from benchmarks.compiled_c import C_FLAGS, c_batch
from benchmarks.families import System, as_fll, generate
from benchmarks.harness import (
    figure,
    machine,
    nanoseconds_per_row,
    options,
    print_table,
    random_rows,
)
from benchmarks.peers import CHECKED_ROWS, Result
from fuzzcompile.codegen.targets import PYTHON_TARGETS

ALLOWED_ERROR = 1e-4  # of the output's range: the reference is itself sampled
OURS = (*PYTHON_TARGETS, *C_FLAGS)

Figures = dict[str, dict[str, float]]
"""By family, then by engine."""


def _time_target(system: System, fll: Path, target: str) -> Result:
    """The answers are those of the timed calls, followed by those of the timed batch."""
    module = fuzzcompile.compile(fuzzcompile.load(fll), target)
    predict, predict_batch = module.predict, module.predict_batch
    calls = random_rows(system, 2000).tolist()
    rows = calls if target == "python" else random_rows(system, 500_000)
    return Result(
        nanoseconds_per_row(lambda: [predict(*row) for row in calls], len(calls)),
        nanoseconds_per_row(lambda: predict_batch(rows), len(rows)),
        [*(predict(*row) for row in calls[:CHECKED_ROWS]), *predict_batch(rows)[:CHECKED_ROWS]],
    )


def _time_c(system: System, fll: Path, engine: str) -> Result:
    """The batch alone, on one core."""
    batch = c_batch(fuzzcompile.load(fll), engine, fll.parent / f"{fll.stem} {engine}")
    rows = random_rows(system, 500_000)
    work = batch(rows)
    return Result(None, nanoseconds_per_row(work, len(rows)), work()[:CHECKED_ROWS, 0].tolist())


def worst_error(answers: Sequence[float], reference: Sequence[float], system: System) -> float:
    """As a share of the output's range. No answer is right only where the reference has none."""
    got, wanted = np.reshape(answers, (-1, len(reference))), np.array(reference)
    gaps = np.where(np.isnan(got) | np.isnan(wanted), np.inf, abs(got - wanted))
    gaps[np.isnan(got) & np.isnan(wanted)] = 0
    return float(gaps.max()) / (system.output.high - system.output.low)


def _speed_up(times: Mapping[str, float], target: str) -> float:
    return min(time for engine, time in times.items() if engine not in OURS) / times[target]


def _print_times(title: str, figures: Figures) -> None:
    def cell(times: Mapping[str, float], engine: str) -> str:
        time = figure(times[engine])
        return f"{time} ({_speed_up(times, engine):.1f}x)" if engine in OURS else time

    engines = list(next(iter(figures.values())))
    rows = [[family, *(cell(times, e) for e in engines)] for family, times in figures.items()]
    for label, summary in (("geometric mean", statistics.geometric_mean), ("worst", min)):
        gains = {
            t: summary([_speed_up(times, t) for times in figures.values()])
            for t in engines
            if t in OURS
        }
        rows.append([label, *(f"**{gains[e]:.1f}x**" if e in gains else "" for e in engines)])
    print_table(f"{title}: ns per row (speed-up over the fastest peer)", ["model", *engines], rows)


def main() -> None:
    arguments = options(__doc__).parse_args()
    peers.set_up()
    calls: Figures = {}
    batches: Figures = {}
    errors: Figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for family in arguments.only:
            print(f"Timing {family}", file=sys.stderr)
            system = generate(family, arguments.seed)
            fll = Path(folder, f"{family}.fll")
            fll.write_text(as_fll(system), encoding="utf-8")
            reference, results = peers.run(family, arguments.seed, fll)
            results |= {target: _time_target(system, fll, target) for target in PYTHON_TARGETS}
            if shutil.which("cc"):
                results |= {name: _time_c(system, fll, name) for name in C_FLAGS}
            calls[family] = {name: r.call for name, r in results.items() if r.call is not None}
            batches[family] = {name: r.batch for name, r in results.items()}
            errors[family] = {
                name: worst_error(r.answers, reference, system) for name, r in results.items()
            }

    print(f"{machine()}; {', '.join(peers.PACKAGES)}; seed {arguments.seed}")
    _print_times("One call from Python", calls)
    _print_times("Batch", batches)
    print_table(
        "Worst distance from the reference, as a share of the output's range",
        ["model", *next(iter(errors.values()))],
        [[family, *(f"{error:.0e}" for error in row.values())] for family, row in errors.items()],
    )
    wrong = [
        f"{t} on {f}"
        for f, row in errors.items()
        for t in row
        if t in OURS and row[t] > ALLOWED_ERROR
    ]
    if wrong:
        sys.exit(f"Wrong answers: {', '.join(wrong)}")


if __name__ == "__main__":
    main()

"""Measures build times, Numba's first answer, a huge grid and a huge batch, as Markdown tables.

With --growth, it shows instead what ten times the model costs each command.
Every figure comes from a fresh process, with nothing cached. Needs Linux or macOS.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import growth
from benchmarks.families import System, as_fll, generate, grid
from benchmarks.harness import machine, options, print_table
from fuzzcompile.codegen.targets import PYTHON_TARGETS

HUGE_GRID = (6, 6, 6, 6, 4, 3)

_FIRST_ANSWER = "import {module} as m; m.predict(*[1.0] * len(m.INPUTS))"

# The idle twin of a batch holds the same input and an output, so that the two differ by the extra.
_BATCH = """
import numpy as np
import {module} as m
rows = np.random.default_rng(0).uniform({low}, {high}, ({count}, len(m.INPUTS)))
m.predict_batch(rows[:100_000])
answers = m.predict_batch(rows) if {busy} else {idle_output}
assert len(answers) == len(rows)
"""


def _python(folder: Path, *arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run of Python."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, *map(str, arguments)]
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": cache})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _write(folder: Path, name: str, system: System) -> Path:
    path = folder / f"{name}.fll"
    path.write_text(as_fll(system), encoding="utf-8")
    return path


def _module(model: Path, target: str) -> str:
    return f"{model.stem}_{target}"


def _build(model: Path, target: str) -> tuple[float, float]:
    options = "--target", target, "-o", f"{_module(model, target)}.py"
    return _python(model.parent, "-m", "fuzzcompile", "build", model, *options)


def _build_row(model: Path) -> list[str]:
    seconds = [_build(model, target)[0] for target in PYTHON_TARGETS]
    first, _ = _python(model.parent, "-c", _FIRST_ANSWER.format(module=_module(model, "numba")))
    return [model.stem, *(f"{figure:.2f}" for figure in (*seconds, first))]


def _huge_grid_row(model: Path) -> list[str]:
    return [
        model.suffix,
        *("{:.1f} s, {:.0f} MB".format(*_build(model, t)) for t in PYTHON_TARGETS),
    ]


def _extra_megabytes(model: Path, system: System, target: str, count: int) -> float:
    idle, busy = (
        _BATCH.format(
            module=_module(model, target),
            low=[variable.low for variable in system.inputs],
            high=[variable.high for variable in system.inputs],
            count=count,
            busy=busy,
            idle_output=(
                "[float(n) for n in range(len(rows))]"
                if target == "python"
                else "np.ones(len(rows))"
            ),
        )
        for busy in (False, True)
    )
    return _python(model.parent, "-c", busy)[1] - _python(model.parent, "-c", idle)[1]


def _print_growth(folder: Path, directions: list[str]) -> None:
    growth.warm_up(folder)
    for direction in directions:
        size = growth.DIRECTIONS[direction][1]
        print_table(
            f"Processor time and added memory, by {direction}",
            ["command", f"{size:,}", f"{10 * size:,}", "time"],
            list(growth.growth(folder, direction)),
        )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="in the huge batch")
    parser.add_argument(
        "--growth",
        nargs="*",
        choices=list(growth.DIRECTIONS),
        metavar="DIRECTION",
        help=f"any of {', '.join(growth.DIRECTIONS)} (default: all)",
    )
    arguments = parser.parse_args()
    print(f"{machine()}; seed {arguments.seed}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.growth is not None:
            _print_growth(folder, arguments.growth or list(growth.DIRECTIONS))
            return
        systems = {family: generate(family, arguments.seed) for family in arguments.only}
        models = {_write(folder, family, system): system for family, system in systems.items()}
        print_table(
            "Seconds to build, and from starting Python to Numba's first answer",
            ["model", *PYTHON_TARGETS, "first answer"],
            [_build_row(model) for model in models],
        )

        huge = grid(random.Random(arguments.seed), HUGE_GRID, levels=9)
        fll = _write(folder, "huge", huge)
        fuzz = fll.with_suffix(".fuzz")
        _python(folder, "-m", "fuzzcompile", "convert", fll, "-o", fuzz)
        print_table(
            f"Building a grid of {len(huge.inputs)} inputs and {len(huge.rules):,} rules",
            ["source", *PYTHON_TARGETS],
            [_huge_grid_row(fuzz), _huge_grid_row(fll)],
        )

        print_table(
            f"MB that a batch of {arguments.rows:,} rows needs beyond its input and output",
            ["model", *PYTHON_TARGETS],
            [
                [model.stem]
                + [
                    f"{_extra_megabytes(model, system, t, arguments.rows):z.0f}"
                    for t in PYTHON_TARGETS
                ]
                for model, system in models.items()
            ],
        )


if __name__ == "__main__":
    main()

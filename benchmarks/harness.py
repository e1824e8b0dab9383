"""What the benchmarks share: their options, their rows, one stopwatch and Markdown tables."""

import argparse
import os
import platform
import subprocess
import timeit
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.families import FAMILIES, System

Rows = NDArray[np.float64]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=1, help="picks the models (default: 1)")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=FAMILIES,
        default=list(FAMILIES),
        metavar="FAMILY",
        help=f"any of {', '.join(FAMILIES)}",
    )
    return parser


def random_rows(system: System, count: int) -> Rows:
    """Uniform over the inputs' ranges. A shorter draw is the start of a longer one."""
    # Unlike `default_rng`, RandomState promises the same stream in NumPy 1 and 2.
    rows = np.random.RandomState(0).random_sample((count, len(system.inputs)))
    rows *= [variable.high - variable.low for variable in system.inputs]
    rows += [variable.low for variable in system.inputs]
    return rows


def nanoseconds_per_row(work: Callable[[], object], rows: int, seconds: float = 0.05) -> float:
    """The best of five timings of at least `seconds` each, after a run that is not counted."""
    work()
    timer = timeit.Timer(work)
    runs = 1 + int(seconds / timer.timeit(1))
    return min(timer.repeat(5, runs)) / (runs * rows) * 1e9


def best_batch(prepare: Callable[[Rows], Callable[[], object]], rows: Rows) -> float:
    """Nanoseconds per row at the best size of batch. Sizes grow until the next would take 3 s."""
    np.empty(30_000_000, np.uint8)  # once so much is freed, glibc keeps temporaries for reuse
    best, count = np.inf, min(200, len(rows))
    while count <= len(rows) and (best == np.inf or best * count < 3e9):
        best = min(best, nanoseconds_per_row(prepare(rows[:count]), count, seconds=0.005))
        count *= 10
    return best


def output_of(*command: object) -> str:
    """What a program prints. Its messages pass through, and its failure raises."""
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def machine() -> str:
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, NumPy {np.__version__}"
    )


def figure(nanoseconds: float) -> str:
    return f"{nanoseconds:,.{0 if nanoseconds >= 100 else 1}f}"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(row)} |", flush=True)

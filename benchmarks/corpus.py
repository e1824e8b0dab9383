"""Times every model in a folder beside pyfuzzylite and fuzzylite C++. Exits 1 if any is not twice
as fast as they are.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import fuzzcompile
from benchmarks import peers
from benchmarks.compiled_c import c_batch
from benchmarks.families import PEER_RESOLUTION
from benchmarks.folders import models_in
from benchmarks.harness import Rows, best_batch, figure, machine, nanoseconds_per_row, print_table
from benchmarks.peers import Result
from fuzzcompile import FuzzError, Model
from fuzzcompile.comparison.space import Space
from fuzzcompile.formats.fll.writer import RESOLUTION

GOAL = 2
INTERFACES = ("python call", "numpy batch", "numba call", "numba batch", "c batch")
_ROWS = 200_000

Times = dict[str, tuple[float, float]]
"""Our nanoseconds per row and the peer's, by interface."""


def _spellings(path: Path, model: Model, fll: Path) -> Iterator[Path]:
    """FLL that a peer may load: the file itself, fuzzylite's translation of it, and ours."""
    if path.suffix == ".fll":
        fll.write_bytes(path.read_bytes())
        yield fll
    fll.unlink(missing_ok=True)
    command = ["fuzzylite", "-i", str(path), "-if", path.suffix[1:], "-o", str(fll), "-of", "fll"]
    with suppress(FileNotFoundError):
        subprocess.run([*command, "-decimals", "9"], capture_output=True)
    if fll.exists() and fll.stat().st_size:
        yield fll
    with suppress(FuzzError):
        text = fuzzcompile.dumps(model, "fll")
        fll.write_text(text.replace(f" {RESOLUTION}\n", f" {PEER_RESOLUTION}\n"), encoding="utf-8")
        yield fll


def _first(run: Callable[[Path, Rows], Result], files: Iterator[Path], rows: Rows) -> Result | None:
    for fll in files:
        with suppress(subprocess.CalledProcessError, FileNotFoundError):
            return run(fll, rows)
    return None


def _times(path: Path, model: Model, interfaces: Collection[str], folder: Path) -> Times:
    space = Space(model)
    rows = np.random.default_rng(0).uniform(space.low, space.high, (_ROWS, len(model.inputs)))
    spellings = partial(_spellings, path, model, folder / "peer.fll")
    times: Times = {}
    in_python = [name.split() for name in interfaces if name != "c batch"]
    if in_python and (peer := _first(peers.run_pyfuzzylite, spellings(), rows)):
        modules = {target: fuzzcompile.compile(model, target) for target in dict(in_python)}
        for target, use in in_python:
            if use == "call" and peer.call:
                times[f"{target} call"] = _call(modules[target].predict, rows), peer.call
            elif not np.isnan(peer.batch):
                ours = best_batch(partial(partial, modules[target].predict_batch), rows)
                times[f"{target} batch"] = ours, peer.batch
    if "c batch" in interfaces and (peer := _first(peers.run_cpp, spellings(), rows[:200])):
        times["c batch"] = best_batch(c_batch(model, "c -O2", folder / "c"), rows), peer.batch
    return times


def _call(predict: Callable[..., object], rows: Rows) -> float:
    calls = rows[:50].tolist()
    return nanoseconds_per_row(lambda: [predict(*row) for row in calls], len(calls), 0.005)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", metavar="GLOB", help="such as 'fll/*'")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fuzzcompile.FuzzWarning)
    peers.set_up()
    gains: dict[str, dict[str, float]] = {name: {} for name in arguments.interfaces}
    print_table(f"ns per row (speed-up over the peer); {machine()}", ["model", *gains], [])
    for path, model in models_in(arguments.folder, arguments.only):
        with tempfile.TemporaryDirectory() as folder:
            times = _times(path, model, gains, Path(folder))
        cells = dict.fromkeys(gains, "")
        for name, (ours, theirs) in times.items():
            gains[name][path.name] = theirs / ours
            cells[name] = f"{figure(ours)} ({theirs / ours:.1f}x)"
        print(f"| {' | '.join([path.name, *cells.values()])} |", flush=True)
    print_table(
        "Speed-up over the peer",
        ["interface", "models", "geometric mean", "worst", "worst model"],
        [
            [
                name,
                str(len(found)),
                f"{statistics.geometric_mean(found.values()):,.0f}x",
                f"{min(found.values()):.1f}x",
                min(found, key=found.__getitem__),
            ]
            for name, found in gains.items()
            if found
        ],
    )
    if short := [f"{n} on {m}" for n, found in gains.items() for m in found if found[m] < GOAL]:
        sys.exit(f"Not {GOAL} times as fast: {', '.join(short)}")


if __name__ == "__main__":
    main()

"""Sets up the other engines, and runs them on a generated model."""

import json
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.families import generate
from benchmarks.harness import Rows, output_of, random_rows

PACKAGES = ("ferrifuzz==0.2.1", "pyfuzzylite==8.0.6")
CHECKED_ROWS = 24

_HERE = Path(__file__).parent
_ENVIRONMENT = _HERE / ".venv"  # of their own, since pyfuzzylite needs NumPy 1
_PYTHON = _ENVIRONMENT / "bin" / "python"
_CPP_RUNNER = _ENVIRONMENT / "bin" / "peer_runner"


@dataclass(frozen=True)
class Result:
    """Nanoseconds per row, and the answers for the first `CHECKED_ROWS` rows."""

    call: float | None  # from Python, so None for an engine without a Python interface
    batch: float
    answers: list[float]


def set_up() -> None:
    if not _PYTHON.exists():
        venv.create(_ENVIRONMENT, with_pip=True)
    output_of(_PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *PACKAGES)
    _CPP_RUNNER.unlink(missing_ok=True)
    source = _HERE / "peer_runner.cpp"
    try:
        output_of("c++", "-O2", "-std=c++14", "-w", source, "-lfuzzylite", "-o", _CPP_RUNNER)
    except (FileNotFoundError, subprocess.CalledProcessError):
        print("Leaving out fuzzylite C++: it needs c++ and libfuzzylite-dev.", file=sys.stderr)


def run(family: str, seed: int, fll: Path) -> tuple[list[float], dict[str, Result]]:
    """The reference answers, and each peer's result."""
    command = _PYTHON, "-m", "benchmarks.peer_runner", family, seed, CHECKED_ROWS
    report = json.loads(output_of(*command))
    results = {name: Result(**result) for name, result in report["peers"].items()}
    if _CPP_RUNNER.exists():
        results["fuzzylite C++"] = run_cpp(fll, random_rows(generate(family, seed), 2000))
    return report["reference"], results


def run_cpp(fll: Path, rows: Rows) -> Result:
    np.savetxt(path := fll.with_suffix(".rows"), rows)
    time, *answers = map(float, output_of(_CPP_RUNNER, fll, path).split())
    return Result(None, time, answers[:CHECKED_ROWS])


def run_pyfuzzylite(fll: Path, rows: Rows) -> Result:
    np.save(path := fll.with_suffix(".npy"), rows)
    return Result(**json.loads(output_of(_PYTHON, "-m", "benchmarks.peer_pyfuzzylite", fll, path)))

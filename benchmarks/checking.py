"""Measures `check` on a huge grid with one rule missing, on `require` lines, and on folders.

Each figure is the processor time of a fresh `fuzzcompile check`, loading included.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import fuzzcompile
from benchmarks.families import as_fll, grid
from benchmarks.folders import models_in
from benchmarks.harness import machine, print_table
from benchmarks.scale import HUGE_GRID
from fuzzcompile.model import Model, Rule

_TIPPER = Path(__file__).parent.parent / "examples" / "tipper.fuzz"
_REQUIREMENTS = (
    "require tip >= 16 when service >= 9 and food >= 9",
    "require tip rises with service +- 0.001",
    "require tip rises with service +- 0.25",
)
_HEADER = ("Model", "Verdicts", "Seconds")


def grid_with_a_hole(seed: int) -> tuple[Model, Rule]:
    """A whole grid, and the rule to leave out."""
    rng = random.Random(seed)
    model = fuzzcompile.parse(as_fll(grid(rng, HUGE_GRID, levels=9)), "fll")
    return model, rng.choice(model.rules)


def _checked(path: Path, kind: str) -> tuple[Counter[str], float]:
    command = [sys.executable, "-m", "fuzzcompile", "check", "--format", "json", str(path)]
    before = os.times()
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    after = os.times()
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    [file] = json.loads(printed)["files"]
    return Counter(each["outcome"] for each in file["verdicts"] if each["kind"] == kind), seconds


def _row(name: str, outcomes: Counter[str], seconds: float) -> list[str]:
    return [name, ", ".join(f"{n} {outcome}" for outcome, n in outcomes.items()), f"{seconds:.1f}"]


def _grid_rows(scratch: Path, seed: int) -> list[list[str]]:
    whole, missing = grid_with_a_hole(seed)
    rules = tuple(rule for rule in whole.rules if rule is not missing)
    holed = replace(whole, blocks=(replace(whole.blocks[0], rules=rules),))
    rows = []
    for model in (whole, holed):
        fuzzcompile.save(model, path := scratch / "grid.fuzz")
        rows.append(_row(f"a grid of {len(model.rules):,} rules", *_checked(path, "coverage")))
    return rows


def _folder_row(folder: Path) -> list[str]:
    results = [_checked(path, "coverage") for path, _ in models_in(folder)]
    outcomes = sum((each for each, _ in results), Counter[str]())
    slowest = max((seconds for _, seconds in results), default=0.0)
    return _row(f"the {len(results)} in {folder.name} (the slowest)", outcomes, slowest)


def _requirement_row(scratch: Path, line: str) -> list[str]:
    path = scratch / _TIPPER.name
    path.write_text(f"{_TIPPER.read_text(encoding='utf-8')}\n{line}\n", encoding="utf-8")
    return _row(f"tipper: `{line}`", *_checked(path, "require"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="*", help="more models")
    parser.add_argument("--seed", type=int, default=0, help="for another grid")
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        rows = [*_grid_rows(Path(scratch), arguments.seed), *map(_folder_row, arguments.folders)]
        print_table("Coverage", _HEADER, rows)
        rows = [_requirement_row(Path(scratch), line) for line in _REQUIREMENTS]
        print_table("Requirements", _HEADER, rows)


if __name__ == "__main__":
    main()

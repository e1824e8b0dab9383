"""Models that grow in one direction each, and what ten times the size costs every command.

Each figure comes from a forked process whose imports are done, so that start-up hides nothing.
"""

import gc
import os
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fuzzcompile.__main__ import GC_THRESHOLD
from fuzzcompile.cli import main

_FORMATS = ("fll", "fis", "fcl", "xml")
_SECONDS = 30  # of processor time, after which a command counts as stuck


def _input(name: str, terms: int = 3) -> str:
    return f"input {name} in 0..1: " + ", ".join(f"t{n}" for n in range(terms))


def _output(name: str, terms: int = 3) -> str:
    return _input(name, terms).replace("input", "output", 1)


def _rules(count: int) -> Iterator[str]:
    yield from (_input(f"x{n}", 10) for n in range(6))
    yield _output("y")
    for rule in range(count):
        digits = f"{rule * 7919 % 10**6:06}"
        tests = " and ".join(f"x{n} is t{digit}" for n, digit in enumerate(digits))
        yield f"if {tests} then y is t{rule % 3}"


def _inputs(count: int) -> Iterator[str]:
    yield from (*(_input(f"x{n}") for n in range(count)), _output("y"))
    yield from (f"if x{n} is t{n % 3} then y is t{n % 3}" for n in range(count))


def _terms(count: int) -> Iterator[str]:
    yield from (_input("x0", count), _output("y", count))
    yield from (f"if x0 is t{n} then y is t{n}" for n in range(count))


def _outputs(count: int) -> Iterator[str]:
    yield from (_input("x0"), *(_output(f"y{n}") for n in range(count)))
    yield from (f"if x0 is t{t} then y{n} is t{t}" for n in range(count) for t in range(3))


def _blocks(count: int) -> Iterator[str]:
    yield from (_input("x0"), _output("y"))
    for n in range(count):
        yield f"rules b{n}\nif x0 is t{n % 3} then y is t{n % 3} with {1 - n / count}\nend"


def _expectations(count: int) -> Iterator[str]:
    yield from _outputs(1)
    yield from (f"expect x0 = {n / count} -> y0 = 0.5 +- 1" for n in range(count))


def _chain(count: int) -> Iterator[str]:
    yield from (_input("x0"), *(_output(f"x{n + 1}") for n in range(count)))
    yield from (f"if x{n} is t{t} then x{n + 1} is t{t}" for n in range(count) for t in range(3))


def _points(count: int) -> Iterator[str]:
    corners = ", ".join(f"({n / count}, {(n * 7 % 10 + 1) / 10})" for n in range(count + 1))
    yield from ("input x0 in 0..1", f"t0 = points({corners})", "output y in 0..1")
    yield from (f"t0 = points({corners})", "if x0 is t0 then y is t0")


def _conditions(count: int) -> Iterator[str]:
    yield from (*(_input(f"x{n}") for n in range(count)), _output("y"))
    yield f"if {' and '.join(f'x{n} is t1' for n in range(count))} then y is t1"


DIRECTIONS: dict[str, tuple[Callable[[int], Iterator[str]], int]] = {
    "rules": (_rules, 500),
    "inputs": (_inputs, 150),
    "terms": (_terms, 150),
    "outputs": (_outputs, 60),
    "blocks": (_blocks, 300),
    "expect lines": (_expectations, 500),
    "chain": (_chain, 60),
    "points": (_points, 300),
    "conditions": (_conditions, 150),
}
"""Each one's lines for a size, and the smaller of the two sizes that are compared."""


def commands(model: Path) -> dict[str, list[str]]:
    """In an order in which every file is written before it is read."""
    path, stem = str(model), model.with_suffix("")
    lines = model.read_text(encoding="utf-8").splitlines()
    values = [f"{line.split()[1]}=0.4" for line in lines if line.startswith("input")]
    return {
        "fmt": ["fmt", path],
        "list": ["list", path],
        "convert": ["convert", path],
        **{f"to {kind}": ["convert", path, "-o", f"{stem}.{kind}"] for kind in _FORMATS},
        **{f"from {kind}": ["convert", f"{stem}.{kind}"] for kind in _FORMATS},
        **{f"build {to}": ["build", path, "-t", to] for to in ("python", "numpy", "c")},
        "run": ["run", path, *values],
        "check": ["check", path, "--seconds", "0.1"],
        "diff": ["diff", path, path, "--proof-seconds", "0"],
    }


def cost(arguments: Sequence[str]) -> tuple[float, float] | str:
    """A command's processor seconds and the megabytes that it adds, or why it has none."""
    sys.stdout.flush()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        status = 99
        try:
            main(arguments)
        except SystemExit as end:
            status = int(end.code or 0)
        finally:
            os._exit(status)
    _, status, usage = os.wait4(child, 0)
    if code := os.waitstatus_to_exitcode(status):
        return f"over {_SECONDS} s" if code < 0 else "refused" if code == 1 else "failed"
    added = max(usage.ru_maxrss - before, 0) * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, added / 1e6


def _written(folder: Path, direction: str, size: int) -> Path:
    path = folder / f"{direction}{size}.fuzz"
    path.write_text("\n".join(DIRECTIONS[direction][0](size)) + "\n", encoding="utf-8")
    return path


def warm_up(folder: Path) -> None:
    """Runs every command here once, so that its children inherit the imports."""
    from click.testing import CliRunner

    gc.set_threshold(GC_THRESHOLD)
    for arguments in commands(_written(folder, "outputs", 1)).values():
        CliRunner().invoke(main, arguments)


def growth(folder: Path, direction: str) -> Iterator[list[str]]:
    """For each command, its seconds and megabytes at two sizes, and the ratio of the seconds."""
    size = DIRECTIONS[direction][1]
    small, large = (commands(_written(folder, direction, n)) for n in (size, 10 * size))
    for name in small:
        costs = cost(small[name]), cost(large[name])
        cells = [c if isinstance(c, str) else "{:.2f} s, {:.0f} MB".format(*c) for c in costs]
        match costs:
            case (float(first), _), (float(second), _):
                yield [name, *cells, f"{second / first:.0f}x"]
            case _:
                yield [name, *cells, ""]

"""The targets and their options, apart from the rest so that the command line starts at once."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzzcompile.diagnostics import Diagnostic


@dataclass(frozen=True, slots=True)
class Options:
    name: str | None = None
    stem: str | None = None  # of the file's name; None when all must be in one text
    suffix: str = ""  # of the file's name
    float32: bool = False
    dialect: str | None = None
    table: str | None = None
    output_suffix: str | None = None  # follows the name of each column that SQL adds
    micropython: bool = False
    notify: Callable[[Diagnostic], object] = lambda _: None  # takes warnings about the code


@dataclass(frozen=True, slots=True)
class Target:
    """`module.render(model, target, options)` gives texts by suffix, the main one under ""."""

    module: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()


TARGETS = {
    "python": Target("modules", (".py",), ("micropython", "float32")),
    "numpy": Target("modules", (".py",)),
    "numba": Target("modules", (".py",)),
    "c": Target("c", (".c",), ("float32",)),
    "js": Target("javascript", (".js", ".mjs")),
    "sql": Target("sql", (".sql",), ("dialect", "table", "output_suffix")),
}
PYTHON_TARGETS = ("python", "numpy", "numba")

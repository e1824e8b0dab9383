"""What `learn` and `simplify` share: checks before the long work, a bar, and the saving."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from fuzzcompile.cli import common
from fuzzcompile.diagnostics import Diagnostic, FuzzError, printable, quoted, refusal
from fuzzcompile.model import Model, Output


def check_output(output: str | None, model: str | None, table: str | None) -> None:
    """As for any command, and that the name says which format to write."""
    from fuzzcompile.formats import WRITERS, format_of

    common.check_output(output, model, table=table)
    if output and format_of(output) not in WRITERS:
        endings = " or ".join(f".{name}" for name in WRITERS)
        raise click.UsageError(f"-o needs a name that ends in {endings}: `{printable(output)}`")


def check_format(output: str | None, variable: Output) -> None:
    from fuzzcompile.formats import format_of

    if output and variable.categories and format_of(output) != "fuzz":
        message = f"`.{format_of(output)}` cannot hold the categories of {quoted(variable.name)}"
        raise refusal(message, "write a `.fuzz` file")


def save(model: Model, output: str) -> None:
    """What took long to make is printed if it cannot be saved, and so is not lost."""
    from fuzzcompile import formats

    try:
        with common.warnings_told():
            formats.save(model, output)
    except FuzzError as error:
        common.write_file(formats.dumps(model), None)
        note = Diagnostic("the model was printed instead, as `.fuzz`", severity="note")
        raise FuzzError([*error.diagnostics, note]) from None


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal, which is gone once the work is done."""
    if not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=stage.lower(), completed=done)

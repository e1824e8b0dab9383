"""What `learn` and `simplify` share: a check before the long work, and a bar during it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from fuzzcompile.cli import common
from fuzzcompile.diagnostics import printable


def check_output(output: str | None, model: str | None, table: str | None) -> None:
    """As for any command, and that the name says which format to write."""
    from fuzzcompile.formats import WRITERS, format_of

    common.check_output(output, model, table=table)
    if output and format_of(output) not in WRITERS:
        endings = " or ".join(f".{name}" for name in WRITERS)
        raise click.UsageError(f"-o needs a name that ends in {endings}: `{printable(output)}`")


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

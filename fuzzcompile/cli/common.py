"""What commands share: how they read a model, and where their text goes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from fuzzcompile.diagnostics import FuzzError, FuzzWarning, Source, printable, render_all
from fuzzcompile.files import require_another_file, require_writable, write_text

if TYPE_CHECKING:
    from fuzzcompile.formats import Loaded


FAULT = 1
"""The exit status for a fault in the user's files. Click gives 2 for a fault in the command."""


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds only results."""
    click.echo(message, err=True)


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"note: {printable(note)}")


def show(lines: Iterable[str], *, aside: bool = False) -> None:
    """Results that hold users' text. They go `aside`, to standard error, if a model is printed."""
    click.echo("\n".join(map(printable, lines)), err=aside)


def read_quietly(path: str, encoding: str | None) -> Loaded:
    from fuzzcompile.formats import read

    chosen = click.get_current_context().meta
    sampled, name = chosen.get("fuzzcompile.sampled"), chosen.get("fuzzcompile.function_block")
    return read(path, encoding, sampled=bool(sampled), name=name)


def read_model(path: str, encoding: str | None) -> Loaded:
    loaded = read_quietly(path, encoding)
    if loaded.warnings:
        tell(render_all(loaded.warnings, loaded.source) + "\n")
    return loaded


@contextmanager
def faults_in(source: Source) -> Iterator[None]:
    """Stages after the reader know a fault's place, but not the file that it is in."""
    try:
        yield
    except FuzzError as error:
        if not any(diagnostic.span for diagnostic in error.diagnostics):
            raise
        raise FuzzError(error.diagnostics, source) from None


@contextmanager
def warnings_told() -> Iterator[None]:
    """Shows the library's warnings as the command's own, without Python's file and line."""
    with warnings.catch_warnings(record=True) as issued:
        warnings.simplefilter("always", FuzzWarning)
        yield
    for text in dict.fromkeys(str(warning.message) for warning in issued):
        lines = "\n".join(map(printable, text.split("\n")))
        tell(lines if text.startswith(("warning: ", "note: ")) else f"warning: {lines}")


def check_output(output: str | None, *models: str | None, table: str | None = None) -> None:
    """Before the work, so that neither it nor an input is lost to a slip."""
    if output is None or output == "-":
        return
    require_no_input(output, *models, table=table)
    require_writable(output)


def require_no_input(output: str, *models: str | None, table: str | None = None) -> None:
    try:
        for model in models:
            require_another_file(output, model, "model")
        require_another_file(output, table, "table")
    except FuzzError as error:
        raise click.UsageError(printable(error.diagnostics[0].message)) from None


def write_file(text: str, output: str | None) -> None:
    """UTF-8 whatever the terminal's encoding, since redirecting must give the same file as -o."""
    if output is None or output == "-":
        click.echo(text.encode(), nl=False)
    else:
        write_text(output, text)

"""What commands share: their options, how they read a model, and where their text goes."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

from fuzzcompile.diagnostics import FuzzError, FuzzWarning, Source, printable, render_all
from fuzzcompile.files import require_writable, write_text

if TYPE_CHECKING:
    from fuzzcompile.formats import Loaded

Command = TypeVar("Command", bound=Callable[..., None])

FAULT = 1
"""The exit status for a fault in the user's files. Click gives 2 for a fault in the command."""

# `files` judges a path when it is used, so that a missing file is a fault and not bad usage.
PATH = click.Path(readable=False)

model_argument = click.argument("path", metavar="MODEL", type=PATH)
models_argument = click.argument("paths", metavar="MODEL...", type=PATH, nargs=-1, required=True)
output_option = click.option(
    "-o", "--output", metavar="FILE", type=PATH, help="Where to write.  [default: standard output]"
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The model file's text encoding.  [default: detected]"
)
sheet_option = click.option(
    "--sheet", metavar="NAME", help="Which sheet of a workbook.  [default: detected]"
)
decimal_option = click.option(
    "--decimal", type=click.Choice(".,"), help="The table's decimal mark.  [default: detected]"
)


def data_options(command: Command) -> Command:
    """How the table of `--data` is read, where `--encoding` is the model's."""
    encoding = click.option(
        "--table-encoding", metavar="NAME", help="The table's text encoding.  [default: detected]"
    )
    return encoding(sheet_option(decimal_option(command)))


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[f"fuzzcompile.{option.name}"] = value


def reading_options(command: Command) -> Command:
    """How a model is read. `read_model` finds their values, so no command has to pass them on."""
    sampled = click.option(
        "--sampled",
        is_flag=True,
        expose_value=False,
        callback=_remember,
        help="Sample output sets as the model's own tool does, and do not integrate.",
    )
    function_block = click.option(
        "--function-block",
        metavar="NAME",
        expose_value=False,
        callback=_remember,
        help="Which one, of an FCL file that has several.",
    )
    return sampled(function_block(command))


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds only results."""
    click.echo(message, err=True)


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
    for kind, path in (*(("model", model) for model in models), ("table", table)):
        if path and all(map(os.path.isfile, (path, output))) and os.path.samefile(path, output):
            message = f"`{printable(output)}` is the {kind} itself; write to another file"
            raise click.UsageError(message)


def write_file(text: str, output: str | None) -> None:
    """UTF-8 whatever the terminal's encoding, since redirecting must give the same file as -o."""
    if output is None or output == "-":
        click.echo(text.encode(), nl=False)
    else:
        write_text(output, text)


def for_each(paths: Iterable[str], succeeds: Callable[[str], bool]) -> None:
    """Work on every file, even after one fails, and then exit as a whole."""
    status = 0
    for path in paths:
        try:
            if not succeeds(path):
                status = FAULT
        except FuzzError as error:
            tell(f"{error}\n")
            status = FAULT
    sys.exit(status)

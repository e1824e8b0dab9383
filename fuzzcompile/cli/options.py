"""The arguments and options that several commands have, and the checks of their values."""

import math
from collections.abc import Callable
from typing import TypeVar

import click

from fuzzcompile.diagnostics import printable, series

Command = TypeVar("Command", bound=Callable[..., None])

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
predict_option = click.option(
    "--predict", metavar="COLUMN", help="The right answers.  [default: the output's name]"
)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def data_option(help: str) -> Callable[[Command], Command]:
    return click.option("--data", metavar="TABLE", type=PATH, help=help)


def require_data(data: str | None, **given: str | None) -> None:
    """The options in `given` say how to read `--data`, and mean nothing without it."""
    if data is None and any(value is not None for value in given.values()):
        raise click.UsageError(f"{series([flag_of(name) for name in given], 'and')} need --data")


def seed_option(help: str) -> Callable[[Command], Command]:
    return click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help=help)


def seconds_option(
    name: str, default: float, help: str, *, endless: bool = False
) -> Callable[[Command], Command]:
    """With `endless`, it may be infinite."""

    def checked(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
        if math.isnan(seconds) or (math.isinf(seconds) and not endless):
            raise click.BadParameter(f"it must be a {'number' if endless else 'finite number'}")
        return seconds

    return click.option(
        name,
        metavar="S",
        type=click.FloatRange(0),
        default=default,
        show_default=True,
        callback=checked,
        help=help,
    )


def proof_option(command: Command) -> Command:
    from fuzzcompile.comparison import PROOF_SECONDS

    help = "About how long to work on proving the largest change."
    return seconds_option("--proof-seconds", PROOF_SECONDS, help)(command)


def as_share(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    """The callback of an option that takes such as 0.01 or 1%."""
    from fuzzcompile.simplification.options import share

    try:
        return None if text is None else share(text, option.name or "")
    except ValueError as error:
        raise click.UsageError(printable(str(error))) from None


def table_options(command: Command) -> Command:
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

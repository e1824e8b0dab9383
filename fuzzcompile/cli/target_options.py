"""The options that only some targets have, for each command that emits code."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from fuzzcompile.cli.options import flag_of
from fuzzcompile.codegen.targets import TARGETS

_OPTIONS = (
    click.option(
        "--float32", is_flag=True, help="For c and MicroPython: single precision, as chips have."
    ),
    click.option("--micropython", is_flag=True, help="For python: a small module for a board."),
    click.option(
        "--dialect",
        type=click.Choice(["duckdb", "postgresql", "sqlite", "spark"], case_sensitive=False),
        help="For sql: the engine.  [default: duckdb]",
    ),
    click.option("--table", metavar="NAME", help="For sql: the table to read.  [default: inputs]"),
    click.option(
        "--output-suffix",
        metavar="TEXT",
        help="For sql: ends the new columns' names, if the table has the outputs' own.",
    ),
)


def target_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given_options(target: str, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value}
    for name in given:
        if name not in TARGETS[target].options:
            raise click.UsageError(f"{flag_of(name)} does not go with the target {target}")
    return given

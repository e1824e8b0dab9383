"""`fuzzcompile verify`: a model and a target in; the largest error of the running code, out."""

import sys
from typing import Any

import click

from fuzzcompile.cli import common, options
from fuzzcompile.cli.target_options import given_options, target_options
from fuzzcompile.codegen.targets import TARGETS


@click.command("verify")
@options.model_argument
@click.option(
    "-t",
    "--target",
    type=click.Choice(list(TARGETS), case_sensitive=False),
    default="python",
    show_default=True,
    help="What the code runs on.",
)
@target_options
@click.option(
    "--rows",
    metavar="N",
    type=click.IntRange(1, 100_000),
    help="About how many rows to try.  [default: 600, or what takes 4 s]",
)
@options.seed_option("Picks the rows.")
@options.encoding_option
@options.reading_options
def command(
    path: str, target: str, rows: int | None, seed: int, encoding: str | None, **chosen: Any
) -> None:
    """Run a target's code against the reference evaluator.

    The exit status is 1 if an error is beyond the promised accuracy.
    """
    given = given_options(target, chosen)
    loaded = common.read_model(path, encoding)

    from fuzzcompile.verification.driver import verify

    with common.faults_in(loaded.source):
        found = verify(loaded.model, target, rows=rows, seed=seed, **given)
    click.echo(str(found))
    sys.exit(0 if found.passed else common.FAULT)

"""`fuzzcompile diff`: two models in; what changed, and where their answers differ most, out."""

import math

import click

from fuzzcompile.cli import common
from fuzzcompile.comparison import PROOF_SECONDS
from fuzzcompile.diagnostics import printable

_SHOWN = 40


def finite(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not math.isfinite(seconds):
        raise click.BadParameter("it must be a finite number")
    return seconds


proof_option = click.option(
    "--proof-seconds",
    metavar="S",
    type=click.FloatRange(0),
    default=PROOF_SECONDS,
    show_default=True,
    callback=finite,
    help="About how long to work on proving the largest change.",
)


@click.command("diff")
@click.argument("first", metavar="A", type=common.PATH)
@click.argument("second", metavar="B", type=common.PATH)
@click.option("--data", metavar="TABLE", type=common.PATH, help="Also compare them on these rows.")
@click.option("--all", "show_all", is_flag=True, help=f"List every change, not just {_SHOWN}.")
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="Picks the points.")
@proof_option
@common.encoding_option
@common.data_options
@common.reading_options
def command(
    first: str,
    second: str,
    data: str | None,
    show_all: bool,
    seed: int,
    proof_seconds: float,
    encoding: str | None,
    table_encoding: str | None,
    sheet: str | None,
    decimal: str | None,
) -> None:
    """Say what changed from model A to model B, and where their answers differ most.

    The exit status is 0 whether or not they differ.
    """
    if data is None and (table_encoding or sheet or decimal):
        raise click.UsageError("--table-encoding, --sheet and --decimal need --data")
    a, b = (common.read_model(path, encoding).model for path in (first, second))

    from fuzzcompile.comparison.measure import measure
    from fuzzcompile.comparison.rows import table_for
    from fuzzcompile.comparison.space import Space
    from fuzzcompile.comparison.words import changes

    # The words come first, since they still help where the answers cannot be compared.
    words = changes(a, b)
    if not show_all and len(words) > _SHOWN:
        words[_SHOWN:] = [f"and {len(words) - _SHOWN:,} more, which --all lists"]
    _show(words or ["The models have the same variables, terms and rules."])
    comparisons = [measure(a, b, seed=seed, proof_seconds=proof_seconds)]
    if data is not None:
        rows = table_for(Space(a, b), data, encoding=table_encoding, sheet=sheet, decimal=decimal)
        comparisons.append(measure(a, b, rows=rows))
    for comparison in comparisons:
        _show(["", *str(comparison).split("\n")])
    for note in dict.fromkeys(note for comparison in comparisons for note in comparison.notes):
        common.tell(f"note: {printable(note)}")


def _show(lines: list[str]) -> None:
    click.echo("\n".join(map(printable, lines)))

"""`fuzzcompile diff`: two models in; what changed, and where their answers differ most, out."""

import click

from fuzzcompile.cli import common, options

_SHOWN = 40


@click.command("diff")
@click.argument("first", metavar="A", type=options.PATH)
@click.argument("second", metavar="B", type=options.PATH)
@options.data_option("Also compare them on these rows.")
@click.option("--all", "show_all", is_flag=True, help=f"List every change, not just {_SHOWN}.")
@options.seed_option("Picks the points.")
@options.proof_option
@options.encoding_option
@options.table_options
@options.reading_options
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
    options.require_data(data, table_encoding=table_encoding, sheet=sheet, decimal=decimal)
    a, b = (common.read_model(path, encoding).model for path in (first, second))

    from fuzzcompile.comparison.measure import measure
    from fuzzcompile.comparison.rows import table_for
    from fuzzcompile.comparison.space import Space
    from fuzzcompile.comparison.words import changes

    # The words come first, since they still help where the answers cannot be compared.
    words = changes(a, b)
    if not show_all and len(words) > _SHOWN:
        words[_SHOWN:] = [f"and {len(words) - _SHOWN:,} more, which --all lists"]
    common.show(words or ["The models have the same variables, terms and rules."])
    comparisons = [measure(a, b, seed=seed, proof_seconds=proof_seconds)]
    if data is not None:
        rows = table_for(Space(a, b), data, encoding=table_encoding, sheet=sheet, decimal=decimal)
        comparisons.append(measure(a, b, rows=rows))
    for comparison in comparisons:
        common.show(["", *str(comparison).split("\n")])
    common.tell_notes(
        dict.fromkeys(note for comparison in comparisons for note in comparison.notes)
    )

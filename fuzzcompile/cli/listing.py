"""`fuzzcompile list`: a model in, plain sentences out."""

from pathlib import PurePath

import click

from fuzzcompile.cli import common
from fuzzcompile.listings import LISTING_FORMATS

_BY_EXTENSION = {".md": "markdown", ".tex": "latex"}


@click.command("list")
@common.model_argument
@common.output_option
@click.option(
    "-f",
    "--format",
    type=click.Choice(LISTING_FORMATS, case_sensitive=False),
    help="[default: text, unless FILE ends in .md or .tex]",
)
@click.option(
    "--data", metavar="TABLE", type=common.PATH, help="Show each rule's support and accuracy on it."
)
@click.option(
    "--predict", metavar="COLUMN", help="The right answers.  [default: the output's name]"
)
@common.encoding_option
@common.data_options
@common.reading_options
def command(
    path: str,
    output: str | None,
    format: str | None,
    encoding: str | None,
    data: str | None,
    table_encoding: str | None,
    **reading: str | None,
) -> None:
    """Describe a model's variables and rules in plain sentences."""
    from fuzzcompile.listings.driver import listing

    reading["encoding"] = table_encoding
    if data is None and any(value is not None for value in reading.values()):
        raise click.UsageError("--predict, --table-encoding, --sheet and --decimal need --data")
    common.check_output(output, path, table=data)
    format = format or _BY_EXTENSION.get(PurePath(output or "").suffix.lower(), "text")
    loaded = common.read_model(path, encoding)
    with common.faults_in(loaded.source):
        text = listing(loaded.model, format, data, **reading)
    if format == "text" and output is None:
        click.echo(text, nl=False)  # for the terminal, so in its encoding
    else:
        common.write_file(text, output)

"""`fuzzcompile list`: a model in, plain sentences out."""

from pathlib import PurePath

import click

from fuzzcompile.cli import common, options
from fuzzcompile.listings import LISTING_FORMATS

_BY_EXTENSION = {".md": "markdown", ".tex": "latex"}


@click.command("list")
@options.model_argument
@options.output_option
@click.option(
    "-f",
    "--format",
    type=click.Choice(LISTING_FORMATS, case_sensitive=False),
    help="[default: text, unless FILE ends in .md or .tex]",
)
@options.data_option("Show each rule's support and accuracy on it.")
@options.predict_option
@options.encoding_option
@options.table_options
@options.reading_options
def command(
    path: str,
    output: str | None,
    format: str | None,
    encoding: str | None,
    data: str | None,
    predict: str | None,
    table_encoding: str | None,
    sheet: str | None,
    decimal: str | None,
) -> None:
    """Describe a model's variables and rules in plain sentences."""
    from fuzzcompile.listings.driver import listing

    options.require_data(
        data, predict=predict, table_encoding=table_encoding, sheet=sheet, decimal=decimal
    )
    common.check_output(output, path, table=data)
    format = format or _BY_EXTENSION.get(PurePath(output or "").suffix.lower(), "text")
    loaded = common.read_model(path, encoding)
    with common.faults_in(loaded.source):
        text = listing(
            loaded.model,
            format,
            data,
            predict=predict,
            encoding=table_encoding,
            sheet=sheet,
            decimal=decimal,
        )
    if format == "text" and output is None:
        click.echo(text, nl=False)  # for the terminal, so in its encoding
    else:
        common.write_file(text, output)

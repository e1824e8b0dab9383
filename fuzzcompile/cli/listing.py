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
@common.encoding_option
@common.reading_options
def command(path: str, output: str | None, format: str | None, encoding: str | None) -> None:
    """Describe a model's variables and rules in plain sentences."""
    from fuzzcompile.listings.driver import listing

    common.refuse_to_overwrite(path, output)
    format = format or _BY_EXTENSION.get(PurePath(output or "").suffix.lower(), "text")
    text = listing(common.read_model(path, encoding).model, format)
    if format == "text" and output is None:
        click.echo(text, nl=False)  # for the terminal, so in its encoding
    else:
        common.write_file(text, output)

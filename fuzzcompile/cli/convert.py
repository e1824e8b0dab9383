"""`fuzzcompile convert`: a model in, the same model in another format out."""

import click

from fuzzcompile.cli import common, options


@click.command("convert")
@options.model_argument
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=options.PATH,
    help="Where to write; the extension names the format.  [default: .fuzz, on standard output]",
)
@options.encoding_option
@options.reading_options
def command(path: str, output: str | None, encoding: str | None) -> None:
    """Write a model in another format."""
    from fuzzcompile.formats import dumps, format_of, save
    from fuzzcompile.formats.dsl.arranging import arranged

    common.check_output(output, path)
    loaded = common.read_model(path, encoding)
    model = loaded.model
    wanted = "fuzz" if output is None or output == "-" else format_of(output)
    if wanted == "fuzz" and format_of(path) != "fuzz":
        model = arranged(model)
    with common.warnings_told(), common.faults_in(loaded.source):
        if output is None or output == "-":
            common.write_file(dumps(model), output)
        else:
            save(model, output)

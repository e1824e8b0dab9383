"""`fuzzcompile report`: a model in, one HTML page out."""

from pathlib import Path

import click

from fuzzcompile.cli import common
from fuzzcompile.diagnostics import printable
from fuzzcompile.reporting import SECONDS, SIMILARITY
from fuzzcompile.simplification.options import share


@click.command("report")
@common.model_argument
@click.argument("second", metavar="[SIMPLIFIED]", type=common.PATH, required=False)
@common.output_option
@click.option("--plots", metavar="FOLDER", type=common.PATH, help="Save each plot there as SVG.")
@click.option("--data", metavar="TABLE", type=common.PATH, help="Score the model on these rows.")
@click.option(
    "--predict", metavar="COLUMN", help="The right answers.  [default: the output's name]"
)
@click.option(
    "--similarity",
    metavar="T",
    help=f"With SIMPLIFIED, join sets more alike than this in the graph.  [default: {SIMILARITY}]",
)
@click.option(
    "--seconds",
    metavar="S",
    type=click.FloatRange(0),
    default=SECONDS,
    show_default=True,
    help="The time for proofs, and again for the outputs' ranges.",
)
@common.encoding_option
@common.data_options
@common.reading_options
def command(
    path: str,
    second: str | None,
    output: str | None,
    plots: str | None,
    data: str | None,
    predict: str | None,
    similarity: str | None,
    seconds: float,
    encoding: str | None,
    table_encoding: str | None,
    sheet: str | None,
    decimal: str | None,
) -> None:
    """Write one web page that shows a model, checks it and lets a reader try it.

    With SIMPLIFIED, it also shows the sets before and after. With --plots and no -o, only the
    plots are written. The exit status is 0 whatever the checks find.
    """
    if data is None and (predict or table_encoding or sheet or decimal):
        raise click.UsageError("--predict, --table-encoding, --sheet and --decimal need --data")
    if similarity is not None and second is None:
        raise click.UsageError("--similarity needs a second model")
    if not seconds >= 0:
        raise click.UsageError("--seconds must be a number")
    try:
        threshold = share(SIMILARITY if similarity is None else similarity, "similarity")
    except ValueError as error:
        raise click.UsageError(printable(str(error))) from None
    common.check_output(output, path, second, table=data)
    for plot in Path(plots).glob("*.svg") if plots is not None else ():
        common.require_no_input(str(plot), path, second, table=data)
    loaded = common.read_model(path, encoding)
    simplified = None if second is None else common.read_model(second, encoding).model

    from fuzzcompile.reporting.driver import report

    with common.faults_in(loaded.source), common.warnings_told():
        text = report(
            loaded.model,
            data=data,
            simplified=simplified,
            plots=plots,
            seconds=seconds,
            similarity=threshold,
            predict=predict,
            encoding=table_encoding,
            sheet=sheet,
            decimal=decimal,
        )
    if output is not None or plots is None:
        common.write_file(text, output)

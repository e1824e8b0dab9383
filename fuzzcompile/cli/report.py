"""`fuzzcompile report`: a model in, one HTML page out."""

from pathlib import Path

import click

from fuzzcompile.cli import common, options
from fuzzcompile.reporting import SECONDS, SIMILARITY


@click.command("report")
@options.model_argument
@click.argument("second", metavar="[SIMPLIFIED]", type=options.PATH, required=False)
@options.output_option
@click.option("--plots", metavar="FOLDER", type=options.PATH, help="Save each plot there as SVG.")
@options.data_option("Score the model on these rows.")
@options.predict_option
@click.option(
    "--similarity",
    metavar="T",
    callback=options.as_share,
    help=f"With SIMPLIFIED, join sets more alike than this in the graph.  [default: {SIMILARITY}]",
)
@options.seconds_option(
    "--seconds", SECONDS, "The time for proofs, and again for the outputs' ranges.", endless=True
)
@options.encoding_option
@options.table_options
@options.reading_options
def command(
    path: str,
    second: str | None,
    output: str | None,
    plots: str | None,
    data: str | None,
    predict: str | None,
    similarity: float | None,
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
    options.require_data(
        data, predict=predict, table_encoding=table_encoding, sheet=sheet, decimal=decimal
    )
    if similarity is not None and second is None:
        raise click.UsageError("--similarity needs a second model")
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
            similarity=SIMILARITY if similarity is None else similarity,
            predict=predict,
            encoding=table_encoding,
            sheet=sheet,
            decimal=decimal,
        )
    if output is not None or plots is None:
        common.write_file(text, output)

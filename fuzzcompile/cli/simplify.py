"""`fuzzcompile simplify`: a model in; a smaller model, and what that cost, out."""

from typing import Any

import click

from fuzzcompile.cli import common, making, options
from fuzzcompile.simplification.options import SEARCH_SECONDS

_FOR_DATA = "predict", "sheet", "decimal", "table_encoding"


@click.command("simplify")
@options.model_argument
@options.output_option
@click.option(
    "--tolerance",
    metavar="E",
    callback=options.as_share,
    help="Go as small as this allows: a share of the output's range or of the score, such as 1%.",
)
@click.option(
    "--similarity",
    metavar="T",
    callback=options.as_share,
    help="Merge sets more alike than this, in 0..1.",
)
@click.option("--sweep", is_flag=True, help="Only show size against error for each similarity.")
@click.option("--incomplete", is_flag=True, help="Also merge groups in which not all are alike.")
@options.data_option(
    "Rows where change matters; with the right answers, rows to refit and score on."
)
@options.predict_option
@click.option("--drop-inputs", is_flag=True, help="Remove the inputs that nothing reads.")
@click.option("--keep-names", is_flag=True, help="Leave names such as mf1 as they are.")
@options.seed_option("Same seed, same file.")
@options.seconds_option(
    "--search-seconds", SEARCH_SECONDS, "With --tolerance: about how long the search may take."
)
@options.proof_option
@options.encoding_option
@options.table_options
@options.reading_options
def command(path: str, output: str | None, encoding: str | None, sweep: bool, **given: Any) -> None:
    """Make a model smaller, and say what that cost.

    No output changes, unless --tolerance or --similarity allows it. With -o, the report is
    printed. Without it the model is, and the report goes to standard error.
    """
    from fuzzcompile.formats import dumps

    output = None if output == "-" else output
    _check_usage(output, sweep, given)
    making.check_output(output, path, given["data"])
    model = common.read_model(path, encoding).model
    for variable in model.outputs:
        making.check_format(output, variable)
    given["encoding"] = given.pop("table_encoding")

    from fuzzcompile.simplification import driver
    from fuzzcompile.simplification import sweep as sweeping

    if sweep:
        del given["proof_seconds"], given["search_seconds"]
        with making.progress_bar() as progress:
            table = sweeping.sweep(model, progress=progress, **_chosen(given))
        _show(str(table), table.notes, aside=False)
        return
    with making.progress_bar() as progress:
        result = driver.simplify_and_report(model, progress=progress, **given)
    if output:
        making.save(result.model, output)
    else:
        common.write_file(dumps(result.model), None)
    _show(str(result), result.notes, aside=not output)


def _chosen(given: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in given.items() if value is not None and value is not False
    }


def _check_usage(output: str | None, sweep: bool, given: dict[str, Any]) -> None:
    chosen = _chosen({**given, "output": output})

    def refuse(names: tuple[str, ...], reason: str) -> None:
        if wrong := [name for name in names if name in chosen]:
            raise click.UsageError(f"{options.flag_of(wrong[0])} {reason}")

    def typed(name: str) -> bool:
        source = click.get_current_context().get_parameter_source(name)
        return source is click.core.ParameterSource.COMMANDLINE

    if typed("search_seconds") and "tolerance" not in chosen:
        refuse(("search_seconds",), "needs --tolerance")
    if sweep:
        if typed("proof_seconds"):
            refuse(("proof_seconds",), "does not go with --sweep, which only measures")
        unused = "output", "tolerance", "similarity", "drop_inputs", "keep_names"
        refuse(unused, "does not go with --sweep, which writes no model")
    elif "tolerance" not in chosen and "similarity" not in chosen:
        refuse(("data", "incomplete"), "needs --tolerance, --similarity or --sweep")
    if "data" not in chosen:
        refuse(_FOR_DATA, "needs --data")


def _show(report: str, notes: tuple[str, ...], *, aside: bool) -> None:
    common.tell_notes(notes)
    common.show(report.split("\n"), aside=aside)

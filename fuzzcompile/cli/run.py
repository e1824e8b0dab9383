"""`fuzzcompile run`: a model and its inputs in, as values or as a table; its outputs out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from fuzzcompile.cli import common, options
from fuzzcompile.cli.assignments import names_a_table, row_from
from fuzzcompile.diagnostics import quoted
from fuzzcompile.model import Model, Variable
from fuzzcompile.model.values import Value

Explanation = Mapping[str, Any]


@click.command("run")
@options.model_argument
@click.argument("arguments", metavar="(NAME=VALUE... | TABLE)", nargs=-1)
@options.output_option
@click.option("--explain", is_flag=True, help="Say why; for a table, add the strongest rules.")
@options.sheet_option
@options.decimal_option
@click.option(
    "--encoding",
    metavar="NAME",
    help="The text encoding of the table, or without one of the model.  [default: detected]",
)
@options.reading_options
def command(
    path: str,
    arguments: tuple[str, ...],
    output: str | None,
    explain: bool,
    encoding: str | None,
    sheet: str | None,
    decimal: str | None,
) -> None:
    """Evaluate a model on one value for each input, or on every row of a table.

    An input that has a default may be left out, and NAME= with no value marks one as missing.

    TABLE is a CSV, TSV, Parquet or xlsx file, or - for standard input. It comes out with a new
    column for each output, as CSV unless the name after -o ends in .tsv or .parquet.
    """
    if names_a_table(arguments):
        _run_table(path, arguments[0], output, encoding, sheet, decimal, explain)
    elif output or sheet or decimal:
        raise click.UsageError("-o, --sheet and --decimal need one TABLE")
    else:
        _run_row(path, arguments, explain, encoding)


def _run_table(
    path: str,
    table: str,
    output: str | None,
    encoding: str | None,
    sheet: str | None,
    decimal: str | None,
    explain: bool,
) -> None:
    from fuzzcompile.scoring import Scorer

    common.check_output(output, path)  # the table may be replaced, since all its columns stay
    loaded = common.read_model(path, None)
    with common.faults_in(loaded.source):
        scorer = Scorer(loaded.model)
    summary = scorer.score(
        table, output or "-", encoding=encoding, sheet=sheet, decimal=decimal, explain=explain
    )
    common.tell_notes(summary.notes)


def _run_row(path: str, assignments: Sequence[str], explain: bool, encoding: str | None) -> None:
    from fuzzcompile.codegen.driver import compile

    loaded = common.read_model(path, encoding)
    row = row_from(assignments, loaded.model.inputs)
    with common.faults_in(loaded.source):
        explanation = compile(loaded.model, "python").explain(*row)
    answers = explanation["outputs"]
    lines = [f"{o.name} = {_shown(answers[o.name], o)}" for o in loaded.model.outputs]
    common.show(lines)
    if explain:
        click.echo(f"\n{_why(loaded.model, row, explanation)}", nl=False)
        return
    common.tell_notes(_notes(loaded.model, explanation))


def _why(model: Model, row: Sequence[Value], explanation: Explanation) -> str:
    from fuzzcompile.listings.driver import render
    from fuzzcompile.listings.explanation import explained
    from fuzzcompile.scoring.reasons import reasons

    return render(explained(model, reasons(model, row, explanation)))


def _shown(value: Value, variable: Variable) -> str:
    from fuzzcompile.model.accuracy import digits_of

    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "no answer"
    if isinstance(value, str):
        return value
    return f"{value + 0.0:.{digits_of(variable, 10)}g}"  # adding 0 turns -0 into 0


def _notes(model: Model, explanation: Explanation) -> Iterator[str]:
    """Whatever makes the answer other than the rules' plain verdict on the values given."""
    defaulted = explanation["defaulted"]
    for name, value in explanation["clamped"].items():
        end = _shown(value, model.variables[name])
        yield f"{quoted(name)} is out of range, and was clamped to {end}"
    for name in dict.fromkeys([*explanation["missing"], *defaulted, *explanation["unfired"]]):
        unfired = name in explanation["unfired"]
        cause = f"no rule fired for {quoted(name)}" if unfired else f"{quoted(name)} is missing"
        if name in defaulted:
            cause += f", so its default {_shown(defaulted[name], model.variables[name])} stood in"
        yield cause
    explained = explanation["missing"] or explanation["unfired"]
    is_faulty = math.isinf if explained else lambda value: not math.isfinite(value)
    for name, value in explanation["outputs"].items():
        if isinstance(value, float) and is_faulty(value):
            yield f"a formula for {quoted(name)} overflows or is undefined at these inputs"

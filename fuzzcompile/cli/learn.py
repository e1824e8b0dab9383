"""`fuzzcompile learn`: a table in; a model, its rules and a held-out score out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from fuzzcompile.cli import common, learn_options, making, options
from fuzzcompile.diagnostics import counted, display_width, listed, printable
from fuzzcompile.learning.options import GRID_METHODS, OptionError, Options

if TYPE_CHECKING:
    from fuzzcompile.model import Model

_MOST_SHOWN = 50
_WIDEST_ALIGNED = 110


@click.command("learn", params=learn_options.parameters())
@options.sheet_option
@options.decimal_option
@options.reading_options
def command(
    table: str, predict: str, output: str | None, start: str | None, trace: bool, **given: Any
) -> None:
    """Learn readable rules from a table, or tune a model to it.

    TABLE is a CSV, TSV, Parquet or xlsx file, or - for standard input. With -o, the rules and a
    held-out score are printed. Without it the whole model is, and the score goes to standard error.
    """
    from fuzzcompile.formats import dumps

    if trace and given["method"] not in GRID_METHODS:
        raise click.UsageError(f"--trace is for the methods {listed(GRID_METHODS)}")
    output = None if output == "-" else output
    making.check_output(output, start, table)
    given["start"] = common.read_model(start, None).model if start else None
    try:
        Options(**given)
    except OptionError as error:
        raise click.UsageError(printable(error.say(learn_options.flag))) from None

    from fuzzcompile.learning.driver import learn_and_score

    vet = partial(making.check_format, output)
    with making.progress_bar() as progress:
        learned = learn_and_score(table, predict, progress=progress, vet=vet, **given)
    if output:
        making.save(learned.model, output)
    common.tell_notes(learned.notes)
    sections = [learned.trace] if trace else []
    if output:
        sections.append("\n".join(_rules(learned.model)))
    else:
        common.write_file(dumps(learned.model), None)
    lines = "\n\n".join([*sections, str(learned.score)]).split("\n")
    common.show(lines, aside=not output)


def _rules(model: Model) -> Iterator[str]:
    """The rules with their comments in a column, and then the formulas that they conclude."""
    from fuzzcompile.formats.dsl import definition_text, name_text, rule_text
    from fuzzcompile.model import Formula

    yield f"{counted(len(model.rules), 'rule')}:"
    texts = [rule_text(rule) for rule in model.rules[:_MOST_SHOWN]]
    width = max((w for w in map(display_width, texts) if w <= _WIDEST_ALIGNED), default=0)
    for text, rule in zip(texts, model.rules, strict=False):
        comment = " ".join(rule.comment.splitlines())
        yield f"  {text}{' ' * (width - display_width(text))}  {comment and '# '}{comment}".rstrip()
    if len(model.rules) > _MOST_SHOWN:
        yield f"  and {len(model.rules) - _MOST_SHOWN:,} more"
    shown = {(c.variable, c.term) for rule in model.rules[:_MOST_SHOWN] for c in rule.conclusions}
    for output in model.outputs:
        formulas = [
            f"  {name_text(term.name)} = {definition_text(term.definition)}"
            for term in output.terms
            if isinstance(term.definition, Formula) and (output.name, term.name) in shown
        ]
        if formulas:
            yield from (f"where, for {name_text(output.name)}:", *formulas)
        if any(output.priors):
            priors = zip(output.categories, output.priors, strict=True)
            yield "Votes start at " + ", ".join(f"{name_text(c)} {p:g}" for c, p in priors) + "."

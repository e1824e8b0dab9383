"""Counts of the rows whose answer is not the rules' plain verdict, and the notes that say so."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from fuzzcompile.diagnostics import counted, listed, quoted
from fuzzcompile.model import Model, Variable


@dataclass
class Summary:
    """Each counter goes from a variable's name to a number of rows."""

    rows: int = 0
    clamped: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)  # whether or not a default stood in
    unknown: Counter[str] = field(default_factory=Counter)  # a category that the input lacks
    unfired: Counter[str] = field(default_factory=Counter)
    unanswered: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def notes_on(
    summary: Summary, model: Model, examples: dict[str, str], written: bool
) -> Iterator[str]:
    """`examples` has, for an input with unknown categories, the first of them and its row.

    `written` is whether the answers went into a table.
    """

    def rows(count: int) -> str:
        return f"{count:,} of {counted(summary.rows, 'row')}"

    for variable in model.inputs:
        name, stand_in = quoted(variable.name), _stand_in(variable)
        if (count := summary.clamped[variable.name]) and variable.range:
            limits = "..".join(f"{end:.15g}" for end in variable.range)
            yield f"{name} is out of range in {rows(count)}, and was clamped to {limits}"
        if count := summary.missing[variable.name]:
            yield f"{name} is missing in {rows(count)}{stand_in}"
        if count := summary.unknown[variable.name]:
            yield (
                f"{name} has an unknown category in {rows(count)}, such as "
                f"{examples[variable.name]}; that counts as missing{stand_in}. "
                f"The model knows {listed(variable.categories)}"
            )
    for output in model.outputs:
        name = quoted(output.name)
        if count := summary.unfired[output.name]:
            kept = ", so it kept its previous value" if output.keeps_previous else _stand_in(output)
            yield f"no rule fired for {name} in {rows(count)}{kept}"
        if count := summary.unanswered[output.name]:
            yield f"{name} has no answer in {rows(count)}{', and is left empty' * written}"


def _stand_in(variable: Variable) -> str:
    if (default := variable.default) is None:
        return ""
    return f", so its default {default if isinstance(default, str) else f'{default:.15g}'} stood in"

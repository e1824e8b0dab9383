"""`NAME=VALUE` arguments in, a row for `predict` out."""

import os
from collections.abc import Collection, Sequence

import click

from fuzzcompile.diagnostics import did_you_mean, listed, printable, quoted
from fuzzcompile.model import Input
from fuzzcompile.model.values import Value


def names_a_table(arguments: Sequence[str]) -> bool:
    """A file that exists is a table even with an equals sign, as in `year=2024/rows.csv`."""
    return len(arguments) == 1 and ("=" not in arguments[0] or os.path.exists(arguments[0]))


def row_from(assignments: Sequence[str], inputs: Sequence[Input]) -> list[Value]:
    """Raises a usage error that names every mistake."""
    variables = {variable.name: variable for variable in inputs}
    values: dict[str, Value] = {}
    mistakes = []
    for assignment in assignments:
        try:
            name, text = _split(assignment, variables)
            if name in values:
                raise ValueError(f"{quoted(name)} is given twice")
            values[name] = _value(variables[name], text)
        except ValueError as mistake:
            mistakes.append(str(mistake))
    absent = [v.name for v in inputs if v.name not in values and v.default is None]
    if absent and not mistakes:
        mistakes.append(f"there is no value for {listed(absent)}; give each input as NAME=VALUE")
    if mistakes:
        raise click.UsageError("\n       ".join(map(printable, mistakes)))
    return [values.get(name) for name in variables]


def _split(assignment: str, names: Collection[str]) -> tuple[str, str]:
    # A name may itself hold an equals sign.
    if fitting := [name for name in names if assignment.startswith(f"{name}=")]:
        name = max(fitting, key=len)
        return name, assignment[len(name) + 1 :]
    name, equals, text = assignment.partition("=")
    if not equals or not (name := name.strip()):
        if os.path.isfile(assignment):
            raise ValueError(f"the table {quoted(assignment)} must come alone after the model")
        raise ValueError(f"{quoted(assignment)} is not NAME=VALUE; the inputs are {listed(names)}")
    if name not in names:
        raise ValueError(f"the model has no input {quoted(name)}; {_hint(name, names)}")
    return name, text


def _value(variable: Input, text: str) -> Value:
    if text in variable.categories:
        return text
    if not (text := text.strip()):
        return None
    if text in variable.categories:
        return text
    name = quoted(variable.name)
    if variable.categories:
        hint = _hint(text, variable.categories)
        raise ValueError(f"{name} has no category {quoted(text)}; {hint}")
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{name} needs a number such as 2.5, not {quoted(text)}") from None


def _hint(word: str, known: Collection[str]) -> str:
    return did_you_mean(word, known) or f"it has {listed(known)}"

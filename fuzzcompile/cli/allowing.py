"""`--allow CODE`, which silences a kind of warning in files that cannot say so themselves."""

from collections.abc import Iterable
from dataclasses import replace

import click

from fuzzcompile.diagnostics import Diagnostic
from fuzzcompile.model import Allowance, Model
from fuzzcompile.model.allowances import CODES, by_option

allow_option = click.option(
    "--allow",
    metavar="CODE",
    multiple=True,
    type=click.Choice(list(CODES), case_sensitive=False),
    help="Silence the warnings with this code. May be repeated.",
)


def allowing(model: Model, codes: Iterable[str]) -> Model:
    return replace(model, allowed=(*model.allowed, *map(Allowance, codes)))


def advised_for(path: str, warnings: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each with a way to silence it that is open to this file."""
    from fuzzcompile.formats import format_of

    if format_of(path) == "fuzz":
        return list(warnings)
    return [replace(w, help=by_option(w.help, w.code)) if w.help else w for w in warnings]

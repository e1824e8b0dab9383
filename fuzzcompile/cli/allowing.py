"""`--allow CODE`, which silences a kind of warning in files that cannot say so themselves."""

from collections.abc import Iterable
from dataclasses import replace

import click

from fuzzcompile.model import Allowance, Model
from fuzzcompile.model.allowances import CODES

allow_option = click.option(
    "--allow",
    metavar="CODE",
    multiple=True,
    type=click.Choice(list(CODES), case_sensitive=False),
    help="Silence the warnings with this code. May be repeated.",
)


def allowing(model: Model, codes: Iterable[str]) -> Model:
    return replace(model, allowed=(*model.allowed, *map(Allowance, codes)))

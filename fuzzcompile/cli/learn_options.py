"""The parameters of `fuzzcompile learn`. Most are fields of `learning.options.Options`."""

import re
from typing import Any

import click

from fuzzcompile.cli import options
from fuzzcompile.diagnostics import printable, quoted
from fuzzcompile.learning.options import CHOICES

_FLAGS = {"start": "--from", "ranges": "--range", "parts": "--only", "tune": "--no-tune"}
_RANGE = re.compile(r"(.+)=(.+?)\.\.(.+)")


def flag(name: str) -> str:
    return _FLAGS.get(name, options.flag_of(name))


def parameters() -> list[click.Parameter]:
    columns = {"metavar": "COLUMN", "multiple": True}
    return [
        click.Argument(["table"], type=options.PATH),
        _option("predict", "The column to predict.", metavar="COLUMN", required=True),
        click.Option(
            ["-o", "--output"],
            metavar="MODEL",
            type=options.PATH,
            help="Where to write.  [default: standard output]",
        ),
        _option("method", "How to learn.", default="auto", show_default=True),
        _option("start", "Tune this model instead.", metavar="MODEL", type=options.PATH),
        _option("rules", "The most rules, or the number of clusters.", metavar="K", type=int),
        _option("task", "What the column to predict holds.", default="auto", show_default=True),
        _option("ignore", "A column that is no input; repeatable.", **columns),
        _option("keep", "An input that looks like an identifier or a copy; repeatable.", **columns),
        _option("seed", "Same seed, same file.", metavar="N", default=0, show_default=True),
        _option("folds", "Rounds of scoring; 1 holds out a fifth.", metavar="N", type=int),
        _option(
            "labels", "Grid methods: terms for each input.  [default: 3]", metavar="N", type=int
        ),
        _option(
            "ranges",
            "Grid methods: a column's range; repeatable.",
            metavar="COLUMN=LOW..HIGH",
            multiple=True,
            callback=_ranges,
        ),
        _option("tune", "Grid methods: leave the terms untuned.", is_flag=True, callback=_negated),
        _option("trace", "Grid methods: show how the rules were chosen.", is_flag=True),
        _option("constraints", "Grid methods and --from: how freely terms may move."),
        _option("parts", "--from: what may move; repeatable.  [default: all]", multiple=True),
        _option(
            "order", "cluster: constant or linear rules.  [default: 1]", metavar="0|1", type=int
        ),
        _option("clustering", "cluster: the algorithm.  [default: fcm]"),
        _option("shape", "cluster: the terms' shape.  [default: gaussian]"),
        _option("least_squares", "cluster: fit the rules together or apart.  [default: global]"),
        _option(
            "select_features",
            "cluster: use only the inputs that help.",
            is_flag=True,
            callback=lambda _context, _option, given: given or None,
        ),
        _option("encoding", "The table's text encoding.  [default: detected]", metavar="NAME"),
    ]


def _option(name: str, help: str, **settings: Any) -> click.Option:
    if name in CHOICES:
        settings["type"] = click.Choice(CHOICES[name], case_sensitive=False)
    return click.Option([flag(name), name], help=help, **settings)


def _negated(_context: click.Context, _option: click.Parameter, given: bool) -> bool | None:
    return False if given else None


def _ranges(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, tuple[float, float]]:
    ranges = {}
    for text in texts:
        match = _RANGE.fullmatch(text)
        try:
            name, low, high = match.groups() if match else ()
            ranges[name.strip()] = float(low), float(high)
        except ValueError:
            raise click.BadParameter(
                printable(f"{quoted(text)} is not like `age=0..100`")
            ) from None
    return ranges

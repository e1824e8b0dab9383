"""`fuzzcompile check`: models in; their faults, and the verdicts on their claims, out."""

from __future__ import annotations

import json
import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from fuzzcompile.cli import common, options
from fuzzcompile.cli.allowing import advised_for, allow_option, allowing
from fuzzcompile.diagnostics import (
    Diagnostic,
    FuzzError,
    Source,
    counted,
    in_order,
    printable,
    render_all,
)
from fuzzcompile.limits import PROOF_SECONDS

if TYPE_CHECKING:
    from fuzzcompile.analyse import Examination
    from fuzzcompile.model import Model, Span

_SCHEMA = 1
_COLOURS = {"proved": "green", "refuted": "red", "undecided": "yellow"}


@dataclass(frozen=True, slots=True)
class _Checked:
    path: str
    found: Examination
    source: Source | None
    model: Model | None = None  # None if the file does not load

    def count(self, severity: str) -> int:
        return sum(each.severity == severity for each in self.found.diagnostics)

    def passes(self, strict: bool) -> bool:
        return not (self.count("error") or (strict and self.count("warning")))


def _a_duration(context: click.Context, option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds) or seconds <= 0:
        raise click.BadParameter("it must be above 0")
    return seconds


@click.command("check")
@options.models_argument
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="JSON is for editors and CI.",
)
@click.option(
    "--seconds",
    metavar="S",
    type=float,
    default=PROOF_SECONDS,
    show_default=True,
    callback=_a_duration,
    help="The time allowed for coverage, and for each `require` line.",
)
@allow_option
@options.encoding_option
@options.reading_options
def command(
    paths: tuple[str, ...],
    strict: bool,
    style: str,
    seconds: float,
    allow: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Report mistakes and gaps, run `expect` lines, and prove `require` lines."""
    files = []
    for path in paths:
        files.append(_checked(path, encoding, seconds, allow))
        if style == "text":
            _show(files[-1])
    passed = all(file.passes(strict) for file in files)
    if style == "json":
        entries = [_file_entry(file, strict) for file in files]
        click.echo(json.dumps({"version": _SCHEMA, "ok": passed, "files": entries}, indent=2))
    sys.exit(0 if passed else common.FAULT)


def _checked(path: str, encoding: str | None, seconds: float, allow: tuple[str, ...]) -> _Checked:
    from fuzzcompile.analyse import Examination, examine

    try:
        loaded = common.read_quietly(path, encoding)
    except FuzzError as error:
        return _Checked(path, Examination(error.diagnostics), error.source)
    found = examine(allowing(loaded.model, allow), seconds)
    every = tuple(in_order([*loaded.warnings, *advised_for(path, found.diagnostics)]))
    return _Checked(
        path, Examination(every, found.verdicts, found.gaps), loaded.source, loaded.model
    )


def _show(file: _Checked) -> None:
    if file.found.diagnostics:
        common.tell(render_all(file.found.diagnostics, file.source) + "\n")
    if file.model is None:
        return
    errors, warnings = file.count("error"), file.count("warning")
    summary = counted(errors, "error") if errors else "no errors"
    if warnings:
        summary += f", {counted(warnings, 'warning')}"
    if not errors:
        count = len(file.model.expectations)
        tests = {0: "no `expect` lines", 1: "1 `expect` line holds"}
        summary += f"; {tests.get(count, f'{count} `expect` lines hold')}"
    click.echo(f"{printable(file.path)}: {summary}")
    for verdict in file.found.verdicts:
        outcome = click.style(f"{verdict.outcome:<10}", fg=_COLOURS[verdict.outcome])
        click.echo(f"  {outcome} {printable(verdict.claim)}")
        for line in filter(None, verdict.detail.split("; ")):
            click.echo(f"{'':<13}{printable(line)}")


def _file_entry(file: _Checked, strict: bool) -> dict[str, object]:
    from fuzzcompile.formats.dsl import rule_text

    verdicts = [
        {
            "kind": verdict.kind,
            "claim": verdict.claim,
            "outcome": verdict.outcome,
            "detail": verdict.detail,
            "witnesses": [dict(point) for point in verdict.witnesses],
            "span": _span_entry(verdict.span),
        }
        for verdict in file.found.verdicts
    ]
    gaps = [
        {
            "output": gap.output,
            "text": str(gap),
            "witness": dict(gap.witness),
            "remedy": rule_text(gap.remedy) if gap.remedy else None,
        }
        for gap in file.found.gaps
    ]
    return {
        "path": file.path,
        "ok": file.passes(strict),
        "diagnostics": [_diagnostic_entry(each) for each in file.found.diagnostics],
        "verdicts": verdicts,
        "gaps": gaps,
    }


def _diagnostic_entry(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code or None,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "span": _span_entry(diagnostic.span),
        "related": [{"span": _span_entry(at), "message": text} for at, text in diagnostic.related],
    }


def _span_entry(span: Span | None) -> dict[str, int] | None:
    return {"line": span.line, "column": span.column, "length": span.length} if span else None

"""A model in; what is wrong with it, and what is proved of it, out.

Each analysis is imported where it is used, since `build` needs only coverage.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fuzzcompile.analyse.verdicts import Verdict
from fuzzcompile.diagnostics import Diagnostic, FuzzError, in_order
from fuzzcompile.limits import PROOF_SECONDS
from fuzzcompile.model import Model
from fuzzcompile.model.allowances import how_to_allow, is_silenced
from fuzzcompile.model.nodes import Requirement

if TYPE_CHECKING:
    from fuzzcompile.analyse.coverage import Gap


@dataclass(frozen=True, slots=True)
class Examination:
    """Silencing takes away diagnostics alone. An invalid model has no verdicts."""

    diagnostics: tuple[Diagnostic, ...]
    verdicts: tuple[Verdict, ...] = ()  # the coverage of each output, then each `require` line
    gaps: tuple[Gap, ...] = ()


def check(model: Model, seconds: float = PROOF_SECONDS, strict: bool = False) -> list[Diagnostic]:
    """What makes the `check` command fail: errors and, if `strict`, warnings. Empty if sound."""
    found = examine(model, seconds).diagnostics
    return [each for each in found if strict or each.severity == "error"]


def examine(model: Model, seconds: float = PROOF_SECONDS) -> Examination:
    """Coverage may take `seconds` of processor time, and so may each `require` line."""
    from fuzzcompile.analyse.coverage import coverage
    from fuzzcompile.analyse.lints import lints
    from fuzzcompile.model.validate import validate

    if mistakes := validate(model):
        return Examination(tuple(in_order(mistakes)))
    outputs = coverage(model, seconds)
    verdicts = [each.verdict for each in outputs]
    found = [warning for each in outputs for warning in each.warnings(model)]
    found += [*_failed_tests(model), *lints(model)]
    for requirement in model.requirements:
        from fuzzcompile.analyse.requirements import decide

        verdicts.append(decide(model, requirement, seconds))
        found += _complaints(model, requirement, verdicts[-1])
    gaps = tuple(gap for each in outputs for gap in each.gaps)
    return Examination(tuple(in_order(found)), tuple(verdicts), gaps)


def _failed_tests(model: Model) -> list[Diagnostic]:
    if not model.expectations:
        return []
    from fuzzcompile.analyse.expectations import unmet_expectations
    from fuzzcompile.codegen.driver import compile

    try:
        return list(unmet_expectations(model, compile(model, "python")))
    except FuzzError as error:
        return list(error.diagnostics)


def _complaints(model: Model, requirement: Requirement, verdict: Verdict) -> list[Diagnostic]:
    if verdict.outcome == "refuted":
        return [Diagnostic(f"this requirement is refuted: {verdict.detail}", requirement.span)]
    if verdict.outcome == "proved" or is_silenced("undecided", requirement, model):
        return []
    message = f"this requirement is undecided: {verdict.detail}"
    help = f"widen its tolerance or raise `--seconds`; {how_to_allow('undecided', 'the line')}"
    return [Diagnostic(message, requirement.span, help, "warning", code="undecided")]

"""A valid model in; for each output, whether its rules give an answer for every input, out.

`firing` says where a rule surely fires, from the supports and cores of the terms, and `search`
looks for a cell outside all that. With none, coverage is proved. Otherwise `survey` runs the model
in the cell, and widens a confirmed gap as far as it goes. Where supports cannot tell, `narrowing`
tries interval bounds.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from fuzzcompile.analyse.coverage.clock import Clock, OutOfTimeError
from fuzzcompile.analyse.coverage.gaps import Gap
from fuzzcompile.analyse.coverage.running import needed_for, trial
from fuzzcompile.analyse.coverage.space import is_unclamped
from fuzzcompile.analyse.coverage.survey import Survey
from fuzzcompile.analyse.verdicts import Verdict
from fuzzcompile.diagnostics import Diagnostic, quoted
from fuzzcompile.formats.dsl import name_text, number_text, rule_text
from fuzzcompile.model import Model, Output
from fuzzcompile.model.allowances import how_to_allow, is_silenced
from fuzzcompile.model.dependencies import evaluation_order

__all__ = ["Coverage", "Gap", "coverage", "gap_warnings"]

MOST_GAPS = 3


@dataclass(frozen=True, slots=True)
class Coverage:
    """What is known of one output, over the inputs' ranges."""

    output: Output
    gaps: tuple[Gap, ...] = ()
    more: bool = False  # whether other gaps were found besides
    doubt: str = ""  # why there is no proof, although no gap was found
    beyond: Gap | None = None  # one that needs an unclamped input outside its range

    @property
    def has_default(self) -> bool:
        default = self.output.default
        return isinstance(default, str) or (default is not None and not math.isnan(default))

    @property
    def verdict(self) -> Verdict:
        claim = f"some rule gives {name_text(self.output.name)} an answer for every input in range"
        span = self.output.span
        if self.gaps:
            witnesses = tuple(gap.witness for gap in self.gaps)
            return Verdict("coverage", claim, "refuted", self._failure(), witnesses, span)
        if self.doubt:
            return Verdict("coverage", claim, "undecided", self.doubt, span=span)
        detail = f"out of range, inputs are not clamped and {self.beyond}" if self.beyond else ""
        return Verdict("coverage", claim, "proved", detail, span=span)

    def _failure(self) -> str:
        parts = [str(gap) for gap in self.gaps] + ["there are more gaps"] * self.more
        if self.has_default and self.gaps[0].cause != "upstream":
            default = self.output.default
            shown = name_text(default) if isinstance(default, str) else number_text(default or 0)
            parts.append(f"the default, {shown}, applies")
        return "; ".join(parts)

    def warnings(self, model: Model) -> list[Diagnostic]:
        """An output with a default gets none: its author has said what a gap means."""
        if self.has_default:
            return []
        found = [self._warning(gap) for gap in self.gaps if gap.cause != "upstream"]
        if self.doubt:
            message = f"{quoted(self.output.name)} may have a gap: {self.doubt}"
            help = f"give it a `default`; {how_to_allow('undecided', 'the output')}"
            found.append(Diagnostic(message, self.output.span, help, "warning", code="undecided"))
        return [each for each in found if not is_silenced(each.code, self.output, model)]

    def _warning(self, gap: Gap) -> Diagnostic:
        help = "give the output a `default`"
        if gap.remedy:
            help = f"add a rule such as `{rule_text(gap.remedy)}`, or {help}"
        if gap is self.gaps[-1]:
            help += f"; {how_to_allow('gap', 'the output')}"
        others = " (and it has more gaps)" if self.more and gap is self.gaps[-1] else ""
        message = f"{quoted(self.output.name)} has a gap: {gap}{others}"
        return Diagnostic(message, self.output.span, help, "warning", code="gap")


def coverage(model: Model, seconds: float, brief: bool = False) -> list[Coverage]:
    """One for each output, in their order. `brief` stops at an output's first gap."""
    clock, found = Clock(seconds), dict[str, Coverage]()
    for done, output in enumerate(evaluation_order(model)):
        share = Clock(clock.left / (len(model.outputs) - done))
        own = _own(model, output, share, brief)
        found[output.name] = own if own.gaps else _with_upstream(model, own, found)
    return [found[output.name] for output in model.outputs]


def gap_warnings(model: Model, seconds: float) -> list[Diagnostic]:
    """The first gap of each output that has no default, as far as one is found in time."""
    every = (each for found in coverage(model, seconds, True) for each in found.warnings(model))
    return [warning for warning in every if warning.code == "gap"]


def _own(model: Model, output: Output, clock: Clock, brief: bool) -> Coverage:
    survey, gaps, doubt = Survey(model, output, clock), list[Gap](), ""
    try:
        for gap in islice(survey.gaps(), 1 if brief else MOST_GAPS + 1):
            gaps.append(gap)  # noqa: PERF402 (those found before time runs out are kept)
    except OutOfTimeError:
        doubt = "time ran out before a gap or a proof was found"
    if gaps:
        return Coverage(output, tuple(gaps[:MOST_GAPS]), len(gaps) > MOST_GAPS)
    if survey.doubtful:
        doubt = "no gap was found, but neither supports nor bounds rule one out"
    if not (doubt or brief) and any(map(is_unclamped, model.inputs)):
        with suppress(OutOfTimeError):
            wider = Survey(model, output, Clock(clock.left / 4), beyond_ranges=True)
            return Coverage(output, beyond=next(wider.gaps(), None))
    return Coverage(output, doubt=doubt)


def _with_upstream(model: Model, own: Coverage, found: dict[str, Coverage]) -> Coverage:
    """An output has no answer, and no default, where one whose value it reads has none."""
    output = own.output
    if not any(each.gaps or each.doubt for each in found.values()):
        return own
    needed = needed_for(model, output)
    sources = [found[o.name] for o in needed.outputs if o is not output]
    for source in (each for each in sources if not each.has_default):
        for gap in source.gaps:
            if trial(needed, output, gap.witness).cause == "upstream":
                return Coverage(output, (Gap(output.name, gap.region, gap.witness, "upstream"),))
        if source.doubt:
            own = Coverage(
                output, doubt=f"it reads {quoted(source.output.name)}, which is undecided"
            )
    return own

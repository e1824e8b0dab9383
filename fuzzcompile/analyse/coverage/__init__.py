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

from fuzzcompile.analyse.coverage.gaps import Gap
from fuzzcompile.analyse.coverage.running import needed_for, trial
from fuzzcompile.analyse.coverage.space import is_unclamped
from fuzzcompile.analyse.coverage.survey import Survey
from fuzzcompile.analyse.verdicts import Verdict
from fuzzcompile.bounding.clock import Clock, OutOfTimeError
from fuzzcompile.diagnostics import Diagnostic, quoted
from fuzzcompile.formats.dsl import name_text, rule_text, value_text
from fuzzcompile.model import Model, Output
from fuzzcompile.model.allowances import how_to_allow, is_silenced
from fuzzcompile.model.dependencies import evaluation_order

__all__ = ["Coverage", "Gap", "coverage", "gap_warnings"]

MOST_GAPS = 3
_SEARCHING = 0.9  # of the time; if that does not do, the rest goes on trying points
_OUT_OF_TIME = "time ran out before a gap or a proof was found"


@dataclass(frozen=True, slots=True)
class Coverage:
    """What is known of one output, over the inputs' ranges."""

    output: Output
    gaps: tuple[Gap, ...] = ()
    more: bool = False  # whether other gaps were found besides
    doubt: str = ""  # why there is no proof, although no gap was found
    beyond: Gap | None = None  # one that needs an unclamped input outside its range

    @property
    def verdict(self) -> Verdict:
        claim = f"some rule gives {name_text(self.output.name)} an answer for every input in range"
        span = self.output.span
        if self.gaps:
            witnesses = tuple(gap.witness for gap in self.gaps)
            return Verdict("coverage", claim, "refuted", self._failure(), witnesses, span)
        if self.doubt:
            return Verdict("coverage", claim, "undecided", self.doubt, span=span)
        detail = f"but with unclamped inputs out of range, {self.beyond}" if self.beyond else ""
        return Verdict("coverage", claim, "proved", detail, span=span)

    def _failure(self) -> str:
        parts = [str(gap) for gap in self.gaps] + ["there are more gaps"] * self.more
        if _has_default(self.output) and self.gaps[0].cause != "upstream":
            parts.append(f"the default, {value_text(self.output.default or 0)}, applies")
        return "; ".join(parts)

    def warnings(self, model: Model) -> list[Diagnostic]:
        """An output with a default gets none: its author has said what a gap means."""
        if _has_default(self.output):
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


def coverage(model: Model, seconds: float) -> list[Coverage]:
    """One for each output, in their order."""
    clock, found = Clock(seconds), dict[str, Coverage]()
    for done, output in enumerate(evaluation_order(model)):
        own = _own(model, output, Clock(clock.left / (len(model.outputs) - done)))
        found[output.name] = own if own.gaps else _with_upstream(model, own, found)
    return [found[output.name] for output in model.outputs]


def gap_warnings(model: Model, seconds: float) -> list[Diagnostic]:
    """The first gap of each output that has no default, where supports show one in time."""
    clock, found = Clock(seconds), list[Diagnostic]()
    with suppress(OutOfTimeError):
        for output in model.outputs:
            clock.tick()
            if not (_has_default(output) or is_silenced("gap", output, model)):
                gaps = islice(Survey(model, output, clock).gaps(by_bounds=False), 1)
                found += Coverage(output, tuple(gaps)).warnings(model)
    return found


def _has_default(output: Output) -> bool:
    default = output.default
    return isinstance(default, str) or (default is not None and not math.isnan(default))


def _own(model: Model, output: Output, clock: Clock) -> Coverage:
    if not clock.left:
        return Coverage(output, doubt=_OUT_OF_TIME)
    survey, gaps = Survey(model, output, Clock(_SEARCHING * clock.left)), list[Gap]()
    try:
        for gap in islice(survey.gaps(), MOST_GAPS + 1):
            gaps.append(gap)  # one by one, to keep those found before time runs out
    except OutOfTimeError:
        if not gaps:
            lucky = survey.gap_by_chance(clock)
            return Coverage(output, (lucky,)) if lucky else Coverage(output, doubt=_OUT_OF_TIME)
    if gaps:
        return Coverage(output, tuple(gaps[:MOST_GAPS]), len(gaps) > MOST_GAPS)
    if not survey.complete:
        return Coverage(output, doubt="no gap was found, but bounds do not rule one out")
    if any(map(is_unclamped, model.inputs)):
        with suppress(OutOfTimeError):
            wider = Survey(model, output, Clock(clock.left / 4), beyond_ranges=True)
            return Coverage(output, beyond=next(wider.gaps(by_bounds=False), None))
    return Coverage(output)


def _with_upstream(model: Model, own: Coverage, found: dict[str, Coverage]) -> Coverage:
    """An output has no answer, and no default, where one whose value it reads has none."""
    output = own.output
    if not any(each.gaps or each.doubt for each in found.values()):
        return own
    needed = needed_for(model, output)
    sources = [found[o.name] for o in needed.outputs if o is not output]
    for source in (each for each in sources if not _has_default(each.output)):
        for gap in source.gaps:
            if trial(needed, output, gap.witness).cause == "upstream":
                return Coverage(output, (Gap(output.name, gap.region, gap.witness, "upstream"),))
        if source.doubt:
            own = Coverage(
                output, doubt=f"it reads {quoted(source.output.name)}, which is undecided"
            )
    return own

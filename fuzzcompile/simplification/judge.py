"""An original model and a tolerance in; out, whether each simpler model may stand in for it.

A model is first tried at standing points. If it passes, it is tried at fresh ones, with a search
for its worst; those at which it fails join the standing points, so later models fail sooner.
"""

from copy import copy, deepcopy
from dataclasses import dataclass

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.measure import Pair, affordable, gaps, span_of
from fuzzcompile.comparison.result import ROUNDING, Comparison
from fuzzcompile.comparison.space import Space
from fuzzcompile.learning.samples import Samples
from fuzzcompile.model import Model
from fuzzcompile.simplification.evidence import Evidence, losses, score_of, target_place

_STANDING_POINTS = 4096
_QUICK = 0.25  # of a full measurement's work
_MOST_WITNESSES = 128
_OVERHEAD = 0.02  # seconds that a trial takes to choose and compare points
_SLOW_ROW, _MOST_SLOWING = 2e-5, 10  # seconds; a smaller model that is far slower is no gain
# A quick search falls a little short of the worst point, which the final one must find tolerable.
_MARGIN = 0.98


@dataclass(frozen=True, slots=True)
class Objection:
    """The points at which a model fails: none if it fails on the whole, as by its score."""

    witnesses: Floats


class Judge:
    """Without a tolerance, it objects only to inputs that are left without a firing rule."""

    def __init__(
        self, original: Model, evidence: Evidence | None, tolerance: float | None, seed: int
    ) -> None:
        self.evidence, self.tolerance, self.seed = evidence, tolerance, seed
        self.samples = evidence.samples if evidence else None
        self.space = Space(original)
        self.original = Answers(original, self.space)
        self._random = np.random.default_rng([seed, 1])
        self._trials_spent = 0.0
        count = _STANDING_POINTS * affordable(2 * self.original.row_seconds, len(original.outputs))
        self._standing = self._probe(self.space.points(int(count), self._random))
        self._rows = self._probe(evidence.rows) if evidence else None
        # Where change matters, and what the original answers there.
        self.focus = self._rows or self._standing
        answers = zip(original.outputs, self._standing.answers, strict=True)
        self.spans = [span_of(output, values) for output, values in answers]

    def fork(self) -> "Judge":
        """A judge that goes on from here, and leaves this one as it is."""
        other = copy(self)
        other._random = deepcopy(self._random)
        return other

    @property
    def spent(self) -> float:
        """About how many seconds have gone into judging."""
        return self.original.spent + self._trials_spent

    def objection(self, model: Model) -> Objection | None:
        answers = Answers(model, self.space)
        bearable = max(_SLOW_ROW, _MOST_SLOWING * self.original.row_seconds)
        too_slow = self.tolerance is not None and answers.row_seconds > bearable
        found = Objection(self.focus.points[:0]) if too_slow else self._tried(answers)
        self._trials_spent += answers.spent + _OVERHEAD
        return found

    def _tried(self, answers: Answers) -> Objection | None:
        if self._rows and (found := self._objection(answers, self._rows, _MARGIN)):
            return found
        if found := self._objection(answers, self._standing, _MARGIN):
            return found
        fresh = self._fresh(answers, int(self._random.integers(2**32)), _QUICK)
        if found := self._objection(answers, fresh, _MARGIN):
            self._standing = self._probe(np.vstack([self._standing.points, found.witnesses]))
        return found

    def confirms(self, answers: Answers) -> bool:
        """At the points of the final measurement, which the search has never seen."""
        probes = filter(None, (self._rows, self._fresh(answers, self.seed, 1.0)))
        return not any(self._objection(answers, probe, 1.0) for probe in probes)

    def tolerates(self, over_range: Comparison) -> bool:
        """The final comparison may know a worse point than any that was sampled."""
        if self.tolerance is None or self._rows:
            return True
        return all(
            change.is_class or change.largest <= max(self.tolerance, ROUNDING) * span
            for change, span in zip(over_range.changes, self.spans, strict=True)
        )

    def losses(self, model: Model) -> Floats:
        assert self.samples
        answers = Answers(model, self.space).at(self.samples.x)
        return losses(answers[target_place(model, self.samples)], self.samples)

    def pair(self, answers: Answers) -> Pair:
        return Pair(self.original, answers, Space(self.original.model, answers.model))

    def _fresh(self, answers: Answers, seed: int, effort: float) -> "Probe":
        return self._probe(np.vstack(self.pair(answers).explored(seed, effort)))

    def _probe(self, points: Floats) -> "Probe":
        answers = self.original.at(points)
        return Probe(points, answers, self.original.unfired(points, answers))

    def _objection(self, answers: Answers, probe: "Probe", margin: float) -> Objection | None:
        values = answers.at(probe.points)
        failed = (answers.unfired(probe.points, values) & ~probe.unfired).any(axis=0)
        tolerable = True
        if self.tolerance is not None and (probe is self._rows or not self._rows):
            scored = target_place(answers.model, self.samples) if self.samples else None
            for place, output in enumerate(answers.model.outputs):
                old, new, limit = probe.answers[place], values[place], self.tolerance * margin
                if self.samples and place == scored:
                    tolerable &= _keeps_score(old, new, self.samples, self.tolerance)
                    continue
                gap = gaps(old, new, bool(output.categories))
                failed |= np.isnan(old) != np.isnan(new)
                if not output.categories:
                    failed |= gap > max(limit, ROUNDING) * self.spans[place]
                elif (known := gap[~np.isnan(gap)]).any():
                    tolerable &= bool(known.mean() <= limit)
        if tolerable and not failed.any():
            return None
        witnesses = probe.points[failed]
        return Objection(witnesses[:: -(1 + len(witnesses) // _MOST_WITNESSES)])


@dataclass(frozen=True, slots=True)
class Probe:
    """Points, and what the original model does at them."""

    points: Floats
    answers: Floats
    unfired: Flags


def _keeps_score(old: Floats, new: Floats, samples: Samples, tolerance: float) -> bool:
    before, after = (score_of(losses(each, samples).mean(), samples) for each in (old, new))
    worsening = before - after if samples.output.categories else after - before
    return worsening <= before * max(tolerance, ROUNDING)

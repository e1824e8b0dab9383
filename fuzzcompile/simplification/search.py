"""A model and a judge in; out, a trail of ever smaller models that the judge accepts.

The search is greedy, and its work is bounded by counts and never by the clock, so it always gives
the same result.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

import numpy as np

from fuzzcompile.learning.regressor.existing import why_not_gaussian
from fuzzcompile.learning.samples import Progress
from fuzzcompile.model import Model
from fuzzcompile.model.validate import validate
from fuzzcompile.simplification import sets
from fuzzcompile.simplification.batches import make_edits
from fuzzcompile.simplification.exact.unused_terms import without_unused_terms
from fuzzcompile.simplification.judge import Judge, Objection
from fuzzcompile.simplification.refit import refit
from fuzzcompile.simplification.report import REFIT, Stage
from fuzzcompile.simplification.rule_edits import Edit
from fuzzcompile.simplification.rules.conditions import idle_conditions
from fuzzcompile.simplification.rules.indifferent import indifferent_groups, without_input
from fuzzcompile.simplification.rules.influence import Influence
from fuzzcompile.simplification.rules.interpolated import without_term
from fuzzcompile.simplification.rules.redundant import redundant_rules
from fuzzcompile.simplification.rules.weak import weak_rules
from fuzzcompile.simplification.size import size_of

MERGE = "merge similar sets"
LONE = "drop conditions on an input with one set"
UNIVERSAL = "drop conditions that nearly always hold"
_INDIFFERENT = "drop conditions that make no difference"

_ROUNDS = 3
_THRESHOLDS = 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3
_LEAST_SIMILARITY = 0.2
_PATIENCE = 8  # merges that fail
_MOST_STEPS = 60  # of one kind, in one round
_MOST_REFIT_ROWS = 10_000


class Search:
    def __init__(self, model: Model, judge: Judge, seconds: float = math.inf) -> None:
        self.judge, self.model, self.trail = judge, model, list[Stage]()
        self._refused: dict[Model, Objection] = {}
        self._deadline = judge.spent + seconds

    @property
    def out_of_time(self) -> bool:
        return self.judge.spent >= self._deadline

    def run(self, similarity: float | None, progress: Progress) -> None:
        """`similarity` is the least at which sets may merge."""
        least = _LEAST_SIMILARITY if similarity is None else similarity
        stages: list[tuple[str, Callable[[str], None]]] = [
            (_INDIFFERENT, self._drop_inputs),
            ("drop rules that their neighbours interpolate", self._interpolate),
            (MERGE, partial(self._merge, least)),
            (LONE, lambda name: self._try_each(name, [sets.drop_lone_sets])),
            (UNIVERSAL, self._drop_universal),
            (
                _INDIFFERENT,
                partial(self._edit, lambda each: indifferent_groups(each.model)),
            ),
            ("drop weak rules", partial(self._edit, weak_rules)),
            ("drop rules that others cover (pivoted QR)", partial(self._edit, redundant_rules)),
            (_INDIFFERENT, partial(self._edit, idle_conditions)),
        ]
        for turn in range(_ROUNDS):
            before = self.model
            for done, (name, stage) in enumerate(stages):
                progress(name, (turn + done / len(stages)) / _ROUNDS)
                stage(name)
                if self.out_of_time:
                    return
            if self.model is before:
                return
            if not self._refits_quickly(self.model):
                self.refit()

    def attempt(self, name: str, model: Model, *, refitting: bool = True) -> Objection | None:
        """Goes on from this model, unless the judge objects."""
        if model in self._refused:
            return self._refused[model]
        if self.out_of_time or not model.rules or validate(model):
            return Objection(self.judge.focus.points[:0])
        trimmed = without_unused_terms(model)
        fitted = self._fitted(trimmed) if refitting and self._refits_quickly(trimmed) else trimmed
        if objection := self.judge.objection(fitted):
            self._refused[model] = objection
            return objection
        self.model = fitted
        self.trail.append(Stage(name if fitted is trimmed else f"{name}, and refit", fitted))
        return None

    def refit(self) -> None:
        if self.judge.samples:
            fitted = self._fitted(self.model)
            if self.judge.losses(fitted).mean() < self.judge.losses(self.model).mean():
                self.attempt(REFIT, fitted, refitting=False)

    def _refits_quickly(self, model: Model) -> bool:
        return bool(self.judge.samples) and not why_not_gaussian(model)

    def _fitted(self, model: Model) -> Model:
        samples, seed = self.judge.samples, self.judge.seed
        assert samples
        rows = np.random.default_rng(seed).permutation(len(samples))[:_MOST_REFIT_ROWS]
        return refit(model, samples.take(np.sort(rows)), seed=seed)

    def _try_each(self, name: str, passes: Iterable[Callable[[Model], Model]]) -> None:
        for step in islice(passes, _MOST_STEPS):
            if self.out_of_time:
                return
            if size_of(smaller := step(self.model)) != size_of(self.model):
                self.attempt(name, smaller)

    def _drop_inputs(self, name: str) -> None:
        self._try_each(name, (partial(without_input, name=v.name) for v in self.model.inputs))

    def _interpolate(self, name: str) -> None:
        terms = [(v.name, term.name) for v in self.model.inputs for term in v.terms]
        steps = (
            partial(without_term, name=variable, term=term)
            for variable, term in terms
            if without_term(self.model, variable, term) is not self.model
        )
        self._try_each(name, steps)

    def _drop_universal(self, name: str) -> None:
        steps = (partial(sets.drop_universal_sets, threshold=t) for t in _THRESHOLDS[:4])
        self._try_each(name, steps)

    def _merge(self, least: float, name: str) -> None:
        """Whole groups while that passes, and then pair by pair."""
        for threshold in (each for each in _THRESHOLDS if each >= least):
            merged = sets.merge_similar(self.model, threshold, incomplete=True)
            if merged != self.model and self.attempt(name, merged):
                break
        passed_over = 0
        for _ in range(_MOST_STEPS):
            merges = islice(sets.single_merges(self.model, least), passed_over, None)
            if passed_over == _PATIENCE or self.out_of_time or not (single := next(merges, None)):
                return
            passed_over += bool(self.attempt(name, single))

    def _edit(self, offer: Callable[[Influence], list[Edit]], name: str) -> None:
        focus = self.judge.focus
        answers = focus.answers / np.array(self.judge.spans)[:, None]
        influence = Influence(self.model, focus.points, answers)
        make_edits(influence, offer(influence), partial(self.attempt, name))


def merge_at(search: Search, threshold: float, *, incomplete: bool) -> list[str]:
    """GRABS and the passes that follow from it. Gives the names of those that were refused."""
    passes: dict[str, Callable[[Model], Model]] = {
        MERGE: partial(sets.merge_similar, threshold=threshold, incomplete=incomplete),
        LONE: sets.drop_lone_sets,
        UNIVERSAL: partial(sets.drop_universal_sets, threshold=max(threshold, 0.9)),
    }
    refused = []
    for name, step in passes.items() if search.model.rules else ():
        smaller = step(search.model)
        if smaller != search.model and search.attempt(name, smaller, refitting=False):
            refused.append(name)
    if search.trail:
        search.refit()
    return refused

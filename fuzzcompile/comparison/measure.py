"""Two models in; out, how far their answers differ, over some rows or the whole input range.

Over the range, the models are tried at corners, breakpoints, rules' peaks and evenly spread points,
and a local search then climbs from the worst of those. That only measures. Branch and bound then
proves a limit where it can, and any worse point that it meets counts as measured.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.bounding.domain import finite_range, recoded
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.proof import largest_gap
from fuzzcompile.comparison.result import ROUNDING, Change, Comparison, Example
from fuzzcompile.comparison.rows import rows_of, table_for
from fuzzcompile.comparison.space import Space, require_same_kind
from fuzzcompile.diagnostics import listed, quoted, refusal
from fuzzcompile.model import Model, Output
from fuzzcompile.model.accuracy import digits_of
from fuzzcompile.model.validate import require_valid
from fuzzcompile.model.values import Value

_POINTS = 16_384
_CLIMBERS, _TRIES = 48, 16
_ROUNDS = 24
_SECONDS, _LEAST_EFFORT = 4.0, 1 / 32  # models that are slow to run get fewer points and rounds
_EXAMPLES = 3
_APART = 0.1  # examples differ by this share of some input's range


def measure(
    a: Model, b: Model, *, rows: Any = None, seed: int = 0, proof_seconds: float = 0.0
) -> Comparison:
    """`rows` is a table file, data frame or dict of columns. Variables are matched by name."""
    require_valid(a)
    require_valid(b)
    space = Space(a, b)
    pair = Pair(Answers(a, space), Answers(b, space), space)
    if rows is None:
        notes = (*space.notes(), *_lone_inputs(a, b), *_other_defaults(a, b))
        return pair.over_range(seed, proof_seconds, notes)
    points, on_rows = rows_of(space, table_for(space, rows))
    return pair.compared(points, notes=tuple(on_rows))


@dataclass(frozen=True, slots=True)
class _Match:
    """An output of both models: its place in each, and the classes that either knows."""

    first: int
    second: int
    classes: tuple[str, ...]


class Pair:
    """Two compiled models, with their outputs matched."""

    def __init__(self, a: Answers, b: Answers, space: Space) -> None:
        self.a, self.b, self.space = a, b, space
        self._matches = list(_matches(a.model, b.model))
        climbs = sum(not match.classes for match in self._matches)
        self._effort = affordable(a.row_seconds + b.row_seconds, climbs)

    def over_range(
        self, seed: int, proof_seconds: float, notes: tuple[str, ...] = ()
    ) -> Comparison:
        points, worst = self.explored(seed)
        if self._effort < 1:
            notes += ("the models are slow to run, so change was measured at fewer points",)
        found = self.compared(points, worst, notes)
        numbers = [at for at, match in enumerate(self._matches) if not match.classes]
        if not (proof_seconds and numbers):
            return found
        proofs = {
            at: largest_gap(
                (
                    (self.a, self.a.model.outputs[self._matches[at].first].name),
                    (self.b, self.b.model.outputs[self._matches[at].second].name),
                ),
                self.space,
                worst,
                found.changes[at].span,
                proof_seconds / len(numbers),
            )
            for at in numbers
        }
        if worse := [p.point for at, p in proofs.items() if p.attained > found.changes[at].largest]:
            found = self.compared(points, np.vstack([worst, *worse]), notes)
        changes = (
            change.with_proof(proofs[at].bound) if at in proofs else change
            for at, change in enumerate(found.changes)
        )
        return replace(found, changes=tuple(changes))

    def explored(self, seed: int, effort: float = 1.0) -> tuple[Floats, Floats]:
        """Points across the range, and those that a search for the largest change ends at."""
        random, effort = np.random.default_rng(seed), effort * self._effort
        points = self.space.points(int(_POINTS * effort), random)
        reaches = np.geomspace(0.2, 1e-5 ** (effort**0.5), int(_ROUNDS * effort))
        climbs = [
            self._climbed(points, gaps(first, second, False), match, reaches, random)
            for match, (first, second) in zip(self._matches, self._answers(points), strict=True)
            if not match.classes
        ]
        return points, np.vstack([points[:0], *climbs])

    def compared(
        self, points: Floats, worst: Floats | None = None, notes: tuple[str, ...] = ()
    ) -> Comparison:
        """Without `worst`, the points are rows. It counts towards the largest change alone."""
        every = points if worst is None else np.vstack([points, worst])
        changes = tuple(
            self._change(match, every, len(points), first, second)
            for match, (first, second) in zip(self._matches, self._answers(every), strict=True)
        )
        return Comparison(changes, len(points), worst is None, (*self._notes(), *notes))

    def _answers(self, points: Floats) -> list[tuple[Floats, Floats]]:
        a, b, outputs = self.a.at(points), self.b.at(points), self.b.model.outputs
        return [
            (a[m.first], recoded(b[m.second], outputs[m.second].categories, m.classes))
            for m in self._matches
        ]

    def _climbed(
        self,
        points: Floats,
        heights: Floats,
        match: _Match,
        reaches: Floats,
        random: np.random.Generator,
    ) -> Floats:
        heights = np.nan_to_num(heights)
        best = np.argsort(-heights, kind="stable")[: 8 * _CLIMBERS]
        # Not only the highest, which tend to stand on one hill.
        best = np.append(best[: _CLIMBERS // 2], best[_CLIMBERS // 2 :: 15])
        points, heights, climbers = points[best], heights[best], np.arange(len(best))
        for reach in reaches if heights.any() else ():
            tried = self.space.near(np.repeat(points, _TRIES, axis=0), reach, random)
            found = gaps(*self._answers(tried)[self._matches.index(match)], is_class=False)
            found = np.nan_to_num(found)
            winners = climbers * _TRIES + found.reshape(-1, _TRIES).argmax(axis=1)
            higher = found[winners] > heights
            points[higher], heights[higher] = tried[winners[higher]], found[winners[higher]]
        return points

    def _change(self, match: _Match, points: Floats, even: int, a: Floats, b: Floats) -> Change:
        output, is_class = self.a.model.outputs[match.first], bool(match.classes)
        gap, span = gaps(a, b, is_class), span_of(output, a[:even])
        known = gap[:even][~np.isnan(gap[:even])]
        typical = float(known.mean()) if len(known) else 0.0
        gap = np.nan_to_num(gap, posinf=np.inf)
        only_a, only_b = np.isnan(b) & ~np.isnan(a), np.isnan(a) & ~np.isnan(b)
        places = [
            *self._distinct(points, np.where(gap > ROUNDING * span, gap, 0.0)),
            *np.flatnonzero(only_a)[:1],
            *np.flatnonzero(only_b)[:1],
        ]
        digits = max(digits_of(output, 6), *[digits_of(each, 6) for each in self.a.model.inputs])
        examples = tuple(
            Example(
                self.space.named(points[at]), _value(a[at], match), _value(b[at], match), digits
            )
            for at in places
        )
        largest = typical if is_class else float(gap.max())
        shares = float(only_a[:even].mean()), float(only_b[:even].mean())
        ranged = is_class or bool(finite_range(output))
        return Change(
            output.name, is_class, largest, typical, span, *shares, examples, has_range=ranged
        )

    def _distinct(self, points: Floats, gap: Floats) -> Iterator[int]:
        apart = np.where(self.space.is_category, 0.0, _APART * (self.space.high - self.space.low))
        for _ in range(_EXAMPLES):
            if not gap.any():
                return
            yield (worst := int(gap.argmax()))
            near = np.isclose(points, points[worst], rtol=0, atol=apart, equal_nan=True).all(axis=1)
            gap = np.where(near, 0.0, gap)

    def _notes(self) -> Iterator[str]:
        a, b = self.a.model, self.b.model
        for model, which, compared in (
            (a, "first", {match.first for match in self._matches}),
            (b, "second", {match.second for match in self._matches}),
        ):
            if alone := [o.name for at, o in enumerate(model.outputs) if at not in compared]:
                yield f"only the {which} model gives {listed(alone)}, so that is not compared"
        for match in self._matches:
            first, second = a.outputs[match.first].name, b.outputs[match.second].name
            if first != second:
                yield f"{quoted(first)} is compared with {quoted(second)}"


def affordable(row_seconds: float, climbs: int) -> float:
    """The share of a full measurement that there is time for."""
    seconds = row_seconds * (_POINTS + climbs * _ROUNDS * _CLIMBERS * _TRIES)
    return max(_SECONDS / max(seconds, _SECONDS), _LEAST_EFFORT)


def _lone_inputs(a: Model, b: Model) -> Iterator[str]:
    """Where each model has inputs of its own, they may be the same ones under other names."""
    first, second = (
        [v.name for v in one.inputs if v.name not in other.variables]
        for one, other in ((a, b), (b, a))
    )
    if first and second:
        yield (
            f"only the first model reads {listed(first)} and only the second {listed(second)},"
            " so these were varied apart; give inputs that are the same the same name"
        )


def _other_defaults(a: Model, b: Model) -> Iterator[str]:
    theirs = {variable.name: variable.default for variable in b.inputs}
    if changed := [v.name for v in a.inputs if theirs.get(v.name, v.default) != v.default]:
        yield (
            f"answers may also differ where {listed(changed, 'or')} is missing, as the default"
            " differs; the input range has no missing values"
        )


def gaps(a: Floats, b: Floats, is_class: bool) -> Floats:
    """The distance between answers, 1 between classes, and NaN unless both models answer."""
    with np.errstate(invalid="ignore"):
        distance = np.where(a == b, 0.0, np.abs(a - b))
    return np.sign(distance) if is_class else distance


def span_of(output: Output, answers: Floats) -> float:
    """The width of an output's range or, if it declares none, of its answers."""
    if output.categories:
        return 1.0
    values = np.array(finite_range(output) or answers[np.isfinite(answers)])
    return float(np.ptp(values) or np.abs(values).max() or 1.0) if len(values) else 1.0


def _matches(a: Model, b: Model) -> Iterator[_Match]:
    theirs = {output.name: place for place, output in enumerate(b.outputs)}
    places = [(at, theirs[o.name]) for at, o in enumerate(a.outputs) if o.name in theirs]
    if len(a.outputs) == len(b.outputs) == 1:
        places = [(0, 0)]
    if not places:
        raise refusal(
            "the models have no output in common, so their answers cannot be compared",
            f"the first gives {listed(o.name for o in a.outputs)}, and the second {listed(theirs)}",
        )
    for first, second in places:
        one, other = a.outputs[first], b.outputs[second]
        require_same_kind(one, other)
        yield _Match(first, second, tuple(dict.fromkeys((*one.categories, *other.categories))))


def _value(answer: float, match: _Match) -> Value:
    if np.isnan(answer):
        return None
    return match.classes[int(answer)] if match.classes else float(answer)

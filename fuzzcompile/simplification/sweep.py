"""A model in; out, its size and its error after merging sets at each of many thresholds.

Every threshold starts from the original, since a lower one does not always merge more. Each
also has a judge of its own, so joblib may take them in any order and on any worker.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from fuzzcompile.arrays import Floats
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.measure import gaps
from fuzzcompile.comparison.result import Comparison, percent
from fuzzcompile.learning.evaluate import refuse_activation
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid
from fuzzcompile.simplification import exact, sets
from fuzzcompile.simplification.evidence import measure_of, read_evidence, score_of
from fuzzcompile.simplification.judge import Judge
from fuzzcompile.simplification.report import aligned, score_text
from fuzzcompile.simplification.search import Search, merge_at
from fuzzcompile.simplification.size import Size, size_of

_THRESHOLDS = tuple(step / 20 for step in range(20, 0, -1))
_Z = 1.96  # for 95% confidence
_CHANGE = "typical on data"


@dataclass(frozen=True, slots=True)
class Point:
    threshold: float
    size: Size
    over_range: Comparison
    estimate: tuple[float, float, float] | None  # on the data: the value, and its interval
    refused: bool  # whether a pass was left out, to keep a rule firing everywhere


@dataclass(frozen=True, slots=True)
class Sweep:
    points: tuple[Point, ...]
    measure: str  # what the estimates are of; empty without data
    notes: tuple[str, ...]

    def __str__(self) -> str:
        extra = [self.measure, "95% interval"] if self.measure else []
        header = ["similarity", *Size._fields, "largest", "typical", *extra]
        lines = [*aligned([header, *map(self._cells, self.points)]), ""]
        lines.append(
            "Changes are shares of the output's range (or of points, for a class) over the"
        )
        lines.append("whole input range, for the output that changes most: measured, not proved.")
        if self.measure:
            lines.append("The interval is that of a mean over the data's rows, none held out.")
        if any(point.refused for point in self.points):
            lines.append("* A pass was left out, as some inputs would have had no firing rule.")
        return "\n".join(lines)

    def _cells(self, point: Point) -> list[str]:
        changes = point.over_range.changes
        cells = [
            f"{point.threshold:.2f}{' *' * point.refused}",
            *(f"{count:,}" for count in point.size),
            percent(round(max(change.largest_share for change in changes), 8)),
            percent(round(max(change.typical_share for change in changes), 8)),
        ]
        if point.estimate:
            value, low, high = (
                percent(each) if self.measure == _CHANGE else score_text(self.measure, each)
                for each in point.estimate
            )
            cells += [value, f"{low} to {high}"]
        return cells


def sweep(
    model: Model,
    *,
    data: Any = None,
    predict: str | None = None,
    incomplete: bool = False,
    seed: int = 0,
    progress: Progress = silent,
    **reading: str | None,
) -> Sweep:
    """What `simplify` gives for each similarity from 1 down to 0.05."""
    require_valid(model)
    refuse_activation(model, "approximate")
    model = replace(model, expectations=())
    evidence = None if data is None else read_evidence(model, data, predict, **reading)
    judge, highest, alike = Judge(model, evidence, None, seed), dict[object, float](), []

    def jobs() -> Iterator[object]:
        """One for each run of thresholds that merge the same sets."""
        for done, threshold in enumerate(_THRESHOLDS):
            progress(f"similarity {threshold:.2f}", done / len(_THRESHOLDS))
            key = sets.merge_similar(model, threshold, incomplete=incomplete), max(threshold, 0.9)
            alike.append(highest.setdefault(key, threshold))
            if alike[-1] == threshold:
                yield delayed(_point)(Search(model, judge.fork()), threshold, incomplete)

    known = {point.threshold: point for point in Parallel()(jobs())}
    points = [replace(known[a], threshold=t) for a, t in zip(alike, _THRESHOLDS, strict=True)]
    measure = measure_of(judge.samples) if judge.samples else _CHANGE if evidence else ""
    return Sweep(tuple(points), measure, evidence.notes if evidence else ())


def _point(search: Search, threshold: float, incomplete: bool) -> Point:
    refused, judge = merge_at(search, threshold, incomplete=incomplete), search.judge
    pair, estimate = judge.pair(Answers(search.model, judge.space)), None
    if judge.samples:
        estimate = _score(judge.losses(search.model), judge.samples)
    elif judge.evidence:
        answers = judge.focus.answers, pair.b.at(judge.focus.points)
        outputs = zip(search.model.outputs, judge.spans, *answers, strict=True)
        estimate = max(
            _mean(np.nan_to_num(gaps(old, new, bool(output.categories))) / span)
            for output, span, old, new in outputs
        )
    size, over_range = size_of(exact.simplified(search.model)), pair.explored(judge.seed)
    return Point(threshold, size, pair.compared(*over_range), estimate, bool(refused))


def _score(losses: Floats, samples: Samples) -> tuple[float, float, float]:
    estimate = _proportion(losses) if samples.output.categories else _mean(losses)
    value, *ends = (score_of(each, samples) for each in estimate)
    return value, min(ends), max(ends)


def _mean(values: Floats) -> tuple[float, float, float]:
    mean, reach = float(values.mean()), _Z * sqrt(values.var() / max(len(values) - 1, 1))
    return mean, max(mean - reach, 0.0), mean + reach


def _proportion(flags: Floats) -> tuple[float, float, float]:
    """Wilson's interval, which stays wide where few rows are wrong."""
    share, pull = float(flags.mean()), _Z**2 / len(flags)
    centre, reach = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return share, (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)

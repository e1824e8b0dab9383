"""What `simplify` did and what that cost, and how it reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from fuzzcompile.comparison.result import Comparison
from fuzzcompile.diagnostics import counted
from fuzzcompile.model import Model
from fuzzcompile.model.accuracy import significant
from fuzzcompile.simplification.size import Size, size_of

REFIT = "refit to the data"


class Stage(NamedTuple):
    """A model, and the pass that gave it."""

    name: str
    model: Model
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    exact: bool
    size: Size  # after it


@dataclass(frozen=True, slots=True)
class Scores:
    measure: str  # "accuracy" or "RMSE"
    before: float
    after: float
    rows: int
    held_out: "Scores | None" = None  # from simplifying again without some of the rows

    @property
    def loss(self) -> float:
        """How much worse the score is after, in its own units."""
        return self.before - self.after if self.measure == "accuracy" else self.after - self.before

    def __str__(self) -> str:
        lines = [self._line(f"the data ({counted(self.rows, 'row')}, none held out)")]
        if trial := self.held_out:
            lines.append(trial._line(f"{counted(trial.rows, 'row')} held out of a second run"))
        return "\n".join(lines)

    def _line(self, where: str) -> str:
        before, after = (score_text(self.measure, value) for value in (self.before, self.after))
        return f"{self.measure} on {where}: {before} before, {after} after"


@dataclass(frozen=True, slots=True)
class Simplified:
    """An exact result has no measurements."""

    model: Model
    before: Size
    steps: tuple[Step, ...]
    over_range: Comparison | None = None
    over_data: Comparison | None = None
    scores: Scores | None = None
    notes: tuple[str, ...] = ()

    @property
    def after(self) -> Size:
        return size_of(self.model)

    @property
    def exact(self) -> bool:
        return all(step.exact for step in self.steps)

    def __str__(self) -> str:
        if not self.steps:
            counts = map(counted, self.before, ("rule", "condition", "set"))
            return "Nothing to simplify: {}, {} and {}.".format(*counts)
        rows = [
            ("before", self.before),
            *((f"  {step.name}{' (exact)' * step.exact}", step.size) for step in self.steps),
            ("after", self.after),
        ]
        cells = [(name, *(f"{count:,}" for count in size)) for name, size in rows]
        sections = [
            "\n".join(aligned([("", *Size._fields), *cells])),
            self.exact and "Exact: no output changes for any complete row of inputs.",
            self.over_range,
            self.over_data,
            self.scores,
        ]
        return "\n\n".join(map(str, filter(None, sections)))


def steps_of(trail: Iterable[Stage]) -> tuple[Step, ...]:
    """A run of one pass is one step."""
    runs = groupby(trail, lambda stage: (stage.name, stage.exact))
    return tuple(Step(*key, size_of(list(run)[-1].model)) for key, run in runs)


def score_text(measure: str, value: float) -> str:
    return f"{value:.1%}" if measure == "accuracy" else f"{significant(value, 4):,.12g}"


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])

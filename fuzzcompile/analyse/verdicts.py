"""What is known about one claim over all of a model's inputs."""

from dataclasses import dataclass
from typing import Literal

from fuzzcompile.model import Span

Point = tuple[tuple[str, float | str], ...]
"""A value for each input, by name, in declaration order."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A refuted claim has the inputs that break it, confirmed by running the model."""

    kind: Literal["coverage", "require"]
    claim: str
    outcome: Literal["proved", "refuted", "undecided"]
    detail: str = ""  # how it fails, or how far the proof came
    witnesses: tuple[Point, ...] = ()
    span: Span | None = None

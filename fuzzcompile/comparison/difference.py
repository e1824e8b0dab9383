"""Two models in; out, what changed between them: in words, and in what they answer."""

from dataclasses import dataclass
from typing import Any

from fuzzcompile.comparison import PROOF_SECONDS
from fuzzcompile.comparison.measure import measure
from fuzzcompile.comparison.result import Comparison
from fuzzcompile.comparison.words import changes
from fuzzcompile.model import Model


@dataclass(frozen=True, slots=True)
class Difference:
    words: tuple[str, ...]
    over_range: Comparison
    over_data: Comparison | None

    def __str__(self) -> str:
        sections = "\n".join(self.words), self.over_range, self.over_data
        return "\n\n".join(map(str, filter(None, sections)))


def diff(
    a: Model, b: Model, *, data: Any = None, seed: int = 0, proof_seconds: float = PROOF_SECONDS
) -> Difference:
    """`data` is a table file, data frame or dict of columns on which to compare them as well."""
    over_range = measure(a, b, seed=seed, proof_seconds=proof_seconds)
    over_data = None if data is None else measure(a, b, rows=data)
    return Difference(tuple(changes(a, b)), over_range, over_data)

"""What a user asks of `simplify`, checked. Light enough for the command line to import."""

from dataclasses import dataclass
from math import nan

SEARCH_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Options:
    similarity: float | None = None
    tolerance: float | None = None
    incomplete: bool = False
    drop_inputs: bool = False
    keep_names: bool = False
    seed: int = 0
    proof_seconds: float = 0.0
    search_seconds: float = SEARCH_SECONDS

    @property
    def approximates(self) -> bool:
        return self.similarity is not None or self.tolerance is not None


def share(given: float | str, name: str) -> float:
    """A number from 0 to 1, written as `0.01` or `1%`. Raises ValueError for any other."""
    text = str(given).strip()
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        number = nan
    value = number / 100 if text.endswith("%") else number
    # A tolerance of 1 would allow anything, so it is far likelier to be a slip for 1%.
    if 0 <= value < 1 or (value == 1 and name != "tolerance"):
        return value
    meant = f"; for {number:g} percent, write {number:g}%" if 1 <= value < 100 else ""
    raise ValueError(f"the {name} must be a share such as 0.05 or 5%, not {text!r}{meant}")

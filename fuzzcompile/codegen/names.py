"""From a model's names to identifiers that a target accepts, each used for one thing at a time."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

_ALWAYS_TRIED = 32
_LONGEST = 48


def identifier(name: str) -> str:
    """The nearest identifier to a name. It never starts with `_`, which the frame keeps."""
    # Python compares identifiers in this form, so two names may well be one.
    letters = (c if f"_{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", name))
    joined = "_".join("".join(letters).split()).lstrip("_")[:_LONGEST]
    joined = unicodedata.normalize("NFKC", joined)
    return joined if joined.isidentifier() else f"x{joined}"


class _Family:
    """The numbers of one name. Trying each of thousands in turn would take quadratic time."""

    def __init__(self) -> None:
        self.held: dict[str, list[tuple[float, int]]] = defaultdict(list)  # by kind, then death
        self._unused = count(_ALWAYS_TRIED + 1)

    def worth_trying(self, kind: str, born: int) -> Iterator[int]:
        yield from range(1, _ALWAYS_TRIED + 1)
        while self.held[kind] and self.held[kind][0][0] <= born:
            yield heappop(self.held[kind])[1]
        yield from self._unused


class Names:
    """Hands out identifiers. One is used again, for the same kind, once its holder is dead."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._reserved = frozenset(reserved)
        self._holders: dict[str, tuple[str, float]] = {}
        self._families: dict[str, _Family] = defaultdict(_Family)

    def take(self, wanted: str, kind: str = "", born: int = 0, dies: float = float("inf")) -> str:
        base = identifier(wanted) if wanted else "t"
        first = base + "_" if base in self._reserved else base
        family = self._families[base if wanted else ""]
        for number in family.worth_trying(kind, born):
            name = f"t{number}" if not wanted else first if number == 1 else f"{base}_{number}"
            holder = self._holders.get(name)
            if name not in self._reserved and (
                not holder or (holder[0] == kind and holder[1] <= born)
            ):
                self._holders[name] = kind, dies
                if number > _ALWAYS_TRIED:
                    heappush(family.held[kind], (dies, number))
                return name
        raise AssertionError("unreachable")


def ascii_words(name: str) -> str:
    """The name's ASCII letters and digits, without accents, for languages that take no others."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Za-z0-9]+", plain))

"""Figures in; out, a name for each one's file that is harmless and distinct on any system."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from fuzzcompile.reporting.rendering import Figure

_LONGEST = 50  # letters, of up to four bytes each


def file_names(figures: Iterable[Figure]) -> dict[str, str]:
    """By each figure's name, which starts with a word of ours and so is never a device's."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for each in figures:
        stem = "-".join(re.findall(r"\w+", unicodedata.normalize("NFKC", each.name)))[:_LONGEST]
        candidates = (f"{stem}-{n}.svg" if n > 1 else f"{stem}.svg" for n in count(1))
        names[each.name] = next(name for name in candidates if name.casefold() not in taken)
        taken.add(names[each.name].casefold())
    return names

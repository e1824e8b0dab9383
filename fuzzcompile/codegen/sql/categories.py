"""A table's cell and an input's categories in; out, the SQL for its index, or NULL.

Letter case and outer spaces do not count, unless only they tell two categories apart. A column of
numbers or booleans matches too, though each engine turns those into text in its own way.
"""

import re
from collections.abc import Sequence

from fuzzcompile.codegen.sql.dialects import Dialect

_WHOLE = re.compile(r"(-?[0-9]+)(\.0)?")
_BOOLEANS = {"false": "0", "true": "1"}


def category_index(cell: str, labels: Sequence[str], dialect: Dialect) -> str:
    text = dialect.reads_text.format(cell)
    if len({label.strip().casefold() for label in labels}) < len(labels):
        cases = {dialect.string(label): index for index, label in enumerate(labels)}
    else:
        text = f"lower(trim({text}))"
        cases = {_lowered(each, dialect): index for each, index in _spellings(labels).items()}
    tests = (f"WHEN {case} THEN {dialect.number(index)}" for case, index in cases.items())
    return f"CASE {text} {' '.join(tests)} END{dialect.to_double}"


def _spellings(labels: Sequence[str]) -> dict[str, int]:
    spellings = {label.strip(" "): index for index, label in enumerate(labels)}
    booleans = all(label.lower() in _BOOLEANS for label in labels)
    for index, label in enumerate(labels):
        if whole := _WHOLE.fullmatch(_BOOLEANS[label.lower()] if booleans else label):
            spellings.setdefault(whole[1], index)
            spellings.setdefault(f"{whole[1]}.0", index)
    return spellings


def _lowered(text: str, dialect: Dialect) -> str:
    """Engines differ on letters beyond ASCII, so each lowers those itself."""
    return dialect.string(text.lower()) if text.isascii() else f"lower({dialect.string(text)})"

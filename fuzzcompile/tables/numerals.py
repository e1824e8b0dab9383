"""The text of a cell in, its number out, whichever way the decimals and thousands are marked."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

_GAPS = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?"})
"""What stands for a missing value, in lower case."""

_DASHES = frozenset("-\u2013\u2014\u2212")
"""Alone, one is a gap among numbers. Among text it may be a category, as beside `+`."""

# Excel's, in many languages, such as #DIV/0!, #NAME? and #¡VALOR!, and LibreOffice's.
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]{1,20}[!?]|#NV|#N/D|#GETTING_DATA|Err:\d{3}")

UNKNOWN = ""
"""The decimal mark of a column that may have either."""


def _numeral(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{other}'\u2019 \xa0\u202f\u2009])\d{{3}}(?:\1\d{{3}})*"
    digits = rf"(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+\u2212]?(?:{digits})(?:[eE][-+]?\d+)?", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_WITH_UNIT = re.compile(
    r"(?P<sign>[-+\u2212]?)(?:(?P<currency>[$€£¥]) ?)?(?P<digits>-?[\d.,][\d.,'\u2019\s]*)"
    r"(?P<unit>(?:[^\W\d_]|[%‰°$€£¥])\S{0,15})?"
)


class AmbiguousNumber(ValueError):
    """Such as 1,234 where nothing tells whether the comma marks decimals or thousands."""


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in _GAPS or is_error(cell)


def is_error(cell: str) -> bool:
    """Whether a spreadsheet's formula failed here."""
    cell = cell.strip()
    return bool(_ERROR.fullmatch(cell)) and (cell.isupper() or cell.startswith("Err"))


def is_dash(cell: str) -> bool:
    return cell.strip() in _DASHES


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes a number of it."""
    cell, found = cell.strip(), {}
    for mark, pattern in _NUMERALS.items():
        if match := pattern.fullmatch(cell):
            plain = cell.replace(match[1], "") if match[1] else cell
            found[mark] = float(plain.replace(mark, ".").replace("\u2212", "-"))
    return found


def unit_apart(cell: str) -> tuple[str, str]:
    """`17,7 %` is `17,7` and `%`, and `-$5` is `-5` and `$`. Any other cell has an empty unit."""
    match = _WITH_UNIT.fullmatch(cell.strip())
    if match and bool(match["currency"]) != bool(match["unit"]) and not readings(cell):
        numeral = match["sign"] + match["digits"].strip()
        if readings(numeral):
            return numeral, match["currency"] or match["unit"]
    return cell, ""


def number(cell: str, mark: str, usual: str, unit: str = "") -> float:
    """NaN for a gap. `usual` is the mark, if any, to be taken on trust where `mark` is unknown.

    The cell may name `unit`, and no other.
    """
    if is_gap(cell) or is_dash(cell):
        return math.nan
    if unit and (parts := unit_apart(cell))[1] == unit:
        cell = parts[0]
    found = readings(cell)
    if mark in found:
        return found[mark]
    if cell.strip().lower().lstrip("+-") in ("inf", "infinity"):
        return float(cell)
    if not found:
        raise ValueError(cell)
    if mark == UNKNOWN and usual in found and usual in cell:
        return found[usual]
    if mark != UNKNOWN or len(set(found.values())) > 1:
        raise AmbiguousNumber(cell)
    return next(iter(found.values()))


def decimal_marks(rows: Sequence[Sequence[str]], width: int, usual: str) -> list[str]:
    """Each column's decimal mark, as its own cells show it or else those of the other columns."""
    columns = [set(column) for column in zip_longest(*rows, fillvalue="")][:width]
    own = [_shown(column) for column in columns] + [UNKNOWN] * (width - len(columns))
    shown = set(own) - {UNKNOWN}
    common = shown.pop() if len(shown) == 1 else UNKNOWN
    for place, column in enumerate(columns):  # what may be mere text speaks for itself alone
        own[place] = own[place] or _shown(unit_apart(cell)[0] for cell in column)
    # One column of lists such as "1,2" must not turn another's 1.234 into thousands.
    return [mark or (UNKNOWN if usual and common != usual else common) for mark in own]


def _shown(cells: Iterable[str]) -> str:
    votes = [next(iter(found)) for cell in cells if len(found := readings(cell)) == 1]
    return max(_NUMERALS, key=votes.count) if votes else UNKNOWN

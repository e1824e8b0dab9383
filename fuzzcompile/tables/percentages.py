"""An xlsx archive and a sheet's title in; out, the cells that are formatted as percentages.

Calamine gives values without their formats, so these come from the workbook's own XML.
"""

import re
from collections import defaultdict
from zipfile import ZipFile

from defusedxml.ElementTree import XMLParser, fromstring

from fuzzcompile.tables.sheet_parts import column_number, sheet_files

_STYLES = "xl/styles.xml"
_BUILT_IN = {"9": "0%", "10": "0.00%"}  # the formats that a workbook uses without defining them
_LITERAL = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].')  # a % in one of these is only shown
_PLACE = re.compile(r"([A-Z]{1,3})(\d{1,9})")
_BLOCK_BYTES = 2**20


def percentage_cells(archive: ZipFile, title: str) -> dict[int, list[int]]:
    """For each column that has any, their rows. Both count from 0."""
    if _STYLES not in archive.namelist() or not (styles := _percentage_styles(archive)):
        return {}
    finder, file = _Finder(styles), sheet_files(archive)[title]
    parser = XMLParser(target=finder)
    for part in archive.namelist():
        if part.endswith(f"sheets/{file}"):
            with archive.open(part) as text:
                while block := text.read(_BLOCK_BYTES):
                    parser.feed(block)
            break
    return finder.rows


def _percentage_styles(archive: ZipFile) -> set[str]:
    """The numbers by which cells name them."""
    root = fromstring(archive.read(_STYLES))
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    scaling = {number for number, code in codes.items() if "%" in _LITERAL.sub("", code)}
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, style in styles if style.get("numFmtId") in scaling}


class _Finder:
    """The parser's target. A row or cell that does not name its place follows the one before."""

    def __init__(self, styles: set[str]) -> None:
        self.rows: dict[int, list[int]] = defaultdict(list)
        self._styles, self._row, self._column = styles, 0, 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("}row"):
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag.endswith("}c"):
            if place := _PLACE.fullmatch(attributes.get("r", "")):
                self._row, self._column = int(place[2]), column_number(place[1].encode())
            else:
                self._column += 1
            if attributes.get("s", "0") in self._styles:
                self.rows[self._column - 1].append(self._row - 1)

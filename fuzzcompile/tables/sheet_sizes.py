"""A workbook's file in; out, the sheets that are too large to be loaded.

A small file can unpack to more than memory holds, and Calamine then ends the process.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from fuzzcompile.tables.names import fault
from fuzzcompile.tables.sheet_parts import column_number, sheet_files

MAX_CELLS = 20_000_000
"""Counted over the rectangle from A1, since a sheet is held in memory as one."""
MAX_UNPACKED_BYTES = 2**30

# Cells that have only a style are left out: they are not loaded.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*+>\s*+<(?!/)')
_BLOCK_BYTES = 2**20
# Such a file is of an older format, or is left for Calamine to describe.
_UNREADABLE = (BadZipFile, zlib.error, RuntimeError, EOFError, KeyError, ValueError, ParseError)


def oversized_sheets(path: Path, name: str) -> set[str]:
    with suppress(*_UNREADABLE), ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"the limit of {MAX_UNPACKED_BYTES >> 30} GB"
            raise fault(name, f"the workbook unpacks to more than {limit}", "save it as CSV")
        oversized = set()
        for part in archive.namelist():
            with archive.open(part) as text:
                if "sheets/" in part and _is_oversized(text):
                    oversized.add(PurePosixPath(part).name)
        if oversized:
            return {title for title, file in sheet_files(archive).items() if file in oversized}
    return set()


def _is_oversized(text: IO[bytes]) -> bool:
    cells = height = width = 0
    rest = b""
    while block := text.read(_BLOCK_BYTES):
        cells += block.count(b"</c>")  # a cell need not name its place
        if places := _FILLED_CELL.findall(window := rest + block):
            columns, rows = map(set, zip(*places, strict=True))
            height, width = max(height, *map(int, rows)), max(width, *map(column_number, columns))
        if max(cells, height * width) > MAX_CELLS:
            return True
        rest = window[-200:]  # a tag may lie across two blocks
    return False

"""An xlsx archive in; out, the file of each sheet. Also reads the letters of a cell's place."""

from pathlib import PurePosixPath
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def sheet_files(archive: ZipFile) -> dict[str, str]:
    """The name of the file that holds each sheet."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.get("name", ""): files[link]
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }

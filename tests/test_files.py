"""Reading and writing files, and choosing their format."""

import os
import subprocess
import sys

import pytest
from locations import EXAMPLES

from fuzzcompile import files
from fuzzcompile.diagnostics import FuzzError
from fuzzcompile.files import read_text, write_text
from fuzzcompile.formats import load, parse, save

MODEL = "input x in 0..1: low, high\noutput y in 0..1: low, high\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ['input température unit "°C"', "# Größe: 5 €\n" + MODEL, "é|é|-|±\n" * 9, MODEL, ""]
)
def test_usual_encodings_are_recognised(tmp_path, text, encoding):
    (tmp_path / "m").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "m") == text


def test_valid_utf8_is_never_taken_for_cp1252(tmp_path):
    tipper = (EXAMPLES / "tipper.fuzz").read_text()
    text = tipper + 'input "ação" in 0..1\n' + tipper
    (tmp_path / "m").write_bytes(text.encode())
    assert read_text(tmp_path / "m") == text


def test_any_other_encoding_can_be_named(tmp_path):
    (tmp_path / "m").write_bytes("скорость".encode("cp1251"))
    assert read_text(tmp_path / "m", "cp1251") == "скорость"


@pytest.mark.parametrize(
    ("name", "encoding", "reason"),
    [
        ("absent", None, "there is no such file"),
        (".", None, "it is a folder"),
        ("picture", None, "it is not a text file"),
        ("picture", "utf-8", "it is not utf-8 text"),
        ("picture", "klingon", "there is no text encoding `klingon`"),
        ("large", None, "larger than the limit"),
    ],
)
def test_what_cannot_be_read(tmp_path, monkeypatch, name, encoding, reason):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    (tmp_path / "large").write_text("#" * 1001)
    with pytest.raises(FuzzError, match=reason):
        read_text(tmp_path / name, encoding)


@posix_only
def test_writing_keeps_permissions_and_links(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o750)
    link.symlink_to(real)
    write_text(link, "né\n")
    assert link.is_symlink() and real.read_bytes() == b"n\xc3\xa9\n"
    assert real.stat().st_mode & 0o777 == 0o750


def test_a_failed_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FuzzError, match="no space left"):
        write_text(tmp_path / "m", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "reason"), [("no/m", "folder does not exist"), (".", "a folder")])
def test_what_cannot_be_written(tmp_path, name, reason):
    with pytest.raises(FuzzError, match=reason):
        write_text(tmp_path / name, "")


@posix_only
def test_standard_output_is_added_to(tmp_path):
    code = "from fuzzcompile.files import *; print('a'); write_text('/dev/stdout', 'b'); print('c')"
    with open(tmp_path / "log", "w") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "a\nbc\n"


def test_the_extension_names_the_format(tmp_path):
    model = parse(MODEL)
    save(model, tmp_path / "m.Fuzz")
    assert load(tmp_path / "m.Fuzz") == model
    (tmp_path / "m.txt").write_text(MODEL)
    with pytest.raises(FuzzError, match=r"`.txt` files are not supported\nhelp: .*`.fuzz`"):
        load(tmp_path / "m.txt")
    with pytest.raises(FuzzError, match="it has no extension"):
        save(model, tmp_path / "m")

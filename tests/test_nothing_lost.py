"""However a command fails, the user's files stay whole, nothing is left over, and it says why."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from click.testing import CliRunner
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.cli import main

resource = pytest.importorskip("resource")

TIPPER = EXAMPLES / "tipper.fuzz"
ROWS = "".join(
    f"{n % 11},{n * 7 % 10},{n % 11 + n * 7 % 10},{'ab'[n % 11 > 5]}\n" for n in range(300)
)
WRITING = {
    "build m.fuzz": "old.py",
    "build m.fuzz -t c": "old.c",
    "convert m.fuzz": "old.fll",
    "list m.fuzz --data t.csv": "old.md",
    "report m.fuzz b.fuzz --data t.csv --seconds 0.1": "old.html",
    "run m.fuzz t.csv": "old.csv",
    "learn t.csv --predict tip --method wang-mendel": "old.fuzz",
    "simplify m.fuzz --data t.csv --similarity 0.9 --proof-seconds 0": "old.fuzz",
}
PRINTING = [
    *WRITING,
    "check m.fuzz",
    "diff m.fuzz b.fuzz --proof-seconds 0",
    "verify m.fuzz -t python --rows 16",
    "--help",
]


@pytest.fixture(autouse=True)
def files_stay_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("m.fuzz", "b.fuzz"):
        shutil.copy(TIPPER, name)
    Path("t.csv").write_text("service,food,tip,kind\n" + ROWS)
    Path("untidy.fuzz").write_text(TIPPER.read_text().replace("if ", "if   "))
    for name in (*WRITING.values(), "old.h"):
        Path(name).write_text("old")
    for name in ("folder.fuzz", "pair.h", "temp", "plots"):
        Path(name).mkdir()
    links = {"model.h": "m.fuzz", "to_b.fuzz": "b.fuzz", "to_t.fuzz": "t.csv"}
    for name, target in (links | {"plots/a.svg": "../b.fuzz", "plots/t.svg": "../t.csv"}).items():
        Path(name).symlink_to(target)

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    yield
    assert contents() == before


def cli(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def started(line, *, prelude="", stdout=subprocess.PIPE):
    code = f"{prelude}\nfrom fuzzcompile.__main__ import run\nrun()"
    return subprocess.Popen(
        [sys.executable, "-Bc", code, *line.split()],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(Path("temp").absolute())},
    )


def ending(process):
    said = process.communicate(timeout=120)[1]
    assert "Traceback" not in said
    return process.returncode, said


@pytest.mark.parametrize("command", WRITING)
def test_a_bad_output_is_refused_before_anything_is_read(command, monkeypatch):
    monkeypatch.setattr("fuzzcompile.formats.read", None)
    monkeypatch.setitem(sys.modules, "fuzzcompile.learning.driver", None)
    causes = {
        "absent/new.fuzz": "its folder does not exist",
        "folder.fuzz": "it is a folder",
        "m.fuzz/new.fuzz": "not a directory",
    }
    if "m.fuzz" in command:
        causes["folder.fuzz/../m.fuzz"] = "is the model itself"
    if "b.fuzz" in command:
        causes["to_b.fuzz"] = "is the model itself"
    if "t.csv" in command and not command.startswith("run"):
        causes["to_t.fuzz"] = "is the table itself"
    for output, cause in causes.items():
        result = cli(f"{command} -o {output}")
        assert result.exit_code in (1, 2) and cause in result.stderr, output


def test_a_read_only_folder_is_refused(monkeypatch):
    def denied(path, mode):
        raise PermissionError(13, "Permission denied")

    # Permission bits would not stop root.
    monkeypatch.setattr("fuzzcompile.files.open", denied, raising=False)
    for command, output in WRITING.items():
        assert f"cannot write `{output}`: permission denied" in cli(f"{command} -o {output}").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("build m.fuzz -o model.c", "`model.h` is the model itself"),
        ("build m.fuzz -o pair.c", "`pair.h`: it is a folder"),
        ("report m.fuzz --plots t.csv", "cannot make the folder"),
        ("report b.fuzz --plots plots", "a.svg` is the model itself"),
        ("report m.fuzz b.fuzz --plots plots", "a.svg` is the model itself"),
        ("report m.fuzz --data t.csv --plots plots", "t.svg` is the table itself"),
    ],
)
def test_files_beside_the_output_are_checked_too(line, cause):
    result = cli(line)
    assert result.exit_code and cause in result.stderr


def test_neither_of_a_pair_changes_if_the_second_does_not_fit(monkeypatch):
    def full_for_code(descriptor):
        if os.fstat(descriptor).st_size and written.append(descriptor) is None and written[1:]:
            raise OSError(28, "No space left on device")

    written = []
    monkeypatch.setattr(os, "fsync", full_for_code)
    assert "no space left" in cli("build m.fuzz -o old.c").stderr


def test_ctrl_c_between_a_pair_finishes_it(tmp_path_factory, monkeypatch):
    def interrupted(source, target):
        replace(source, target)
        monkeypatch.setattr(Path, "replace", replace)
        raise KeyboardInterrupt

    folder, replace = tmp_path_factory.mktemp("pair"), Path.replace
    monkeypatch.setattr(Path, "replace", interrupted)
    assert cli(f"build m.fuzz -o {folder}/m.c").exit_code == 130
    assert sorted(path.name for path in folder.iterdir()) == ["m.c", "m.h"]


def test_classes_are_refused_for_another_format_before_learning(monkeypatch):
    monkeypatch.setattr("fuzzcompile.learning.driver.lesson", None)
    assert (
        "cannot hold the categories of `kind`" in cli("learn t.csv --predict kind -o x.fll").stderr
    )


def test_a_model_that_cannot_be_saved_is_printed(monkeypatch):
    def full(descriptor):
        if os.fstat(descriptor).st_size:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = cli("simplify m.fuzz --proof-seconds 0 -o old.fuzz")
    assert result.exit_code == 1 and "no space left" in result.stderr
    assert len(fuzzcompile.parse(result.stdout).rules) == 3


def status_of(line, stdout):
    """Of a command in this process, with a real file for its standard output."""
    with stdout, redirect_stdout(stdout), pytest.raises(SystemExit) as ended:
        main(line.split())
    return ended.value.code


def full_device():
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    return open("/dev/full", "w")


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "w")


@pytest.mark.slow
@pytest.mark.parametrize("line", [*(f"{c} -o {o}" for c, o in WRITING.items()), "fmt untidy.fuzz"])
def test_a_full_disk(line, capsys, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # it would be cut short too
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (99, hard))
    try:
        status = status_of(line, open(os.devnull, "w"))  # noqa: SIM115
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
    assert status == 1 and "file too large" in capsys.readouterr().err.lower()


@pytest.mark.slow
@pytest.mark.parametrize("line", PRINTING)
def test_standard_output_is_full_or_closed(line, capsys):
    assert status_of(line, full_device()) == 1 and "no space left" in capsys.readouterr().err
    assert status_of(line, closed_pipe()) == 141


@pytest.mark.slow
def test_a_failed_output_is_not_flushed_again_at_exit():
    with full_device() as full, closed_pipe() as closed:
        status, said = ending(started("convert m.fuzz", stdout=full))
        assert status == 1 and said.count("\n") == 1
        assert ending(started("convert m.fuzz", stdout=closed)) == (141, "")


INTERRUPT_AT_IMPORT = """
import signal, sys
sys.addaudithook(
    lambda event, about: event == "import" and about[0] == {!r} and signal.raise_signal(2)
)
"""


@pytest.mark.slow
@pytest.mark.parametrize("module", ["click", "lark", "numpy._core._multiarray_umath", "_duckdb"])
def test_ctrl_c_during_an_import(module):
    process = started("run m.fuzz t.csv -o old.csv", prelude=INTERRUPT_AT_IMPORT.format(module))
    assert ending(process) == (130, "interrupted\n")


INTERRUPT_WITHIN = """
import signal, sys
def watch(frame, event, _):
    if {!r} in frame.f_code.co_filename and frame.f_code.co_name == {!r}:
        sys.settrace(None)
        signal.raise_signal(2)
sys.settrace(watch)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("learn t.csv --predict kind -o old.fuzz", ("learning", "lesson")),
        ("verify m.fuzz -t numba", ("llvmlite", "_raw_object_cache_notify")),
        ("report m.fuzz -o old.html", ("reporting", "page")),
    ],
)
def test_ctrl_c_in_long_work(line, place):
    assert ending(started(line, prelude=INTERRUPT_WITHIN.format(*place))) == (130, "interrupted\n")


@pytest.mark.slow
def test_ctrl_c_that_a_callback_swallows():
    prelude = """
import signal, time, fuzzcompile.formats
class Swallowing:
    def __del__(self):
        signal.raise_signal(2)
def read(*_, **__):
    Swallowing()
    while True:
        time.sleep(0.01)
fuzzcompile.formats.read = read
"""
    assert ending(started("check m.fuzz", prelude=prelude)) == (130, "interrupted\n")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_a_table_is_written(number, tmp_path_factory):
    table = tmp_path_factory.mktemp("large") / "t.csv"
    table.write_text("service,food,tip,kind\n" + ROWS * 3000)
    process = started(f"run m.fuzz {table} -o old.csv")
    while process.poll() is None and not (
        list(Path("temp").glob("*/*")) and list(Path().glob(".*.tmp"))
    ):
        time.sleep(0.005)
    process.send_signal(number)
    assert ending(process) == (128 + number, "interrupted\n")

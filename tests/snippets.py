"""Runs a block of the manual in the current folder, and compares what it prints with what is shown.

A tag after the language, as in `c main.c`, names the file that the block is saved as.
"""

import contextlib
import io
import math
import re
import shlex
import shutil
import subprocess
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzcompile.cli import main

# The only commands that are not run, and why.
NOT_RUN = {
    "pytest": "it is this suite",
    "mpremote": "it needs a board",
}

# What a command that has this word needs: programs, then packages.
NEEDS = {
    "cc": (["cc"], []),
    "c": (["cc"], []),
    "node": (["node"], []),
    "examples/score_dask.py": ([], ["distributed"]),
    "examples/score_spark.py": (["java"], ["pyspark"]),
}

NUMBER = re.compile(r"(-?\d+\.\d+)")


def assert_shown(printed, shown):
    """A last line of `...` stands for the rest, and a number for any that rounds to it."""
    printed, shown = (text.rstrip().splitlines() for text in (printed, shown))
    if shown and shown[-1].strip() == "..." and len(printed) >= len(shown):
        printed[len(shown) - 1 :] = shown[-1:]
    rounded = [
        expected if _reads_as(line, expected) else line
        for line, expected in zip_longest(printed, shown, fillvalue="(no line)")
    ]
    assert rounded == shown, "it printed:\n" + "\n".join(printed)


def _reads_as(line, expected):
    found, wanted = NUMBER.split(line.rstrip()), NUMBER.split(expected)
    return found[::2] == wanted[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-12, abs_tol=10 ** -len(b.split(".")[1]) / 2)
        for a, b in zip(found[1::2], wanted[1::2], strict=True)
    )


def execute(line):
    """The exit status and output of a command line. A plain `fuzzcompile` runs in this process."""
    line = line.removeprefix("./dev ")
    program, *arguments = words = shlex.split(line, comments=True)
    if program in NOT_RUN:
        return 0, ""
    for programs, packages in (NEEDS[word] for word in words if word in NEEDS):
        if not (all(map(shutil.which, programs)) and all(map(find_spec, packages))):
            pytest.skip(f"needs {' and '.join(programs + packages)}")
    if program == "fuzzcompile" and not {"|", "<", ">", "&&"} & set(arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return result.exit_code, result.output
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", line],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return done.returncode, done.stdout


def _succeed(line):
    status, output = execute(line)
    assert status == 0, f"{line}\n{output}"
    return output


def sh(block):
    for line in filter(None, block.text.splitlines()):
        _succeed(line)


def console(block):
    """A command fails if, and only if, it shows an error."""
    before, *steps = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
    assert steps and not before, "a console block starts with `$ `"
    for step in steps:
        line, _, shown = step.partition("\n")
        status, output = execute(line)
        assert_shown(output, shown)
        assert status == bool(re.search("^error", shown, re.MULTILINE))


def _assert_comments_shown(printed, code, pattern):
    """Comments beside the calls that print, where a block has any, are all of its output."""
    if shown := re.findall(pattern, code, re.MULTILINE):
        assert_shown(printed, "\n".join(shown))


def python(block):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile("\n" * block.line + block.text, block.page, "exec"), {})
    _assert_comments_shown(printed.getvalue(), block.text, r"^ *print\(.*\) +# (.*)")


def js(block):
    Path("package.json").write_text('{"type": "module"}')
    Path("snippet.js").write_text(block.text, encoding="utf-8")
    _assert_comments_shown(_succeed("node snippet.js"), block.text, r"^console\.log\(.*; +// (.*)")


def sql(block):
    """In DuckDB, with a table for each CSV file of the examples."""
    import duckdb

    text = re.sub(r"/\* the text of (\S+) \*/", lambda m: Path(m[1]).read_text("utf-8"), block.text)
    with duckdb.connect() as database:
        for path in Path("examples").glob("*.csv"):
            database.read_csv(str(path)).create(path.stem)
        assert database.execute(text).fetchall()


def save(block):
    if block.tag.endswith(f".{block.language}"):
        Path(block.tag).write_text(block.text, encoding="utf-8")


RUNNERS = {
    "sh": sh,
    "console": console,
    "python": python,
    "js": js,
    "sql": sql,
    "c": save,  # for a later command to compile
    "fuzz": save,
}

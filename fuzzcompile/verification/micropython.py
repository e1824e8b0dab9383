"""Runs a module emitted for MicroPython: a model and rows in; out, that interpreter's answers."""

import struct
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fuzzcompile.codegen.driver import emit
from fuzzcompile.codegen.text import string
from fuzzcompile.model import Model, Output
from fuzzcompile.model.values import Value
from fuzzcompile.templating import environment
from fuzzcompile.verification.toolchain import output_of, require


def interpreter() -> str:
    return require("micropython", "install MicroPython, from your system's packages or conda-forge")


def run(model: Model, rows: Sequence[Sequence[Any]], **options: Any) -> list[tuple[Any, ...]]:
    program = interpreter()
    harness = environment().get_template("micropython/harness.py.jinja")
    texts = {
        "model.py": emit(model, "python", **{**options, "micropython": True}),
        "main.py": harness.render(rows=[", ".join(map(_literal, row)) for row in rows]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        printed = output_of([program, "-X", "heapsize=256M", "main.py"], folder=folder)
    return [tuple(map(_answer, model.outputs, line.split())) for line in printed.splitlines()]


def _literal(value: Value) -> str:
    """A number is read as the module's own constants are, so that equal ones stay equal."""
    if value is None:
        return "None"
    return string(value) if isinstance(value, str) else f'float("{float(value)!r}")'


def _answer(output: Output, word: str) -> Value:
    if output.categories:
        return None if word == "none" else output.categories[int(word)]
    return float(struct.unpack("<d", bytes.fromhex(word))[0])

"""Files and text in, valid models out, and the reverse. A file's extension names its format.

A reader module has `read(source) -> (model, diagnostics)`, and raises `FuzzError` if it can make no
model. It gives set outputs the `sampling` of the format's own tool, which is kept only on request.
Where a file can hold several models, the reader takes `read(source, name=None)`.
A writer module has `write(model) -> str`. Each is imported when first used.
"""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from inspect import signature
from pathlib import PurePath
from types import ModuleType

from fuzzcompile.diagnostics import (
    Diagnostic,
    FuzzError,
    FuzzWarning,
    Source,
    in_order,
    listed,
    quoted,
    refusal,
    render,
)
from fuzzcompile.files import StrPath, assumption, read_decoded, write_text
from fuzzcompile.formats.census import require_within_limits
from fuzzcompile.formats.common.text import TooManyMistakes
from fuzzcompile.model import Model
from fuzzcompile.model.sampling import SCHEMES, is_integrated, sampling_of
from fuzzcompile.model.validate import require_valid, validate

READERS = {
    "fuzz": "fuzzcompile.formats.dsl",
    "fll": "fuzzcompile.formats.fll",
    "fis": "fuzzcompile.formats.fis",
    "fcl": "fuzzcompile.formats.fcl",
    "xml": "fuzzcompile.formats.fml",
    "fml": "fuzzcompile.formats.fml",
}
WRITERS = {
    "fuzz": "fuzzcompile.formats.dsl.printer",
    "fll": "fuzzcompile.formats.fll.writer",
    "fis": "fuzzcompile.formats.fis.writer",
    "fcl": "fuzzcompile.formats.fcl.writer",
    "xml": "fuzzcompile.formats.fml.writer",
    "fml": "fuzzcompile.formats.fml.writer",
}


@dataclass(frozen=True, slots=True)
class Loaded:
    """`as_in_source` is the model as its own tool samples it, where `model` integrates instead."""

    model: Model
    source: Source
    warnings: tuple[Diagnostic, ...]
    as_in_source: Model | None = None


def read(
    path: StrPath, encoding: str | None = None, *, sampled: bool = False, name: str | None = None
) -> Loaded:
    """The valid model in a file, with its source and any warnings."""
    text, assumed = read_decoded(path, encoding)
    source, format = Source(os.fspath(path), text), format_of(path)
    reader = _module(READERS, "read", format, path)
    require_within_limits(source, format)
    notes = [Diagnostic(assumption(assumed), severity="note")] if assumed else []
    try:
        loaded = _checked(reader, source, sampled, name)
    except FuzzError as error:
        raise FuzzError([*error.diagnostics, *notes], error.source) from None
    return replace(loaded, warnings=(*loaded.warnings, *notes))


def load(
    path: StrPath, encoding: str | None = None, *, sampled: bool = False, name: str | None = None
) -> Model:
    """The model in a file. Mistakes raise `FuzzError`; warnings are issued as `FuzzWarning`.

    `sampled` reads output sets at the points that the format's own tool uses, to give its digits.
    `name` chooses among the models of a file, such as FCL's function blocks.
    """
    return _warned(read(path, encoding, sampled=sampled, name=name))


def parse(
    text: str, format: str = "fuzz", *, sampled: bool = False, name: str | None = None
) -> Model:
    """The model in a text. Mistakes raise `FuzzError`; warnings are issued as `FuzzWarning`."""
    source, reader = Source("<text>", text), _module(READERS, "read", format)
    require_within_limits(source, format.lower().removeprefix("."))
    return _warned(_checked(reader, source, sampled, name))


def dumps(model: Model, format: str = "fuzz") -> str:
    """A model as text. An invalid model raises `FuzzError`."""
    return _written(_module(WRITERS, "write", format), model)


def save(model: Model, path: StrPath) -> None:
    """Write a model in the format that the path's extension names."""
    write_text(path, _written(_module(WRITERS, "write", format_of(path), path), model))


def format_of(path: StrPath) -> str:
    return PurePath(path).suffix.removeprefix(".").lower()


def _module(
    modules: Mapping[str, str], verb: str, format: str, path: StrPath | None = None
) -> ModuleType:
    if module := modules.get(format.lower().removeprefix(".")):
        return import_module(module)
    if path is None:
        message = f"cannot {verb} the format `{format}`"
        help = f"fuzzcompile can {verb} {listed(modules)}"
    else:
        reason = f"`.{format}` files are not supported" if format else "it has no extension"
        message = f"cannot {verb} `{os.fspath(path)}`: {reason}"
        help = f"fuzzcompile can {verb} {listed('.' + name for name in modules)} files"
    raise refusal(message, help)


def _checked(reader: ModuleType, source: Source, sampled: bool, name: str | None) -> Loaded:
    written, found = _chosen(reader, source, name)
    imported = reader.__name__ != READERS["fuzz"]
    if sampled:
        model = _with_sampling(written)
    else:
        model = _without_sampling(written) if imported else written
    diagnostics = in_order([*found, *validate(model)])
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise FuzzError(diagnostics, source)
    differs = imported and not sampled and any(map(sampling_of, written.outputs))
    return Loaded(model, source, tuple(diagnostics), written if differs else None)


def _chosen(reader: ModuleType, source: Source, name: str | None) -> tuple[Model, list[Diagnostic]]:
    offers_choice = "name" in signature(reader.read).parameters
    try:
        model, found = reader.read(source, name) if offers_choice else reader.read(source)
    except TooManyMistakes as flood:
        raise FuzzError(flood.args[0], source) from None
    if not offers_choice and name not in (None, model.name):
        message = f"there is no model {quoted(str(name))} here, only {quoted(model.name)}"
        found = [*found, Diagnostic(message)]
    return model, found


def _with_sampling(model: Model) -> Model:
    outputs = tuple(
        replace(output, sampling=output.sampling or SCHEMES["matlab"])
        if is_integrated(output)
        else output
        for output in model.outputs
    )
    return replace(model, outputs=outputs)


def _without_sampling(model: Model) -> Model:
    return replace(model, outputs=tuple(replace(output, sampling=None) for output in model.outputs))


def _warned(loaded: Loaded) -> Model:
    for diagnostic in loaded.warnings:
        warnings.warn(render(diagnostic, loaded.source), FuzzWarning, stacklevel=3)
    return loaded.model


def _written(writer: ModuleType, model: Model) -> str:
    require_valid(model)
    text: str = writer.write(model)
    return text

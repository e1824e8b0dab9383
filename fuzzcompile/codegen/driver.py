"""Model in, code out: checks what was asked for, and hands over to the target."""

import builtins
import linecache
from dataclasses import fields
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from fuzzcompile.codegen.float32 import coarse_ranges
from fuzzcompile.codegen.names import identifier
from fuzzcompile.codegen.targets import PYTHON_TARGETS, TARGETS, Options
from fuzzcompile.diagnostics import Diagnostic, FuzzError, did_you_mean, listed
from fuzzcompile.files import StrPath
from fuzzcompile.limits import EMITTED_CHARACTERS, EMITTED_NUMBERS, INTEGRATED_SETS, Limit
from fuzzcompile.model import Model
from fuzzcompile.model.sampling import is_integrated
from fuzzcompile.model.validate import require_valid


def emit(model: Model, target: str = "python", name: str | None = None, **options: Any) -> str:
    """Standalone source code, as one text. `name` replaces the model's own in it."""
    return _rendered(model, target, Options(name=name, **options))[""]


def emit_files(
    model: Model, path: StrPath, target: str = "python", name: str | None = None, **options: Any
) -> dict[Path, str]:
    """The text for `path`, and for any file that goes beside it, such as a header."""
    path = Path(path)
    texts = _rendered(
        model, target, Options(name=name, stem=path.stem, suffix=path.suffix, **options)
    )
    if path.suffix.lower() in texts:
        raise FuzzError([Diagnostic(f"`{path}` is needed for the file that goes beside the code")])
    return {path.with_suffix(suffix) if suffix else path: text for suffix, text in texts.items()}


def require_target(target: str, options: Options) -> None:
    if target not in TARGETS:
        advice = did_you_mean(target, TARGETS) or f"the targets are {listed(TARGETS)}"
        raise FuzzError([Diagnostic(f"there is no target `{target}`", help=advice)])
    plain = Options(options.name, options.stem, options.suffix, notify=options.notify)
    for option in (field.name for field in fields(Options)):
        if (
            getattr(options, option) != getattr(plain, option)
            and option not in TARGETS[target].options
        ):
            raise FuzzError([Diagnostic(f"the target `{target}` has no option `{option}`")])
    if target == "python" and options.float32 and not options.micropython:
        fault = "the target `python` takes `float32` only together with `micropython`"
        raise FuzzError([Diagnostic(fault, help="add `--micropython`, or choose the target `c`")])


def _rendered(model: Model, target: str, options: Options) -> dict[str, str]:
    require_target(target, options)
    require_valid(model)
    sets = max((len(output.terms) for output in model.outputs if is_integrated(output)), default=0)
    _require_within(INTEGRATED_SETS, sets, "merge similar sets, or conclude numbers instead")
    samples = sum(o.sampling.points * len(o.terms) for o in model.outputs if o.sampling)
    _require_within(EMITTED_NUMBERS, samples, "sample its outputs at fewer points")
    if options.float32:
        for warning in coarse_ranges(model):
            options.notify(warning)
    module = import_module(f"{__package__}.{TARGETS[target].module}")
    texts: dict[str, str] = module.render(model, target, options)
    _require_within(EMITTED_CHARACTERS, sum(map(len, texts.values())), "split the model")
    return texts


def _require_within(limit: Limit, count: int, help: str) -> None:
    if count > limit.most:
        raise FuzzError([Diagnostic(limit.passed(), help=help)])


def compile(model: Model, target: str = "python") -> ModuleType:
    """The emitted module, loaded."""
    if target in TARGETS and target not in PYTHON_TARGETS:
        advice = f"use `emit`, or one of {listed(PYTHON_TARGETS, 'or')}"
        raise FuzzError([Diagnostic(f"`{target}` code cannot be loaded into Python", help=advice)])
    module = loaded(model, emit(model, target))
    # No other process can import it, so it is pickled as the way to make it again.
    module.__dict__["__reduce_ex__"] = lambda _: (compile, (model, target))
    return module


def loaded(model: Model, source: str) -> ModuleType:
    # Numba imports a function's module by name, so the model must not get to choose that.
    module = ModuleType(f"fuzzcompile_model_{identifier(model.name)}")
    # Known to `linecache`, the source shows up in tracebacks and debuggers.
    filename = f"<{module.__name__} {sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(builtins.compile(source, filename, "exec", dont_inherit=True), module.__dict__)
    return module

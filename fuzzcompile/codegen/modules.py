"""The module of the `python`, `numpy` and `numba` targets: lower, print and render."""

from collections.abc import Callable

from fuzzcompile.codegen import micropython, numba, numpy, python, text
from fuzzcompile.codegen.constants import Constants
from fuzzcompile.codegen.frame import Argument, arguments, facts
from fuzzcompile.codegen.targets import Options
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.exponential import exponential
from fuzzcompile.kernel.ir import Kernel
from fuzzcompile.kernel.lanes import can_spread, spread
from fuzzcompile.kernel.parts import in_parts
from fuzzcompile.lower import lower, lower_trace
from fuzzcompile.model import Model
from fuzzcompile.templating import environment

Printed = dict[str, object]
"""A target's printed functions, by the names that its template knows them by."""


def _python(model: Model, constants: Constants, signature: list[Argument]) -> Printed:
    kernel = lower(model, python.MACHINE)
    return {"single": python.PythonPrinter(kernel, constants, signature).function()}


def _block(kernel: Kernel, constants: Constants, signature: list[Argument]) -> Printed:
    batch = numpy.NumpyPrinter(kernel, constants, signature)
    return {
        "batch": batch.function(),
        "block_size": batch.block_size,
        "most_values": f"{numpy.MOST_VALUES:_}",
        "few_rows": batch.few_rows,
    }


def _numpy(model: Model, constants: Constants, signature: list[Argument]) -> Printed:
    printed = _python(model, constants, signature)
    return printed | _block(lower(model, numpy.MACHINE), constants, signature)


def _numba(model: Model, constants: Constants, signature: list[Argument]) -> Printed:
    kernel, parts = in_parts(lower(model, numba.SINGLE), "_row_part")
    printer = numba.NumbaPrinter(kernel, constants, signature)
    single, batch, called = printer.function(), None, printer.parts(parts)
    if can_spread(kernel := lower(model, numba.BATCH)):
        kernel, parts = in_parts(spread(kernel, numba.BATCH), "_block_part")
        printer = numba.BatchPrinter(kernel, constants)
        batch = printer.function()
        called |= printer.parts(parts)
    printed: Printed = {"single": single, "batch": batch, "called": called}
    if "_exp" in constants.words:
        printed["exponential"] = numba.BatchPrinter(exponential(numba.BATCH), constants).function()
    return printed


_PRINTING: dict[str, Callable[[Model, Constants, list[Argument]], Printed]] = {
    "python": _python,
    "numpy": _numpy,
    "numba": _numba,
}


def render(model: Model, target: str, options: Options) -> dict[str, str]:
    if options.micropython:
        return {"": micropython.module(model, options)}
    constants, signature = Constants(), arguments(model.inputs)
    printed = _PRINTING[target](model, constants, signature)
    trace = lower_trace(model, python.TRACING)
    tracing = python.PythonPrinter(trace.kernel, constants, signature).function()
    printed |= {"name": options.name or model.name, "trace": tracing, "terms": trace.terms}
    return {"": _filled(f"{target}/module", constants, facts(model, signature) | printed)}


def without_explain(model: Model) -> str:
    """The `python` module, for a caller that wants only answers."""
    constants, signature = Constants(), arguments(model.inputs)
    printed = _python(model, constants, signature) | {
        "name": model.name,
        "trace": None,
        "terms": (),
    }
    return _filled("python/module", constants, facts(model, signature) | printed)


def block_kernel(model: Model, kernel: Kernel) -> str:
    """Of the `numpy` module, only `_predict_block` and `_BLOCK`."""
    constants = Constants()
    return _filled("numpy/bare", constants, _block(kernel, constants, arguments(model.inputs)))


def _filled(template: str, constants: Constants, printed: Printed) -> str:
    return (
        environment()
        .get_template(f"{template}.py.jinja")
        .render(
            **printed,
            tables=constants.definitions,
            uses=constants.words,
            math_names=frozenset({*MATH.values(), "dist", "inf"}),
            py=text,
        )
    )

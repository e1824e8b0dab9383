"""A model in; out, a small module for MicroPython that has `predict` and needs only `math`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from fuzzcompile.codegen import text
from fuzzcompile.codegen.constants import Constants
from fuzzcompile.codegen.float32 import float32_text
from fuzzcompile.codegen.frame import Argument, arguments, facts
from fuzzcompile.codegen.python import PythonPrinter
from fuzzcompile.codegen.spelling import call
from fuzzcompile.codegen.targets import Options
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Kernel, Table, Value
from fuzzcompile.kernel.precision import DOUBLE, SINGLE
from fuzzcompile.lower import lower, lower_with_states
from fuzzcompile.model import Model
from fuzzcompile.templating import environment

# A board compiles the source in its own small memory, so loops take over early.
MACHINE = Machine(300, guard_above=3, lookup_cost=1, update_cost=3)


class MicroPythonPrinter(PythonPrinter):
    spellings: ClassVar = {
        **PythonPrinter.spellings,
        "search": call("_search", 2),
        "search_steps": call("_search", 2),
    }

    def __init__(
        self, kernel: Kernel, constants: Constants, signature: Sequence[Argument], single: bool
    ) -> None:
        self.single = single
        super().__init__(kernel, constants, signature)

    def constant(self, value: float) -> str:
        return super().constant(self._fitted(value))

    def table(self, table: Table, step: Value) -> str:
        columns = tuple(tuple(map(self._fitted, column)) for column in table.columns)
        return super().table(replace(table, columns=columns), step)

    def _fitted(self, value: float) -> float:
        """With no more digits than the board keeps."""
        if not (self.single and isinstance(value, float) and math.isfinite(value)):
            return value
        return float(float32_text(value))


def module(model: Model, options: Options) -> str:
    constants, signature = Constants(), arguments(model.inputs)
    machine = replace(MACHINE, precision=SINGLE if options.float32 else DOUBLE)
    holds = any(output.keeps_previous for output in model.outputs)
    kernel = (lower_with_states if holds else lower)(model, machine)
    single = MicroPythonPrinter(kernel, constants, signature, options.float32).function()
    template = environment().get_template("micropython/module.py.jinja")
    return template.render(
        **facts(model, signature),
        name=options.name or model.name,
        single=single,
        tables=constants.definitions,
        uses=constants.words,
        math_names=frozenset(MATH.values()) - {"log1p"},
        capitals=_capitals(model),
        py=text,
    )


def _capitals(model: Model) -> list[tuple[str, str]]:
    """The capital and small form of each letter beyond ASCII in the inputs' categories."""
    labels = "".join(label for variable in model.inputs for label in variable.categories)
    letters = {c for c in labels + labels.upper() if not c.isascii()}
    return sorted((letter, letter.lower()) for letter in letters if letter != letter.lower())

"""What the templates need to know about a model: its names, ranges and rules, as source text."""

import math
from dataclasses import dataclass

from fuzzcompile.codegen.names import Names, identifier
from fuzzcompile.codegen.text import string
from fuzzcompile.codegen.vocabulary import RESERVED
from fuzzcompile.formats.dsl.phrases import name_text, number_text, rule_text, value_text
from fuzzcompile.model import Input, Model, Output, Variable


@dataclass(frozen=True, slots=True)
class Argument:
    name: str
    identifier: str  # in the signature of `predict`
    number: str  # within the kernel, where a category is its index
    categorical: bool
    optional: bool

    @property
    def declaration(self) -> str:
        kind = "str" if self.categorical else "float"
        return f"{self.identifier}: {kind} | None{' = None' * self.optional}"

    @property
    def as_number(self) -> str:
        """The expression that converts whatever was passed."""
        return f"_number({string(self.name)}, {self.identifier})"


def arguments(inputs: tuple[Input, ...], reserved: frozenset[str] = RESERVED) -> list[Argument]:
    names = Names(reserved)
    # Names that are identifiers already go first, so that no other name takes theirs.
    ordered = sorted(inputs, key=lambda v: identifier(v.name) != v.name or v.name in reserved)
    taken = {variable.name: names.take(variable.name) for variable in ordered}
    required = max((n for n, v in enumerate(inputs) if v.default is None), default=-1)
    return [
        Argument(
            variable.name,
            taken[variable.name],
            names.take(f"{variable.name} index") if variable.categories else taken[variable.name],
            bool(variable.categories),
            place > required,
        )
        for place, variable in enumerate(inputs)
    ]


def description(variable: Variable) -> str:
    """One line for the module's docstring."""
    parts = []
    if variable.categories:
        parts.append("one of " + ", ".join(map(name_text, variable.categories)))
    elif variable.range:
        parts.append(" to ".join(map(number_text, variable.range)))
    if variable.unit:
        parts = [" ".join([*parts, variable.unit])]
    if isinstance(variable, Input) and variable.range and not variable.clamped:
        parts.append("not clamped")
    if variable.default is not None:
        shown = value_text(variable.default)
        parts.append(f"{shown} if {'missing' if isinstance(variable, Input) else 'no rule fires'}")
    return f"{name_text(variable.name)}: {'; '.join(parts) or 'a number'}"


def _one_or_tuple(types: list[str]) -> str:
    return f"tuple[{', '.join(types)}]" if types[1:] else types[0]


def _fallback(output: Output) -> float | str | None:
    """What `predict` gives when no rule fires."""
    if isinstance(output.default, str) or output.default is None:
        return output.default
    low, high = output.range if output.range and output.clamped else (-math.inf, math.inf)
    return float(min(max(output.default, low), high))


def facts(model: Model, signature: list[Argument]) -> dict[str, object]:
    variables = model.variables.values()

    def labelled(results: list[str]) -> list[str]:
        """The kernel's results, with each class as its label."""
        pairs = zip(model.outputs, results, strict=True)
        return [f"_label({string(o.name)}, {text})" if o.categories else text for o, text in pairs]

    return {
        "arguments": signature,
        "signature": [*(argument.declaration for argument in signature), "**unknown: Any"],
        "renamed": [argument for argument in signature if argument.name != argument.identifier],
        "many": len(model.outputs) > 1,
        "classes": any(output.categories for output in model.outputs),
        "reads_categories": any(variable.categories for variable in model.inputs),
        "answer": _one_or_tuple(["str | None" if o.categories else "float" for o in model.outputs]),
        "floats": _one_or_tuple(["float"] * len(model.outputs)),
        "labelled": labelled,
        "model": model,
        "descriptions": {variable.name: description(variable) for variable in variables},
        "rules": [rule_text(rule) for rule in model.rules],
        "categories": {v.name: v.categories for v in variables if v.categories},
        "ranges": {
            v.name: tuple(map(float, v.range)) for v in model.inputs if v.range and v.clamped
        },
        "defaults": {v.name: v.default for v in variables if v.default is not None},
        "held": [
            (n, o.name, _fallback(o)) for n, o in enumerate(model.outputs) if o.keeps_previous
        ],
    }

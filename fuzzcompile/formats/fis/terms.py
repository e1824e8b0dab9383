"""One `MF1='name':'function',[parameters]` line -> a name and a definition."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzzcompile.diagnostics import counted, quoted, suggestion
from fuzzcompile.formats.common.fuzzylite.formula import read_formula
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.formats.fis.sections import bracketed, items, unquoted
from fuzzcompile.formats.fis.system import type_2
from fuzzcompile.formats.fis.vocabulary import FUNCTIONS, foot_beside
from fuzzcompile.model import Definition, Expression, Formula, Membership, Number, Shape, Span
from fuzzcompile.model.formulas import linear

_FORMULAS = ("constant", "linear", "function")
# The function's closing quote is optional because fuzzylite 6 leaves it off `binarymf`.
_FUNCTION = re.compile(r""":\s*['"]?([\w.@]+)['"]?\s*(?:,|(?=\[))""")
_QUOTED_NAME = re.compile(r"""['"].*?['"](?=\s*:)""")
_WIDTHS = {"gaussian": (1,), "gaussian2": (1, 3), "bell": (1,), "spike": (1,)}


@dataclass(frozen=True, slots=True)
class Scope:
    """What a term's meaning depends on."""

    variable: str
    weighted: bool
    inputs: Sequence[str]
    log: Log


def read_term(line: Text, scope: Scope) -> tuple[Text, Definition]:
    """A faulty definition gets a stand-in, so that rules still find the term."""
    name = Text("", line.line, line.column)
    with scope.log:
        label = _QUOTED_NAME.match(line.text)
        if not (found := _FUNCTION.search(line.text, label.end() if label else 0)):
            name = line
            raise line.unexpected("a term such as `'low':'trimf',[0 1 2]`")
        name = unquoted(line.part(0, found.start()))
        return name, _definition(line.part(*found.span(1)), line.part(found.end()), scope)
    return name, (Formula if scope.weighted else Membership)(Number(0.0))


def _definition(word: Text, rest: Text, scope: Scope) -> Definition:
    function = word.text.lower()
    if function not in (*FUNCTIONS, *_FORMULAS):
        message = f"the custom membership function {quoted(word.text)} is not supported"
        raise Mistake(message, word.span, suggestion(word.text, [*FUNCTIONS, *_FORMULAS]))
    if lower_set := re.search(r"\][\s,]*\[", rest.text):
        raise type_2(rest.part(lower_set.end() - 1))
    if function in _FORMULAS:
        expression = _expression(word, bracketed(rest), scope)
        return (Formula if scope.weighted else Membership)(expression, span=rest.span)
    order = FUNCTIONS[function].order
    values = _parameters(word, bracketed(rest), len(order) or None, scope.log)
    values = [values[place] for place in order] or values
    return replace(_shape(function, values, rest.span, scope), span=rest.span)


def _parameters(word: Text, vector: Text, count: int | None, log: Log) -> list[float]:
    entries = items(vector)
    values = [entry.number() for entry in entries]
    if count is None:
        return values
    counts = f"`{word.text}` takes {counted(count, 'number')}, but has {len(values)}"
    if len(values) < count:
        raise Mistake(counts, word.span)
    if any(values[count:]):  # old MATLAB pads with zeros
        log.warn(
            counts, vector.part(entries[count].column - vector.column).span, "the rest are ignored"
        )
    return values[:count]


def _expression(word: Text, vector: Text, scope: Scope) -> Expression:
    if word.text.lower() == "constant":
        return Number(_parameters(word, vector, 1, scope.log)[0])
    if word.text.lower() == "linear":
        *slopes, constant = _parameters(word, vector, len(scope.inputs) + 1, scope.log)
        return linear(constant, dict(zip(scope.inputs, slopes, strict=True)))
    known = {name: name for name in scope.inputs}
    if not scope.weighted:
        known["x"] = scope.variable
    return read_formula(vector, lambda name: known.get(name.text))


def _shape(function: str, values: list[float], span: Span, scope: Scope) -> Definition:
    kind = FUNCTIONS[function].ours
    # The sign of a width has no effect, and training does produce negative ones.
    values = [abs(v) if place in _WIDTHS.get(kind, ()) else v for place, v in enumerate(values)]
    match function, values:
        case "binarymf", [at, direction]:
            return Shape("step_up" if direction > at else "step_down", (at,))
        case "smf" | "zmf" | "linsmf" | "linzmf", [start, end] if start == end or (
            start > end and kind != "ramp"
        ):
            rising = function in ("smf", "linsmf")
            return Shape("step_up" if rising else "step_down", ((start + end) / 2,))
        case "linsmf" | "linzmf", [start, end] if (start > end) == (function == "linsmf"):
            raise Mistake(f"the two points of `{function}` must not go backwards", span)
        case "gbellmf", [center, width, slope] if (
            width and slope < 0 and math.isfinite(sum(values))
        ):
            power = f"abs((x - ({center!r})) / {width!r}) ^ {-2 * slope!r}"
            text = Text(f"{power} / (1 + {power})", 1, 1)
            return Membership(read_formula(text, lambda name: {"x": scope.variable}.get(name.text)))
        case "trapmf", [a, b, c, d] if a <= b and c < b and c <= d and a < d:
            # The flanks cross before either reaches the top.
            height = (d - a) / ((b - a) + (d - c))
            return Shape("triangle", (a, min(a + height * (b - a), d), d), min(height, 1.0))
        case "trimf" | "trapmf", _:
            if values[0] == foot_beside(values[1], -1):
                values[0] = values[1]
            if values[-1] == foot_beside(values[-2], 1):
                values[-1] = values[-2]
    return Shape(kind, tuple(values))

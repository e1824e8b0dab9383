"""Takagi-Sugeno and Tsukamoto outputs: a sum of values, each weighed by its strength."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fuzzcompile.kernel.ir import bounds_of
from fuzzcompile.kernel.precision import DOUBLE
from fuzzcompile.kernel.tables import Rows, matrix_product
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.levels import by_term, levels, scale_for
from fuzzcompile.lower.rules import fire
from fuzzcompile.lower.scale import Linear
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.lower.underflow import may_underflow
from fuzzcompile.model import Formula, Output, Term
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.formulas import as_linear, evaluate
from fuzzcompile.model.terms import inverse

_MANY_TERMS = 32

Line = tuple[float, dict[str, float]]


def weighted(scene: Scene, output: Output) -> Answer:
    b = scene.b
    terms, firings = _entries(scene, output)
    total, weighted_sum = Total(b, "total"), Total(b, "weighted")

    def weigh(strength: Num, value: Num) -> None:
        total.add(strength)
        share = strength * value
        # A formula may be undefined where its rule does not fire.
        largest = math.inf if b.precision is DOUBLE else b.precision.huge  # bounds are doubles
        safe = max(map(abs, bounds_of(value))) < largest
        weighted_sum.add(share if safe else b.where(strength > 0.0, share, 0.0))

    lines = [
        line
        for term in terms
        if isinstance(term.definition, Formula) and (line := as_linear(term.definition.expression))
    ]
    linear = len(lines) == len(terms)
    norm = output.aggregation or "sum"
    scale = scale_for(scene, firings, len(firings), may_underflow(scene, firings))
    as_they_fire = len(terms) > _MANY_TERMS or not any(slopes for _, slopes in lines)
    if linear and norm == "sum" and as_they_fire and isinstance(scale, Linear):
        value_of = _line_reader(scene, output, lines)
        fire(scene, scale, firings, lambda entry, strength: weigh(strength, value_of(entry)), False)
    else:
        strengths = levels(scene, output.name, [t.name for t in terms], firings, norm).values
        b.note(f"Weigh each value of {output.name} by its strength", heading=True)
        if linear:
            pairs = _linear_values(scene, output, terms, lines, strengths)
        else:
            pairs = _other_values(scene, output, terms, strengths)
        for strength, value in pairs:
            weigh(strength, value)
    b.note("", heading=True)
    if output.defuzzifier == "weighted_sum":
        return Answer.where(b, total.value > 0.0, weighted_sum.value)
    if linear and not lines[0][1] and all(line == lines[0] for line in lines):
        return Answer.where(b, total.value > 0.0, float(lines[0][0]))  # the mean of one number
    return Answer.mean(b, weighted_sum.value, total.value)


def _entries(scene: Scene, output: Output) -> tuple[list[Term], list[Firing]]:
    """An entry for each concluded term; for each rule, where the value depends on its strength."""
    firings = by_term(scene, output)
    keys = [
        (f.entry, 0)
        if output.aggregation or isinstance(output.terms[f.entry].definition, Formula)
        else (f.entry, place)
        for place, f in enumerate(firings)
    ]
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    placed = [replace(f, entry=places[key]) for f, key in zip(firings, keys, strict=True)]
    return [output.terms[term] for term, _ in places], placed


def _coefficients(lines: Sequence[Line]) -> tuple[list[str], list[list[float]]]:
    names = list(dict.fromkeys(name for _, slopes in lines for name in slopes))
    rows = [[constant, *(slopes.get(name, 0.0) for name in names)] for constant, slopes in lines]
    return names, [[float(cell) for cell in row] for row in rows]


def _line_reader(scene: Scene, output: Output, lines: Sequence[Line]) -> Callable[[Num], Num]:
    names, cells = _coefficients(lines)
    fields = " ".join(["constant", *(f"slope_{place + 1}" for place in range(len(names)))])
    rows = Rows(f"{output.name} values", fields, cells)

    def value_of(entry: Num) -> Num:
        constant, *slopes = rows.at(scene.b, entry)
        parts = (slope * scene.values[name] for slope, name in zip(slopes, names, strict=True))
        return sum(parts, constant)

    return value_of


def _linear_values(
    scene: Scene, output: Output, terms: list[Term], lines: list[Line], strengths: Tally
) -> Iterator[tuple[Num, Num]]:
    b = scene.b
    names, cells = _coefficients(lines)
    if "matmul" in b.machine.extra_ops and len(terms) > 2 and len(names) > 1:
        inputs = [1.0, *(scene.values[name] for name in names)]
        for entry, value in enumerate(matrix_product(b, f"{output.name} values", cells, inputs)):
            yield strengths[entry], value
    elif b.can_unroll(len(terms) * (2 * len(names) + 3)):
        yield from _other_values(scene, output, terms, strengths)
    else:
        value_of = _line_reader(scene, output, lines)
        with b.loop("entry", len(terms)) as entry:
            strength = b.hint(strengths[entry], "strength")
            with b.guard(strength > 0.0, 2 * len(names) + 3):
                yield strength, value_of(entry)


def _other_values(
    scene: Scene, output: Output, terms: list[Term], strengths: Tally
) -> Iterator[tuple[Num, Num]]:
    b = scene.b
    for term in dict.fromkeys(terms):
        definition = term.definition
        if isinstance(definition, Formula):
            value = evaluate(b, definition.expression, scene.values)
            yield strengths[terms.index(term)], b.named(value, f"{term.name} value")
            continue
        entries = [(entry,) for entry, other in enumerate(terms) if other is term]
        for (entry,) in Rows(f"{term.name} entries", "entry", entries).each(b, 12):
            strength = b.hint(strengths[entry], "strength")
            with b.guard(strength > 0.0, 12):
                value = inverse(b, definition, strength, *(output.range or (0.0, 0.0)))
                yield strength, b.hint(value, f"{term.name} value")

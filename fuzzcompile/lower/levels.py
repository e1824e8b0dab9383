"""From rules to levels: the joined strength of each term, class or other entry of an output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from fuzzcompile.kernel.ir import bounds_of
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.rules import fire
from fuzzcompile.lower.scale import HUGE, Linear, Logarithmic, Scale
from fuzzcompile.lower.scene import Firing, Scene, term_names
from fuzzcompile.model import And, Condition, Definition, Hedge, Input, Is, Or, Output, Shape
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import activation_norm
from fuzzcompile.model.terms import curve


@dataclass(frozen=True, slots=True)
class Levels:
    values: Tally
    logs: Tally | None = None  # where they come for free


def _power(hedges: Sequence[Hedge]) -> float:
    """Near zero, hedges act as this power; `not` leaves nothing near zero."""
    named = {"not": 0.0, "very": 2.0, "extremely": 2.0}
    return math.prod(named.get(h, 0.5) if isinstance(h, str) else h for h in hedges)


@cache
def _faintest_log(definition: Definition, low: float, high: float) -> float:
    kind = curve(definition)
    if not kind or not isinstance(definition, Shape):
        return 0.0
    ends = np.array([low, high])
    with np.errstate(all="ignore"):
        if kind.log_degree:
            return float(np.min(kind.log_degree(ARRAYS, ends, *definition.parameters)))
        logs = np.log(kind.degree(ARRAYS, ends, *definition.parameters))
    return float(min(logs[np.isfinite(logs)], default=0.0))


def may_underflow(scene: Scene, firings: Sequence[Firing]) -> bool:
    """Whether the tails of curved terms can multiply to less than a float can hold."""

    def faintest(condition: Condition | None, conjunction: str) -> float:
        match condition:
            case Is(name, str(term), hedges, False) if (name, term) in scene.definitions:
                variable = scene.variables[name]
                low, high = variable.range or (-1e6, 1e6)
                spare = 1e3 * (high - low) * (isinstance(variable, Input) and not variable.clamped)
                least = _faintest_log(scene.definitions[name, term], low - spare, high + spare)
                return least * _power(hedges)
            case Is(name, str(), _, True) if name in scene.faint:
                return -math.inf
            case And(operands) | Or(operands):
                parts = [faintest(operand, conjunction) for operand in operands]
                return (
                    sum(parts)
                    if isinstance(condition, And) and conjunction != "min"
                    else min(parts)
                )
        return 0.0

    if not scene.has_curves:
        return False
    return any(
        faintest(f.rule.condition, f.operators.conjunction) * _power(f.conclusion.degree_hedges)
        < 1.3 * math.log(scene.b.precision.faint)
        for f in firings
    )


def _logs_are_cheaper(scene: Scene, firings: Sequence[Firing], exponentials: int) -> bool:
    tests = {test for firing in firings for test in propositions(firing.rule.condition)}
    shapes = (scene.definitions.get((test.variable, test.term or "")) for test in tests)
    return (
        len(tests) > exponentials
        and all(isinstance(shape, Shape) and shape.kind == "gaussian" for shape in shapes)
        and not any(test.hedges or test.by_activation for test in tests)
        and all(
            isinstance(f.rule.condition, Is | And)
            and f.operators.conjunction in ("min", "product")
            and not (f.conclusion.degree_hedges or f.contest)
            for f in firings
        )
    )


def scale_for(scene: Scene, firings: Sequence[Firing], exponentials: int) -> Scale:
    """`exponentials` is how many it would take to come back from logarithms."""
    logs = may_underflow(scene, firings) or _logs_are_cheaper(scene, firings, exponentials)
    return Logarithmic(scene.b) if logs else Linear(scene.b)


def levels(
    scene: Scene, name: str, labels: Sequence[str], firings: Sequence[Firing], norm: str
) -> Levels:
    """The strengths of `firings`, joined for each entry by an s-norm."""
    b = scene.b
    labels = [f"{name} {label}" for label in labels]
    alone = len({firing.entry for firing in firings}) == len(firings)
    in_one_go = alone or norm == "max"
    scale = scale_for(scene, firings, len(labels) if in_one_go else len(firings))
    combine = Linear(b).joining(norm)
    joined = Tally(b, f"{name} levels", labels, bounds=(0.0, HUGE))
    if isinstance(scale, Linear):
        fire(scene, scale, firings, lambda entry, strength: joined.update(entry, combine, strength))
        return Levels(joined)
    entries = list(range(len(labels))) if in_one_go else [firing.entry for firing in firings]
    if not in_one_go:
        firings = [replace(firing, entry=place) for place, firing in enumerate(firings)]
    log_labels = labels if in_one_go else [f"rule {firing.number}" for firing in firings]
    logs = Tally(b, f"{name} logs", [f"log {label}" for label in log_labels], scale.zero)
    fire(scene, scale, firings, lambda entry, strength: logs.update(entry, "maximum", strength))
    rows = Rows(f"{name} entries", "place entry", list(enumerate(entries)))
    b.note("", heading=True)
    if may_underflow(scene, firings):
        logs = _lifted(scene, name, logs, log_labels, rows)
    for place, entry in rows.each(b, 3):
        joined.update(entry, combine, b.call("exp", logs[place]))
    return Levels(joined, logs if in_one_go else None)


def _lifted(scene: Scene, name: str, logs: Tally, labels: Sequence[str], rows: Rows) -> Tally:
    """Raises all strengths alike, where even the strongest would be too faint for a float."""
    b = scene.b
    b.note("Far from every term, scale all strengths up together so that they do not underflow")
    strongest = Total(b, "strongest", "maximum", b.precision.never / 1e3)
    for place, _ in rows.each(b, 1):
        strongest.add(logs[place])
    top = strongest.value
    new_top = b.named(b.maximum(top, round(math.log(b.precision.faint), 0)), "lifted")
    lifted = Tally(b, f"{name} logs", [f"log {label}" for label in labels], -b.precision.huge)
    for place, _ in rows.each(b, 3):
        old = logs[place]
        highest = max(bounds_of(old)[1], 0.0)
        lifted.update(place, "maximum", b.within(old - top + new_top, -math.inf, highest))
    return lifted


def by_term(scene: Scene, output: Output) -> list[Firing]:
    """The output's firings, each going to the entry of its term or class."""
    places = {name: place for place, name in enumerate(term_names(output))}
    return [replace(f, entry=places[f.conclusion.term]) for f in scene.firings[output.name]]


def activations(scene: Scene, output: Output, scale: Scale) -> Tally:
    """How strongly the rules concluded each term or class, for other rules to read."""
    labels = [f"{output.name} {name} activation" for name in term_names(output)]
    bounds = (0.0, HUGE) if isinstance(scale, Linear) else (2 * scale.zero, math.log(HUGE))
    joined = Tally(scene.b, f"{output.name} activations", labels, scale.zero, bounds)
    combine = scale.joining(activation_norm(output))
    firings = by_term(scene, output)
    fire(scene, scale, firings, lambda entry, strength: joined.update(entry, combine, strength))
    return joined

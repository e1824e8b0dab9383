"""From rules to levels: the joined strength of each term, class or other entry of an output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzzcompile.kernel.ir import bounds_of
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.rules import fire
from fuzzcompile.lower.scale import HUGE, Linear, Logarithmic, Scale
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.lower.underflow import may_underflow
from fuzzcompile.model import And, Is, Output, Shape
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import activation_norm
from fuzzcompile.model.values import term_names


@dataclass(frozen=True, slots=True)
class Levels:
    values: Tally
    logs: Tally | None = None  # where they come for free


def _is_plain(firing: Firing) -> bool:
    """Whether its strength is just the least or the product of some degrees, times its weight."""
    tests = propositions(firing.rule.condition)
    return (
        isinstance(firing.rule.condition, Is | And)
        and firing.operators.conjunction in ("min", "product")
        and not (firing.conclusion.degree_hedges or firing.contest)
        and not any(test.hedges or test.by_activation for test in tests)
    )


def _logs_are_cheaper(scene: Scene, firings: Sequence[Firing], exponentials: int) -> bool:
    tests = {test for firing in firings for test in propositions(firing.rule.condition)}
    shapes = (scene.definitions.get((test.variable, test.term or "")) for test in tests)
    return (
        len(tests) > exponentials
        and all(isinstance(shape, Shape) and shape.kind == "gaussian" for shape in shapes)
        and all(map(_is_plain, firings))
    )


def _may_all_be_faint(scene: Scene, firings: Sequence[Firing]) -> bool:
    """Beside a rule that is never faint, those that underflow count for nothing on either scale."""
    if not may_underflow(scene, firings):
        return False
    return not all(map(_is_plain, firings)) or all(
        bounds_of(scene.degree(Linear(scene.b), test))[0] * firing.rule.weight
        < scene.b.precision.faint
        for firing in firings
        if isinstance(test := firing.rule.condition, Is)
    )


def scale_for(scene: Scene, firings: Sequence[Firing], exponentials: int, faint: bool) -> Scale:
    """`exponentials` is how many it would take to come back from logarithms."""
    logs = faint or _logs_are_cheaper(scene, firings, exponentials)
    return Logarithmic(scene.b) if logs else Linear(scene.b)


def levels(
    scene: Scene, name: str, labels: Sequence[str], firings: Sequence[Firing], norm: str
) -> Levels:
    """The strengths of `firings`, joined for each entry by an s-norm."""
    b = scene.b
    labels = [f"{name} {label}" for label in labels]
    alone = len({firing.entry for firing in firings}) == len(firings)
    in_one_go = alone or norm == "max"
    faint = _may_all_be_faint(scene, firings)
    scale = scale_for(scene, firings, len(labels) if in_one_go else len(firings), faint)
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
    if faint:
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

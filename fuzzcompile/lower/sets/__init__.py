"""Outputs whose terms are fuzzy sets: picks the cheapest way that gives the true answer.

Each way returns None for what it cannot do. `walking` can do everything, and so comes last.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzcompile.diagnostics import Diagnostic, FuzzError, listed
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.levels import levels
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.lower.sets.curved.lookups import centroid_by_tables
from fuzzcompile.lower.sets.curved.panels import bisector_by_panels
from fuzzcompile.lower.sets.curved.quadrature import centroid_by_constants, centroid_by_quadrature
from fuzzcompile.lower.sets.curved.sums import by_knots
from fuzzcompile.lower.sets.curved.visible import bisector_by_parts, centroid_by_parts
from fuzzcompile.lower.sets.fired import Entry, Fired
from fuzzcompile.lower.sets.geometry import FuzzySet, Universe, sample, turning_points
from fuzzcompile.lower.sets.maxima import maxima_by_cuts
from fuzzcompile.lower.sets.outline import centroid_by_outline
from fuzzcompile.lower.sets.points.sampled import from_samples
from fuzzcompile.lower.sets.points.singletons import from_singletons
from fuzzcompile.lower.sets.straight.bisector import bisector_by_cells
from fuzzcompile.lower.sets.straight.edges import maxima_at_edges
from fuzzcompile.lower.sets.straight.envelope import centroid_by_envelope
from fuzzcompile.lower.sets.straight.layers import centroid_by_layers
from fuzzcompile.lower.sets.straight.stretches import by_kinks
from fuzzcompile.lower.sets.walking.pieces import by_marching
from fuzzcompile.lower.turns import turns
from fuzzcompile.model import Conclusion, Output
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import MAXIMA
from fuzzcompile.model.sampling import sample_places, sample_weights, sampling_of
from fuzzcompile.model.terms import has_only_singletons

_WAYS: dict[str, tuple[Callable[[Fired], Answer | None], ...]] = {
    "centroid": (
        centroid_by_constants,
        centroid_by_layers,
        centroid_by_tables,
        centroid_by_outline,
        centroid_by_envelope,
        by_kinks,
        centroid_by_parts,
        by_knots,
        centroid_by_quadrature,
    ),
    "bisector": (bisector_by_cells, by_kinks, bisector_by_parts, bisector_by_panels, by_knots),
    "mean_of_maxima": (maxima_by_cuts, maxima_at_edges, by_kinks, by_knots),
    "smallest_of_maxima": (maxima_by_cuts, maxima_at_edges, by_kinks, by_knots),
    "largest_of_maxima": (maxima_by_cuts, maxima_at_edges, by_kinks, by_knots),
}


def defuzzified(scene: Scene, output: Output) -> Answer:
    fired = fired_sets(scene, output)
    if has_only_singletons(output):
        return from_singletons(fired)
    if sampling := sampling_of(output):
        return from_samples(fired, sampling)
    for way in _WAYS[output.defuzzifier]:
        if answer := way(fired):
            return answer
    if not scene.b.machine.walks:
        raise FuzzError([_needs_a_walk(fired)])
    return by_marching(fired)


def _needs_a_walk(fired: Fired) -> Diagnostic:
    return Diagnostic(
        f"the `{fired.output.defuzzifier}` of `{fired.output.name}`, with these terms, implication"
        f" {listed(fired.implications)} and aggregation `{fired.aggregation}`, needs a loop that"
        " this target does not have",
        help="use the centroid with implication min and aggregation max, or sample the output",
    )


def leaves_a_mark(output: Output, conclusion: Conclusion) -> bool:
    """Whether the concluded set has, within the range, the area or height that an answer needs."""
    assert output.range
    term = next(term for term in output.terms if term.name == conclusion.term)
    fuzzy_set = FuzzySet(term.name, term.definition, conclusion.hedges)
    universe = Universe(*map(float, output.range))
    if sampling := sampling_of(output):
        heights = fuzzy_set.sample(sample_places(sampling, universe.low, universe.high))
        return bool((heights * sample_weights(sampling, output.defuzzifier)).any())
    x = turning_points(fuzzy_set, universe)
    points_count = output.defuzzifier in MAXIMA or has_only_singletons(output)
    probes = np.r_[(x[:-1] + x[1:]) / 2, x if points_count else []]
    return bool(sample([fuzzy_set], universe, probes).any())


def fired_sets(scene: Scene, output: Output) -> Fired:
    """Joins the rules that conclude one set into one level, wherever that changes nothing.

    Where the operators do not allow that, rules that never fire together still share a level.
    """
    assert output.range and output.aggregation
    order = {term.name: place for place, term in enumerate(output.terms)}
    firings = sorted(scene.firings[output.name], key=lambda f: order[f.conclusion.term])
    sets: dict[FuzzySet, int] = {}
    concluding: dict[Entry, list[Firing]] = defaultdict(list)
    for firing in firings:
        term, hedges = output.terms[order[firing.conclusion.term]], firing.conclusion.hedges
        shape = sets.setdefault(FuzzySet(term.name, term.definition, hedges), len(sets))
        concluding[Entry(shape, firing.operators.implication)].append(firing)
    entries: list[Entry] = []
    labels, placed, norm = [], [], "max"
    for entry, own in concluding.items():
        adds = entry.implication == "product" and output.aggregation in ("sum", "bounded_sum")
        joins = adds or output.aggregation == "max"
        norm = "sum" if adds else norm
        groups = [0] * len(own) if joins else turns(scene, own)
        placed += [replace(f, entry=len(entries) + n) for f, n in zip(own, groups, strict=True)]
        words = " ".join([*map(str, own[0].conclusion.hedges), own[0].conclusion.term])
        count = max(groups) + 1
        labels += [words if joins else f"{words} {n + 1}" for n in range(count)]
        entries += [entry] * count
    placed.sort(key=lambda firing: firing.number)
    joined = levels(scene, output.name, labels, placed, norm)
    strong = any(map(_may_pass_one, firings))
    at_once = len(entries)
    if output.aggregation != "max":
        at_once = min(at_once, max(turns(scene, placed)) + 1)
    return Fired(scene.b, output, list(sets), entries, joined, strong, at_once)


def _may_pass_one(firing: Firing) -> bool:
    """By its weight, or by a sum of degrees or of activations."""
    tests = list(propositions(firing.rule.condition))
    adds = firing.operators.disjunction == "sum" and len(tests) > 1
    return firing.rule.weight > 1 or adds or any(test.by_activation for test in tests)

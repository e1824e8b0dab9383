"""A model and the output to fit in; out, the knobs that tuning may turn.

Whatever another output depends on stays as it is, since the data says nothing about that output.
"""

import warnings
from collections.abc import Collection, Iterator

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import FuzzWarning, listed
from fuzzcompile.learning.options import Constraints, Part
from fuzzcompile.learning.tuning.consequents import formula_knobs, spread
from fuzzcompile.learning.tuning.edits import Edits
from fuzzcompile.learning.tuning.knobs import Knobs, Numbers
from fuzzcompile.learning.tuning.network import Network, upstream
from fuzzcompile.learning.tuning.shapes import ShapeKnobs
from fuzzcompile.model import Formula, Model, Output, Shape, Variable
from fuzzcompile.model.editing import TermKey
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import landmarks

_LIGHTEST = 0.01  # a rule of weight 0 would be gone


def knobs_of(
    model: Model, network: Network, y: Floats, constraints: Constraints, parts: Collection[Part]
) -> list[Knobs]:
    bystanders = {o.name for o in model.outputs} - {o.name for o in network.outputs}
    bystanders = upstream(model, bystanders, short_of=network.target.name)
    held = {
        place: rule
        for place, rule in enumerate(model.rules)
        if any(conclusion.variable in bystanders for conclusion in rule.conclusions)
    }
    frozen = {
        (test.variable, test.term)
        for rule in held.values()
        for test in propositions(rule.condition)
        if test.term is not None and test.variable != network.target.name
    }
    places = {drawn.rule for each in network.drawn.values() for drawn in each}
    shared = held.keys() & places
    if ("shapes" in parts and frozen & network.readers.keys()) or ("weights" in parts and shared):
        message = f"the terms and rules that also serve {listed(sorted(bystanders))} were not tuned"
        warnings.warn(message, FuzzWarning, stacklevel=3)
    found: list[Knobs] = []
    if "shapes" in parts:
        read = {name for name, _ in network.readers}
        for variable in model.inputs:
            if variable.name in read:
                found += _shapes(variable, network.start.values[variable.name], frozen, constraints)
    if "consequents" in parts:
        for output in network.outputs:
            if output.name not in bystanders:
                seen = y if output is network.target else network.start.values[output.name]
                found += _consequents(network, output, seen[np.isfinite(seen)], constraints)
    if "weights" in parts:
        weights = network.start.settings.weights
        heaviest = max(1.0, *weights.values()) if weights else 1.0
        ceiling = 1.0 if heaviest == 1 else 4 * heaviest
        found += [
            _weight(place, weights[place], heaviest, ceiling)
            for place in sorted(places - set(held))
            if weights[place]
        ]
    return [knobs for knobs in found if knobs.stages]


def _shapes(
    variable: Variable, seen: Floats, frozen: set[TermKey], constraints: Constraints
) -> Iterator[Knobs]:
    shapes = {
        (variable.name, term.name): term.definition
        for term in variable.terms
        if isinstance(term.definition, Shape)
    }
    if shapes:
        middles = [float(np.median(landmarks(shape))) for shape in shapes.values()]
        known = np.append(seen, middles)
        low, high = variable.range or (float(known.min()), float(known.max()))
        if low < high:
            yield ShapeKnobs(variable, shapes, frozen, (low, high), constraints)


def _consequents(
    network: Network, output: Output, seen: Floats, constraints: Constraints
) -> Iterator[Knobs]:
    yield from _shapes(output, seen, set(), constraints)
    formulas = {
        (output.name, term.name): term.definition
        for term in output.terms
        if isinstance(term.definition, Formula)
    }
    yield from formula_knobs(formulas, spread(seen), network.start.values, constraints != "free")
    if output.priors:
        yield Numbers(
            list(output.priors),
            [max(1.0, *output.priors)] * len(output.priors),
            lambda values: Edits(priors={output.name: tuple(values)}),
            (0.0, np.inf),
        )


def _weight(place: int, weight: float, unit: float, ceiling: float) -> Knobs:
    return Numbers(
        [weight],
        [unit],
        lambda values: Edits(weights={place: values[0]}),
        (min(weight, _LIGHTEST), ceiling),
    )

"""A model in; out, the models with one set fewer, for a search to choose among. Approximate."""

from collections.abc import Iterator

from fuzzcompile.facts.similarity import similarities
from fuzzcompile.facts.usage import uses
from fuzzcompile.model import Model
from fuzzcompile.simplification.set_edits import merged


def single_merges(model: Model, threshold: float = 0.0) -> Iterator[Model]:
    """One for each pair more similar than the threshold, the most similar first.

    The set that more rules name stays, or else the first declared.
    """
    used = uses(model)
    pairs = [
        (similarity, variable.name, pair)
        for variable in model.variables.values()
        for pair, similarity in similarities(variable).items()
        if similarity > threshold
    ]
    for _, name, (kept, gone) in sorted(pairs, key=lambda each: -each[0]):
        if used[name, gone] > used[name, kept]:
            kept, gone = gone, kept
        yield merged(model, {(name, gone): kept})

"""A model in, a smaller one out that gives the same outputs for every complete row of inputs."""

from collections.abc import Callable, Iterator, Sequence

from fuzzcompile.model import Model
from fuzzcompile.simplification.exact.activation import sparing
from fuzzcompile.simplification.exact.cancelling import without_cancelling_conditions
from fuzzcompile.simplification.exact.duplicates import without_duplicate_rules
from fuzzcompile.simplification.exact.identical_sets import without_identical_sets
from fuzzcompile.simplification.exact.merging import with_merged_rules
from fuzzcompile.simplification.exact.needless import without_needless_conditions
from fuzzcompile.simplification.exact.never_firing import without_never_firing_rules
from fuzzcompile.simplification.exact.subsumed import without_subsumed_rules
from fuzzcompile.simplification.exact.unconditional import with_one_unconditional_rule
from fuzzcompile.simplification.exact.unused_inputs import without_unused_inputs
from fuzzcompile.simplification.exact.unused_terms import without_unused_terms

__all__ = ["PASSES", "simplified", "stages", "without_unused_inputs"]

Pass = tuple[str, Callable[[Model], Model]]

PASSES: tuple[Pass, ...] = (
    ("merge rules that always fire", sparing(with_one_unconditional_rule)),
    ("merge identical sets", without_identical_sets),
    ("remove rules that never fire", sparing(without_never_firing_rules)),
    ("drop needless conditions", sparing(without_needless_conditions)),
    ("merge duplicate rules", sparing(without_duplicate_rules)),
    ("remove subsumed rules", sparing(without_subsumed_rules)),
    ("drop conditions that cancel", sparing(without_cancelling_conditions)),
    ("merge rules that share a conclusion", sparing(with_merged_rules)),
    ("remove unused terms", without_unused_terms),
)


def stages(model: Model, passes: Sequence[Pass] = PASSES) -> Iterator[tuple[str, Model]]:
    """Each pass that finds something, with its result, until none does. Each result is smaller."""
    before = None
    while model is not before:
        before = model
        for name, apply in passes:
            if (smaller := apply(model)) != model:
                model = smaller
                yield name, model


def simplified(model: Model) -> Model:
    """The model after the last of the `stages`."""
    for _, smaller in stages(model):
        model = smaller
    return model

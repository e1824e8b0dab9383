"""A simplified model and samples in; out, the same rules with numbers that fit the samples again.

A set that several rules share is one set, so it moves as one.
"""

from fuzzcompile.learning import tuning
from fuzzcompile.learning.regressor import existing
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.tuning.judge import without_broken_expectations
from fuzzcompile.learning.wording import term_names
from fuzzcompile.model import Model, Shape, Term, Variable
from fuzzcompile.model.editing import with_terms
from fuzzcompile.simplification.set_edits import renamed

_SCALE = term_names(9)  # every word that the learners use for a set, from lowest to highest


def refit(model: Model, samples: Samples, *, retune: bool = True, seed: int = 0) -> Model:
    """New consequents and, with `retune`, new sets. Rule weights stay.

    A Gaussian Takagi-Sugeno model takes hundredths of a second, and any other a few seconds.
    """
    if existing.why_not_gaussian(model) or samples.output.name != model.outputs[0].name:
        parts: list[tuning.Part] = ["shapes", "consequents"] if retune else ["consequents"]
        return tuning.tune(model, samples, parts=parts, seed=seed)
    if retune:
        return without_broken_expectations(_words_in_order(existing.retune(model, samples)))
    return without_broken_expectations(existing.refit(model, samples))


def _words_in_order(model: Model) -> Model:
    """Sets that passed each other trade words, so that `low` still lies below `high`."""
    rising: dict[str, tuple[Term, ...]] = {}
    words: dict[tuple[str, str], str] = {}
    for variable in model.inputs:
        if centres := _centres(variable):
            terms = rising[variable.name] = tuple(sorted(centres, key=centres.__getitem__))
            scale = sorted((term.name for term in terms), key=_SCALE.index)
            words |= {(variable.name, t.name): word for t, word in zip(terms, scale, strict=True)}
    return renamed(with_terms(model, lambda v: rising.get(v.name, v.terms)), words)


def _centres(variable: Variable) -> dict[Term, float]:
    """Empty unless all its terms are Gaussian sets with words of the scale."""
    centres = {
        term: shape.parameters[0]
        for term in variable.terms
        if isinstance(shape := term.definition, Shape)
        if shape.kind == "gaussian" and term.name in _SCALE
    }
    return centres if len(centres) == len(variable.terms) else {}

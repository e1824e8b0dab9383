"""A fit in; out, its Model, with named terms and round numbers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.learning.regressor.consequents import Fit, fit_consequents
from fuzzcompile.learning.regressor.premises import ABSENT
from fuzzcompile.learning.regressor.scaled import Scaled
from fuzzcompile.learning.regressor.sugeno import formulas, sugeno_model, typical_outputs
from fuzzcompile.learning.samples import Samples
from fuzzcompile.learning.wording import rounded, term_names
from fuzzcompile.model import Condition, Input, Is, Model, Or, Shape, Term

# Where in the data each of five words belongs. "Very" lies outside, so it comes only when needed.
_PLACES = np.array([-0.3, 0.15, 0.5, 0.85, 1.3])


def to_model(fit: Fit, data: Scaled, samples: Samples) -> Model:
    fit, shapes = with_round_sets(fit, data)
    premises, inputs = fit.premises, []
    tests: dict[int, Is] = {}
    for column, variable in enumerate(data.numbers):
        sets = np.flatnonzero(premises.columns == column)
        sets = sets[np.argsort(premises.centres[sets], kind="stable")]
        words = dict(zip(sets, _words(premises.centres[sets], data.x[column]), strict=True))
        tests |= {int(each): Is(variable.name, word) for each, word in words.items()}
        terms = tuple(Term(word, shapes[each]) for each, word in words.items())
        inputs.append(replace(variable, terms=terms))
    conditions: list[list[Condition]] = []
    for rule, terms_of_rule in enumerate(premises.terms):
        conditions.append([])
        for variable, allowed in zip(data.categoricals, premises.allowed, strict=True):
            conditions[-1].extend(_among(variable, allowed[rule]))
        conditions[-1].extend(tests[each] for each in terms_of_rule if each != ABSENT)
    return sugeno_model(
        samples,
        [*inputs, *data.categoricals],
        conditions,
        formulas(fit.coefficients, fit.shares, data),
        typical_outputs(fit.shares, data),
        "product",
    )


def with_round_sets(fit: Fit, data: Scaled) -> tuple[Fit, list[Shape]]:
    """Each set in its input's units, to the fewest digits that cost nothing, and their fit."""
    premises = fit.premises
    if not len(premises.centres):
        return fit, []
    means, scales = data.means[premises.columns], data.scales[premises.columns]
    centres = means + scales * premises.centres
    sigmas = scales / np.maximum(premises.sharpness, 1e-3)
    for share in (0.1, 0.03, 0.01, 1e-3, 1e-4):
        steps = share * np.minimum(sigmas, 2 * scales)
        centre, sigma = (np.array(list(map(rounded, each, steps))) for each in (centres, sigmas))
        moved = replace(premises, centres=(centre - means) / scales, sharpness=scales / sigma)
        trial = fit_consequents(moved, fit.penalty, data)
        if trial.loss <= 1.003 * fit.loss:
            break
    return trial, [Shape("gaussian", (c, s)) for c, s in np.array([centre, sigma]).T.tolist()]


def _words(centres: Floats, values: Floats) -> list[str]:
    """Names in rising order that also say where each centre lies among the values."""
    if len(centres) >= len(_PLACES):
        return list(term_names(len(centres)))
    by_rank = (values < centres[:, None]).mean(axis=1)
    by_range = (centres - values.min()) / (np.ptp(values) or 1.0)
    choices = (list(each) for each in combinations(range(len(_PLACES)), len(centres)))
    best = min(choices, key=lambda each: ((_PLACES[each] - (by_rank + by_range) / 2) ** 2).sum())
    return [term_names(len(_PLACES))[place] for place in best]


def _among(variable: Input, allowed: Flags) -> Iterator[Condition]:
    """The shorter of `is a or is b` and `is not c and is not d`."""
    taken = [c for c, flag in zip(variable.categories, allowed, strict=True) if flag]
    if 2 * len(taken) > len(allowed):
        yield from (Is(variable.name, c, ("not",)) for c in variable.categories if c not in taken)
    else:
        options = tuple(Is(variable.name, category) for category in taken)
        yield Or(options) if len(options) > 1 else options[0]

"""Any model and samples in; out, the same rules and names with numbers that fit the samples better.

A quick stand-in for the model steers the search on some of the rows. The emitted module then judges
the result on all of them.
"""

from collections.abc import Collection

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import listed, quoted, refusal, suggestion
from fuzzcompile.learning.evaluate import refuse_activation
from fuzzcompile.learning.options import CONSTRAINTS, PARTS, Constraints, Part
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.learning.tuning.consequents import LinearKnobs
from fuzzcompile.learning.tuning.descent import descend, least_squares
from fuzzcompile.learning.tuning.edits import edited
from fuzzcompile.learning.tuning.freedom import knobs_of
from fuzzcompile.learning.tuning.judge import verdict, without_broken_expectations
from fuzzcompile.learning.tuning.network import Network
from fuzzcompile.learning.tuning.problem import Point, Problem
from fuzzcompile.learning.tuning.search import rounded, search
from fuzzcompile.model import Model, Variable
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.validate import require_valid

__all__ = ["CONSTRAINTS", "PARTS", "Constraints", "Part", "refit", "tune"]

_WORK = 1.6e9  # array elements, or about two seconds
_ATTEMPTS = 8


def tune(
    model: Model,
    samples: Samples,
    *,
    constraints: Constraints = "ordered",
    parts: Collection[Part] = PARTS,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """The model with its `parts` fitted to the samples, or unchanged if nothing does better.

    The samples have the model's inputs, in its order, and name the output to fit. `expect` lines
    that the result does not meet are dropped, with a `FuzzWarning`.
    """
    _require_choices([constraints], CONSTRAINTS, "level of constraint")
    _require_choices(parts, PARTS, "part")
    require_valid(model)
    refuse_activation(model, "tune")
    samples = _aligned(model, samples)
    target, x, y = samples.output, samples.x, samples.y
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(len(y))[: _rows_to_search(model, parts)])
    progress("tuning", 0.0)
    with np.errstate(all="ignore"):
        network = Network(model, target.name, x[rows])
        knobs = knobs_of(model, network, y, constraints, parts)
        if not knobs:
            return model
        problem = Problem(network, knobs, y[rows])
        point = _improved(problem, random, progress)
        before = verdict(model, samples)
        for attempt in range(_ATTEMPTS):
            progress("tuning", 0.8 + 0.2 * attempt / _ATTEMPTS)
            tuned = edited(model, rounded(problem, point).state.settings)
            if tuned == model:
                break
            if (after := verdict(tuned, samples)).is_no_worse(before):
                progress("tuning", 1.0)
                return without_broken_expectations(tuned)
            gaps = np.setdiff1d(after.gaps(before), rows)
            if len(gaps) and attempt < _ATTEMPTS // 2:
                rows = np.union1d(rows, random.permutation(gaps)[:500])
                problem = Problem(Network(model, target.name, x[rows]), knobs, y[rows])
                point = problem.moved(problem.start, dict(enumerate(point.values)))
                point = search(problem, point, _WORK / 3, random)
            else:
                point = _halfway_back(problem, point)
    progress("tuning", 1.0)
    return model


def refit(model: Model, samples: Samples, *, constraints: Constraints = "ordered") -> Model:
    """Tunes the consequents alone: one least-squares fit, where they are numbers or linear."""
    return tune(model, samples, constraints=constraints, parts=["consequents"])


def _improved(problem: Problem, random: np.random.Generator, progress: Progress) -> Point:
    target = problem.network.target
    if target.categories:
        return search(problem, problem.start, _WORK, random)
    point = least_squares(problem, problem.start)
    if all(isinstance(k, LinearKnobs) and k.output == target.name for k in problem.knobs):
        return point
    progress("tuning", 0.1)
    if problem.jumps:  # slopes see no jump, so they would settle on the wrong side of it
        point = search(problem, point, _WORK, random)
    point = descend(problem, point, _WORK / 2 if problem.jumps else _WORK)
    progress("tuning", 0.6)
    return least_squares(problem, search(problem, point, _WORK / 2, random))


def _halfway_back(problem: Problem, point: Point) -> Point:
    changes = {}
    for group, (start, now) in enumerate(zip(problem.start.values, point.values, strict=True)):
        middle = (start + now) / 2
        changes[group] = middle if problem.allows(group, middle) else start
    return problem.moved(point, changes)


def _rows_to_search(model: Model, parts: Collection[Part]) -> int:
    if any(output.defuzzifier in SET_DEFUZZIFIERS for output in model.outputs):
        return 600
    most = 50_000 if set(parts) == {"consequents"} else 5_000
    return max(1_000, min(most, 2_000_000 // max(1, len(model.rules))))


def _aligned(model: Model, samples: Samples) -> Samples:
    """The samples in terms of the model's own variables, and its numbering of categories."""
    outputs = {output.name: output for output in model.outputs}
    _require_choices([samples.output.name], outputs, "output")
    names = [variable.name for variable in model.inputs]
    if [variable.name for variable in samples.inputs] != names:
        raise refusal(f"tuning needs the inputs {listed(names)}, in that order")
    if not len(samples):
        raise refusal("there are no rows to tune on")
    x = samples.x
    for place, (given, own) in enumerate(zip(samples.inputs, model.inputs, strict=True)):
        if given.categories != own.categories:
            x = x.copy() if x is samples.x else x
            x[:, place] = _renumbered(x[:, place], given, own)
    target = outputs[samples.output.name]
    return Samples(model.inputs, target, x, _renumbered(samples.y, samples.output, target))


def _renumbered(column: Floats, given: Variable, own: Variable) -> Floats:
    if given.categories == own.categories:
        return column
    if not (given.categories and own.categories):
        kinds = ("a category", "numbers") if own.categories else ("a number", "categories")
        message = f"{quoted(own.name)} is {kinds[0]} in the model, but the data has {kinds[1]}"
        raise refusal(message)
    present, place = np.unique(column.astype(np.intp), return_inverse=True)
    labels = [given.categories[index] for index in present]
    _require_choices(labels, own.categories, f"category of {quoted(own.name)} called")
    return np.array([own.categories.index(label) for label in labels], float)[place]


def _require_choices(chosen: Collection[str], known: Collection[str], what: str) -> None:
    for name in chosen:
        if name not in known:
            message = f"there is no {what} {quoted(name)}"
            raise refusal(message, suggestion(name, known))

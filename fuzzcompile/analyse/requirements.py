"""A model and one of its `require` lines in; out, whether that is proved, refuted or undecided."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from fuzzcompile.analyse.answers import by_output
from fuzzcompile.analyse.verdicts import Verdict
from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.clock import Clock
from fuzzcompile.bounding.domain import Domain, extent, finite_range, is_endless
from fuzzcompile.bounding.outputs import Bounder, Subject
from fuzzcompile.bounding.quantities import Excess, Setback, Stray
from fuzzcompile.bounding.search import Quantity, Search
from fuzzcompile.bounding.wording import rounded_up, tidied
from fuzzcompile.codegen.partial import compile_predict
from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text, number_text, requirement_text, value_text
from fuzzcompile.model import Among, Model, Requirement, Trend, Within
from fuzzcompile.model.accuracy import EXACT, significant
from fuzzcompile.model.requirements import tolerance_of
from fuzzcompile.model.values import Value
from fuzzcompile.scoring.evaluator import Evaluator

Inputs = Mapping[str, float | str]

_PAIRS = 4096
_LEAST_SECONDS_TO_TIDY = 0.1


def decide(
    model: Model, requirement: Requirement, seconds: float = 10.0, *, work: float = math.inf
) -> Verdict:
    """For a valid model. A limit on `work` gives the same verdict on every machine."""
    budget, claim = Budget(seconds, work), requirement.claim
    domain = Domain(model.inputs, requirement.when)
    bounder = Bounder(Subject(Evaluator(model), domain), claim.variable)
    quantity = _quantity(bounder, claim)
    tolerance = tolerance_of(model, requirement)
    limit = _limit(bounder, claim, tolerance)
    starts = quantity.starts(_PAIRS) if isinstance(quantity, Setback) else None
    found = Search(quantity, budget, starts).below(limit)
    text, span = requirement_text(requirement).removeprefix("require "), requirement.span

    if found.bound <= limit:
        return Verdict("require", text, "proved", _scope(bounder, requirement, tolerance), (), span)
    if found.attained <= limit:
        progress = _progress(claim, found.bound, tolerance)
        return Verdict("require", text, "undecided", progress, (), span)
    clock = Clock(max(budget.left, _LEAST_SECONDS_TO_TIDY))
    point = tidied(quantity, found, limit, clock)[:, None]
    ends = quantity.ends(point) if isinstance(quantity, Setback) else (point,)
    witnesses = [domain.named(end[:, 0]) for end in ends]
    answers = _run(model, claim.variable, witnesses)
    if None in answers:
        witnesses, answers = [witnesses[answers.index(None)]], [None]
    elif not _miss(claim, answers) > limit:
        where = _where(witnesses[0], bounder)
        return Verdict("require", text, "undecided", f"rounding decides it{where}", (), span)
    points = tuple(tuple(witness.items()) for witness in witnesses)
    return Verdict(
        "require", text, "refuted", _breach(bounder, claim, witnesses, answers), points, span
    )


def _quantity(bounder: Bounder, claim: Within | Among | Trend) -> Quantity:
    match claim:
        case Within():
            return Excess(bounder, claim.low, claim.high, math.inf)
        case Among():
            labels = enumerate(bounder.output.categories)
            return Stray(bounder, [at for at, label in labels if _miss(claim, [label])], math.inf)
        case Trend():
            return Setback(bounder, claim.input, claim.rising)


def _limit(bounder: Bounder, claim: Within | Among | Trend, tolerance: float) -> float:
    """The greatest miss that is let pass. One as small as rounding is none."""
    if isinstance(claim, Among):
        return 0.0
    if isinstance(claim, Within) and (claim.low_open or claim.high_open):
        return math.nextafter(tolerance, -math.inf)
    ends = (claim.low, claim.high) if isinstance(claim, Within) else ()
    low, high = finite_range(bounder.output) or (0.0, min(bounder.span(), 1.0))
    size = max(abs(end) for end in (low, high, *ends) if math.isfinite(end))
    return tolerance + 4 * EXACT * (high - low) + 1e-12 * size


def _run(model: Model, output: str, witnesses: Sequence[Inputs]) -> list[Value]:
    """By the `python` target, which the search did not use."""
    predict = compile_predict(model)
    return [by_output(model, predict(*witness.values()))[output] for witness in witnesses]


def _miss(claim: Within | Among | Trend, answers: Sequence[Value]) -> float:
    if isinstance(claim, Among):
        return float((answers[0] in claim.categories) == claim.negated)
    first, last = np.array(answers, float)[[0, -1]].tolist()
    if isinstance(claim, Trend):
        return float(first - last if claim.rising else last - first)
    return float(np.fmax(claim.low - first, first - claim.high))


def _breach(
    bounder: Bounder,
    claim: Within | Among | Trend,
    witnesses: Sequence[Inputs],
    answers: Sequence[Value],
) -> str:
    name, answer, where = name_text(claim.variable), answers[0], _where(witnesses[0], bounder)
    if answer is None:
        return f"{name} has no answer{where}"
    if isinstance(answer, str):
        return f"{name} is {name_text(answer)}{where}"
    if math.isinf(answer) and isinstance(claim, Within):
        return f"{name} is {'minus ' * (answer < 0)}infinity{where}"
    miss = _miss(claim, answers)
    if isinstance(claim, Trend):
        start, end = (value_text(witness[claim.input]) for witness in witnesses)
        others = {name: value for name, value in witnesses[0].items() if name != claim.input}
        return (
            f"{name} {'falls' if claim.rising else 'rises'} by {_amount(miss)} between"
            f" {name_text(claim.input)} {start} and {end}{_where(others, bounder)}"
        )
    # Enough digits to tell the answer from the limit that it misses.
    digits = (
        4 + max(0, math.floor(math.log10(abs(answer) / miss)) - 2) if 0 < miss < abs(answer) else 4
    )
    return f"{name} is {number_text(significant(answer, digits))}{where}"


def _amount(value: float) -> str:
    if math.isinf(value):
        return "an infinite amount"
    return number_text(significant(value, 2 if value < 1 else 3))


def _where(inputs: Inputs, bounder: Bounder) -> str:
    read = [
        f"{name_text(n)} {value_text(v)}" for n, v in inputs.items() if n in bounder.plan.inputs
    ]
    return f" at {series(read)}" if read else ""


def _scope(bounder: Bounder, requirement: Requirement, tolerance: float) -> str:
    """What a proof leaves out."""
    parts = [f"to within {tolerance:g}"] if tolerance and requirement.tolerance is None else []
    domain = bounder.domain
    stretches = [
        f"{name_text(name)} in {'..'.join(map(_end, extent(domain.inputs[domain.places[name]])))}"
        for name, variable in bounder.plan.inputs.items()
        if is_endless(variable, requirement.when)
    ]
    if stretches:
        which = "which are not clamped" if stretches[1:] else "which is not clamped"
        parts.append(f"only for {series(stretches)}, {which}")
    return ", and ".join(parts)


def _end(value: float) -> str:
    return number_text(significant(value, 15))


def _progress(claim: Within | Among | Trend, bound: float, tolerance: float) -> str:
    start = "no input was found to break it"
    if isinstance(claim, Among) or math.isinf(bound):
        return f"{start}, but that is no proof"
    if bound <= tolerance:
        return f"{start}, but it is not ruled out that the limit itself is reached"
    return f"{start}, and it is proved only to within {number_text(rounded_up(bound))}"

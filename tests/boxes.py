"""A model and a seed -> random boxes, and the sampled answers that break their bounds."""

import numpy as np

from fuzzcompile.bounding.budget import Budget
from fuzzcompile.bounding.domain import Domain
from fuzzcompile.bounding.intervals import Interval
from fuzzcompile.bounding.outputs import Bounder, Subject
from fuzzcompile.model.accuracy import promised_share
from fuzzcompile.scoring.evaluator import Evaluator


def subject_of(model):
    return Subject(Evaluator(model), Domain(model.inputs))


def random_boxes(domain, size, count, random):
    """Some have a side on a term's corner or at an end of the range."""
    start = domain.points(count, random)
    steps = random.uniform(-size, size, start.shape) * (domain.widths + 4 * domain.is_category)
    end = domain.held(start + steps)
    return Interval(np.minimum(start, end), np.maximum(start, end))


def points_in(domain, boxes, random):
    points = boxes.low + random.random(boxes.low.shape) * (
        boxes.high - boxes.low + domain.is_category
    )
    return np.clip(domain.held(points), boxes.low, boxes.high)


def contradictions(model, seed, count=24, samples=12):
    """Yields the output, the kind of bound that was broken, and the point."""
    subject, random = subject_of(model), np.random.default_rng(seed)
    domain = subject.domain
    for output in model.outputs:
        bounder = Bounder(subject, output.name)
        for size in (0.5, 0.03, 0.002):
            boxes = random_boxes(domain, size, count, random)
            found, centres = bounder.over(boxes, Budget()), domain.centres(boxes)
            points = [points_in(domain, boxes, random) for _ in range(samples)]
            for each, values in zip(
                points, np.split(bounder.at(np.hstack(points)), samples), strict=True
            ):
                for kind, flags in _broken(bounder, found, values, each - centres).items():
                    yield from ((output.name, kind, each[:, at]) for at in np.flatnonzero(flags))


def _broken(bounder, found, values, steps):
    output = bounder.output
    answered = ~np.isnan(values)
    broken = {
        "must answer": found.answers.certain & ~answered,
        "cannot answer": ~found.answers.possible & answered,
    }
    if output.categories:
        allowed = found.classes[np.nan_to_num(values).astype(int), np.arange(len(values))]
        return broken | {"class": answered & ~allowed}
    width = np.ptp(output.range) if output.range else 1.0
    slack = promised_share(bounder.subject.model, output) * np.maximum(width, abs(values))
    with np.errstate(all="ignore"):
        by_slope = found.centre + (found.slope * steps).sum(0)
    for kind, bound in (("value", found.value), ("slope", by_slope)):
        broken[kind] = (values < bound.low - slack) | (values > bound.high + slack)
    return broken

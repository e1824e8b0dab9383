"""A table in, a Model out: read, prepare, score on held-out rows, learn and annotate."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fuzzcompile.diagnostics import FuzzWarning, counted
from fuzzcompile.learning import holdout, sources
from fuzzcompile.learning.annotate import annotated
from fuzzcompile.learning.holdout import Score
from fuzzcompile.learning.methods import Lesson, lesson
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.prepare import Dataset, gap_notes
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.model import Model, Output

_FEW_ROWS = 30
_LEARNED, _TUNED = "Learned from", "Tuned on"


@dataclass(frozen=True, slots=True)
class Learned:
    model: Model
    score: Score
    notes: tuple[str, ...]
    trace: str  # how a grid method chose its rules; empty for the others


def learn(data: Any, predict: str, *, progress: Progress = silent, **options: Any) -> Model:
    """Rules that predict a column of a table file, data frame or dict of columns.

    The options are the fields of `Options`. Notes on the data are issued as `FuzzWarning`.
    """
    chosen = Options(**options)
    dataset = _prepared(data, predict, chosen)
    samples = _final_samples(dataset, chosen)
    model = _finished(lesson(samples, chosen, progress).model, samples, chosen)
    for note in (*dataset.notes, *gap_notes(dataset, model.inputs)):
        warnings.warn(note, FuzzWarning, stacklevel=2)
    return model


def learn_and_score(
    data: Any,
    predict: str,
    *,
    progress: Progress = silent,
    vet: Callable[[Output], None] | None = None,
    **options: Any,
) -> Learned:
    """The model that `learn` gives, with a held-out score and the notes.

    `vet` sees what is to be predicted before any learning, and may raise.
    """
    progress("reading the table", 0.0)
    chosen = Options(**options)
    dataset = _prepared(data, predict, chosen)
    if vet:
        vet(dataset.output)
    parts = holdout.held_out(dataset, chosen)
    once = holdout.learns_once(dataset, chosen)
    spread = holdout.spreads(parts)
    rounds = (0 if spread else len(parts)) + (not once)
    lessons: list[Lesson] = []
    doubts: list[str] = []

    def next_round(samples: Samples) -> Model:
        def report(stage: str, done: float) -> None:
            progress(
                f"round {len(lessons) + 1} of {rounds}: {stage}", (len(lessons) + done) / rounds
            )

        report("learning", 0.0)
        doubts.clear()  # only those about the model that is kept matter
        with _collecting(doubts):
            lessons.append(lesson(samples, chosen, report))
        return lessons[-1].model

    rivals = {"before tuning": chosen.start} if chosen.start else {}
    learner = partial(_unwatched_round, options=chosen) if spread else next_round
    with _collecting([]):  # threads share the warning filters, so they may leave them changed
        score = holdout.scored(dataset, parts, learner, rivals)
    samples = _final_samples(dataset, chosen)
    model = _finished(lessons[-1].model if once else next_round(samples), samples, chosen)
    notes = (*dataset.notes, *gap_notes(dataset, model.inputs), *doubts, *_cautions(score, chosen))
    return Learned(model, score, notes, lessons[-1].trace)


def _unwatched_round(samples: Samples, options: Options) -> Model:
    with _collecting([]):
        return lesson(samples, options, silent).model


def _prepared(data: Any, predict: str, options: Options) -> Dataset:
    table = sources.read(data, predict, options)
    if options.start:
        return sources.dataset_for(options.start, table, predict)
    return sources.fresh_dataset(table, predict, options)


def _final_samples(dataset: Dataset, options: Options) -> Samples:
    if holdout.learns_once(dataset, options):
        return holdout.training(dataset, holdout.held_out(dataset, options)[0])
    return dataset.samples()


def _finished(model: Model, samples: Samples, options: Options) -> Model:
    model = annotated(model, samples)
    origin = f"{_TUNED if options.start else _LEARNED} {counted(len(samples), 'row')}."
    return replace(model, comment="\n".join(filter(None, (model.comment, origin))))


@contextmanager
def _collecting(doubts: list[str]) -> Iterator[None]:
    """A learner's `FuzzWarning` becomes a note, and any other warning passes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FuzzWarning)
        yield
    for each in caught:
        if each.category is FuzzWarning:
            doubts.append(str(each.message))
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _cautions(score: Score, options: Options) -> Iterator[str]:
    if options.start and any(mark in options.start.comment for mark in (_LEARNED, _TUNED)):
        yield "the model was fitted to data before; if to these rows, both its scores flatter it"
    if score.unanswered:
        cost = "wrong" if score.measure == "accuracy" else "the mean"
        yield f"{counted(score.unanswered, 'held-out row')} got no answer, counted as {cost}"
    if score.rows < _FEW_ROWS:
        yield f"the score rests on only {counted(score.rows, 'row')}, so it is a rough guide"
    sign = 1 if score.measure == "accuracy" else -1
    if sign * score.value <= sign * list(score.baselines.values())[-1]:
        yield "on held-out rows, the rules do no better than always giving the same answer"

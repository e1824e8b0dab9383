"""A model's statistics over some data in; out, the figures beside each rule and what they mean."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fuzzcompile.diagnostics import counted, series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.document import Bullets, Heading, Paragraph, Part
from fuzzcompile.listings.words import figure, percent

if TYPE_CHECKING:
    from fuzzcompile.scoring import Fit, RuleScore, Statistics

_SCORE = re.compile(r"(; )?support <?[\d.]+%(, (accuracy|error) \S+)?$", re.MULTILINE)


def describe_score(score: RuleScore) -> str:
    support = f"support {percent(score.support)}"
    if score.accuracy is not None:
        return f"{support}, accuracy {score.accuracy:.0%}"
    return support if score.error is None else f"{support}, error {figure(score.error)}"


def without_score(comment: str) -> str:
    """A rule's comment, less what `describe_score` once added to it."""
    return _SCORE.sub("", comment).strip("\n")


def rule_figures(statistics: Statistics) -> dict[int, str]:
    """What follows each rule, by its number."""
    scores: dict[int, list[tuple[str, RuleScore]]] = defaultdict(list)
    for fit in statistics.fits:
        for score in fit.rules:
            scores[score.number].append((name_text(fit.output.name), score))

    def one(name: str, score: RuleScore, named: bool) -> str:
        text = f"fires in {counted(score.rows, 'row')}: {describe_score(score)}"
        return (f"for {name}, " if named else "") + (text if score.rows else "fires in no row")

    figures = {}
    for number, own in scores.items():
        named = len({score for _, score in own}) > 1
        text = "; ".join(dict.fromkeys(one(name, score, named) for name, score in own))
        figures[number] = f"({text[0].upper()}{text[1:]}.)"
    return figures


def describe_figures(statistics: Statistics) -> str:
    fits = statistics.fits
    scores = [score for fit in fits for score in fit.rules]
    by_share = [name_text(fit.output.name) for fit in fits if fit.by_share]
    degree = "how true its condition is, on average over the rows"
    share = "its share of all the rules' strength, on average over the rows"
    meaning = share if len(by_share) == len(fits) else degree
    sentences = [
        f"The figures after each rule come from {counted(statistics.summary.rows, 'row')} of data.",
        f"A rule's support is {meaning}.",
    ]
    if any(fit.complete < len(fit.predicted) for fit in fits):
        sentences.append("A row is left out where it lacks an input that the rule's output needs.")
    if 0 < len(by_share) < len(fits):
        sentences.append(f"For {series(by_share)}, it is the rule's average share of the strength.")
    if any(score.accuracy is not None for score in scores):
        sentences.append(
            "Its accuracy is how often its conclusion is right, where each row counts as much as "
            "it supports the rule."
        )
    if any(score.error is not None for score in scores):
        sentences.append(
            "Its error is how far the model's answer typically is from the true value (the root "
            "mean square), where each row counts as much as it supports the rule."
        )
    return " ".join(sentences)


def results_on_data(statistics: Statistics) -> Iterator[Part]:
    yield Heading(2, "Results on the data")
    yield Bullets([f"{name_text(fit.output.name)}: {describe_fit(fit)}" for fit in statistics.fits])
    if notes := statistics.summary.notes:
        yield Paragraph("Notes on the data:")
        yield Bullets([_sentence(note) for note in notes])


def _sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}.".replace("`", '"')


def describe_fit(fit: Fit) -> str:
    if fit.actual is None:
        return "The data has no column of true values, so its rules show their support alone."
    if (score := fit.score) is None:
        return "No row has both an answer and a true value."
    compared = len(fit.pairs[0])
    rows = f"the {counted(compared, 'row')}"
    if compared < len(fit.predicted):
        rows += " with both an answer and a true value"
    if fit.output.categories:
        return f"The model is right in {round(score * compared):,} of {rows} ({score:.1%})."
    unit = f" {fit.output.unit}" if fit.output.unit else ""
    return f"The model's root mean square error is {figure(score)}{unit}, over {rows}."

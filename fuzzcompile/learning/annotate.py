"""A Model and its Samples in; out, the model with each rule's support and accuracy as a comment.

if petal is high then species is virginica    # support 33%, accuracy 94%
"""

from dataclasses import replace
from itertools import count

from fuzzcompile.arrays import Floats
from fuzzcompile.learning.evaluate import column, predictions, reindexed
from fuzzcompile.learning.samples import Samples
from fuzzcompile.listings.score_words import describe_score, without_score
from fuzzcompile.model import Model, Output, Rule
from fuzzcompile.scoring.rulebook import Rulebook
from fuzzcompile.scoring.support import rule_scores


def annotated(model: Model, samples: Samples, predicted: Floats | None = None) -> Model:
    """`predicted` are the model's answers on the samples, if known. Other comments stay."""
    book = Rulebook(model)
    output = book.variables[samples.output.name]
    assert isinstance(output, Output)
    read = {name for needs in book.needs.values() for name, _ in needs}
    columns = {name: column(model, samples, name) for name in read}
    if predicted is None and not output.categories:
        predicted = predictions(model, samples)
    actual = reindexed(samples.y, samples.output, output)
    scores, _ = rule_scores(book, output, columns, predicted, actual)
    by_number = {score.number: describe_score(score) for score in scores}
    comments = map(by_number.get, count(1))
    blocks = tuple(
        replace(block, rules=tuple(_with(rule, next(comments)) for rule in block.rules))
        for block in model.blocks
    )
    return replace(model, blocks=blocks)


def _with(rule: Rule, comment: str | None) -> Rule:
    if not comment:
        return rule
    return replace(rule, comment="; ".join(filter(None, (without_score(rule.comment), comment))))

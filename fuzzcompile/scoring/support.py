"""A model, its columns and an output's true values in; out, each rule's support and accuracy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.model import Output
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.scoring.firing import firings
from fuzzcompile.scoring.rulebook import Rulebook, concludes
from fuzzcompile.scoring.wide import plain


@dataclass(frozen=True, slots=True)
class RuleScore:
    """One rule on the rows that have all the inputs which its output needs.

    `support` is the mean degree of its condition, or its mean share where `counts_by_share`.
    Weighted by the same amounts, `accuracy` is the share of rows that have a class of the rule, and
    `error` the model's root mean square error. Both are None without true values to go by.
    """

    number: int  # from 1, as in a listing
    rows: int  # in which it counts at all
    support: float
    accuracy: float | None = None
    error: float | None = None


def counts_by_share(output: Output) -> bool:
    """A Takagi-Sugeno rule counts by its share, since Gaussians in many inputs are all faint."""
    return output.defuzzifier == "weighted_average"


def rule_scores(
    book: Rulebook,
    output: Output,
    columns: Mapping[str, Floats],
    predicted: Floats | None,
    actual: Floats,
) -> tuple[tuple[RuleScore, ...], int]:
    """The scores of the rules that conclude the output, and how many rows have all that it needs.

    `actual` is NaN where the truth is not known. Classes need no `predicted` values, since a rule
    is judged by its own conclusion.
    """
    rules = book.model.rules
    counts, support, judged, merit = np.zeros((4, len(rules)))
    classes = {label: place for place, label in enumerate(output.categories)}
    complete, by_share = 0, counts_by_share(output)
    with np.errstate(all="ignore"):
        targets = actual if classes or predicted is None else (predicted - actual) ** 2
        for rows, firing in firings(book, output, columns, len(actual)):
            complete += int((~firing.missing(output.name)).sum())
            known = np.isfinite(part := targets[rows])
            part = np.where(known, part, -1.0 if classes else 0.0)
            for fired in firing.fired(output):
                amounts = firing.share(output, fired) if by_share else plain(fired.truth)
                own = fired.rows if len(fired.rows) < len(rows) else slice(None)
                counts[fired.place] += np.count_nonzero(fired.strength > 0.0)
                support[fired.place] += amounts.sum()
                judged[fired.place] += (amounts * known[own]).sum()
                worth: Num = part[own]
                if classes:
                    concluded = {classes[conclusion.term] for conclusion, _ in fired.levels}
                    worth = sum(worth == label for label in concluded)
                merit[fired.place] += (amounts * worth).sum()

    def score(place: int) -> RuleScore:
        mean = float(merit[place] / judged[place]) if judged[place] else None
        error = None if classes or mean is None else math.sqrt(mean)
        share = float(support[place]) / max(complete, 1)
        return RuleScore(place + 1, int(counts[place]), share, mean if classes else None, error)

    own_places = (place for place, rule in enumerate(rules) if concludes(rule, output))
    return tuple(map(score, own_places)), complete

"""A model and its columns in; out, for each row, the rules with the most say in an output."""

from collections.abc import Mapping

import numpy as np

from fuzzcompile.arrays import Floats
from fuzzcompile.formats.dsl import rule_text
from fuzzcompile.model import Output
from fuzzcompile.scoring.firing import firings
from fuzzcompile.scoring.rulebook import Rulebook, concludes
from fuzzcompile.scoring.wide import log_of
from fuzzcompile.tables.writing import NewColumn

_MOST_RULES = 3
_WITHOUT_RULES = ("no rule fired", "an input is missing")


class Ranking:
    """The columns that `run --explain` adds for one output: a rule and its strength, in turn."""

    def __init__(self, book: Rulebook, output: Output) -> None:
        self._book, self._output = book, output
        own = [(at, rule) for at, rule in enumerate(book.model.rules) if concludes(rule, output)]
        self._labels = {at: label for label, (at, _) in enumerate(own, len(_WITHOUT_RULES))}
        texts = [*_WITHOUT_RULES, *(f"rule {at + 1}: {rule_text(rule)}" for at, rule in own)]
        self._depth = min(max(len(own), 1), _MOST_RULES)
        self.columns = [
            NewColumn(f"{output.name}_{kind}_{rank}", labels)
            for rank in range(1, self._depth + 1)
            for kind, labels in (("rule", texts), ("strength", []))
        ]

    def values(self, columns: Mapping[str, Floats], size: int) -> list[Floats]:
        """Of equally strong rules, the earlier comes first."""
        labels, logs = np.full((self._depth, size), np.nan), np.full((self._depth, size), -np.inf)
        with np.errstate(all="ignore"):
            for rows, firing in firings(self._book, self._output, columns, size):
                for fired in firing.fired(self._output):
                    at, log = rows[fired.rows], log_of(fired.strength)
                    enters = log > logs[-1, at]
                    _insert(labels, logs, at[enters], self._labels[fired.place], log[enters])
                idle = np.isnan(labels[0, rows])
                labels[0, rows[idle]] = firing.missing(self._output.name)[idle]
            strengths = np.where(logs > -np.inf, _rounded(np.exp(logs)), np.nan)
        return [column for pair in zip(labels, strengths, strict=True) for column in pair]


def _insert(labels: Floats, logs: Floats, rows: np.ndarray, label: int, log: Floats) -> None:
    """From the bottom up, each rank takes the rule above it, or else the new one."""
    for rank in reversed(range(len(logs))):
        if rank < len(logs) - 1:
            passes = log > logs[rank, rows]
            rows, log = rows[passes], log[passes]
            labels[rank + 1, rows], logs[rank + 1, rows] = labels[rank, rows], logs[rank, rows]
        labels[rank, rows], logs[rank, rows] = label, log


def _rounded(strengths: Floats) -> Floats:
    """To six significant digits, which hides the noise of arithmetic: 0.04, not 0.0399999."""
    scale = 10.0 ** np.minimum(5 - np.floor(np.log10(strengths)), 300)
    return np.asarray(np.round(strengths * scale) / scale)

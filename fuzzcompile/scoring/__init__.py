"""A model and a table in; out, the table with the model's outputs, or how each rule fares on it."""

from fuzzcompile.files import StrPath
from fuzzcompile.model import Model
from fuzzcompile.scoring.scorer import Scorer
from fuzzcompile.scoring.statistics import Fit, Statistics, rule_statistics
from fuzzcompile.scoring.summary import Summary
from fuzzcompile.scoring.support import RuleScore

__all__ = ["Fit", "RuleScore", "Scorer", "Statistics", "Summary", "rule_statistics", "score_table"]


def score_table(
    model: Model,
    table: StrPath,
    output: StrPath,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    explain: bool = False,
) -> Summary:
    """Write the table with a new column for each output. `-` is standard input or output.

    With `explain`, further columns give the strongest rules of each row, and their strengths.
    """
    return Scorer(model).score(
        table, output, encoding=encoding, sheet=sheet, decimal=decimal, explain=explain
    )

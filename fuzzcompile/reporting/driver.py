"""A model in; out, its report as one page, and its plots as files."""

from pathlib import Path
from typing import Any

from fuzzcompile.diagnostics import refusal
from fuzzcompile.files import StrPath, require_another_file, require_writable, write_texts
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid
from fuzzcompile.reporting import SECONDS, SIMILARITY
from fuzzcompile.reporting.comparison import before_and_after
from fuzzcompile.reporting.contents import contents_of
from fuzzcompile.reporting.filenames import file_names
from fuzzcompile.reporting.page import page
from fuzzcompile.scoring.statistics import rule_statistics
from fuzzcompile.simplification.options import share


def report(
    model: Model,
    output: StrPath | None = None,
    *,
    data: Any = None,
    simplified: Model | None = None,
    plots: StrPath | None = None,
    seconds: float = SECONDS,
    similarity: float | str = SIMILARITY,
    predict: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> str:
    """One HTML page that works offline. It is also written to `output`, if that is given.

    `data` is a table's path, a data frame or a dict of columns, with true values under the outputs'
    names or under `predict`. `simplified` adds the sets before and after, with a graph of those
    that are more alike than `similarity`. `plots` names a folder for each plot as an SVG file.
    `seconds` limits the proofs of `check`, and again the search for each output's range.
    """
    if isinstance(output, Model):
        raise TypeError("pass the second model as `simplified=`")
    if not seconds >= 0:
        raise ValueError(f"seconds must be 0 or more, not {seconds!r}")
    threshold = share(similarity, "similarity")
    require_valid(model)
    if plots is not None:
        _make_folder(Path(plots))
        require_writable(Path(plots, "plot.svg"))
        for plot in Path(plots).glob("*.svg"):
            require_another_file(plot, data, "table")
    if output is not None:
        require_another_file(output, data, "table")
        require_writable(output)
    statistics = comparison = None
    if data is not None:
        statistics = rule_statistics(
            model, data, predict=predict, encoding=encoding, sheet=sheet, decimal=decimal
        )
    if simplified is not None:
        require_valid(simplified)
        comparison = before_and_after(model, simplified, threshold)
    contents = contents_of(model, seconds, statistics, comparison)
    text = page(contents)
    texts = {} if output is None else {output: text}
    if plots is not None:
        names = file_names(contents.figures)
        texts |= {Path(plots, names[each.name]): each.svg for each in contents.figures}
    write_texts(texts)
    return text


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        reason = str(getattr(error, "strerror", error)).lower()
        raise refusal(f"cannot make the folder `{folder}`: {reason}") from None

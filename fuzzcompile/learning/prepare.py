"""Named columns in; out, a Dataset to take Samples from, and notes on what was done to get it.

Which columns are inputs is settled once. Ranges and defaults are measured on the rows that are
learned from, so rows held out for a score never shape the model that they test.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.diagnostics import counted, listed, quoted, refusal
from fuzzcompile.learning import screening
from fuzzcompile.learning.columns import categories_of, indexes, matrix
from fuzzcompile.learning.samples import Samples, commonest
from fuzzcompile.learning.wording import rounded, tidy_range
from fuzzcompile.limits import LARGEST_NUMBER
from fuzzcompile.model import Input, Output
from fuzzcompile.tables.frames import Column, is_text, label_of, not_numbers

Rows = Indexes | slice

MOST_COLUMNS = 5_000

_LARGEST_VALUE = LARGEST_NUMBER / 1e6  # a term may reach well past the data
_MOST_CODES = 10
_RARE = 5


@dataclass(frozen=True, slots=True)
class Dataset:
    """Like Samples, but a gap in `x` is still NaN, and the variables are not yet measured."""

    inputs: tuple[Input, ...]
    output: Output
    x: Floats
    y: Floats
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    def samples(self, rows: Rows = slice(None), *, all_defaults: bool = False) -> Samples:
        """Inputs with gaps get a default, or all do. What a variable declares already stays."""
        inputs = tuple(
            _measured(variable, values[rows], all_defaults or bool(np.isnan(values).any()))
            for variable, values in zip(self.inputs, self.x.T, strict=True)
        )
        y, output = self.y[rows], self.output
        if not (output.categories or output.range or output.terms):
            output = replace(output, range=tidy_range(y.min(), y.max()))
        return Samples(inputs, output, filled(inputs, self.x, rows), y)


def filled(inputs: tuple[Input, ...], x: Floats, rows: Rows = slice(None)) -> Floats:
    """A copy of some rows, with each input's default in its gaps."""
    result = np.empty((len(x[rows, :0]), len(inputs)), order="F")
    for place, variable in enumerate(inputs):
        values, default = x[rows, place], variable.default
        if isinstance(default, str):
            default = variable.categories.index(default)
        result[:, place] = (
            values if default is None else np.where(np.isnan(values), default, values)
        )
    return result


def prepare(
    columns: Mapping[str, Column], target: str, *, task: str = "auto", keep: Collection[str] = ()
) -> Dataset:
    """Every other column is an input, unless it is useless. Those in `keep` get less scrutiny."""
    output, y, notes = _target(target, columns[target], task)
    others = {name: column for name, column in columns.items() if name != target}
    return with_inputs(output, y, others, keep, notes)


def with_inputs(
    output: Output,
    y: Floats,
    columns: Mapping[str, Column],
    keep: Collection[str] = (),
    notes: Collection[str] = (),
) -> Dataset:
    """The dataset for a target that is encoded already."""
    if len(columns) > MOST_COLUMNS:
        raise refusal(f"there are {len(columns):,} columns, and the limit is {MOST_COLUMNS:,}")
    rows, said = rows_with_target(output, y)
    said = [*notes, *said]
    reasons = {name: screening.why_empty(column[rows]) for name, column in columns.items()}
    useful = [name for name, reason in reasons.items() if not reason]
    for name in useful:
        # A lone column of numbers is what the user means to learn from, even if it counts up.
        if name not in keep and (len(useful) > 1 or is_text(columns[name])):
            reasons[name] = screening.why_identifier(name, columns[name])
    chosen = {name: columns[name][rows] for name in useful if not reasons[name]}
    inputs = tuple(
        Input(name, categories=categories_of(column) if is_text(column) else ())
        for name, column in chosen.items()
    )
    x = matrix([encoded(v, chosen[v.name]) for v in inputs], len(y[rows]))
    for later, earlier in screening.repeats(inputs, x).items():
        if inputs[later].name not in keep:
            reasons[inputs[later].name] = f"it says the same as {quoted(inputs[earlier].name)}"
    places = [place for place, variable in enumerate(inputs) if not reasons[variable.name]]
    if len(places) < len(inputs):
        inputs, x = tuple(inputs[place] for place in places), x[:, places]
    said += [f"left out {quoted(name)}: {reason}" for name, reason in reasons.items() if reason]
    said += screening.combinations(inputs, x)
    said += screening.strays(inputs, x)
    said += _rare_classes(output, y[rows])
    return Dataset(inputs, output, x, y[rows], tuple(said))


def rows_with_target(output: Output, y: Floats) -> tuple[Rows, list[str]]:
    known = ~np.isnan(y)
    if not known.any():
        raise refusal(f"no row has a value for {quoted(output.name)}")
    if known.all():
        return slice(None), []
    note = f"left out {counted(int((~known).sum()), 'row')} with no {quoted(output.name)}"
    return np.flatnonzero(known), [note]


def encoded(variable: Input | Output, column: Column) -> Floats:
    """A column as numbers. A category that the variable lacks is a gap."""
    if variable.categories:
        return indexes(column, variable.categories)
    if is_text(column):
        raise not_numbers(variable.name, column)
    if (huge := np.abs(column) > _LARGEST_VALUE).any():
        raise refusal(
            f"{quoted(variable.name)} holds {column[huge][0]:g}, which is too large to learn from",
            "leave the cell empty if the value is missing",
        )
    return column


def gap_notes(dataset: Dataset, inputs: Collection[Input]) -> Iterator[str]:
    """What stands in for the gaps of those inputs that a model came to use."""
    defaults = {variable.name: variable.default for variable in inputs}
    for variable, values in zip(dataset.inputs, dataset.x.T, strict=True):
        gaps, default = int(np.isnan(values).sum()), defaults.get(variable.name)
        if gaps and default is not None:
            yield (
                f"{quoted(variable.name)} has {counted(gaps, 'gap')};"
                f" its default, {label_of(default)}, stands in"
            )


def _target(name: str, column: Column, task: str) -> tuple[Output, Floats, list[str]]:
    notes = []
    if task == "auto" and not is_text(column):
        values = column[np.isfinite(column)]
        distinct = np.unique(values)
        few = len(distinct) <= min(_MOST_CODES, len(values) / 3) and (distinct % 1 == 0).all()
        task = "classes" if few or len(distinct) == 2 else "numbers"
        if task == "classes" and len(distinct) > 1:
            notes.append(
                f"{quoted(name)} has only {len(distinct)} different numbers, so they are read as"
                " classes; to predict a quantity, set the task to `numbers`"
            )
    output = Output(name)
    if task != "numbers":
        classes = categories_of(column)
        if len(classes) > screening.MOST_CATEGORIES:
            raise refusal(
                f"{quoted(name)} has {len(classes):,} classes,"
                f" and the limit is {screening.MOST_CATEGORIES}"
            )
        if task == "auto" and len(classes) > max(_MOST_CODES, len(column) / 2):
            raise refusal(
                f"{quoted(name)} has {len(classes)} different texts in {len(column)} rows,"
                " so it holds neither numbers nor classes",
                "if they are classes all the same, set the task to `classes`",
            )
        output = class_output(name, classes)
    return output, encoded(output, column), notes


def class_output(name: str, classes: tuple[str, ...]) -> Output:
    return Output(name, categories=classes, defuzzifier="strongest", aggregation=None)


def _rare_classes(output: Output, y: Floats) -> Iterator[str]:
    if output.categories:
        counts = np.bincount(y.astype(np.intp), minlength=len(output.categories))
        if rare := [c for c, count in zip(output.categories, counts, strict=True) if count < _RARE]:
            subject = (
                f"class {listed(rare)} has" if len(rare) == 1 else f"classes {listed(rare)} have"
            )
            yield f"the {subject} fewer than {_RARE} rows, and may get no rule"


def _measured(variable: Input, values: Floats, needs_default: bool) -> Input:
    known = values[~np.isnan(values)]
    known = known if len(known) else np.zeros(1)
    if not variable.categories and not variable.range and not variable.terms:
        variable = replace(variable, range=tidy_range(known.min(), known.max()))
    if not needs_default or variable.default is not None:
        return variable
    if variable.categories:
        return replace(variable, default=variable.categories[commonest(known)])
    # A value that occurs, so that a column of 0 and 1 does not get 0.5.
    lower, median, upper = np.quantile(known, (0.25, 0.5, 0.75), method="lower")
    default = rounded(median, (upper - lower) / 20)
    return replace(variable, default=float(np.clip(default, known.min(), known.max())))

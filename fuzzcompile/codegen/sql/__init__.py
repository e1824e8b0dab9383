"""A model in; out, the `sql` target: one query that adds the outputs to a table's columns."""

import csv
import math
import re
from collections.abc import Iterable

from fuzzcompile.codegen.frame import description
from fuzzcompile.codegen.sql.categories import category_index
from fuzzcompile.codegen.sql.dialects import DIALECTS, Dialect, inert
from fuzzcompile.codegen.sql.stages import Column, Plan
from fuzzcompile.codegen.targets import Options
from fuzzcompile.codegen.text import LINE, marked_lines, packed
from fuzzcompile.diagnostics import did_you_mean, listed, refusal
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Table
from fuzzcompile.kernel.straighten import TooLong, straightened
from fuzzcompile.lower import lower
from fuzzcompile.model import Input, Model, Output
from fuzzcompile.templating import environment

MACHINE = Machine(
    300_000,
    guard_above=math.inf,
    lookup_cost=20,
    update_cost=60,
    extra_ops=frozenset({"sum_rows"}),
    walks=False,
)

_INDENT = " " * 8
_UNBROKEN = re.compile(
    r"""(?:'[^']*'|"[^"]*"|`[^`]*`|[^ ]|(?<!,) (?!WHEN |ELSE |[-+] |OR |AND ))+"""
)
_REPEATABLE = (0, 80, 400, 2000)  # tried in turn: repeating short steps saves columns and stages
_SMALLER = (
    "`fuzzcompile simplify` may make the model small enough; the other targets take it as it is"
)


def render(model: Model, target: str, options: Options) -> dict[str, str]:
    dialect = _dialect(options.dialect or "duckdb")
    table = _table_parts(options.table or "inputs")
    added = [output.name + (options.output_suffix or "") for output in model.outputs]
    _require_distinct_names([*(variable.name for variable in model.inputs), *added], dialect)
    prefix = "stage" if not table[-1].lower().startswith("stage_") else "step"
    plan = _plan(model, dialect, prefix)
    readings = [_reading(variable, dialect) for variable in model.inputs]
    keys = list(zip(plan.inputs, readings, strict=True))
    first = [_item(text, column.name) for column, text in keys]
    if dialect.packs_row:
        first.insert(0, _item(dialect.packs_row, "source_row"))
    last = f"{prefix}_{plan.length - 1}"
    # Beside the table itself, a bare name could be one of its columns too.
    owner = "" if dialect.packs_row else f"{last}."
    results = [owner * bool(result.columns) + result.text for result in plan.results]
    answers = [
        _item(_labelled(output, result, dialect), dialect.name(name), "    ")
        for output, result, name in zip(model.outputs, results, added, strict=True)
    ]
    text = (
        environment()
        .get_template("sql/query.sql.jinja")
        .render(
            name=inert(options.name or model.name),
            model=model,
            dialect=dialect,
            descriptions={v.name: inert(description(v)) for v in model.variables.values()},
            table=".".join(map(dialect.name, table)),
            suffix=inert(options.output_suffix or ""),
            prefix=prefix,
            last=last,
            first=first,
            tables=[_array(cells, name, dialect) for cells, name in plan.tables.items()],
            relations=[(*names, _rows(t, dialect)) for t, names in plan.relations.items()],
            stages=_stages(plan, dialect),
            answers=answers,
            keys=keys,
        )
    )
    return {"": text}


def _dialect(name: str) -> Dialect:
    if name not in DIALECTS:
        advice = did_you_mean(name, DIALECTS) or f"the dialects are {listed(DIALECTS)}"
        raise refusal(f"there is no SQL dialect `{name}`", advice)
    return DIALECTS[name]


def _table_parts(table: str) -> list[str]:
    parts = next(csv.reader([table], delimiter=".")) if table.isprintable() else [""]
    if not all(parts):
        advice = 'write `table` or `schema.table`, with "double quotes" around a part with a dot'
        raise refusal(f"`{inert(table)}` is not a table's name", advice)
    return parts


def _require_distinct_names(names: Iterable[str], dialect: Dialect) -> None:
    seen: dict[str | bytes, str] = {}
    for name in names:
        if (other := seen.get(dialect.identity(name))) is not None:
            problem = f"{dialect.title} takes `{other}` and `{name}` for the same column"
            raise refusal(problem, "rename one of them")
        seen[dialect.identity(name)] = name


def _plan(model: Model, dialect: Dialect, prefix: str) -> Plan:
    try:
        kernel = straightened(lower(model, MACHINE), MACHINE)
    except TooLong:
        problem = f"as SQL this model needs more than the limit of {MACHINE.unroll_limit:,} steps"
        raise refusal(problem, _SMALLER) from None
    for repeatable in _REPEATABLE:
        plan = Plan(kernel, dialect, prefix, repeatable)
        width = plan.width + len(model.inputs) * (not dialect.packs_row)
        if width > dialect.most_columns:
            need = f"{width:,} columns at once, and the limit is {dialect.most_columns:,}"
        elif plan.length > dialect.most_stages:
            need = f"{plan.length:,} stages, and the limit is {dialect.most_stages:,}"
        else:
            return plan
    raise refusal(f"in {dialect.title} this model needs {need}", _SMALLER)


def _reading(variable: Input, dialect: Dialect) -> str:
    """A table's cell as a double or NULL. A category is its index."""
    cell = f"source.{dialect.name(variable.name)}"
    if not variable.categories:
        return dialect.reads_number.format(cell)
    return category_index(cell, variable.categories, dialect)


def _labelled(output: Output, value: str, dialect: Dialect) -> str:
    cases = (f"WHEN {n} THEN {dialect.string(label)}" for n, label in enumerate(output.categories))
    return f"CASE {value} {' '.join(cases)} END" if output.categories else value


def _stages(plan: Plan, dialect: Dialect) -> list[tuple[list[str], bool]]:
    """For each stage after the inputs: what it selects, and whether it reads the constants."""
    new: list[list[Column]] = [[] for _ in range(plan.length)]
    for column in plan.columns:
        new[column.stage].append(column)
    # Without a value for the whole row, the inputs are the key by which answers find their rows.
    always = ["source_row"] if dialect.packs_row else [column.name for column in plan.inputs]
    live, stages = new[0] if dialect.packs_row else [], []
    for stage, columns in enumerate(new[1:], 1):
        live = [column for column in live if column.last_read > stage]
        carried = "\n".join(packed([*always, *(column.name for column in live)], _INDENT))
        items = [_commented(column) for column in columns]
        stages.append(([carried[:-1], *items], any(column.reads_tables for column in columns)))
        live += columns
    return stages


def _commented(column: Column) -> str:
    lead = _INDENT + "-- "
    lines = [line for note in column.notes for line in marked_lines(inert(note.text), lead)]
    return "\n".join([*lines, _item(column.text, column.name)])


def _item(text: str, name: str, indent: str = _INDENT) -> str:
    """`text AS name`, broken where it is long, though never within quotes."""
    # A backslash hides a quote in some dialects only, so text that has one stays whole.
    pieces = [text] if "\\" in text else _UNBROKEN.findall(text)
    lines = [indent + pieces[0]]
    for piece in [*pieces[1:], f"AS {name}"]:
        if len(lines[-1]) + len(piece) + 2 <= LINE:
            lines[-1] += " " + piece
        else:
            lines.append(f"{indent}    {piece}")
    return "\n".join(lines)


def _array(cells: Iterable[float], name: str, dialect: Dialect) -> str:
    opening, closing = dialect.array
    body = "\n".join(packed(map(dialect.number, cells), _INDENT + "    "))
    return f"{_INDENT}{opening}\n{body[:-1]}\n{_INDENT}{closing} AS {name}"


def _rows(table: Table, dialect: Dialect) -> list[str]:
    """The first row settles the columns' types."""
    return [
        ", ".join(dialect.number(cell) + dialect.to_double * (place == 0) for cell in row)
        for place, row in enumerate(zip(*table.columns, strict=True))
    ]

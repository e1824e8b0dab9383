"""Rules in; out, the table that they form over two variables, if they form one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from fuzzcompile.model.nodes import And, Conclusion, Is, Rule, Variable
from fuzzcompile.model.values import term_names


@dataclass(frozen=True, slots=True)
class Grid:
    """`cells[r][c]` is the term of `output` concluded from `rows[r]` and `columns[c]`, or None."""

    output: str
    row_variable: str
    column_variable: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[str | None, ...], ...]
    weights: Mapping[tuple[str, str], float] = field(default_factory=dict)  # those other than 1

    @property
    def rules(self) -> tuple[Rule, ...]:
        """What the table says, row by row."""
        return tuple(
            Rule(
                And((Is(self.row_variable, row), Is(self.column_variable, column))),
                (Conclusion(self.output, term),),
                self.weights.get((row, column), 1.0),
            )
            for row, terms in zip(self.rows, self.cells, strict=True)
            for column, term in zip(self.columns, terms, strict=True)
            if term is not None
        )

    def as_declared(self, variables: Mapping[str, Variable]) -> "Grid":
        """The same table with its rows and columns in the order of their variables' terms."""
        rows = _declared(self.rows, variables[self.row_variable])
        columns = _declared(self.columns, variables[self.column_variable])
        return replace(
            self,
            rows=tuple(rows),
            columns=tuple(columns),
            cells=tuple(tuple(self.cells[r][c] for c in columns.values()) for r in rows.values()),
        )


def _declared(labels: Sequence[str], variable: Variable) -> dict[str, int]:
    """The place of each label among `labels`, in the variable's order."""
    places = {label: place for place, label in enumerate(labels)}
    return {name: places[name] for name in term_names(variable) if name in places}


def two_input_grid(rules: Sequence[Rule], *, weighted: bool = False) -> Grid | None:
    """The table of rules that all read `if a is x and b is y then c is z`, in any order.

    It has at least two rows and two columns, and three quarters of its cells are filled, none
    twice. Rows and columns come in the order in which the rules first name them. The rules
    may have weights only if `weighted`.
    """
    found = [cell for rule in rules if (cell := _cell(rule, weighted))]
    if len(found) < len(rules) or len({variables for variables, _, _ in found}) != 1:
        return None
    terms = {place: term for _, place, term in found}
    rows = tuple(dict.fromkeys(row for row, _ in terms))
    columns = tuple(dict.fromkeys(column for _, column in terms))
    if len(terms) < len(rules) or min(len(rows), len(columns)) < 2:
        return None
    if 4 * len(terms) < 3 * len(rows) * len(columns):
        return None
    cells = tuple(tuple(terms.get((row, column)) for column in columns) for row in rows)
    weights = {at: rule.weight for at, rule in zip(terms, rules, strict=True) if rule.weight != 1}
    return Grid(*found[0][0], rows, columns, cells, weights)


def runs(rules: Sequence[Rule], *, weighted: bool = False) -> Iterator[tuple[Rule, ...]]:
    """The rules in order, cut into the stretches that could each be one table."""
    for _, run in groupby(rules, lambda rule: (cell := _cell(rule, weighted)) and cell[0]):
        yield tuple(run)


def _cell(rule: Rule, weighted: bool) -> tuple[tuple[str, str, str], tuple[str, str], str] | None:
    """A plain two-input rule as its variables, its place in their table, and its term."""
    match rule:
        case Rule(
            And((Is(first, str(row), (), False), Is(second, str(column), (), False))),
            (Conclusion(output, term, (), ()),),
            weight,
        ) if first != second and (weighted or weight == 1):
            return (output, first, second), (row, column), term
    return None

"""A `table` line and the rows below it in, one rule for each filled cell out."""

from fuzzcompile.diagnostics import counted
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.actions import conclusion, proposition, weighted_rule
from fuzzcompile.formats.dsl.records import Cell, Row, TableStart
from fuzzcompile.formats.dsl.tokens import Token
from fuzzcompile.model import Allowance, And, Is, Rule, Span


class TableDraft:
    def __init__(
        self, start: TableStart, span: Span, comment: str, allowed: tuple[Allowance, ...]
    ) -> None:
        self.start = start
        self.span = span
        self.comment = comment  # kept for the first rule
        self.allowed = allowed  # for every rule
        self.line_count = 0
        self.columns: list[Is] = []  # stays empty if their line is broken
        self.rows: set[Is] = set()

    @property
    def lacks_rows(self) -> bool:
        return self.line_count == (1 if self.columns else 0)

    def rules_of(self, row: Row) -> list[Rule]:
        self.line_count += 1
        label, *cells = row.cells
        if self.line_count == 1:
            self._read_heading(label, cells)
        if self.line_count == 1 or not self.columns:
            return []
        test = _heading(self.start.row_variable, label, self.rows, "row")
        if len(cells) != len(self.columns):
            raise Mistake(
                f"this row has {counted(len(cells), 'cell')}, "
                f"but the table has {counted(len(self.columns), 'column')}",
                cells[min(len(self.columns), len(cells) - 1)].span,
                "`|` goes between cells only, and `-` stands for a cell without a rule",
            )
        rules = []
        for column, cell in zip(self.columns, cells, strict=True):
            if cell.blank:
                raise Mistake("this cell is blank", cell.span, "write `-` where there is no rule")
            if cell.phrase:
                outcome = conclusion(self.start.output, cell.phrase)
                rules.append(weighted_rule(And((test, column)), [outcome], cell.weight, cell.span))
        return rules

    def _read_heading(self, corner: Cell, cells: list[Cell]) -> None:
        if not corner.blank:
            message = "a table's first line names its columns, and starts with `|`"
            raise Mistake(message, corner.span)
        seen: set[Is] = set()
        self.columns = [_heading(self.start.column_variable, c, seen, "column") for c in cells]


def _heading(variable: Token, cell: Cell, seen: set[Is], what: str) -> Is:
    if not cell.phrase:
        raise Mistake(f"this {what} needs a term", cell.span, "`|` goes between cells only")
    if cell.weight:
        raise Mistake(f"a weight belongs to a cell, not to a {what}", cell.weight.span)
    test = proposition(variable, cell.phrase)
    if test in seen:
        raise Mistake(f"the table already has this {what}", cell.span)
    seen.add(test)
    return test

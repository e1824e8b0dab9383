"""Takes each piece of a table through a model, and writes it out with the new columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzzcompile.arrays import Floats
from fuzzcompile.diagnostics import quoted
from fuzzcompile.files import StrPath
from fuzzcompile.model import Model
from fuzzcompile.scoring.answering import Answering
from fuzzcompile.scoring.evaluator import Evaluator
from fuzzcompile.scoring.ranking import Ranking
from fuzzcompile.scoring.reading import input_places, read_inputs
from fuzzcompile.scoring.rulebook import Rulebook
from fuzzcompile.scoring.summary import Summary
from fuzzcompile.tables import open_table
from fuzzcompile.tables.names import folded
from fuzzcompile.tables.pieces import OpenTable, Piece
from fuzzcompile.tables.writing import NewColumn, write_extended


class Scorer:
    """A model, compiled once, that scores tables."""

    def __init__(self, model: Model) -> None:
        self._evaluator = Evaluator(model)

    def score(
        self,
        table: StrPath,
        output: StrPath,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        explain: bool = False,
    ) -> Summary:
        model, answering = self._evaluator.model, Answering(self._evaluator)
        rankings = _rankings(model) if explain else []
        columns = [NewColumn(variable.name, variable.categories) for variable in model.outputs]
        columns += [column for ranking in rankings for column in ranking.columns]
        wanted = [variable.name for variable in model.inputs]
        with open_table(
            table, wanted=wanted, encoding=encoding, sheet=sheet, decimal=decimal
        ) as opened:
            places = input_places(model, opened.header, opened.name, opened.note)

            def compute(piece: Piece) -> list[Floats]:
                read, answers = answering.answer(read_inputs(answering, places, opened, piece))
                return answers + [c for each in rankings for c in each.values(read, piece.size)]

            remembers = any(variable.keeps_previous for variable in model.outputs)
            numeric = {places[v.name]: v.unit for v in model.inputs if v.range and v.name in places}
            columns = list(_named_apart(columns, opened))
            write_extended(opened, output, columns, compute, numeric=numeric, serial=remembers)
        return answering.summed_up(opened.notes)


def _rankings(model: Model) -> list[Ranking]:
    book = Rulebook(model)
    return [Ranking(book, output) for output in model.outputs]


def _named_apart(columns: Sequence[NewColumn], table: OpenTable) -> Iterator[NewColumn]:
    """Each new column under a name that takes no other column's."""
    present = set(map(folded, table.header))
    taken = present | {folded(column.name) for column in columns}
    given: set[str] = set()
    for column in columns:
        name, copy = column.name, 1
        if folded(name) in present or name in given:
            while folded(name) in taken:
                name = f"{column.name}_predicted" + (f"_{copy}" if copy > 1 else "")
                copy += 1
            taken.add(folded(name))
            table.note(f"the table has {quoted(column.name)}, so the answers are in {quoted(name)}")
        given.add(name)
        yield replace(column, name=name)

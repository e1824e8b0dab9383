"""What the functions of one emitted module need around them: tables and support functions."""

from fuzzcompile.codegen.names import Names, identifier
from fuzzcompile.codegen.text import comment, definition, wrapped
from fuzzcompile.kernel.ir import Table


class Constants:
    def __init__(self) -> None:
        self.words: set[str] = set()
        self._names = Names(())
        self._named: dict[object, str] = {}
        self._definitions: dict[str, str] = {}

    @property
    def definitions(self) -> list[str]:
        return list(self._definitions.values())

    def plain(self, table: Table) -> str:
        """The name of the table as a tuple: of numbers, or of rows if it has several columns."""
        key = table.kind, table.columns
        if key not in self._named:
            # The frame's own constants are single words, so these always have two.
            words = identifier(table.name).upper()
            name = self._named[key] = "_" + self._names.take(
                words if "_" in words else f"{words}_TABLE"
            )
            rows = zip(*table.columns, strict=True) if table.columns[1:] else table.columns[0]
            lines = comment(
                f"Columns: {table.about}" if table.columns[1:] and table.about else "", ""
            )
            self._definitions[name] = "\n".join([*lines, definition(name, rows)])
        return self._named[key]

    def array(self, table: Table, by_column: bool) -> str:
        """The name of the table as a NumPy array."""
        if by_column and table.columns[1:]:
            return self._derived(table, "COLUMNS", "np.array({}).T.copy()")
        return self._derived(table, "ARRAY", "np.array({})")

    def every_step(self, ends: Table) -> str:
        """The name of an array that has, for each whole number, how many `ends` it has reached."""
        numbers = f"np.arange({len(ends.columns[0])}, dtype=np.int16)"
        return self._derived(ends, "REACHED", f"{numbers}.repeat(np.diff({{}}, prepend=0))")

    def _derived(self, table: Table, suffix: str, expression: str) -> str:
        plain = self.plain(table)
        if (plain, suffix) not in self._named:
            name = self._named[plain, suffix] = "_" + self._names.take(f"{plain}_{suffix}")
            lines = wrapped(f"{name} = {expression.format(plain)}", "")
            self._definitions[plain] = "\n".join([self._definitions[plain], *lines])
        return self._named[plain, suffix]

"""How each engine quotes names and text, writes numbers and arrays, and what its limits are."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzzcompile.codegen.text import escaped
from fuzzcompile.diagnostics import refusal


@dataclass(frozen=True, slots=True)
class Dialect:
    title: str
    number_suffix: str  # makes a literal a double, not a decimal
    infinity: str
    nan: str  # empty where the engine itself turns NaN into NULL
    null: str
    reads_number: str
    reads_text: str
    array: tuple[str, str]
    element: str
    packs_row: str  # the table's row as one value; empty where the engine has no such value
    unpacks_row: str
    most_columns: int
    most_stages: int = 250
    quote: str = '"'
    materialized: bool = True
    to_double: str = ""  # follows a choice among literals, where that would be a decimal
    checks_range: bool = False  # raises where a product or quotient underflows or overflows
    functions: Mapping[str, str] = field(default_factory=dict)

    def name(self, name: str) -> str:
        if "\0" in name or (self is SPARK and "${" in name):  # Spark fills in ${...} anywhere
            raise refusal(f"{self.title} cannot have the name `{escaped(name)}`")
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def identity(self, name: str) -> str | bytes:
        """What the engine compares, to tell whether two quoted names are one."""
        if self is POSTGRESQL:
            return name.encode()[:63]
        return name.lower() if self is SPARK else name.encode().lower()

    def string(self, text: str) -> str:
        if "\0" in text:
            raise refusal(f"{self.title} cannot have the label `{escaped(text)}`")
        if self is SPARK:
            return "'" + re.sub(r"['\\]", r"\\\g<0>", text).replace("$", r"\u0024") + "'"
        quoted = "'" + text.replace("'", "''") + "'"
        # This form reads the same whatever `standard_conforming_strings` is.
        return "E" + quoted.replace("\\", "\\\\") if self is POSTGRESQL and "\\" in text else quoted

    def number(self, value: float) -> str:
        if isinstance(value, bool):
            return str(value).upper()
        if not math.isfinite(value):
            return self.null if math.isnan(value) else "-" * (value < 0) + self.infinity
        text = repr(float(value) + 0.0)
        if "e" in text:
            return text
        return text.removesuffix(".0") + self.number_suffix if self.number_suffix else text


def inert(text: str) -> str:
    """Text that cannot end a comment, join the next line to it, or be taken for a variable."""
    return escaped(text).replace("\\", "\N{REVERSE SOLIDUS OPERATOR}").replace("${", "$ {")


DUCKDB = Dialect(
    "DuckDB",
    number_suffix="e0",
    infinity="'Infinity'::DOUBLE",
    nan="'NaN'::DOUBLE",
    null="NULL::DOUBLE",
    reads_number="nullif({0}::DOUBLE, 'NaN'::DOUBLE)",
    reads_text="{0}::VARCHAR",
    array=("[", "]"),
    element="{0}[({1})::INTEGER + 1]",
    packs_row="struct_pack(*COLUMNS(*))",
    unpacks_row="source_row.*",
    most_columns=2000,
)
POSTGRESQL = Dialect(
    "PostgreSQL",
    number_suffix="",
    infinity="'Infinity'::float8",
    nan="'NaN'",
    null="NULL::float8",
    reads_number="CASE WHEN abs({0}::float8) < 1e-100 THEN 0 ELSE nullif({0}::float8, 'NaN') END",
    reads_text="{0}::text",
    array=("ARRAY[", "]::float8[]"),
    element="{0}[({1})::integer + 1]",
    packs_row="COALESCE(source.*)",
    unpacks_row="(source_row).*",
    most_columns=1500,
    to_double="::float8",
    checks_range=True,
)
SQLITE = Dialect(
    "SQLite",
    number_suffix="",
    infinity="9e999",
    nan="",
    null="NULL",
    # A cast alone would read any text, even an empty one, as zero.
    reads_number="CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
    reads_text="CAST({0} AS TEXT) COLLATE BINARY",
    array=("'[", "]'"),
    element="json_extract({0}, '$[' || CAST({1} AS INTEGER) || ']')",
    packs_row="",
    unpacks_row="source.*",
    most_columns=1900,
    functions={"minimum": "min", "maximum": "max"},
)
SPARK = Dialect(
    "Spark SQL",
    number_suffix="D",
    infinity="double('Infinity')",
    nan="double('NaN')",
    null="double(NULL)",
    reads_number="nanvl(double({0}), NULL)",
    reads_text="string({0})",
    array=("array(", ")"),
    element="{0}[int({1})]",
    packs_row="struct(source.*)",
    unpacks_row="source_row.*",
    most_columns=2000,
    most_stages=90,
    quote="`",
    materialized=False,  # it has no such word, and does not inline a step that is used twice
)

DIALECTS = {"duckdb": DUCKDB, "postgresql": POSTGRESQL, "sqlite": SQLITE, "spark": SPARK}

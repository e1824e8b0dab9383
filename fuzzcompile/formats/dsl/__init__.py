"""The `.fuzz` language. Its parser is imported on first use, so that printing does not load it."""

from fuzzcompile.diagnostics import Diagnostic, Source
from fuzzcompile.formats.census import require_within_limits
from fuzzcompile.formats.dsl.phrases import (
    conclusion_text,
    condition_text,
    constraint_text,
    definition_text,
    expression_text,
    name_text,
    number_text,
    requirement_text,
    rule_text,
    value_text,
)
from fuzzcompile.model import Model

__all__ = [
    "conclusion_text",
    "condition_text",
    "constraint_text",
    "definition_text",
    "expression_text",
    "format_text",
    "name_text",
    "number_text",
    "read",
    "requirement_text",
    "rule_text",
    "value_text",
]


def read(source: Source) -> tuple[Model, list[Diagnostic]]:
    """The model in a source, not yet validated, and any warnings."""
    from fuzzcompile.formats.dsl.reader import read_model

    return read_model(source)


def format_text(source: Source) -> str:
    """The source laid out afresh, with every word and comment kept. Syntax errors raise."""
    from fuzzcompile.formats.dsl.formatter import formatted

    require_within_limits(source, "fuzz")
    return formatted(source)

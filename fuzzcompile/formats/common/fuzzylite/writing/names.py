"""A model in; out, the same model with names that fuzzylite reads, in any of its formats."""

from collections.abc import Collection

from fuzzcompile.formats.common.fuzzylite.writing.formulas import FORMULA_WORDS
from fuzzcompile.formats.common.fuzzylite.writing.terms import needs_function
from fuzzcompile.formats.rewriting import Report, legal_names
from fuzzcompile.formats.rewriting.names import identifier
from fuzzcompile.model import Model
from fuzzcompile.model.operators import HEDGES

RULE_WORDS = frozenset({"if", "is", "then", "and", "or", "with", "any", *HEDGES})


def with_legal_names(model: Model, report: Report, keywords: Collection[str] = RULE_WORDS) -> Model:
    """fuzzylite parses rules as formulas, so even there a function's name is no name."""
    taken = set(FORMULA_WORDS)
    if any(needs_function(t, model) for v in model.variables.values() for t in v.terms):
        taken |= {"x", "inf", "nan"} & model.variables.keys()

    def spell(name: str) -> str:
        word = identifier(name)
        return f"{word}_" if word in taken else word

    return legal_names(model, report, spell, keywords)

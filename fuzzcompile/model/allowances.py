"""The kinds of warning that a model can silence, and whether one is silenced at a place."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzcompile.model.nodes import Block, Commented, Input, Model, Output, Requirement, Rule, Term


class Places(NamedTuple):
    """Where a warning can be silenced, besides on the model."""

    nodes: tuple[type[Commented], ...]
    words: str


_RULES = Places((Rule, Block), "a rule, a table or a block")
_TERMS = Places((Term, Input, Output), "a term or its variable")
_IF_MEANT = "if it is meant, "

CODES = {
    "gap": Places((Output,), "an output"),
    "undecided": Places((Output, Requirement), "an output or a `require` line"),
    "never_fires": _RULES,
    "duplicate_rule": _RULES,
    "subsumed_rule": _RULES,
    "contradiction": _RULES,
    "unused_input": Places((Input,), "an input"),
    "unused_term": _TERMS,
    "outside_range": _TERMS,
    "similar_terms": _TERMS,
    "overflow": _TERMS,
}


def carriers(model: Model) -> Iterator[Commented]:
    """Every node that can silence warnings."""
    yield model
    for variable in model.variables.values():
        yield variable
        yield from variable.terms
    yield from (*model.blocks, *model.rules, *model.requirements)


def is_silenced(code: str, *nodes: Commented) -> bool:
    """Pass the node that a warning is about, and those that hold it, up to the model."""
    return any(allowance.code == code for node in nodes for allowance in node.allowed)


def how_to_allow(code: str, place: str) -> str:
    """The end of a warning's help. The `place` is such as "the rule"."""
    return f"{_IF_MEANT}add `allow {code}` to {place}"


def by_option(help: str, code: str) -> str:
    """A warning's help, for a file whose format has no `allow`."""
    fix, meant, _ = help.rpartition(_IF_MEANT)
    return f"{fix}{meant}pass `--allow {code}`" if meant else help

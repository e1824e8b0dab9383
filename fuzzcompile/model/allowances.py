"""The kinds of warning that a model can silence, and whether one is silenced at a place."""

from fuzzcompile.model.nodes import Commented

CODES = (
    "gap",
    "undecided",
    "never_fires",
    "duplicate_rule",
    "subsumed_rule",
    "contradiction",
    "unused_input",
    "unused_term",
    "outside_range",
    "similar_terms",
)


def is_silenced(code: str, *nodes: Commented) -> bool:
    """Pass the node that a warning is about, and those that hold it, up to the model."""
    return any(allowance.code == code for node in nodes for allowance in node.allowed)


def how_to_allow(code: str, place: str) -> str:
    """The end of a warning's help. The `place` is such as "the rule"."""
    return f"if it is meant, add `allow {code}` to {place}"

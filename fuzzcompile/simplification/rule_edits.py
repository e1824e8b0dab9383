"""A model and edits to its rules in; out, the edited model. Also joins the parts of rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from fuzzcompile.model import Allowance, And, Condition, Model, Or, Rule, Term

Edit = dict[int, Rule | None]
"""By place in `model.rules`: the rule to put there, or None to remove it."""


def edited(model: Model, *edits: Edit) -> Model:
    """A block that loses its last rule goes too, unless it has a comment."""
    changes = {place: rule for edit in edits for place, rule in edit.items()}
    if not changes:
        return model
    places, blocks = count(), []
    for block in model.blocks:
        rules = tuple(new for rule in block.rules if (new := changes.get(next(places), rule)))
        if rules or block.comment or not block.rules:
            blocks.append(replace(block, rules=rules))
    return replace(model, blocks=tuple(blocks))


def without_noise(value: float) -> float:
    """Fifteen digits make the sum of 0.1 and 0.2 into the 0.3 that a person would write."""
    return float(f"{value:.15g}")


def joined_comments(parts: Iterable[Rule | Term]) -> str:
    return "\n".join(dict.fromkeys(part.comment for part in parts if part.comment))


def joined_allowances(parts: Iterable[Rule | Term]) -> tuple[Allowance, ...]:
    return tuple(dict.fromkeys(allowance for part in parts for allowance in part.allowed))


def joined(kind: type[And] | type[Or], parts: Sequence[Condition]) -> Condition | None:
    return kind(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)

"""What tuning may change in a model, and the model with those changes made."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from fuzzcompile.model import Definition, Model
from fuzzcompile.model.editing import TermKey, definitions_of, redefined


@dataclass(frozen=True, slots=True)
class Edits:
    definitions: dict[TermKey, Definition] = field(default_factory=dict)
    weights: dict[int, float] = field(default_factory=dict)  # by place in `Model.rules`
    priors: dict[str, tuple[float, ...]] = field(default_factory=dict)


def settings_of(model: Model) -> Edits:
    """Everything that could be edited, as it stands."""
    return Edits(
        definitions_of(model),
        {place: rule.weight for place, rule in enumerate(model.rules)},
        {output.name: output.priors for output in model.outputs},
    )


def merged(many: Iterable[Edits]) -> Edits:
    """The later edit of anything wins."""
    total = Edits()
    for edits in many:
        total.definitions.update(edits.definitions)
        total.weights.update(edits.weights)
        total.priors.update(edits.priors)
    return total


def edited(model: Model, edits: Edits) -> Model:
    model = redefined(model, edits.definitions)
    rules = (
        replace(rule, weight=edits.weights.get(place, rule.weight))
        for place, rule in enumerate(model.rules)
    )
    return replace(
        model,
        outputs=tuple(
            replace(output, priors=edits.priors.get(output.name, output.priors))
            for output in model.outputs
        ),
        blocks=tuple(
            replace(block, rules=tuple(next(rules) for _ in block.rules)) for block in model.blocks
        ),
    )

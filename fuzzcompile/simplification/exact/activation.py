"""A pass over rules in; out, the same pass, which leaves alone what an activation method touches.

Under one, even a repeated or weaker rule takes a place, or a share, from the others. A block that
gives or reads an output of such a block stays too, as its rules cannot be judged without those.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from fuzzcompile.model import Block, Model
from fuzzcompile.model.nodes import propositions


def sparing(apply: Callable[[Model], Model]) -> Callable[[Model], Model]:
    @wraps(apply)
    def spare(model: Model) -> Model:
        activation = next((block.activation for block in model.blocks if block.activation), None)
        if activation is None:
            return apply(model)
        # Passes keep an empty block, so it holds the place; only these have an activation method.
        held, hollow = _held(model), Block((), activation=activation)
        blocks = (hollow if place in held else block for place, block in enumerate(model.blocks))
        smaller = apply(replace(model, blocks=tuple(blocks)))
        originals = (model.blocks[place] for place in sorted(held))
        blocks = (next(originals) if block.activation else block for block in smaller.blocks)
        return replace(smaller, blocks=tuple(blocks))

    return spare


def _held(model: Model) -> set[int]:
    outputs = {output.name for output in model.outputs}
    touched = [outputs & _variables(block) for block in model.blocks]
    held = {place for place, block in enumerate(model.blocks) if block.activation}
    waiting = list(held)
    while waiting:
        shared = touched[waiting.pop()]
        more = {place for place, names in enumerate(touched) if names & shared} - held
        held |= more
        waiting += more
    return held


def _variables(block: Block) -> set[str]:
    read = {test.variable for rule in block.rules for test in propositions(rule.condition)}
    return read | {drawn.variable for rule in block.rules for drawn in rule.conclusions}

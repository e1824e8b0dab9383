"""Edits in order of promise in; many of them made, with few models compiled to judge them.

Edits that act in different places are tried together, and the points at which a batch fails tell
which of them to blame. While batches pass, their edits may overlap more and more.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.model import Model
from fuzzcompile.simplification.judge import Objection
from fuzzcompile.simplification.rule_edits import Edit, edited
from fuzzcompile.simplification.rules.influence import Influence

_FELT = 0.01  # the share of the strength at a point from which an edit acts there
_MOST_ATTEMPTS = 40
_PATIENCE = 6  # failures in a row


def make_edits(
    influence: Influence, edits: Sequence[Edit], attempt: Callable[[Model], Objection | None]
) -> None:
    """`attempt` is given the model with all the edits that passed so far, and some more."""
    reaches = [_bits(shift > _FELT) for shift in influence.shifts(edits)]
    waiting, made = list(range(len(edits))), list[Edit]()
    batch: list[int] = []
    overlap, failures = 1, 0
    for _ in range(_MOST_ATTEMPTS):
        batch = batch or _batch(waiting, edits, reaches, overlap)
        if not batch or failures == _PATIENCE:
            return
        tried = [edits[each] for each in batch]
        objection = attempt(edited(influence.model, *made, *tried))
        if objection is None:
            made += tried
            changed = {place for edit in tried for place in edit}
            waiting = [each for each in waiting if changed.isdisjoint(edits[each])]
            batch, overlap, failures = [], overlap if failures else overlap * 2, 0
            continue
        blamed = {batch[at] for at in _blamed(influence.model, tried, objection.witnesses)}
        waiting = [each for each in waiting if each not in blamed]
        batch = (
            [each for each in batch if each not in blamed] if blamed else batch[: len(batch) // 2]
        )
        overlap, failures = max(overlap // 2, 1), failures + (bool(blamed) or failures == 0)


def _batch(
    waiting: list[int], edits: Sequence[Edit], reaches: list[int], overlap: int
) -> list[int]:
    """The first edits, of different rules, of which at most `overlap` act at any point."""
    layers, batch, taken = [0] * min(overlap, len(waiting)), [], set[int]()
    for each in waiting:
        free = (at for at, layer in enumerate(layers) if not layer & reaches[each])
        if taken.isdisjoint(edits[each]) and (layer := next(free, None)) is not None:
            layers[layer] |= reaches[each]
            taken.update(edits[each])
            batch.append(each)
    return batch


def _blamed(model: Model, edits: list[Edit], witnesses: Floats) -> set[int]:
    """For each point of failure, the edit that does the most there."""
    if len(edits) == 1:
        return {0}
    if not len(witnesses):
        return set()
    shifts = np.array(list(Influence(model, witnesses).shifts(edits)))
    return set(shifts.argmax(axis=0)[shifts.any(axis=0)].tolist())


def _bits(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags).tobytes())

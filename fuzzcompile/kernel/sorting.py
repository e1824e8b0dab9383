"""Kernel values in; out, the same values in order, by minima and maxima alone."""

from collections.abc import Sequence
from typing import Any

from fuzzcompile.kernel.builder import Builder


def in_order(b: Builder, values: Sequence[Any]) -> list[Any]:
    """Batcher's odd-even merge sort: runs of 1, 2, 4... values are merged in pairs."""
    items, run = list(values), 1
    while run < len(items):
        gap = run
        while gap:
            for low in range(gap % run, len(items) - gap):
                same_merge = low // (2 * run) == (low + gap) // (2 * run)
                if same_merge and (low - gap % run) // gap % 2 == 0:
                    pair = items[low], items[low + gap]
                    items[low] = b.hint(b.minimum(*pair), "lesser")
                    items[low + gap] = b.hint(b.maximum(*pair), "greater")
            gap //= 2
        run *= 2
    return items

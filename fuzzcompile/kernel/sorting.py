"""Kernel values in; out, the same values in order, by minima and maxima alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.ir import Slot
from fuzzcompile.kernel.tables import Rows


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merge sort: runs of 1, 2, 4... values are merged in pairs."""
    run = 1
    while run < count:
        gap = run
        while gap:
            for low in range(gap % run, count - gap):
                same_merge = low // (2 * run) == (low + gap) // (2 * run)
                if same_merge and (low - gap % run) // gap % 2 == 0:
                    yield low, low + gap
            gap //= 2
        run *= 2


def in_order(b: Builder, values: Sequence[Any]) -> list[Any]:
    items = list(values)
    for low, high in _exchanges(len(items)):
        pair = items[low], items[high]
        items[low] = b.hint(b.minimum(*pair), "lesser")
        items[high] = b.hint(b.maximum(*pair), "greater")
    return items


def sort(b: Builder, array: Slot) -> None:
    """The same in place, as a loop."""
    rows = Rows("exchanges", "low high", list(_exchanges(array.size or 0)))
    with b.loop("exchange", rows.count) as exchange:
        places = rows.at(b, exchange)
        pair = [b.load(array, place) for place in places]
        ordered = b.named(b.minimum(*pair), "lesser"), b.named(b.maximum(*pair), "greater")
        for place, value in zip(places, ordered, strict=True):
            b.store(array, value, place)

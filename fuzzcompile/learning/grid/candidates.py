"""A partition and its rows' classes in; out, the rules that rows propose, the best first."""

from dataclasses import dataclass

import numpy as np

from fuzzcompile.arrays import Floats, Indexes
from fuzzcompile.learning.grid.partition import Cells, Partition

_SCORING = 1_200_000_000  # cells x rows x inputs: about a second
_DECIMALS = 12  # sums that agree this far are tied


@dataclass(frozen=True, slots=True)
class Candidate:
    cell: tuple[int, ...]
    conclusion: int
    performance: float = 0.0


def proposed(grid: Partition) -> tuple[Cells, Indexes]:
    """The cells that hold a row, and for each row its place among them.

    Where scoring them all would take too long, only the fullest are kept; other rows get -1.
    """
    best = grid.best_cells()
    cells, first, home, counts = np.unique(
        best, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    kept = np.sort(np.lexsort((first, -counts))[: max(100, _SCORING // best.size)])
    places = np.full(len(cells), -1)
    places[kept] = np.arange(len(kept))
    return cells[kept], places[home.ravel()]


def ranked(grid: Partition, y: Floats) -> list[Candidate]:
    """Best first. A rule that fires as much on other classes as on its own is left out."""
    classes, found = y.astype(np.intp), []
    for cell in proposed(grid)[0]:
        sums = np.bincount(classes, grid.activation(cell, "min")) / len(y)
        winner = int(np.round(sums, _DECIMALS).argmax())
        performance = round(float(2 * sums[winner] - sums.sum()), _DECIMALS)
        if performance > 0:
            found.append(Candidate(tuple(cell.tolist()), winner, performance))
    return sorted(found, key=lambda rule: (-rule.performance, rule.cell))

"""A Dataset in; out, which of its rows are copies of others, and so no test of what they taught."""

import numpy as np

from fuzzcompile.arrays import Indexes
from fuzzcompile.learning.prepare import Dataset

_PROBED_ROWS = 20_000
_BY_CHANCE = 0.05  # the matches that a row may expect, if its columns were independent
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing


def originals(dataset: Dataset) -> Indexes:
    """For each row, the first that it copies, or else itself.

    Where the columns have so few values that rows match by chance, none counts as a copy.
    """
    hashes = np.zeros(len(dataset), np.uint64)
    for column in (*dataset.x.T, dataset.y):
        bits = np.nan_to_num(column + 0.0, nan=np.inf).view(np.uint64)  # adding 0 drops a -0
        hashes = (hashes ^ bits) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    probed, matches = firsts[:_PROBED_ROWS], float(len(firsts))
    for column in (*dataset.x.T, dataset.y):
        counts = np.unique(column[probed], return_counts=True)[1]
        matches *= float(((counts / len(probed)) ** 2).sum())
    return firsts[groups] if matches < _BY_CHANCE else np.arange(len(dataset))

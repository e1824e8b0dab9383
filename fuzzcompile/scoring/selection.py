"""An activation method and the logs of a block's strengths in; out, where each rule fires."""

import numpy as np

from fuzzcompile.arrays import Flags, Floats
from fuzzcompile.model import Activation
from fuzzcompile.model.activation import COMPARISONS, band
from fuzzcompile.model.operators import TIE


def selected(activation: Activation, logs: Floats) -> Flags:
    """Both arrays have a line for each rule, and a column for each row of the data."""
    method, (low, high) = activation.method, np.log(band(activation))
    if method == "threshold":
        return np.asarray(COMPARISONS[activation.comparison](logs, low, high))
    waiting: Flags = logs > -np.inf
    if method == "proportional":
        return waiting
    if method in ("first", "last"):
        order = slice(None, None, 1 if method == "first" else -1)
        reaching = waiting & (logs >= low)
        return np.asarray(reaching & (reaching[order].cumsum(axis=0)[order] <= activation.count))
    merits = np.where(waiting, logs if method == "highest" else -logs, -np.inf)
    for _ in range(min(activation.count, int(waiting.sum(axis=0).max(initial=0)))):
        best = np.argmax(merits >= merits.max(axis=0) - TIE, axis=0)
        merits[best, np.arange(len(best))] = -np.inf
    return waiting & np.isneginf(merits)

"""Where other tools sample an output's set, and what each point weighs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fuzzcompile.model.nodes import Output, Sampling
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.terms import has_only_singletons

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SCHEMES = {
    "matlab": Sampling(101, "matlab"),
    "trapezoids": Sampling(101, "trapezoids"),
    "midpoints": Sampling(1000, "midpoints"),
    "left_points": Sampling(1000, "left_points"),
}
"""Each with the number of points that its tool takes unless told otherwise."""

TOOLS = {
    "matlab": "MATLAB",
    "trapezoids": "Octave",
    "midpoints": "fuzzylite",
    "left_points": "jFuzzyLogic",
}


def is_integrated(output: Output) -> bool:
    """Whether there is anything to sample. Singletons are read where they stand."""
    return output.defuzzifier in SET_DEFUZZIFIERS and not has_only_singletons(output)


def sampling_of(output: Output) -> Sampling | None:
    return output.sampling if output.sampling and is_integrated(output) else None


def sample_places(sampling: Sampling, low: float, high: float) -> NDArray[np.float64]:
    import numpy as np

    if sampling.scheme in ("matlab", "trapezoids"):
        return np.linspace(low, high, sampling.points)
    steps = np.arange(sampling.points) + (0.5 if sampling.scheme == "midpoints" else 0.0)
    return low + steps * ((high - low) / sampling.points)


def sample_weights(sampling: Sampling, defuzzifier: str) -> NDArray[np.float64]:
    import numpy as np

    weights = np.ones(sampling.points)
    if sampling.scheme == "trapezoids" and defuzzifier in ("centroid", "bisector"):
        weights[[0, -1]] = 0.5
    elif sampling.scheme == "left_points" and defuzzifier == "bisector":
        weights[[0, -1]] = 0.0  # jFuzzyLogic steps inwards from both ends before it adds
    return weights

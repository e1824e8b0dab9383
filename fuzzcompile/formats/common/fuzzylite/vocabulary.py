"""fuzzylite's names for operators and defuzzifiers, and how rules spell the declared names."""

import re
from collections.abc import Iterable

T_NORMS = {
    "Minimum": "min",
    "AlgebraicProduct": "product",
    "BoundedDifference": "bounded_difference",
    "DrasticProduct": "drastic_product",
    "EinsteinProduct": "einstein_product",
    "HamacherProduct": "hamacher_product",
    "NilpotentMinimum": "nilpotent_min",
}

S_NORMS = {
    "Maximum": "max",
    "AlgebraicSum": "probabilistic_sum",
    "BoundedSum": "bounded_sum",
    "DrasticSum": "drastic_sum",
    "EinsteinSum": "einstein_sum",
    "HamacherSum": "hamacher_sum",
    "NilpotentMaximum": "nilpotent_max",
    "NormalizedSum": "bounded_sum",  # (a + b) / max(1, a + b)
    "UnboundedSum": "sum",
}

DEFUZZIFIERS = {
    "Centroid": "centroid",
    "Bisector": "bisector",
    "MeanOfMaximum": "mean_of_maxima",
    "SmallestOfMaximum": "smallest_of_maxima",
    "LargestOfMaximum": "largest_of_maxima",
    "WeightedAverage": "weighted_average",
    "WeightedSum": "weighted_sum",
}


def spellings(names: Iterable[str]) -> dict[str, str]:
    """Each declared name by the ways to mention it.

    fuzzylite drops what is no letter or digit from a declared name, so `wind speed` is `windspeed`
    in rules. Version 6 keeps dots and only ASCII; version 8 puts `_` before a leading digit.
    """
    declared = {name: name for name in names}
    old = {re.sub(r"[^A-Za-z0-9_.]", "", name): name for name in declared}
    new = {re.sub(r"^(?=\d)", "_", re.sub(r"\W", "", name)): name for name in declared}
    return old | new | declared

"""Writes a folder of FLL models for `corpus` to time: one for each implication, aggregation,
defuzzifier, shape of term and size of grid.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from benchmarks.families import System, as_fll, grid

_GRIDS = {9: ((3, 3), 3), 25: ((5, 5), 5), 49: ((7, 7), 7), 125: ((5, 5, 5), 9)}
_SHAPES = ("Triangle", "Trapezoid", "Gaussian", "Bell")
_AGGREGATIONS = {
    "max": "Maximum",
    "sum": "UnboundedSum",
    "probabilistic": "AlgebraicSum",
    "bounded": "BoundedSum",
}
_DEFUZZIFIERS = {
    "centroid": "Centroid",
    "bisector": "Bisector",
    "mean": "MeanOfMaximum",
    "largest": "LargestOfMaximum",
}


def systems(seed: int) -> Iterator[tuple[str, System]]:
    """Each with a name such as `gaussian-25-product-max-centroid`."""
    for shape, (rules, (counts, levels)) in product(_SHAPES, _GRIDS.items()):
        system = grid(random.Random(f"{shape} {rules} {seed}"), counts, levels, shape)
        for implication, aggregation, defuzzifier in product(
            ("min", "product"), _AGGREGATIONS, _DEFUZZIFIERS
        ):
            yield (
                f"{shape.lower()}-{rules}-{implication}-{aggregation}-{defuzzifier}",
                replace(
                    system,
                    product=implication == "product",
                    aggregation=_AGGREGATIONS[aggregation],
                    defuzzifier=_DEFUZZIFIERS[defuzzifier],
                ),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="picks the models (default: 1)")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, system in systems(arguments.seed):
        (arguments.folder / f"{name}.fll").write_text(as_fll(system), encoding="utf-8")


if __name__ == "__main__":
    main()

"""Measures how much `simplify` takes from a folder of models, and its time on 10,000 rules."""

import argparse
import random
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean, median

import fuzzcompile
from benchmarks.folders import models_in
from benchmarks.harness import machine, print_table
from fuzzcompile.model import And, Block, Conclusion, Input, Is, Model, Operators, Output, Rule
from fuzzcompile.model.terms import even_partition
from fuzzcompile.simplification import exact
from fuzzcompile.simplification.size import Size, size_of

RULES = 10_000
_LABELS = [f"t{number}" for number in range(10)]


def _reduction(name: str, models: list[Model], simplify: Callable[[Model], Model]) -> list[str]:
    sizes = [(size_of(model), size_of(simplify(model))) for model in models]
    cuts = [[1 - new / old if old else 0 for old, new in zip(*p, strict=True)] for p in sizes]
    cells = [f"{median(column):.0%} ({mean(column):.0%})" for column in zip(*cuts, strict=True)]
    return [name, f"{sum(old != new for old, new in sizes)} of {len(sizes)}", *cells]


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing on the way up takes it for its own."""


def _within_one_percent(seconds: float, late: list[Model], model: Model) -> Model:
    """A search that takes longer than `seconds` of CPU counts only what the exact passes do."""

    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return fuzzcompile.simplify(model, tolerance=0.01)
    except _OutOfTime:
        late.append(model)
        return exact.simplified(model)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _model(inputs: int, cells: list[tuple[dict[int, int], int]]) -> Model:
    terms = even_partition(_LABELS, 0.0, 1.0)
    rules = tuple(
        Rule(
            And(tuple(Is(f"x{place}", _LABELS[term]) for place, term in tests.items())),
            (Conclusion("y", _LABELS[level]),),
        )
        for tests, level in cells
    )
    variables = tuple(Input(f"x{place}", (0.0, 1.0), terms) for place in range(inputs))
    return Model("large", variables, (Output("y", (0.0, 1.0), terms),), (Block(rules),))


def _large_models() -> Iterator[tuple[str, Model]]:
    rng = random.Random(0)
    corners = product(range(10), repeat=4)
    grid = _model(4, [(dict(enumerate(corner)), sum(corner[:3]) // 3) for corner in corners])
    yield "grid, min and max", grid
    summed = (replace(grid.outputs[0], aggregation="sum"),)
    products = (Block(grid.rules, Operators("product", "max", "product")),)
    yield "grid with an idle input, product and sum", replace(grid, outputs=summed, blocks=products)
    draws = (rng.sample(range(12), rng.randint(2, 8)) for _ in range(RULES))
    cells = [({place: rng.randrange(10) for place in draw}, rng.randrange(10)) for draw in draws]
    yield "scattered, min and max", _model(12, cells)


def _timed(name: str, model: Model) -> list[str]:
    start = time.process_time()
    after = exact.simplified(model)
    return [name, f"{len(after.rules):,}", f"{time.process_time() - start:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="searched at every depth")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU, for one search")
    arguments = parser.parse_args()
    folder = arguments.folder
    late: list[Model] = []
    print(machine())
    rows = [_timed(name, model) for name, model in _large_models()]
    print_table(f"Exact passes on {RULES:,} rules", ["Model", "Rules left", "CPU seconds"], rows)
    if folder is None:
        return
    if not (models := [model for _, model in models_in(folder)]):
        parser.error(f"no model in {folder} loads")
    warnings.simplefilter("ignore", fuzzcompile.FuzzWarning)
    rows = [
        _reduction("exact", models, exact.simplified),
        _reduction("within 1%", models, partial(_within_one_percent, arguments.seconds, late)),
    ]
    header = ["Passes", "Models made smaller", *map(str.capitalize, Size._fields)]
    print_table("Median (and mean) reduction", header, rows)
    print(f"\n{len(late)} searches were stopped after {arguments.seconds:g} s")


if __name__ == "__main__":
    main()

"""A family and a seed in, the Python peers' times and answers out as JSON.

Runs in the peers' own environment: `python -m benchmarks.peer_runner FAMILY SEED CHECKED_ROWS`.
"""

import json
import sys
from typing import Any

import ferrifuzz
import fuzzylite

from benchmarks import peer_pyfuzzylite
from benchmarks.families import PEER_RESOLUTION, System, Variable, as_fll, generate
from benchmarks.harness import Rows, nanoseconds_per_row, random_rows

REFERENCE_RESOLUTION = 50_000

_SHAPES = {
    "Triangle": ferrifuzz.mf.triangle,
    "Trapezoid": ferrifuzz.mf.trapezoid,
    "Gaussian": ferrifuzz.mf.gaussian,
    "Constant": ferrifuzz.mf.singleton,
}
_DEFUZZIFIERS = {
    "Centroid": "centroid",
    "Bisector": "bisector",
    "MeanOfMaximum": "mom",
    "WeightedAverage": "weighted_average",
}


def _ferrifuzz_variable(variable: Variable) -> Any:
    built = ferrifuzz.Variable(variable.name, variable.low, variable.high)
    for term in variable.terms:
        if term.kind in _SHAPES:
            built[term.name] = _SHAPES[term.kind](*term.parameters)
    return built


def _ferrifuzz_engine(system: System) -> Any:
    engine = ferrifuzz.FuzzySystem(
        and_method="product" if system.product else "min",
        implication="larsen" if system.product else "mamdani",
        defuzz_method=_DEFUZZIFIERS[system.defuzzifier],
        resolution=PEER_RESOLUTION,
    )
    for variable in system.inputs:
        engine.add_input(_ferrifuzz_variable(variable))
    engine.add_output(_ferrifuzz_variable(system.output))
    for term in system.output.terms:
        if term.kind == "Linear":
            slopes = dict(zip(engine.input_names(), term.parameters[:-1], strict=True))
            engine.add_consequent(system.output.name, term.name, slopes, term.parameters[-1])
    engine.add_rules(list(system.rules))
    return engine


def _ferrifuzz(system: System, checked: Rows) -> dict[str, Any]:
    engine = _ferrifuzz_engine(system)
    rows = random_rows(system, 20_000)
    calls = rows[:2000].tolist()
    columns = dict(zip(engine.input_names(), rows.T.copy(), strict=True))
    evaluate = engine.evaluate
    return {
        "call": nanoseconds_per_row(lambda: [evaluate(row) for row in calls], len(calls)),
        "batch": nanoseconds_per_row(lambda: engine.compute_batch(columns), len(rows)),
        "answers": [evaluate(row)[0] for row in checked.tolist()],
    }


def _reference(system: System, checked: Rows) -> list[float]:
    """Near-exact answers that owe nothing to fuzzcompile: pyfuzzylite, sampling very finely."""
    engine = fuzzylite.FllImporter().from_string(as_fll(system))
    if not system.is_sugeno:
        engine.output_variable(0).defuzzifier.resolution = REFERENCE_RESOLUTION
    return [float(peer_pyfuzzylite.process(engine, row)[0]) for row in checked]


def main(family: str, seed: str, checked_rows: str) -> None:
    system = generate(family, int(seed))
    checked = random_rows(system, int(checked_rows))
    peers = {
        "ferrifuzz": _ferrifuzz(system, checked),
        "pyfuzzylite": peer_pyfuzzylite.measure(
            as_fll(system), random_rows(system, 20_000), checked
        ),
    }
    json.dump({"reference": _reference(system, checked), "peers": peers}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])

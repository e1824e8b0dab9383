"""A seed in, one model of each family that we time out, as plain data and as model files.

Only the standard library is used, because the peers' environment reads this module too.
"""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial


@dataclass(frozen=True)
class Term:
    name: str
    kind: str  # as FLL spells it
    parameters: tuple[float, ...]


@dataclass(frozen=True)
class Variable:
    name: str
    low: float
    high: float
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class System:
    """One output, `y`. The rules' text is the same in FLL, `.fuzz` and ferrifuzz."""

    inputs: tuple[Variable, ...]
    output: Variable
    rules: tuple[str, ...]
    product: bool = False  # for `and` and implication, in place of the minimum
    defuzzifier: str = "Centroid"
    aggregation: str = "Maximum"

    @property
    def is_sugeno(self) -> bool:
        return self.defuzzifier == "WeightedAverage"


PEER_RESOLUTION = 100
"""The points at which peers sample an output: the customary number, and a cheap one."""


def _term(place: int, kind: str, *parameters: float) -> Term:
    return Term(f"t{place}", kind, tuple(round(value, 4) for value in parameters))


def _variable(rng: random.Random, name: str, count: int, kind: str) -> Variable:
    """Overlapping terms, unevenly spaced so that no engine profits from a regular layout."""
    low = rng.randint(-10, 10)
    high = low + rng.randint(8, 40)
    step = (high - low) / (count - 1)
    inner = [low + step * (place + rng.uniform(-0.2, 0.2)) for place in range(1, count - 1)]
    peaks = [low - step, low, *inner, high, high + step]
    terms = []
    for place in range(count):
        left, peak, right = peaks[place : place + 3]
        if kind == "Triangle":
            parameters = [left, peak, right]
        elif kind == "Gaussian":
            parameters = [peak, step * rng.uniform(0.4, 0.5)]
        elif kind == "Bell":
            parameters = [peak, step * rng.uniform(0.45, 0.55), rng.uniform(2, 3)]
        else:
            reaches = [(-1.4, -1.0), (-0.2, -0.05), (0.05, 0.2), (1.0, 1.4)]
            parameters = [peak + step * rng.uniform(*reach) for reach in reaches]
        terms.append(_term(place, kind, *parameters))
    return Variable(name, low, high, tuple(terms))


def _inputs(rng: random.Random, counts: Sequence[int], kind: str) -> tuple[Variable, ...]:
    return tuple(_variable(rng, f"x{place}", count, kind) for place, count in enumerate(counts))


def _rule(tests: dict[int, int], conclusion: int, join: str = "and", weight: float = 1) -> str:
    condition = f" {join} ".join(f"x{variable} is t{term}" for variable, term in tests.items())
    return f"if {condition} then y is t{conclusion}" + (f" with {weight}" if weight != 1 else "")


def _cells(counts: Sequence[int]) -> list[dict[int, int]]:
    return [dict(enumerate(cell)) for cell in itertools.product(*map(range, counts))]


def tiny(rng: random.Random) -> System:
    rules = _rule({0: 0, 1: 0}, 0, "or"), _rule({0: 1}, 1), _rule({0: 2, 1: 2}, 2, "or")
    return System(_inputs(rng, (3, 3), "Triangle"), _variable(rng, "y", 3, "Triangle"), rules)


def grid(rng: random.Random, counts: Sequence[int], levels: int, kind: str = "Triangle") -> System:
    """A rule for each cell. Conclusions follow a noisy slope, as a controller's do."""
    rules = []
    for cell in _cells(counts):
        slope = sum(cell.values()) / (sum(counts) - len(counts)) * (levels - 1)
        rules.append(_rule(cell, min(max(round(slope + rng.uniform(-1, 1)), 0), levels - 1)))
    return System(_inputs(rng, counts, kind), _variable(rng, "y", levels, kind), tuple(rules))


def scattered(rng: random.Random) -> System:
    """Weighted rules that each test three of eight inputs, as a learner would write them."""
    rules = []
    for _ in range(200):
        tests = {variable: rng.randrange(5) for variable in sorted(rng.sample(range(8), 3))}
        rules.append(_rule(tests, rng.randrange(5), weight=rng.choice((0.5, 0.8, 1))))
    output = _variable(rng, "y", 5, "Trapezoid")
    return System(_inputs(rng, [5] * 8, "Trapezoid"), output, tuple(rules))


def sugeno_grid(rng: random.Random) -> System:
    cells = _cells((5, 5, 5))
    constants = tuple(_term(place, "Constant", rng.uniform(0, 100)) for place in range(len(cells)))
    rules = tuple(_rule(cell, place) for place, cell in enumerate(cells))
    inputs = _inputs(rng, (5, 5, 5), "Triangle")
    return System(inputs, Variable("y", 0, 100, constants), rules, True, "WeightedAverage")


def sugeno_clusters(rng: random.Random) -> System:
    """Ten Gaussian clusters in eight dimensions, each with a plane of its own."""
    clusters = range(10)
    inputs = []
    for place in range(8):
        high = rng.randint(10, 40)
        terms = tuple(
            _term(cluster, "Gaussian", rng.uniform(0, high), high * rng.uniform(0.25, 0.45))
            for cluster in clusters
        )
        inputs.append(Variable(f"x{place}", 0, high, terms))
    planes = tuple(
        _term(cluster, "Linear", *(rng.uniform(-1, 1) for _ in range(len(inputs) + 1)))
        for cluster in clusters
    )
    rules = tuple(_rule(dict.fromkeys(range(8), cluster), cluster) for cluster in clusters)
    return System(tuple(inputs), Variable("y", -100, 100, planes), rules, True, "WeightedAverage")


_table = partial(grid, counts=(7, 7), levels=7)

FAMILIES: dict[str, Callable[[random.Random], System]] = {
    "tiny": tiny,
    "table": _table,
    "table_product": lambda rng: replace(_table(rng), product=True),
    "table_bisector": lambda rng: replace(_table(rng), defuzzifier="Bisector"),
    "table_mom": lambda rng: replace(_table(rng), defuzzifier="MeanOfMaximum"),
    "gaussian": partial(grid, counts=(5, 5), levels=5, kind="Gaussian"),
    "grid": partial(grid, counts=(5, 5, 5, 5), levels=9),
    "scattered": scattered,
    "sugeno_grid": sugeno_grid,
    "sugeno_clusters": sugeno_clusters,
}


def generate(family: str, seed: int) -> System:
    return FAMILIES[family](random.Random(f"{family} {seed}"))


def as_fll(system: System) -> str:
    def declared(heading: str, variable: Variable, *settings: str) -> list[str]:
        return [
            f"{heading}: {variable.name}",
            f"  range: {variable.low} {variable.high}",
            *(f"  {setting}" for setting in settings),
            *(
                f"  term: {term.name} {term.kind} {' '.join(map(str, term.parameters))}"
                for term in variable.terms
            ),
        ]

    norm = "AlgebraicProduct" if system.product else "Minimum"
    sugeno = system.is_sugeno
    lines = [
        "Engine: benchmark",
        *(line for variable in system.inputs for line in declared("InputVariable", variable)),
        *declared(
            "OutputVariable",
            system.output,
            f"aggregation: {'none' if sugeno else system.aggregation}",
            f"defuzzifier: {system.defuzzifier} {'TakagiSugeno' if sugeno else PEER_RESOLUTION}",
            "default: nan",
        ),
        "RuleBlock: rules",
        f"  conjunction: {norm}",
        "  disjunction: Maximum",
        f"  implication: {'none' if sugeno else norm}",
        "  activation: General",
        *(f"  rule: {rule}" for rule in system.rules),
    ]
    return "\n".join(lines) + "\n"

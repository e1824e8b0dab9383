"""How build time, size and speed grow with the number of output terms, when all of them overlap."""

import random
import time

import numpy as np

import fuzzcompile
from benchmarks.harness import figure, machine, nanoseconds_per_row, print_table


def _model(shape: str, count: int) -> fuzzcompile.Model:
    """A hundred rules over Gaussian inputs, so that every output term always fires."""
    rng = random.Random(count)
    lines = ["model overlapping"]
    for name in "ab":
        lines += [f"input {name} in 0..9", *(f"t{n} = gaussian({n}, 1.35)" for n in range(10))]
    lines.append("output y in 0..100")
    for n, peak in enumerate(np.linspace(0, 100, count).tolist()):
        corners = peak - rng.uniform(60, 120), peak, peak + rng.uniform(60, 120)
        lines.append(
            f"t{n} = {shape}{corners if shape == 'triangle' else (peak, rng.uniform(5, 25))}"
        )
    for n, term in enumerate(rng.sample(range(100), 100)):
        lines.append(f"if a is t{n // 10} and b is t{n % 10} then y is t{term % count}")
    return fuzzcompile.parse("\n".join(lines))


def _measured(shape: str, count: int) -> list[str]:
    model, rows = _model(shape, count), np.random.default_rng(0).uniform(0, 9, (20_000, 2))
    start = time.process_time()
    size = len(fuzzcompile.emit(model, "numpy"))
    seconds = time.process_time() - start
    module, calls = fuzzcompile.compile(model, "numpy"), rows[:50].tolist()
    call = nanoseconds_per_row(lambda: [module.predict(*row) for row in calls], len(calls))
    batch = nanoseconds_per_row(lambda: module.predict_batch(rows), len(rows))
    return [f"{count} {shape}s", f"{seconds:.1f}", f"{size // 1000:,}", figure(call), figure(batch)]


def main() -> None:
    print_table(
        f"Output terms that all overlap; {machine()}",
        ["terms", "build, s", "size, kB", "python call, ns", "numpy batch, ns per row"],
        [_measured(shape, n) for shape in ("triangle", "gaussian") for n in (10, 20, 50, 100)],
    )


if __name__ == "__main__":
    main()

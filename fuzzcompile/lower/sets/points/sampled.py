"""An output that is sampled as another tool does it, with that tool's bisector and maxima."""

from fuzzcompile.kernel.tally import Total
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.points.masses import Masses
from fuzzcompile.model import Sampling
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.sampling import sample_places, sample_weights


def from_samples(fired: Fired, sampling: Sampling) -> Answer:
    kind, universe = fired.output.defuzzifier, fired.universe
    x = sample_places(sampling, universe.low, universe.high)
    fired.announce(f"Join the fired sets of {{name}} at {sampling.points} points")
    joined = fired.joined_at([fuzzy_set.sample(x) for fuzzy_set in fired.sets])
    masses = Masses(fired, joined, x.tolist(), sample_weights(sampling, kind).tolist())
    if kind == "bisector":
        return masses.at(_bisector(masses, sampling.scheme, float(x[1]) - universe.origin))
    by_magnitude = kind in ("smallest_of_maxima", "largest_of_maxima") and universe.low < 0
    if sampling.scheme == "matlab" and by_magnitude:
        return masses.at(_by_magnitude(masses, 1.0 if kind == "largest_of_maxima" else -1.0))
    return masses.defuzzified(kind)


def _bisector(masses: Masses, scheme: str, second_place: float) -> Num:
    b, half = masses.b, masses.total * 0.5
    if scheme == "midpoints":  # the mean of the points at which the running sum is nearest to half
        nearest = Total(b, "nearest", "maximum", b.precision.never)
        for before, mass, _ in masses.running():
            nearest.add(-b.call("abs", before + mass - half))
        near = b.named(half * b.precision.tie - nearest.value, "near")
        return masses.among(
            (b.call("abs", before + mass - half) <= near, place)
            for before, mass, place in masses.running()
        )[1]
    # MATLAB stops on reaching half of the sum, and the others on passing it.
    enough = b.named(
        half * (1 - b.precision.tie if scheme == "matlab" else 1 + b.precision.tie), "enough"
    )
    first, _, _ = masses.among(
        (before + mass >= enough, place) for before, mass, place in masses.running()
    )
    return b.maximum(first, second_place) if scheme == "trapezoids" else first


def _by_magnitude(masses: Masses, sign: float) -> Num:
    """MATLAB's smallest and largest go by distance from zero, and take the first on a tie."""
    b, universe = masses.b, masses.universe

    def score(place: Num) -> Num:
        return b.call("abs", place + universe.origin) * sign

    best = Total(b, "best", "maximum", b.precision.never)
    for chosen, place in masses.highest():
        best.add(b.where(chosen, score(place), b.precision.never))
    enough = b.named(best.value - b.precision.tie * universe.width, "enough")
    return masses.among(
        (chosen & (score(place) >= enough), place) for chosen, place in masses.highest()
    )[0]

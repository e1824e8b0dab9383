"""An output whose terms all have zero width: masses at points, in place of areas."""

import numpy as np

from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.scale import HUGE, Linear
from fuzzcompile.lower.sets.fired import Fired
from fuzzcompile.lower.sets.points.masses import Masses
from fuzzcompile.model.terms import singleton_position


def from_singletons(fired: Fired) -> Answer:
    b, universe, scale = fired.b, fired.universe, Linear(fired.b)
    everywhere = {singleton_position(term.definition) for term in fired.output.terms}
    places = sorted(x for x in everywhere if x is not None and universe.low <= x <= universe.high)
    heights = [fuzzy_set.sample(np.array(places, float)) for fuzzy_set in fired.sets]
    fired.announce("The mass at each point of {name}")
    masses = Tally(b, "masses", [f"mass {n + 1}" for n in range(len(places))], bounds=(0.0, HUGE))
    for implication in fired.implications:
        rows = [
            (number, point, heights[entry.shape][point])
            for number, entry in enumerate(fired.entries)
            if entry.implication == implication
            for point in np.flatnonzero(heights[entry.shape]).tolist()
        ]
        for entry, point, height in fired.rows("points", "entry point height", rows).each(b, 4):
            mass = scale.both(implication, fired.level(entry), height)
            masses.update(point, scale.joining(fired.aggregation), mass)
    return Masses(fired, masses, places).defuzzified(fired.output.defuzzifier)

"""FCL's names for operators and defuzzifiers. Of several, the one to write comes first."""

from fuzzcompile.formats.common.fuzzylite import vocabulary as fuzzylite
from fuzzcompile.formats.rewriting.rules import DUALS

T_NORMS = {
    "MIN": "min",
    "PROD": "product",
    "BDIF": "bounded_difference",
    "DPROD": "drastic_product",
    "EPROD": "einstein_product",
    "HPROD": "hamacher_product",
    "NMIN": "nilpotent_min",
    "DMIN": "drastic_product",
    "NIPMIN": "nilpotent_min",
    "HAMACHER": "hamacher_product",
    **fuzzylite.T_NORMS,
}

S_NORMS = {
    "MAX": "max",
    "ASUM": "probabilistic_sum",
    "BSUM": "bounded_sum",
    "DSUM": "drastic_sum",
    "ESUM": "einstein_sum",
    "HSUM": "hamacher_sum",
    "NMAX": "nilpotent_max",
    "NSUM": "bounded_sum",  # both engines take (a + b) / max(1, a + b)
    "PROBOR": "probabilistic_sum",
    "DMAX": "drastic_sum",
    "NIPMAX": "nilpotent_max",
    "EINSTEIN": "einstein_sum",
    **fuzzylite.S_NORMS,
    "SUM": "sum",
}

METHODS = {
    "COG": "centroid",
    "COGS": "weighted_average",
    "COA": "bisector",
    "LM": "smallest_of_maxima",
    "RM": "largest_of_maxima",
    "MM": "mean_of_maxima",
    "COGF": "weighted_average",
    "COGSS": "weighted_sum",
    "MOM": "mean_of_maxima",
    **fuzzylite.DEFUZZIFIERS,
}

JFUZZYLOGIC_DUALS = DUALS | {"hamacher_product": "einstein_sum"}

"""FML's names for operators, defuzzifiers and modifiers -> ours."""

from fuzzcompile.model import Hedge, Sampling

NAMESPACE = "http://www.ieee1855.org"
SAMPLING = Sampling(2000, "left_points")  # as in JFML

TAG_ENDINGS = (
    ("system", "controller"),
    ("base",),
    ("variable", "rule"),
    (
        *("variable", "term", "shape", "definition", "point", "value", "and", "or"),
        *("antecedent", "consequent", "clause", "then", "else"),
    ),
)
"""How a tag that can be read ends, at each depth. The last is for any deeper one too."""

T_NORMS = {
    "MIN": "min",
    "PROD": "product",
    "BDIF": "bounded_difference",
    "DRP": "drastic_product",
    "EPROD": "einstein_product",
    "HPROD": "hamacher_product",
    "NILMIN": "nilpotent_min",
}
S_NORMS = {
    "MAX": "max",
    "PROBOR": "probabilistic_sum",
    "BSUM": "bounded_sum",
    "DRS": "drastic_sum",
    "ESUM": "einstein_sum",
    "HSUM": "hamacher_sum",
    "NILMAX": "nilpotent_max",
}
DEFUZZIFIERS = {
    "COG": "centroid",
    "COA": "bisector",
    "MOM": "mean_of_maxima",
    "LM": "smallest_of_maxima",
    "RM": "largest_of_maxima",
}
MODIFIERS: dict[str, tuple[Hedge, ...]] = {
    "not": ("not",),
    "very": ("very",),
    "somewhat": ("somewhat",),
    "seldom": ("seldom",),
    "intensify": ("extremely",),
    "extremely": (3.0,),
    "plus": (1.25,),
    "more_or_less": (1 / 3,),
    "norm": (),
}
MISCOMPUTED = ("somewhat", "seldom", "intensify", "plus", "more_or_less")
"""Modifiers that JFML gets wrong, mostly by dividing their exponents as integers."""

BOOLEANS = {"true": True, "false": False}

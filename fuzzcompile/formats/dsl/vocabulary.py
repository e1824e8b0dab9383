"""The words of the language, and what other tools call the same things."""

RESERVED = ("if", "then", "is", "and", "or", "not", "any", "with", "in")
"""Never a bare name. Every other keyword is one only where it can be, and a name elsewhere."""

STATEMENTS = (
    "model",
    "using",
    "input",
    "output",
    "rules",
    "end",
    "always",
    "table",
    "expect",
    "require",
)
OPTIONS = ("unit", "default", "clamped", "unclamped", "keep", "priors")

QUOTED_WHEN_PRINTED = frozenset((*RESERVED, "at", "by", "using"))
"""The last three can be either in a few places, and there they are keywords."""

ESCAPES = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}

RULE_SETTINGS = {"and": "conjunction", "or": "disjunction", "implication": "implication"}
"""What `using` calls each field of `Operators`."""

OUTPUT_SETTINGS = ("defuzzifier", "aggregation", "sampling")
BLOCK_SETTINGS = (*RULE_SETTINGS, "activation")

SETTING_ALIASES = {
    "conjunction": "and",
    "disjunction": "or",
    "accumulation": "aggregation",
    "defuzzification": "defuzzifier",
}

METHOD_ALIASES = {
    "minimum": "min",
    "maximum": "max",
    "prod": "product",
    "algebraic_product": "product",
    "bdif": "bounded_difference",
    "nilpotent_minimum": "nilpotent_min",
    "probor": "probabilistic_sum",
    "algebraic_sum": "probabilistic_sum",
    "asum": "probabilistic_sum",
    "bsum": "bounded_sum",
    "unbounded_sum": "sum",
    "nilpotent_maximum": "nilpotent_max",
    "cog": "centroid",
    "mom": "mean_of_maxima",
    "som": "smallest_of_maxima",
    "lom": "largest_of_maxima",
    "mean_of_maximum": "mean_of_maxima",
    "smallest_of_maximum": "smallest_of_maxima",
    "largest_of_maximum": "largest_of_maxima",
    "wtaver": "weighted_average",
    "wtsum": "weighted_sum",
}

FOREIGN_SHAPES = {
    "trimf": "triangle",
    "trapmf": "trapezoid",
    "gaussmf": "gaussian",
    "gauss2mf": "gaussian2",
    "gbellmf": "bell",
    "sigmf": "sigmoid",
    "dsigmf": "sigmoid_difference",
    "psigmf": "sigmoid_product",
    "smf": "s_shape",
    "zmf": "z_shape",
    "pimf": "pi_shape",
    "linsmf": "ramp",
    "linzmf": "ramp",
    "discrete": "points",
}
"""Suggested but never accepted, since several take their parameters in another order."""

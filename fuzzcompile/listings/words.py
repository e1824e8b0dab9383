"""Numbers and operators in; out, how they stand in a sentence."""

from decimal import Decimal

from fuzzcompile.formats.dsl import name_text, number_text
from fuzzcompile.model.accuracy import significant

_NORMS = {
    "min": "smallest",
    "max": "largest",
    "bounded_sum": "sum (but at most 1)",
    "einstein_product": "Einstein product",
    "einstein_sum": "Einstein sum",
    "hamacher_product": "Hamacher product",
    "hamacher_sum": "Hamacher sum",
    "nilpotent_min": "nilpotent minimum",
    "nilpotent_max": "nilpotent maximum",
}


def number(value: float) -> str:
    """A number that a person could have typed is kept, and one such as a third is shortened."""
    shown = significant(value, 12)
    if shown != significant(value, 10) or abs(value) >= 1e8:
        shown = round(value, 3) if abs(value) >= 1000 else significant(value, 6)
    if 1e-10 <= abs(shown) < 1:
        return f"{Decimal(repr(shown)):f}"  # not every reader knows 5e-7
    return number_text(shown)


def figure(score: float) -> str:
    """To three digits, without an exponent at everyday sizes."""
    return f"{significant(score):,.12g}"


def percent(share: float) -> str:
    """A small share keeps a decimal, and only nothing is 0%."""
    return f"{share:.1%}".replace("0.0", "<0.1") if 0 < share < 0.01 else f"{share:.0%}"


def value(given: float | str) -> str:
    return name_text(given) if isinstance(given, str) else number(given)


def norm(key: str) -> str:
    """To follow "takes" and come before "of the degrees"."""
    return "the " + _NORMS.get(key, key.replace("_", " "))

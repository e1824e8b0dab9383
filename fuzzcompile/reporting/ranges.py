"""What an output can reach in; out, that in sentences and as a bar along its range."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from fuzzcompile.bounding.reach import Reach
from fuzzcompile.diagnostics import series
from fuzzcompile.model import Output
from fuzzcompile.reporting import axes
from fuzzcompile.reporting.axes import Axis
from fuzzcompile.reporting.rendering import Figure, figure

_DIGITS = 4  # of the stretch between two ends


def range_words(output: Output, reach: Reach) -> list[str]:
    """What was found is kept apart from what is proved."""
    sentences = _of_classes(output, reach) if output.categories else _of_numbers(output, reach)
    if reach.endless:
        sentences.append(f"It may go further with {series(reach.endless, 'or')} out of range.")
    return sentences


def _of_classes(output: Output, reach: Reach) -> list[str]:
    doubtful = [name for name in reach.possible_classes if name not in reach.classes]
    never = [name for name in output.categories if name not in reach.possible_classes]
    groups = (
        ("It can be {}.", reach.classes),
        ("No input was found that gives {}, but that is not ruled out.", doubtful),
        ("Proved: it is never {}.", never),
    )
    return [sentence.format(series(names, "or")) for sentence, names in groups if names]


def _of_numbers(output: Output, reach: Reach) -> list[str]:
    unit = f" {output.unit}" if output.unit else ""
    sentences = ["No input was found that gives it an answer."]
    if reach.attained:
        low, high = (f"{end:.{_digits(reach.attained)}g}" for end in reach.attained)
        low, high = (end.replace("inf", "infinity") for end in (low, high))
        sentences = [f"Answers from {low} to {high}{unit} were found."]
    if reach.proved:
        # Rounded outwards, so that the sentence stays true.
        sides = zip(("below", "above"), reach.proved, (ROUND_FLOOR, ROUND_CEILING), strict=True)
        limits = [
            f"{side} {_rounded(end, reach.proved, rounding)}"
            for side, end, rounding in sides
            if math.isfinite(end)
        ]
        proved = f"Proved: it is never {series(limits, 'or')}{unit}."
        sentences.append(proved if limits else "No limit was proved.")
    return sentences


def _rounded(end: float, ends: tuple[float, float], rounding: str) -> str:
    """To the decimal place that suits the larger end, so that 2e-11 beside 100 reads 0."""
    digits, size = _digits(ends), max(abs(each) for each in ends if math.isfinite(each))
    place = Decimal(1).scaleb(Decimal(repr(float(size))).adjusted() + 1 - digits)
    return f"{float(Decimal(repr(float(end))).quantize(place, rounding)) + 0.0:.{digits}g}"


def _digits(ends: tuple[float, float]) -> int:
    size, width = max(map(abs, ends)), ends[1] - ends[0]
    if not 0 < width < math.inf:
        return 6
    plain = math.ceil(math.log10(size)) if size < 1e9 else 0  # 25000, and not 2.5e+04
    return min(max(_DIGITS + max(round(math.log10(size / width)), 0), plain), 15)


def range_plot(output: Output, reach: Reach) -> Figure | None:
    if not reach.attained:
        return None
    low, high = axes.spanning([*reach.attained, *(output.range or ())])
    margin = 0 if output.range else (high - low) / 10
    across = Axis(axes.title_of(output), low - margin, high + margin, 20, axes.RIGHT)

    def placed(ends: tuple[float, float]) -> list[float]:
        return [float(across.at(min(max(end, across.low), across.high))) for end in ends]

    return figure(
        "range",
        f"range {output.name}",
        title=f"What {output.name} can reach",
        across=across,
        attained=placed(reach.attained),
        proved=placed(reach.proved or (-math.inf, math.inf)),
    )

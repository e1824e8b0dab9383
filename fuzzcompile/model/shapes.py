"""The catalogue of membership shapes: parameters, what makes them impossible, and formulas.

A shape is straight, and then it is just its corners, or it is curved and has a formula.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from fuzzcompile.limits import NARROWEST_WIDTH
from fuzzcompile.model.arithmetic import Arithmetic, Num

Point = tuple[float, float]
Fault = Callable[..., str | None]


@dataclass(frozen=True, slots=True)
class Straight:
    """Corners from left to right. The end values go on for ever; a vertical edge has its top."""

    parameters: tuple[str, ...]  # empty: any number of x, y pairs
    fault: Fault
    corners: Callable[..., Sequence[Point]]


@dataclass(frozen=True, slots=True)
class Curved:
    parameters: tuple[str, ...]
    fault: Fault
    degree: Callable[..., Num]  # (m, x, *parameters)
    landmarks: Callable[..., Sequence[float]]  # peaks, joints, and where the curve is steep
    # (m, level, *parameters): the ends of the stretch at or above a level in (0, 1]
    cut: Callable[..., tuple[Num, Num]] | None = None
    log_degree: Callable[..., Num] | None = None  # for tails that would underflow
    monotone: bool = False


def _in_order(*values: float) -> str | None:
    for left, right in pairwise(values):
        if left > right:
            return f"its points must not go backwards, but {left:.15g} comes before {right:.15g}"
    return None


def _differ(start: float, end: float) -> str | None:
    return f"its two points must differ, but both are {start:.15g}" if start == end else None


def _room(start: float, end: float) -> str | None:
    """A curve divides by the distance between its ends."""
    if 0 < (width := abs(end - start)) < NARROWEST_WIDTH:
        return f"its points must be at least {NARROWEST_WIDTH:g} apart, but they are {width:g}"
    return None


def _step_fault(start: float, end: float) -> str | None:
    return _in_order(start, end) or _room(start, end)


def _span_fault(start: float, end: float) -> str | None:
    return _differ(start, end) or _room(start, end)


def _positive(**values: float) -> str | None:
    for name, value in values.items():
        if value <= 0:
            return f"`{name}` must be above 0, but it is {value:g}"
        if value < NARROWEST_WIDTH:
            return f"`{name}` must be at least {NARROWEST_WIDTH:g}, but it is {value:g}"
    return None


def _sloped(*slopes: float) -> str | None:
    if 0 in slopes:
        return "a slope must not be 0"
    if (least := min(map(abs, slopes))) < NARROWEST_WIDTH:
        return f"a slope's size must be at least {NARROWEST_WIDTH:g}, but it is {least:g}"
    return None


def _points_fault(*values: float) -> str | None:
    if not values or len(values) % 2:
        return "it needs one or more pairs of a value and its degree"
    for degree in values[1::2]:
        if not 0 <= degree <= 1:
            return f"a degree must lie in 0..1, but one is {degree:g}"
    return _in_order(*values[::2])


def _trapezoid(left: float, top_left: float, top_right: float, right: float) -> list[Point]:
    """An infinite foot makes a shoulder."""
    rise = [(left, 0.0), (top_left, 1.0)] if math.isfinite(left) else []
    fall = [(top_right, 1.0), (right, 0.0)] if math.isfinite(right) else []
    if rise[1:] == fall[:1]:
        fall = fall[1:]
    return rise + fall or [(0.0, 1.0)]


def _square(value: Num) -> Num:
    return value * value


def _around(center: Num, reach: Num) -> tuple[Num, Num]:
    return center - reach, center + reach


def _beyond(edge: Num, rising: bool) -> tuple[Num, Num]:
    return (edge, math.inf) if rising else (-math.inf, edge)


def _spread(center: float, scale: float) -> list[float]:
    return [center + scale * step for step in (-32, -8, -3, -1, 0, 1, 3, 8, 32)]


def _progress(m: Arithmetic, x: Num, start: float, end: float) -> Num:
    """0 at `start` and before it, 1 at `end` and past it."""
    part = x - start if start < end else start - x
    return m.minimum(m.maximum(m.fraction(part, abs(end - start)), 0.0), 1.0)


def _log_gaussian(m: Arithmetic, x: Num, mean: float, sigma: float) -> Num:
    return _square(x - mean) * (-0.5 / (sigma * sigma))


def _gaussian_reach(m: Arithmetic, level: Num, sigma: float) -> Num:
    return sigma * m.call("sqrt", -2.0 * m.call("log", level))


def _log_gaussian2(
    m: Arithmetic, x: Num, a: float, sigma_a: float, b: float, sigma_b: float
) -> Num:
    left = _log_gaussian(m, m.minimum(x, a), a, sigma_a)
    return left + _log_gaussian(m, m.maximum(x, b), b, sigma_b)


def _half_gaussian(rising: bool) -> Curved:
    def log_degree(m: Arithmetic, x: Num, mean: float, sigma: float) -> Num:
        return _log_gaussian(m, (m.minimum if rising else m.maximum)(x, mean), mean, sigma)

    def cut(m: Arithmetic, level: Num, mean: float, sigma: float) -> tuple[Num, Num]:
        return _beyond(mean + _gaussian_reach(m, level, -sigma if rising else sigma), rising)

    return Curved(
        ("mean", "sigma"),
        lambda mean, sigma: _positive(sigma=sigma),
        _exp_of(log_degree),
        _spread,
        cut,
        log_degree,
        monotone=True,
    )


def _bell(m: Arithmetic, x: Num, center: float, width: float, slope: float) -> Num:
    return 1.0 / (1.0 + m.call("power", _square(m.fraction(x - center, width)), slope))


def _log_bell(m: Arithmetic, x: Num, center: float, width: float, slope: float) -> Num:
    square = _square(m.fraction(x - center, width))
    log = m.call("log", m.maximum(square, m.tiny))
    return m.where(square > 0.0, _log_sigmoid(m, log, 0.0, -slope), 0.0)


def _sigmoid(m: Arithmetic, x: Num, center: float, slope: float) -> Num:
    rise = slope * (x - center)
    tail = m.call("exp", -m.call("abs", rise))  # never overflows
    return m.where(rise < 0.0, tail, 1.0) / (1.0 + tail)


def _log_sigmoid(m: Arithmetic, x: Num, center: float, slope: float) -> Num:
    rise = slope * (x - center)
    return m.minimum(rise, 0.0) - m.call("log1p", m.call("exp", -m.call("abs", rise)))


def _sigmoid_difference(m: Arithmetic, x: Num, a: float, rise: float, b: float, fall: float) -> Num:
    # p - q as p (1 - q) - q (1 - p), which keeps its digits where both are near 1.
    first = _sigmoid(m, x, a, rise) * _sigmoid(m, x, b, -fall)
    second = _sigmoid(m, x, b, fall) * _sigmoid(m, x, a, -rise)
    return m.call("abs", first - second)


def _two_sigmoids(
    degree: Callable[..., Num], log_degree: Callable[..., Num] | None = None
) -> Curved:
    return Curved(
        ("left", "left_slope", "right", "right_slope"),
        lambda a, rise, b, fall: _sloped(rise, fall),
        degree,
        lambda a, rise, b, fall: _spread(a, 1 / rise) + _spread(b, 1 / fall),
        log_degree=log_degree,
    )


def _smooth_step(m: Arithmetic, x: Num, foot: float, top: float, rising: bool) -> Num:
    """Two parabolas from 0 at `foot` to 1 at `top`."""
    if foot == top:
        return m.where(x >= top if rising else x <= top, 1.0, 0.0)
    done = _progress(m, x, foot, top)
    return m.where(done <= 0.5, 2.0 * _square(done), 1.0 - 2.0 * _square(1.0 - done))


def _smooth_step_at(m: Arithmetic, level: Num, foot: float, top: float) -> Num:
    root = m.call("sqrt", 0.5 * m.minimum(level, 1.0 - level))
    return foot + (top - foot) * m.where(level <= 0.5, root, 1.0 - root)


def _cosine(m: Arithmetic, x: Num, center: float, width: float) -> Num:
    inside = m.maximum(0.5 * width - m.call("abs", x - center), 0.0)
    return _square(m.call("sin", inside * (math.pi / width)))


def _log_spike(m: Arithmetic, x: Num, center: float, width: float) -> Num:
    return m.call("abs", x - center) * (-10.0 / width)


def _concave(m: Arithmetic, x: Num, inflection: float, end: float) -> Num:
    return 1.0 / (1.0 + m.maximum(m.fraction(end - x, end - inflection), 0.0))


def _arc(m: Arithmetic, x: Num, start: float, end: float) -> Num:
    done = _progress(m, x, start, end)
    return m.call("sqrt", done * (2.0 - done))


def _semi_ellipse(m: Arithmetic, x: Num, start: float, end: float) -> Num:
    inside = m.maximum((x - start) * (end - x), 0.0)
    return m.minimum(m.fraction(m.call("sqrt", inside), (end - start) / 2), 1.0)


def _circle(m: Arithmetic, level: Num) -> Num:
    return m.call("sqrt", 1.0 - _square(level))


def _exp_of(log_degree: Callable[..., Num]) -> Callable[..., Num]:
    return lambda m, x, *parameters: m.call("exp", log_degree(m, x, *parameters))


SHAPES: dict[str, Straight | Curved] = {
    "triangle": Straight(
        ("left", "peak", "right"), _in_order, lambda a, b, c: _trapezoid(a, b, b, c)
    ),
    "trapezoid": Straight(("left", "top_left", "top_right", "right"), _in_order, _trapezoid),
    "rectangle": Straight(("left", "right"), _in_order, lambda a, b: _trapezoid(a, a, b, b)),
    "singleton": Straight(("at",), _in_order, lambda at: _trapezoid(at, at, at, at)),
    "ramp": Straight(("start", "end"), _differ, lambda a, b: sorted([(a, 0.0), (b, 1.0)])),
    "step_up": Straight(("at",), _in_order, lambda at: [(at, 0.0), (at, 1.0)]),
    "step_down": Straight(("at",), _in_order, lambda at: [(at, 1.0), (at, 0.0)]),
    "points": Straight((), _points_fault, lambda *xy: list(zip(xy[::2], xy[1::2], strict=True))),
    "gaussian": Curved(
        ("mean", "sigma"),
        lambda mean, sigma: _positive(sigma=sigma),
        _exp_of(_log_gaussian),
        _spread,
        lambda m, level, mean, sigma: _around(mean, _gaussian_reach(m, level, sigma)),
        _log_gaussian,
    ),
    "gaussian2": Curved(
        ("left_mean", "left_sigma", "right_mean", "right_sigma"),
        lambda a, sigma_a, b, sigma_b: _positive(left_sigma=sigma_a, right_sigma=sigma_b),
        _exp_of(_log_gaussian2),
        lambda a, sigma_a, b, sigma_b: _spread(a, sigma_a) + _spread(b, sigma_b),
        log_degree=_log_gaussian2,
    ),
    "gaussian_up": _half_gaussian(rising=True),
    "gaussian_down": _half_gaussian(rising=False),
    "bell": Curved(
        ("center", "width", "slope"),
        lambda center, width, slope: _positive(width=width, slope=slope),
        _bell,
        lambda center, width, slope: _spread(center, width),
        lambda m, level, center, width, slope: _around(
            center, width * m.call("power", 1.0 / level - 1.0, 0.5 / slope)
        ),
        _log_bell,
    ),
    "sigmoid": Curved(
        ("center", "slope"),
        lambda center, slope: _sloped(slope),
        _sigmoid,
        lambda center, slope: _spread(center, 1 / slope),
        lambda m, level, center, slope: _beyond(
            center - m.call("log", 1.0 / level - 1.0) / slope, slope > 0
        ),
        _log_sigmoid,
        monotone=True,
    ),
    "sigmoid_difference": _two_sigmoids(_sigmoid_difference),
    "sigmoid_product": _two_sigmoids(
        lambda m, x, *p: _sigmoid(m, x, *p[:2]) * _sigmoid(m, x, *p[2:]),
        lambda m, x, *p: _log_sigmoid(m, x, *p[:2]) + _log_sigmoid(m, x, *p[2:]),
    ),
    "s_shape": Curved(
        ("start", "end"),
        _step_fault,
        lambda m, x, start, end: _smooth_step(m, x, start, end, rising=True),
        lambda start, end: (start, (start + end) / 2, end),
        lambda m, level, start, end: (_smooth_step_at(m, level, start, end), math.inf),
        monotone=True,
    ),
    "z_shape": Curved(
        ("start", "end"),
        _step_fault,
        lambda m, x, start, end: _smooth_step(m, x, end, start, rising=False),
        lambda start, end: (start, (start + end) / 2, end),
        lambda m, level, start, end: (-math.inf, _smooth_step_at(m, level, end, start)),
        monotone=True,
    ),
    "pi_shape": Curved(
        ("left", "top_left", "top_right", "right"),
        lambda a, b, c, d: _step_fault(a, b) or _step_fault(c, d) or _in_order(a, d),
        lambda m, x, a, b, c, d: (
            _smooth_step(m, x, a, b, rising=True) * _smooth_step(m, x, d, c, rising=False)
        ),
        lambda a, b, c, d: (a, (a + b) / 2, b, c, (c + d) / 2, d),
    ),
    "cosine": Curved(
        ("center", "width"),
        lambda center, width: _positive(width=width),
        _cosine,
        lambda center, width: (center - width / 2, center, center + width / 2),
        lambda m, level, center, width: _around(
            center, m.call("arccos", m.call("sqrt", level)) * (width / math.pi)
        ),
    ),
    "spike": Curved(
        ("center", "width"),
        lambda center, width: _positive(width=width),
        _exp_of(_log_spike),
        lambda center, width: _spread(center, width / 10),
        lambda m, level, center, width: _around(center, m.call("log", level) * (-width / 10)),
        _log_spike,
    ),
    "concave": Curved(
        ("inflection", "end"),
        _span_fault,
        _concave,
        lambda inflection, end: _spread(end, end - inflection),
        lambda m, level, inflection, end: _beyond(
            end - (end - inflection) * (1.0 / level - 1.0), inflection < end
        ),
        monotone=True,
    ),
    "arc": Curved(
        ("start", "end"),
        _span_fault,
        _arc,
        lambda start, end: (start, end),
        lambda m, level, start, end: _beyond(end - (end - start) * _circle(m, level), start < end),
        monotone=True,
    ),
    "semi_ellipse": Curved(
        ("start", "end"),
        lambda start, end: _in_order(start, end) or _span_fault(start, end),
        _semi_ellipse,
        lambda start, end: (start, (start + end) / 2, end),
        lambda m, level, start, end: _around(
            (start + end) / 2, (end - start) / 2 * _circle(m, level)
        ),
    ),
}

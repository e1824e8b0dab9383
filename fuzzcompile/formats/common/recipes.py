"""A shape's parameters in another tool in; out, our kind of shape and its parameters."""

from collections.abc import Callable, Sequence

Recipe = Callable[..., tuple[str, Sequence[float]]]


def same(kind: str) -> Recipe:
    return lambda *values: (kind, values)


def unsigned_widths(kind: str, *places: int) -> Recipe:
    """The sign of a width has no effect, and training does produce negative ones."""
    return lambda *values: (kind, [abs(v) if p in places else v for p, v in enumerate(values)])

"""The plots' colours. They stay apart for colour-blind readers, and the ramp does so in grey."""

import numpy as np

INK, FAINT, RULE, ACCENT, ALERT = "#1f2933", "#5f6b76", "#dde2e7", "#0072b2", "#c2410c"

# The first six are from Okabe and Ito's set.
_DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#8a8a8a")
_DASHES = ("none", "6 3", "2 3")
_RAMP = np.array([(250, 246, 205), (166, 217, 184), (66, 170, 190), (37, 100, 165), (22, 35, 91)])


def colour(place: int) -> str:
    return _DISTINCT[place % len(_DISTINCT)]


def dashes(place: int) -> str:
    """Tells apart the lines that share a colour."""
    return _DASHES[place // len(_DISTINCT) % len(_DASHES)]


def shade(share: float) -> str:
    """From light at 0 to dark at 1."""
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(share, stops, part)):02x}" for part in _RAMP.T)


def shades(count: int) -> list[str]:
    return [shade(share) for share in np.linspace(0, 1, count)]


def for_classes(count: int) -> list[str]:
    """No two alike, as an area has no dashes."""
    return list(_DISTINCT[:count]) if count <= len(_DISTINCT) else shades(count)

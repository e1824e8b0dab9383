"""An output's true and predicted values in; out, a confusion matrix or a plot of residuals."""

import numpy as np

from fuzzcompile.reporting import axes
from fuzzcompile.reporting.axes import LEFT, RIGHT, Axis
from fuzzcompile.reporting.rendering import Figure, figure, text_width
from fuzzcompile.scoring.statistics import Fit

_MOST_CLASSES = 16
_MOST_POINTS = 2000
_OUTLIERS = 50
_TOP, _BOTTOM = 12.0, 262.0


def fit_plot(fit: Fit) -> Figure | None:
    """None if no row has both a true value and an answer."""
    if not len(fit.pairs[0]):
        return None
    return _confusion(fit) if fit.output.categories else _residuals(fit)


def _confusion(fit: Fit) -> Figure:
    names = list(fit.output.categories)
    actual, predicted = (values.astype(int) for values in fit.pairs)
    if pooled := len(names) > _MOST_CLASSES:
        frequency = np.bincount(actual, minlength=len(names))
        common = np.sort(np.argsort(-frequency, kind="stable")[: _MOST_CLASSES - 1])
        places = np.full(len(names), len(common))
        places[common] = np.arange(len(common))
        names = [*(names[n] for n in common), f"{len(names) - len(common):,} others"]
        actual, predicted = places[actual], places[predicted]
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (actual, predicted), 1)
    room = min(max(map(text_width, names)), 110.0)
    cell = min((RIGHT - 34 - room) / len(names), 84.0)
    return figure(
        "confusion",
        f"confusion {fit.output.name}",
        title=f"True against predicted {fit.output.name}, in rows",
        names=names,
        counts=counts.tolist(),
        pooled=pooled,
        room=room,
        cell=cell,
    )


def _residuals(fit: Fit) -> Figure:
    actual, predicted = fit.pairs
    residuals = np.clip(actual - predicted, -1e299, 1e299)
    total, title = len(actual), axes.title_of(fit.output)
    low, high = axes.spanning([predicted.min(), predicted.max()])
    margin, most = (high - low) / 30, 1.08 * (float(np.abs(residuals).max()) or 1.0)
    across = Axis(f"predicted {title}", low - margin, high + margin, LEFT, RIGHT)
    up = Axis("true minus predicted", *axes.spanning([-most, most]), _BOTTOM, _TOP)
    rows = np.arange(total)
    if total > _MOST_POINTS:
        by_size = np.argsort(np.abs(residuals), kind="stable")
        rest = np.random.default_rng(0).permutation(by_size[:-_OUTLIERS])
        rows = np.r_[by_size[-_OUTLIERS:], rest[: _MOST_POINTS - _OUTLIERS]]
    # Sorted, so that the plot does not give away which row is which.
    points = sorted(
        zip(across.at(predicted[rows]).tolist(), up.at(residuals[rows]).tolist(), strict=True)
    )
    sample = f"{len(rows):,} of {total:,} rows: the {_OUTLIERS} worst, and the rest at random"
    return figure(
        "residuals",
        f"residuals {fit.output.name}",
        title=f"Errors in {fit.output.name}",
        across=across,
        up=up,
        points=points,
        sample=sample if len(rows) < total else "",
    )

"""Charts of kernel shaping.

Each follows one input, `along`, which is a column of X by position or name. Any others are held at their medians.
`target` is a column of y.
"""

from math import ceil
from typing import NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd
lazy from sklearn.utils.validation import check_is_fitted

from dashboard.charts.styling import framed, styled
from dashboard.ui import palette
from model.arrays import Floats
lazy from model.bks import BKSRegressor

QUERIES = 300
MOST_POINTS = 5000  # of the data that are drawn
ASPECT = 2.0
TARGET = hv.Dimension("y", label="target")  # HoloViews would tie a plain y to that of a map beside it


class Slice(NamedTuple):
    """A line through the inputs, along which one of them varies."""

    name: str  # of the input
    x: Floats  # its values, from the least to the greatest in the data
    queries: Floats | pd.DataFrame  # (QUERIES, d)


def curve(regressor: BKSRegressor, along: int | str = 0, target: int = 0, coverage: float = 0.95) -> hv.Overlay:
    """The prediction in its band. With one input the data are shown too, with the rows that were set aside."""
    line = _slice(regressor, along, target)
    fits = regressor.local_fits(line.queries, coverage)
    low, mean, high = (_of_target(regressor, each, target) for each in (fits.low, fits.mean, fits.high))
    layers = [
        styled(hv.Area((line.x, low, high), line.name, [TARGET, "high"]), color=palette.BLUE, alpha=0.2, line_width=0)
    ]
    title = f"Fit and {coverage:.0%} band"
    if regressor.n_features_in_ == 1:
        rows = regressor.targets_[target].prepared.given_rows()
        points = np.column_stack([rows.X, rows.y])
        is_set_aside = _of_target(regressor, regressor.set_aside_, target)
        stride = ceil(len(points) / MOST_POINTS)
        kept = points[~is_set_aside][::stride]
        layers.append(styled(hv.Scatter(kept, line.name, TARGET), color=palette.GREY, size=4, alpha=0.7))
        if is_set_aside.any():
            outliers = hv.Scatter(points[is_set_aside], line.name, TARGET)
            layers.append(styled(outliers, color=palette.VERMILION, marker="^", size=8))
            title += "; ▲ set aside"
    else:
        title += ", at the other inputs' medians"
    layers.append(styled(hv.Curve((line.x, mean), line.name, TARGET), color=palette.BLUE, line_width=2))
    return styled(hv.Overlay(layers), title=title, **framed(ASPECT))


def bandwidths(regressor: BKSRegressor, along: int | str = 0, target: int = 0) -> hv.Curve:
    """How far along that input the kernel reaches, at each place."""
    line = _slice(regressor, along, target)
    widths = _of_target(regressor, regressor.local_fits(line.queries).width, target)
    chart = hv.Curve((line.x, widths[:, _column(regressor, along)]), line.name, "bandwidth")
    return styled(chart, title="Bandwidth", logy=True, line_width=2, **framed(ASPECT))


def _slice(regressor: BKSRegressor, along: int | str, target: int) -> Slice:
    check_is_fitted(regressor)
    if target not in range(len(regressor.targets_)):
        raise ValueError(f"target must be a column of y, from 0 to {len(regressor.targets_) - 1}, not {target!r}.")
    column = _column(regressor, along)
    inputs = regressor.targets_[target].prepared.given_rows().X
    x = np.linspace(inputs[:, column].min(), inputs[:, column].max(), QUERIES)
    queries = np.tile(np.median(inputs, axis=0), (QUERIES, 1))
    queries[:, column] = x
    if hasattr(regressor, "feature_names_in_"):
        return Slice(regressor.feature_names_in_[column], x, pd.DataFrame(queries, columns=regressor.feature_names_in_))
    return Slice("input" if inputs.shape[1] == 1 else f"input {column}", x, queries)


def _column(regressor: BKSRegressor, along: int | str) -> int:
    names = list(getattr(regressor, "feature_names_in_", ()))
    if along in names:
        return names.index(along)
    if along not in range(regressor.n_features_in_):
        raise ValueError(
            f"along must be one of the inputs {names or list(range(regressor.n_features_in_))}, not {along!r}."
        )
    return int(along)


def _of_target(regressor: BKSRegressor, values: np.ndarray, target: int) -> np.ndarray:
    return values[:, target] if len(regressor.targets_) > 1 else values

"""Transfer regret against the number of demonstrations, for each method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from bokeh.models import Range1d

from dashboard.irl.plots.regret import regret_figure
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source
from model.arrays import Floats

PENS = ((palette.BLUE, "circle"), (palette.ORANGE, "square"), (palette.GREEN, "triangle"))


class RegretCurve(NamedTuple):
    """One method's scores in a sweep. Each field has an entry for each number of demonstrations."""

    x: Floats  # that number
    y: Floats  # the mean score over the seeds
    low: Floats  # one standard error below it
    high: Floats  # and one above


class SweepPlot:
    """Each line is a mean over the seeds so far, in a band of one standard error either way."""

    def __init__(self, methods: Sequence[str], counts: Sequence[int]) -> None:
        axes = {"x_axis_label": "Expert paths", "y_axis_label": "Regret in new worlds", "x_axis_type": "log"}
        self.figure = plot = regret_figure(name="sweep", x_range=Range1d(counts[0] / 1.1, counts[-1] * 1.1), **axes)
        plot.xaxis.ticker = list(counts)
        plot.xaxis.major_label_overrides = {count: str(count) for count in counts}
        self._lines = {method: source("x", "y", "low", "high") for method in methods}
        for (method, points), (colour, marker) in zip(self._lines.items(), PENS, strict=True):
            plot.varea("x", "low", "high", source=points, color=colour, alpha=0.2)
            plot.line(source=points, color=colour, width=2.5, legend_label=method)
            plot.scatter(source=points, color=colour, marker=marker, size=9, legend_label=method)
        plot.legend.update(orientation="horizontal", location="top_left", padding=2, margin=4, spacing=10)
        plot.legend.update(background_fill_alpha=0, border_line_alpha=0)

    def picture(self, table: pd.DataFrame) -> Picture:
        """The curves for a sweep's rows so far."""
        picture = figures.emptied(*self._lines.values())
        highest = 1.0
        for method, curve in regret_curves(table).items():
            picture[self._lines[method]] = columns(**curve._asdict())
            highest = max(highest, curve.high.max())
        return picture | {self.figure.y_range: figures.span(-0.03, 1.25 * highest)}


def regret_curves(table: pd.DataFrame, score: str = "transfer_regret") -> dict[str, RegretCurve]:
    """The curve of each method in a sweep's table, without the fits that failed."""
    curves = {}
    for method, rows in table.dropna(subset=score).groupby("method", sort=False):
        by_count = rows.groupby("demonstrations")[score].agg(["mean", "sem"]).fillna(0)
        x, y, error = by_count.reset_index().to_numpy(float).T
        lowest = 0 if rows[score].min() >= 0 else -np.inf  # a regret cannot be negative
        curves[method] = RegretCurve(x, y, low=np.maximum(y - error, lowest), high=y + error)
    return curves

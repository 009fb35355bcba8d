"""Transfer regret against the number of demonstrations, for each method."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from bokeh.models import Range1d

from dashboard.irl.plots.regret import regret_figure
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source

PENS = ((palette.BLUE, "circle"), (palette.ORANGE, "square"), (palette.GREEN, "triangle"))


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
        picture = figures.emptied(*self._lines.values())
        highest = 1.0
        for method, rows in table.dropna(subset="transfer_regret").groupby("method"):
            by_count = rows.groupby("demonstrations").transfer_regret.agg(["mean", "sem"]).fillna(0)
            x, y, error = by_count.reset_index().to_numpy(float).T
            picture[self._lines[method]] = columns(x=x, y=y, low=np.maximum(y - error, 0), high=y + error)
            highest = max(highest, (y + error).max())
        return picture | {self.figure.y_range: figures.span(-0.03, 1.25 * highest)}

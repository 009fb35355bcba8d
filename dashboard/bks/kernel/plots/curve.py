"""Kernel shaping with one input: the fit, the weights at the query, and the bandwidth along x."""

from collections.abc import Mapping, Sequence

import numpy as np
from bokeh.models import Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Extent, Pen, Picture, Window, columns, source, span
from dashboard.ui.palette import BLUE, GREEN, GREY, ORANGE, VERMILION
from model.arrays import Floats
from model.bks import LocalFits, LocalModel

RIVAL_PENS = {"Stationary GP": Pen(palette.PINK), "Fixed bandwidth": Pen(GREEN, "dashed")}


class CurvePlots:
    """Three figures that share their x axis: `fit`, `weights` and `widths`."""

    def __init__(self) -> None:
        along_x = {"x_range": Range1d(), "min_border_left": 80, "min_border_right": 8}
        self.fit = figures.blank_figure(name="fit", **along_x, y_axis_label="y")
        self.weights = figures.blank_figure(name="weights", **along_x, y_range=Range1d(-0.06, 1.08))
        self.widths = figures.blank_figure(
            name="widths", **along_x, y_range=Range1d(0.01, 10), y_axis_type="log", x_axis_label="x"
        )
        self.weights.yaxis.ticker = [0, 0.5, 1]
        self.weights.xaxis.visible = False
        self.widths.yaxis.formatter = figures.plain_numbers()

        self._points = source("x", "y")
        self._curve = source("x", "mean", "low", "high", "width")
        self._kernel = source("x", "y")
        self._weights = source("x", "weight")
        self._members = source("x", "y", "weight")
        self._rivals = source("xs", "ys", "colour", "dash")
        points = self.fit.scatter(source=self._points, size=6, color=GREY, alpha=0.65, line_color=None)
        self.fit.varea("x", "low", "high", source=self._curve, color=BLUE, alpha=0.18)
        self.fit.scatter(source=self._members, size=7, color=ORANGE, fill_alpha="weight", line_color=None)
        self.fit.line("x", "mean", source=self._curve, color=BLUE, width=3)
        self.fit.multi_line(source=self._rivals, color="colour", line_dash="dash", line_width=2.5)
        self._set_aside = source("x", "y")
        self.fit.scatter(source=self._set_aside, marker="x", size=12, color=VERMILION, line_width=2)
        self._line = figures.add_outlined_line(self.fit, VERMILION, 3)

        self.weights.varea("x", 0, "y", source=self._kernel, color=GREEN, alpha=0.14)
        self.weights.line(source=self._kernel, color=GREEN, width=2.5)
        self.weights.scatter("x", "weight", source=self._weights, size=5, color=ORANGE, alpha=0.8, line_color=None)

        self.widths.line("x", "width", source=self._curve, color=BLUE, width=2.5)
        self._prior_width = figures.add_rule(self.widths, dimension="width", line_color=palette.PINK, line_width=2.5)
        self.figures = [self.fit, self.weights, self.widths]
        look = {"dimension": "height", "line_color": VERMILION, "line_width": 1.5}
        self._queries = [figures.add_rule(plot, **look) for plot in self.figures]
        # So that a slider repaints neither the axes nor the points.
        figures.to_top_layer(each for plot in self.figures for each in plot.renderers if each is not points)

    def data(self, x: Floats, y: Floats, window: Window, labels: Sequence[str]) -> Picture:
        """The (n,) points, and the axes."""
        x_label, y_label = labels
        return {
            self.fit.x_range: span(*window.across),
            self.fit.y_range: span(*window.up),
            self.widths.xaxis[0]: figures.axis_label(x_label),
            self.fit.yaxis[0]: figures.axis_label(y_label),
            self._points: columns(x=x, y=y),
        }

    def blank(self) -> Picture:
        """Clears all but the points."""
        return figures.emptied(
            self._set_aside, self._curve, self._kernel, self._line, self._members, self._weights, self._rivals
        )

    def overall(self, along: Floats, fits: LocalFits, prior_width: float, widths: Extent) -> Picture:
        """The fit, its band and its bandwidth at the (q,) queries `along`. `widths` is the bandwidth's axis."""
        return {
            self._curve: columns(x=along, mean=fits.mean, low=fits.low, high=fits.high, width=fits.width[:, 0]),
            self._prior_width: {"location": prior_width},
            self.widths.y_range: span(*widths),
        }

    def set_aside(self, x: Floats, y: Floats) -> Picture:
        """Crosses on these points."""
        return {self._set_aside: columns(x=x, y=y)}

    def rivals(self, along: Floats, means: Mapping[str, Floats]) -> Picture:
        """Each named rival's (q,) predictions at the queries `along`."""
        colours = [RIVAL_PENS[name].colour for name in means]
        dashes = [RIVAL_PENS[name].dash for name in means]
        return {self._rivals: columns(xs=[along] * len(means), ys=list(means.values()), colour=colours, dash=dashes)}

    def step(self, x: Floats, y: Floats, weights: Floats, extent: Extent, local: LocalModel) -> Picture:
        """One iteration at the query: its kernel over `extent`, its line, and the (n,) points' weights."""
        query = float(local.query[0])
        width = float(local.width[0])
        near = np.union1d(np.linspace(*extent, 60), query + width * np.linspace(-3, 3, 61))
        ends = np.array([-width, width])
        members = weights > 0.02
        in_reach = local.kernel(x[:, None]) > 0.002  # the rest have no weight
        return {
            self._weights: columns(x=x[in_reach], weight=weights[in_reach]),
            self._members: columns(x=x[members], y=y[members], weight=weights[members]),
            self._kernel: columns(x=near, y=local.kernel(near[:, None])),
            self._line: columns(x=query + ends, y=local.level + local.slope[0] * ends),
            **{rule: {"location": query} for rule in self._queries},
        }

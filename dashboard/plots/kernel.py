"""The Kernel lab's four plots: the fit, the weights at the query, the bandwidth along x, and its prior."""

from typing import Any

import numpy as np
from bokeh.models import CustomJSTickFormatter, Range1d, Span
from bokeh.plotting import figure

from dashboard.plots import style
from dashboard.plots.style import BLUE, GREEN, GREY, ORANGE, VERMILION, Picture, columns, source, span
from model.arrays import Floats
from model.bks import Explanation, LocalFits

Extent = tuple[float, float]
BAND = 1.96  # SDs: 95% of new observations


class KernelPlots:
    def __init__(self) -> None:
        along_x = {"x_range": Range1d(), "min_border_left": 80, "min_border_right": 8}
        self.fit = style.blank_figure(name="fit", **along_x, y_axis_label="y")
        self.weights = style.blank_figure(name="weights", **along_x, y_range=Range1d(-0.06, 1.08))
        self.widths = style.blank_figure(
            name="widths", **along_x, y_range=Range1d(0.1, 1), y_axis_type="log", x_axis_label="x"
        )
        self.beliefs = style.blank_figure(
            name="beliefs", x_axis_label="Width", x_range=Range1d(0.1, 1), y_range=Range1d(0, 1.08), x_axis_type="log"
        )
        self.weights.yaxis.ticker, self.beliefs.yaxis.visible = [0, 0.5, 1], False
        self.beliefs.ygrid.visible = self.weights.xaxis.visible = False
        for axis in (self.widths.yaxis, self.beliefs.xaxis):
            axis.formatter = CustomJSTickFormatter(code="return String(Number(tick.toPrecision(3)))")

        self._points, self._curve = source("x", "y"), source("x", "mean", "low", "high", "width")
        self._kernel, self._weights = source("x", "y"), source("x", "weight")
        self._members = source("x", "y", "weight")
        self._beliefs = source("width", "prior", "posterior")
        points = self.fit.scatter(source=self._points, size=6, color=GREY, alpha=0.65, line_color=None)
        self.fit.varea("x", "low", "high", source=self._curve, color=BLUE, alpha=0.18)
        self.fit.scatter(source=self._members, size=7, color=ORANGE, fill_alpha="weight", line_color=None)
        self.fit.line("x", "mean", source=self._curve, color=BLUE, width=3)
        self._line = style.add_outlined_line(self.fit, VERMILION, 3)

        self.weights.varea("x", 0, "y", source=self._kernel, color=GREEN, alpha=0.14)
        self.weights.line(source=self._kernel, color=GREEN, width=2.5)
        self.weights.scatter("x", "weight", source=self._weights, size=5, color=ORANGE, alpha=0.8, line_color=None)

        self.widths.line("x", "width", source=self._curve, color=BLUE, width=2.5)
        self._prior_width = _rule(self.widths, dimension="width", line_color=style.PINK, line_width=2.5)
        for name, colour, dash in (("prior", style.PINK, "dashed"), ("posterior", BLUE, "solid")):
            self.beliefs.varea("width", 0, name, source=self._beliefs, color=colour, alpha=0.2)
            self.beliefs.line("width", name, source=self._beliefs, color=colour, width=2.5, line_dash=dash)
        self._queries = [
            _rule(plot, dimension="height", line_color=VERMILION, line_width=1.5)
            for plot in (self.fit, self.weights, self.widths)
        ]
        self.figures = [self.fit, self.weights, self.widths, self.beliefs]
        # So that a slider repaints neither the axes nor the points.
        style.to_top_layer(each for plot in self.figures for each in plot.renderers if each is not points)

    def axes(self, x: Extent, y: Extent, x_label: str, y_label: str) -> Picture:
        return {
            self.fit.x_range: span(*x),
            self.fit.y_range: span(*y),
            self.widths.xaxis[0]: {"axis_label": x_label},
            self.fit.yaxis[0]: {"axis_label": y_label},
        }

    def unfitted(self, x: Floats, y: Floats) -> Picture:
        blank = style.emptied(self._curve, self._kernel, self._line, self._beliefs, self._members, self._weights)
        return blank | {self._points: columns(x=x, y=y)}

    def overall(self, along: Floats, fits: LocalFits, prior_width: float, widths: Extent) -> Picture:
        reach = BAND * fits.std
        return {
            self._curve: columns(
                x=along, mean=fits.mean, low=fits.mean - reach, high=fits.mean + reach, width=fits.width[:, 0]
            ),
            self._prior_width: {"location": prior_width},
            self.widths.y_range: span(*widths),
            self.beliefs.x_range: span(*widths),
        }

    def local(self, x: Floats, y: Floats, along: Floats, local: Explanation, widths: Extent) -> Picture:
        query, width = float(local.query[0]), float(local.width[0])
        near = np.union1d(along, query + width * np.linspace(-3, 3, 61))
        ends = np.array([-width, width])
        members, in_reach = local.weights > 0.02, local.kernel(x[:, None]) > 0.002  # the rest have no weight
        # Finer around the learned width, where the posterior can be very sharp.
        trials = np.union1d(np.geomspace(*widths, 90), width * np.geomspace(0.8, 1.25, 31))
        return {
            self._points: columns(x=x, y=y),
            self._weights: columns(x=x[in_reach], weight=local.weights[in_reach]),
            self._members: columns(x=x[members], y=y[members], weight=local.weights[members]),
            self._kernel: columns(x=near, y=local.kernel(near[:, None])),
            self._line: columns(x=query + ends, y=local.level + local.slope[0] * ends),
            self._beliefs: columns(
                width=trials, prior=_peaked(local.log_prior(trials)), posterior=_peaked(local.log_posterior(trials))
            ),
            **{rule: {"location": query} for rule in self._queries},
        }


def _rule(plot: figure, **look: Any) -> Span:
    plot.add_layout(rule := Span(level="overlay", line_dash="dashed", **look))
    return rule


def _peaked(log_density: Floats) -> Floats:
    return np.exp(log_density - log_density.max())

"""Regret along a fit's steps."""

import numpy as np
from bokeh.models import LinearScale, Plot, Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source, span
from model.arrays import Floats

HIGHEST = 1.5  # the top of the regret axis


class RegretPlot:
    """A curve that grows with the steps, under its present value."""

    def __init__(self) -> None:
        self.figure = plot = regret_figure(name="regret", x_axis_label="Optimiser step")
        self._curve = source("x", "y")
        self._number = source("x", "text")
        plot.line(source=self._curve, color=palette.BLUE, width=2.5)
        plot.text(
            "x",
            HIGHEST,
            "text",
            source=self._number,
            anchor="top_center",
            padding=2,
            color=palette.BLUE,
            x_range_name="key",
        )
        figures.to_top_layer(plot.renderers[-2:])

    def scales(self, steps: int) -> Picture:
        """Makes room for so many steps."""
        return {self.figure.x_range: span(0, steps)}

    def frame(self, regrets: Floats) -> Picture:
        """The curve through the (n,) regrets up to the step shown."""
        return {
            self._curve: columns(x=np.arange(len(regrets)), y=regrets),
            self._number: columns(x=[0.4], text=[f"now {regrets[-1]:.3f}"]),
        }

    def blank(self) -> Picture:
        """Clears the curve and its number."""
        return figures.emptied(self._curve, self._number)


def regret_figure(**options: object) -> Plot:
    """A figure with a line at a regret of 1. Its extra x range, "key", runs from 0 to 1 for placing text."""
    plot = figures.blank_figure(y_range=Range1d(-0.03, HIGHEST), **options)
    plot.grid.visible = False
    plot.extra_x_ranges = {"key": Range1d(0, 1)}
    plot.extra_x_scales = {"key": LinearScale()}
    plot.hspan([1], color=palette.GREY, line_dash="dotted")
    look = {"anchor": "bottom_right", "color": palette.GREY, "text_font_size": "12px", "x_range_name": "key"}
    plot.text([0.99], [1], ["knowing nothing"], **look)
    return plot

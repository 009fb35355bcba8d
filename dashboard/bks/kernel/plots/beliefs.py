"""The prior on the bandwidth at the query, beside its posterior."""

import numpy as np
from bokeh.models import Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Extent, Picture, columns, source, span
from model.arrays import Floats
from model.bks import Explanation, LocalModel


class BeliefsPlot:
    """Two densities over the width along the first input, each scaled to peak at 1."""

    def __init__(self) -> None:
        ranges = {"x_range": Range1d(0.01, 10), "y_range": Range1d(0, 1.08), "x_axis_type": "log"}
        self.figure = plot = figures.blank_figure(name="beliefs", x_axis_label="Width", **ranges)
        plot.yaxis.visible = False
        plot.ygrid.visible = False
        plot.xaxis.formatter = figures.plain_numbers()
        self._beliefs = source("width", "prior", "posterior")
        for name, colour, dash in (("prior", palette.PINK, "dashed"), ("posterior", palette.BLUE, "solid")):
            plot.varea("width", 0, name, source=self._beliefs, color=colour, alpha=0.2)
            plot.line("width", name, source=self._beliefs, color=colour, width=2.5, line_dash=dash)
        self._present = figures.add_rule(plot, dimension="height", line_color=palette.GREEN, line_width=2)
        figures.to_top_layer(plot.renderers)

    def picture(self, local: Explanation, widths: Extent) -> Picture:
        """The prior and the posterior, over this range of widths."""
        # Finer around the learned width, where the posterior can be very sharp.
        trials = np.union1d(np.geomspace(*widths, 90), local.width[0] * np.geomspace(0.8, 1.25, 31))
        prior = _peaked(local.log_prior(trials))
        posterior = _peaked(local.log_posterior(trials))
        return {
            self.figure.x_range: span(*widths),
            self._beliefs: columns(width=trials, prior=prior, posterior=posterior),
        }

    def step(self, local: LocalModel) -> Picture:
        """A line at the width that one iteration has reached."""
        return {self._present: {"location": float(local.width[0])}}

    def blank(self) -> Picture:
        """Clears both densities."""
        return figures.emptied(self._beliefs)


def _peaked(log_density: Floats) -> Floats:
    return np.exp(log_density - log_density.max())

"""The Kernel lab with one input."""

from functools import lru_cache
from typing import Any

import numpy as np
from bokeh.events import Pan, Tap

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.plots.curve import CurvePlots
from dashboard.bks.kernel.rivals import regressor_for, rival
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.stage import Captions, KernelStage, View, extent
from dashboard.bks.priors import Priors
from dashboard.ui import layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.figures import Extent, Picture
from dashboard.ui.layout import heading, key
from dashboard.ui.palette import BLUE, GREEN, ORANGE, PINK, VERMILION
from model.arrays import Floats
from model.bks import LocalFits, LocalModel

QUERIES, CLICK_RADIUS = 251, 7  # along x; in pixels


class CurveStage(KernelStage):
    n_inputs = 1
    hint = (
        "Drag a slider and watch the fit follow. Click the top plot to add or remove a point; drag to move the query."
    )

    def __init__(self, lab: KernelState, bind: Bindings, captions: Captions) -> None:
        self._plots = plots = CurvePlots()
        super().__init__(lab, bind, captions, plots.figures, plots.figures)
        self._arrange(
            heading(f"{key('Fit and 95% band', BLUE)}, {key('local line', VERMILION)} and {key('its points', ORANGE)}"),
            layout.plot(plots.fit, height="calc(0.55 * var(--stage))"),
            heading(f"{key('Kernel', GREEN)} and {key('sample weights', ORANGE)} at the query"),
            layout.plot(plots.weights, height="calc(0.16 * var(--stage))"),
            heading(f"{key('Bandwidth', BLUE)} along x, and {key('what the prior expects', PINK)} (dashed)"),
            layout.plot(plots.widths, height="calc(0.29 * var(--stage))"),
        )
        for plot in plots.figures:
            plot.on_event(Tap, self._toggle_point if plot is plots.fit else self._move_query)
            plot.on_event(Pan, self._move_query)

    def _extents(self) -> tuple[Extent, Extent]:
        """With room above and below for outliers."""
        original, points = self._lab.original, self._lab.points
        return extent(original.x, points.x, 0.02), extent(original.y, points.y, 0.25)

    def _data(self, view: View) -> Picture:
        points = view.points
        return self._plots.blank() | self._plots.data(points.x, points.y, view.extents, points.labels)

    def _overall(self, view: View, widths: Extent) -> Picture:
        along, fits = _curve(view.points, view.priors, view.extents[0])
        expected = float(regressor_for(view.points, view.priors).prior_width_[0])
        widths = min(widths[0], 0.8 * fits.width.min()), max(widths[1], 1.2 * fits.width.max())
        means = {name: rival(view.points, name)(along[:, None]) for name in view.rivals}
        return self._plots.overall(along, fits, expected, widths) | self._plots.rivals(along, means)

    def _step(self, view: View, local: LocalModel, rows: slice) -> Picture:
        return self._plots.step(view.points.x[rows], view.points.y[rows], local.weights[rows], view.extents[0], local)

    def _toggle_point(self, click: Any) -> None:
        lab, plot, (xs, ys) = self._lab, self._plots.fit, self._extents()
        if not (self._is_shown and xs[0] <= click.x <= xs[1] and ys[0] <= click.y <= ys[1]):
            return
        across, up = plot.inner_width / np.ptp(xs), plot.inner_height / np.ptp(ys)
        pixels = np.hypot(across * (lab.x - click.x), up * (lab.y - click.y))
        if (pixels <= CLICK_RADIUS).any():
            lab.remove_point(int(pixels.argmin()))
        else:
            lab.add_point(click.x, click.y)

    def _move_query(self, event: Any) -> None:
        self._lab.edit({"query": float(np.clip(event.x, *self._extents()[0]))}, gesture="query")


@lru_cache(maxsize=16)  # moving the query leaves the curve as it is
def _curve(points: Dataset, priors: Priors, xs: Extent) -> tuple[Floats, LocalFits]:
    along = np.linspace(*xs, QUERIES)
    return along, regressor_for(points, priors).local_fits(along[:, None])

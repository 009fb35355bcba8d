"""The Kernel lab with one input."""

from typing import Any

import numpy as np
from bokeh.events import Pan, Tap

from dashboard.bks.kernel.plots.painters import FIT_TITLE, WEIGHTS_TITLE, WIDTHS_TITLE, CurvePainter
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.stage import Captions, KernelStage
from dashboard.ui import layout
from dashboard.ui.bindings import Bindings

CLICK_RADIUS = 7  # pixels


class CurveStage(KernelStage):
    """The fit, the weights and the bandwidth, one above another. A click adds or removes a point."""

    n_inputs = 1
    hint = (
        "Drag a slider and watch the fit follow. Click the top plot to add or remove a point; drag to move the query."
    )

    def __init__(self, lab: KernelState, bind: Bindings, captions: Captions) -> None:
        painter = CurvePainter()
        super().__init__(lab, bind, captions, painter)
        self._plots = plots = painter.plots
        self._arrange(
            layout.plot_title(FIT_TITLE),
            layout.plot(plots.fit, height="calc(0.55 * var(--stage))"),
            layout.plot_title(WEIGHTS_TITLE),
            layout.plot(plots.weights, height="calc(0.16 * var(--stage))"),
            layout.plot_title(WIDTHS_TITLE),
            layout.plot(plots.widths, height="calc(0.29 * var(--stage))"),
        )
        for plot in plots.figures:
            plot.on_event(Tap, self._toggle_point if plot is plots.fit else self._move_query)
            plot.on_event(Pan, self._move_query)

    def _toggle_point(self, click: Any) -> None:
        if not self._is_shown:
            return
        lab = self._lab
        window = self._painter.window(lab)
        xs = window.across
        ys = window.up
        if not (xs.low <= click.x <= xs.high and ys.low <= click.y <= ys.high):
            return
        across = self._plots.fit.inner_width / np.ptp(xs)
        up = self._plots.fit.inner_height / np.ptp(ys)
        pixels = np.hypot(across * (lab.x - click.x), up * (lab.y - click.y))
        if (pixels <= CLICK_RADIUS).any():
            lab.remove_point(int(pixels.argmin()))
        else:
            lab.add_point(click.x, click.y)

    def _move_query(self, event: Any) -> None:
        if self._is_shown:
            xs = self._painter.window(self._lab).across
            self._lab.edit({"query": float(np.clip(event.x, *xs))}, gesture="query")

"""The Kernel lab with two inputs."""

from typing import Any

import numpy as np
from bokeh.events import Pan, Tap

from dashboard.bks.kernel.plots.painters import SURFACE_TITLE, SurfacePainter
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.stage import Captions, KernelStage
from dashboard.ui import layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.layout import box, heading, row, titled


class SurfaceStage(KernelStage):
    """The fitted surface, beside the rivals'. A click moves the query."""

    n_inputs = 2
    hint = "White outlines are learned kernels, at a third of their size. Click or drag to move the query."

    def __init__(self, lab: KernelState, bind: Bindings, captions: Captions) -> None:
        painter = SurfacePainter()
        super().__init__(lab, bind, captions, painter)
        plots = painter.plots
        square = layout.plot(plots.fit, aspect_ratio="1", width="min(100%, var(--stage))")
        others = (
            titled(heading(f"<b>{name}</b>"), layout.plot(each, aspect_ratio="1"))
            for name, each in plots.others.items()
        )
        note = heading("Each shows while it is on under <b>Compare with</b>.", size=13)
        main = titled(heading(SURFACE_TITLE), square, plots.colours.bar, flex="5 1 0")
        side = box(*others, note, flex="2 1 0")
        layout.on_phone(main, flex_basis="100%")
        layout.on_phone(side, display="grid", grid_template_columns="1fr 1fr", gap="0 12px")
        layout.on_phone(note, grid_column="span 2")
        self._arrange(row(main, side, gap="0 12px", align_items="start"))
        for event in (Pan, Tap):
            plots.fit.on_event(event, self._move_query)

    def _move_query(self, event: Any) -> None:
        if self._is_shown:
            window = self._painter.window(self._lab)
            first = float(np.clip(event.x, *window.across))
            second = float(np.clip(event.y, *window.up))
            self._lab.edit({"query": first, "query_2": second}, gesture="query")

"""The Kernel lab with two inputs."""

from functools import lru_cache
from typing import Any

import numpy as np
from bokeh.events import Pan, Tap

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.plots.surface import SurfacePlots, lattice
from dashboard.bks.kernel.rivals import RIVALS, regressor_for, rival
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.stage import Captions, KernelStage, View, extent
from dashboard.bks.priors import Priors
from dashboard.ui import layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.figures import Extent, Picture
from dashboard.ui.layout import box, heading, key, row, titled
from dashboard.ui.palette import ORANGE, VERMILION
from model.arrays import Floats
from model.bks import LocalModel

SIDES = {"local": 40, "gp": 64, "published": 20}  # of the surface, in queries: the slower, the coarser
KERNELS_PER_SIDE = 7


class SurfaceStage(KernelStage):
    n_inputs = 2
    hint = "White outlines are the learned kernels, at a third of their size. Click or drag to move the query."

    def __init__(self, lab: KernelState, bind: Bindings, captions: Captions) -> None:
        self._plots = plots = SurfacePlots(list(RIVALS))
        super().__init__(lab, bind, captions, plots.figures, [plots.fit])
        title = heading(f"<b>Fit</b>, {key('kernel', VERMILION)} and {key('its points', ORANGE)}")
        square = layout.plot(plots.fit, aspect_ratio="1", width="min(100%, var(--stage))")
        others = (
            titled(heading(f"<b>{name}</b>"), layout.plot(each, aspect_ratio="1"))
            for name, each in plots.others.items()
        )
        note = heading("Each shows while it is on under <b>Compare with</b>.", size=13)
        panels = titled(title, square, plots.colours.bar, flex="5 1 0"), box(*others, note, flex="2 1 0")
        self._arrange(row(*panels, gap="12px", align_items="start", flex_flow="row nowrap"))
        for event in (Pan, Tap):
            plots.fit.on_event(event, self._move_query)

    def _extents(self) -> tuple[Extent, Extent]:
        across, up = (extent(*pair, 0.01) for pair in zip(self._lab.original.x.T, self._lab.points.x.T, strict=True))
        return across, up

    def _data(self, view: View) -> Picture:
        return self._plots.blank() | self._plots.data(view.points.x, view.points.y, view.extents, view.points.labels)

    def _overall(self, view: View, widths: Extent) -> Picture:
        mean, centres, learned = _surface(view.points, view.priors, view.extents)
        means = {name: _rival_surface(view.points, name, view.extents) for name in view.rivals}
        picture = self._plots.overall(mean, view.extents, centres, learned, view.priors.r)
        return picture | self._plots.rivals(means, view.extents)

    def _step(self, view: View, local: LocalModel, rows: slice) -> Picture:
        return self._plots.step(view.points.x[rows], local.weights[rows], local)

    def _move_query(self, event: Any) -> None:
        if self._is_shown:
            first, second = np.clip([event.x, event.y], *np.transpose(self._extents())).tolist()
            self._lab.edit({"query": first, "query_2": second}, gesture="query")


@lru_cache(maxsize=16)  # moving the query leaves the surface as it is
def _surface(points: Dataset, priors: Priors, extents: tuple[Extent, Extent]) -> tuple[Any, Floats, Floats]:
    regressor, centres = regressor_for(points, priors), lattice(extents, KERNELS_PER_SIDE)
    return regressor.predict(lattice(extents, SIDES[priors.method])), centres, regressor.local_fits(centres).width


@lru_cache(maxsize=16)
def _rival_surface(points: Dataset, name: str, extents: tuple[Extent, Extent]) -> Floats:
    return rival(points, name)(lattice(extents, SIDES["local"]))

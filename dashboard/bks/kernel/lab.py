"""The Kernel lab: tune the priors of Bayesian Kernel Shaping, and watch the fit follow."""

import panel as pn
import panel_material_ui as pmui

from dashboard.bks.kernel.files import KernelFiles
from dashboard.bks.kernel.views.columns import column_picker
from dashboard.bks.kernel.views.curve import CurveStage
from dashboard.bks.kernel.views.stage import Captions, KernelStage
from dashboard.bks.kernel.views.surface import SurfaceStage
from dashboard.bks.priors import log_slider
from dashboard.ui import layout
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import BUTTONS, SLIDER, box, heading, row


class KernelLab(KernelFiles, layout.Lab):
    """Display it, move its sliders, and read `x`, `y` and `regressor`. `KernelLab(x, y)` shows your own data."""

    def __panel__(self) -> pn.Column:
        captions, slot = Captions(layout.Notice(), Caption(14), Caption(14), Caption(12)), box(flex="100 1 520px")
        stages: dict[int, KernelStage] = {}  # by the number of inputs

        def show(*_events: object) -> None:
            if (n_inputs := self.points.x.ndim) not in stages:
                stages[n_inputs] = (CurveStage if n_inputs == 1 else SurfaceStage)(self, captions)
            if slot.objects != [stages[n_inputs].layout]:
                slot.objects = [stages[n_inputs].layout]

        self.param.watch(show, "points")
        show()
        data, version = layout.select(self.param.dataset, 130), layout.select(self.param.method, 150)
        priors = (
            heading("<b>Bandwidth prior</b>: h ~ Gamma(a0, b0)"),
            log_slider(self.param.a0),
            log_slider(self.param.width),
            captions.rate,
            heading("<b>Noise prior</b>"),
            log_slider(self.param.noise),
            heading("<b>Kernel</b>: 1 / (1 + h Δx<sup>2r</sup>)"),
            layout.prompt(pmui.IntSlider.from_param(self.param.r, marks=True, **SLIDER)),
        )
        rivals = pmui.CheckButtonGroup.from_param(self.param.rivals, **BUTTONS)
        controls = box(
            row(layout.hideable("world", data), layout.hideable("method", version), gap="0 8px"),
            layout.hideable("notes", captions.about),
            layout.group("priors", *priors),
            layout.group("overlays", heading("<b>Compare with</b>"), rivals, captions.errors),
            flex="12 1 220px",
            max_width="290px",
            gap="5px",
        )
        edits = layout.button("Add an outlier", self.add_outlier), layout.button("Reset points", self.reset_points)
        header = row(box(captions.notice, flex="1"), *(layout.hideable("tools", button) for button in edits))
        look = {"gap": "12px 24px", "align_items": "start", "__stage": "clamp(420px, min(100vh - 240px, 60vw), 900px)"}
        return layout.lab_frame(header, column_picker(self), row(controls, slot, **look))

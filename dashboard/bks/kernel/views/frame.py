"""The Kernel lab's controls, beside the stage for its number of inputs."""

import panel as pn

from dashboard.bks.kernel.state import POINT_INPUTS, KernelState
from dashboard.bks.kernel.views.columns import column_picker
from dashboard.bks.kernel.views.curve import CurveStage
from dashboard.bks.kernel.views.stage import Captions, KernelStage
from dashboard.bks.kernel.views.surface import SurfaceStage
from dashboard.runtime.jobs import computed
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import box, heading, hideable, row

STAGE_HEIGHT = "clamp(420px, min(100vh - 256px, 60vw), 900px)"


def frame(lab: KernelState) -> pn.Column:
    """A new view of the lab."""
    bind = Bindings(lab)
    captions = Captions(layout.Notice(), rate=Caption(14), errors=Caption(14), about=Caption(12), outliers=Caption(14))
    slot = box(flex="100 1 520px")
    stages: dict[int, KernelStage] = {}  # by the number of inputs

    def show_stage() -> None:
        n_inputs = lab.points.x.ndim
        if n_inputs not in stages:
            kind = CurveStage if n_inputs == 1 else SurfaceStage
            stages[n_inputs] = kind(lab, bind, captions)
        if slot.objects != [stages[n_inputs].layout]:
            slot.objects = [stages[n_inputs].layout]

    async def add_outlier() -> None:
        try:
            await computed(lab.next_outlier)  # so that the fits are not made on the event loop
            lab.add_outlier()
        except ValueError as error:
            captions.notice.say(warning=str(error))

    bind.follow(show_stage, *POINT_INPUTS)
    edits = row(
        controls.undo_buttons(bind),
        controls.button("Add an outlier", lambda: pn.state.execute(add_outlier)),
        controls.button("Reset points", lab.reset_points),
        width="auto",
        gap="0 8px",
    )
    header = row(box(captions.notice, flex="1 1 300px"), hideable("tools", edits))
    settings = layout.sheet(_settings(lab, bind, captions))
    body = row(settings, slot, gap="12px 24px", align_items="start", __stage=STAGE_HEIGHT)
    return layout.lab_frame(bind, header, column_picker(lab, bind), body)


def _settings(lab: KernelState, bind: Bindings, captions: Captions) -> pn.Column:
    data = controls.select(bind, "dataset", 120, lambda: lab.offered_datasets)
    version = controls.select(bind, "method", 130)
    priors = (
        heading("<b>Bandwidth prior</b>: h ~ Gamma(a0, b0)"),
        controls.log_slider(bind, "a0"),
        controls.log_slider(bind, "width"),
        captions.rate,
        heading("<b>Noise prior and kernel</b> 1 / (1 + h Δx<sup>2r</sup>)", size=14),
        controls.log_slider(bind, "noise"),
        controls.slider(bind, "r", marks=True),
    )
    return box(
        row(hideable("world", data), hideable("method", version), gap="0 8px"),
        hideable("notes", captions.about),
        hideable("method", controls.select(bind, "outliers", 210)),
        captions.outliers,
        layout.group("priors", *priors),
        layout.group(
            "overlays", heading("<b>Compare with</b>"), controls.check_buttons(bind, "rivals"), captions.errors
        ),
        flex="12 1 220px",
        max_width="290px",
        gap="2px",
    )

"""The Kernel lab's plots, kept up with its state, and the player that steps through the EM at the query."""

from functools import partial
from typing import NamedTuple

import numpy as np
import panel as pn
import panel_material_ui as pmui
from panel.viewable import Viewable

from dashboard.bks.kernel import rivals
from dashboard.bks.kernel.plots.curve import RIVAL_PENS
from dashboard.bks.kernel.plots.painters import BELIEFS_TITLE, PLAYER, Painter, Sitting
from dashboard.bks.kernel.state import POINT_INPUTS, KernelState
from dashboard.drafts import counted
from dashboard.runtime.jobs import computed
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.player import Player, Status
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import plain_numbers
from dashboard.ui.layout import box, heading, row
from dashboard.ui.palette import BLUE, key
from model.bks import BKSRegressor, Explanation

ABOUT = {
    "local": "Bayesian Kernel Shaping (BKS) with Warpglass's changes: a separate local model at every point.",
    "gp": "The library's default: the EM's bandwidths become the length scales of one Gaussian process.",
    "published": "The paper's EM, with only its typos fixed. It fits curved data poorly.",
}
READING = (
    "<p>BKS fits a separate line at every x. Each point gets a weight: the probability that it belongs to that "
    "line. The kernel is that probability before looking at y, and it widens until points start to disagree.</p>"
    "<p>Press play to watch the EM settle at the query. Then raise a0 until the prior wins.</p>"
)
OVERRULED = 1.5  # the ratio of widths from which the data are said to overrule the prior
REST = 0.3  # the player gets its frames after so many seconds without a change


class Captions(NamedTuple):
    """The texts outside the stage, which whichever stage is on screen keeps up to date."""

    notice: layout.Notice
    rate: Caption  # the b0 that the sliders imply
    errors: Caption  # ours and the rivals'
    about: Caption  # the method and the data
    outliers: Caption  # what was done with them


class KernelStage:
    """Repaints the plots after each edit. A subclass arranges them in `layout`, for its number of inputs."""

    layout: pn.Column
    n_inputs: int
    hint: str

    def __init__(self, lab: KernelState, bind: Bindings, captions: Captions, painter: Painter) -> None:
        self._lab = lab
        self._captions = captions
        self._painter = painter
        self._verdict = Caption(14)
        self._refresher = Refresher(self._refresh)
        self._has_frames = False
        self._screen = Screen(painter.figures, self._refresher.start)
        self._player = Player(painter.played, sizing_mode="stretch_width", **PLAYER)
        self._sliders = [self._slider(bind, axis) for axis in range(self.n_inputs)]
        bind.watch(self._changed, *lab.scene)
        captions.notice.say(self.hint)

    def _arrange(self, *main: Viewable) -> None:
        at_query = box(
            heading("<b>At the query</b>"),
            *self._sliders,
            layout.plot_title(BELIEFS_TITLE),
            layout.plot(self._painter.beliefs.figure, height="calc(0.34 * var(--stage))"),
            self._verdict,
            layout.hideable("notes", heading(READING, size=13)),
            flex="100 1 230px",
            gap="4px",
        )
        plots = box(*main, self._player, self._screen, flex="1000 1 400px", gap="3px")
        self.layout = row(plots, at_query, gap="12px 24px", align_items="start")

    def _slider(self, bind: Bindings, axis: int) -> pmui.FloatSlider:
        def to_widget(place: float) -> dict[str, float]:
            if not self._is_shown:
                return {}
            low, high = self._painter.window(self._lab)[axis]
            return {"start": low, "end": high, "step": (high - low) / 400, "value": place}

        label = "Position x" if self.n_inputs == 1 else ("Position x₁", "Position x₂")[axis]
        slider = pmui.FloatSlider(label=label, format=plain_numbers(digits=4), **controls.SLIDER)
        return bind.two_way(slider, ("query", "query_2")[axis], to_widget, also=POINT_INPUTS)

    @property
    def _is_shown(self) -> bool:
        return self._lab.points.x.ndim == self.n_inputs

    def _changed(self) -> None:
        if self._has_frames:  # the player's frames are out of date, and would paint over the new picture
            self._has_frames = False
            self._player.load(Status(0), {}, [])
        self._refresher.request()

    async def _refresh(self) -> None:
        if not self._is_shown:
            return
        lab = self._lab
        captions = self._captions
        sitting = self._painter.sitting(lab)
        captions.about.html = f"{ABOUT[lab.method]} {sitting.points.credit}"
        captions.errors.html = "Measuring errors…" if sitting.rivals else ""

        def is_outdated() -> bool:
            return self._refresher.stale and (lab.points, lab.priors) != (sitting.points, sitting.priors)

        try:
            say_slow = partial(captions.notice.say, layout.WAITING)
            picture, local = await computed(partial(self._painter.whole, sitting), say_slow, is_outdated)
        except ValueError as error:
            self._screen.project(self._painter.points_only(sitting) | self._painter.beliefs.blank())
            captions.notice.say(warning=str(error))
            for caption in (captions.rate, captions.errors, captions.outliers, self._verdict):
                caption.html = ""
            return
        self._screen.project(picture)
        self._describe(sitting, local)
        if await self._refresher.stays_fresh(REST):  # what follows would slow a slider down
            captions.errors.html = await computed(partial(_errors, sitting), is_outdated=is_outdated)
            await self._load_player(sitting, local)

    def _describe(self, sitting: Sitting, local: Explanation) -> None:
        regressor = sitting.regressor
        expected = regressor.prior_width_[0]
        along = " along x₁" if self.n_inputs == 2 else ""
        self._captions.notice.say(self.hint)
        self._captions.rate.html = f"So <b>b0 = {regressor.b0_[0]:.3g}</b>: a width near {expected:.3g}{along}"
        self._captions.outliers.html = _decision(regressor)
        self._verdict.html = _verdict(expected, local.width[0], along, local.weights.sum())

    async def _load_player(self, sitting: Sitting, local: Explanation) -> None:
        frames = await computed(partial(self._painter.frames, sitting, local))
        if not self._refresher.stale:
            self._has_frames = True
            self._player.load(Status(len(frames) - 1, wait=True), {}, frames)


def _errors(sitting: Sitting) -> str:
    if not sitting.rivals:
        return ""
    ours = rivals.error(sitting.points, sitting.priors)
    if np.isnan(ours):
        return f"Errors need at least {rivals.FEWEST_POINTS} points."
    against = "from the truth" if sitting.points.truth else "when held out"
    lines = [f"RMS error {against}: {key('BKS', BLUE)} {ours:.3g}"]
    for name in sitting.rivals:
        theirs = rivals.error(sitting.points, name)
        lines.append(f"{key(name, RIVAL_PENS[name].colour)} {theirs:.3g} ({theirs / (ours or np.nan):.2f}× BKS's)")
    return "<br>".join(lines)


def _decision(regressor: BKSRegressor) -> str:
    count = int(regressor.set_aside_.sum())
    aside = f"<b>{counted(count, 'point')}</b> of {len(regressor.set_aside_):,} set aside."
    return f"The tail is kept as data, and the band follows it. {aside}" if regressor.outliers_ == "keep" else aside


def _verdict(expected: float, learned: float, along: str, support: float) -> str:
    ratio = max(learned / expected, expected / learned)
    if ratio < OVERRULED:
        outcome = "<b>The prior holds.</b>"
    else:
        outcome = f"<b>The data overrule the prior</b>: {ratio:.1f}× {'wider' if learned > expected else 'narrower'}."
    return (
        f"{outcome}<br>The prior expects a width of {expected:.3g}{along}, and the posterior settles on {learned:.3g}. "
        f"The local model rests on {support:.0f} points' worth of weight."
    )

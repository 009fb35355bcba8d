"""The Kernel lab's plots, kept up with its state, and the player that steps through the EM at the query."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import panel as pn
import panel_material_ui as pmui
from bokeh.models import Plot
from panel.viewable import Viewable

from dashboard.bks.kernel import rivals
from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.plots.beliefs import BeliefsPlot
from dashboard.bks.kernel.plots.curve import RIVAL_PENS
from dashboard.bks.kernel.rivals import regressor_for
from dashboard.bks.kernel.state import POINT_INPUTS, KernelState
from dashboard.bks.priors import Priors
from dashboard.runtime.refresher import Refresher, await_or_say
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.player import Player, Status
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import Extent, Picture, plain_numbers, readings
from dashboard.ui.layout import box, heading, key, row
from dashboard.ui.palette import BLUE, GREEN, PINK
from model.arrays import Floats
from model.bks import Explanation, LocalModel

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
REST, MOST_PLAYED_POINTS = 0.3, 2000  # the player gets its frames after so many seconds without a change


class Captions(NamedTuple):
    notice: layout.Notice
    rate: Caption
    errors: Caption
    about: Caption


class View(NamedTuple):
    """What to draw, fixed at one moment."""

    points: Dataset
    priors: Priors
    query: Floats
    rivals: tuple[str, ...]
    extents: tuple[Extent, Extent]  # across and up


class KernelStage:
    """A subclass draws the fit, for its number of inputs."""

    layout: pn.Column
    n_inputs: int
    hint: str

    def __init__(
        self, lab: KernelState, bind: Bindings, captions: Captions, figures: Sequence[Plot], played: Sequence[Plot]
    ) -> None:
        self._lab, self._captions, self._beliefs, self._verdict = lab, captions, BeliefsPlot(), Caption(14)
        self._refresher, self._has_frames = Refresher(self._refresh), False
        self._screen = Screen([*figures, self._beliefs.figure], self._refresher.start)
        look = {"label": "EM iteration", "pace": 5, "sizing_mode": "stretch_width"}
        self._player = Player([*played, self._beliefs.figure], **look)
        self._sliders = [self._slider(bind, axis) for axis in range(self.n_inputs)]
        bind.watch(self._changed, *lab.scene)
        captions.notice.say(self.hint)

    def _extents(self) -> tuple[Extent, Extent]:
        raise NotImplementedError

    def _data(self, view: View) -> Picture:
        """The points, with no fit."""
        raise NotImplementedError

    def _overall(self, view: View, widths: Extent) -> Picture:
        raise NotImplementedError

    def _step(self, view: View, local: LocalModel, rows: slice) -> Picture:
        raise NotImplementedError

    def _arrange(self, *main: Viewable) -> None:
        at_query = box(
            heading("<b>At the query</b>"),
            *self._sliders,
            heading(f"Width: {key('prior', PINK)}, {key('posterior', BLUE)} and {key('this step', GREEN)}"),
            layout.plot(self._beliefs.figure, height="calc(0.42 * var(--stage))"),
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
            low, high = self._extents()[axis]
            return {"start": low, "end": high, "step": (high - low) / 400, "value": place}

        label = "Position x" if self.n_inputs == 1 else ("Position x₁", "Position x₂")[axis]
        slider = pmui.FloatSlider(label=label, format=plain_numbers(digits=4), **controls.SLIDER)
        return bind.two_way(slider, ("query", "query_2")[axis], to_widget, also=POINT_INPUTS)

    @property
    def _is_shown(self) -> bool:
        return self._lab.points.x.ndim == self.n_inputs

    def _changed(self) -> None:
        if self._has_frames:  # they are out of date, and would paint over the new picture
            self._has_frames = False
            self._player.load(Status(0), {}, [])
        self._refresher.request()

    async def _refresh(self) -> None:
        if not self._is_shown:
            return
        lab, captions = self._lab, self._captions
        view = View(lab.points, lab.priors, lab.query_point, tuple(lab.rivals), self._extents())
        captions.about.html = f"{ABOUT[lab.method]} {view.points.credit}"
        captions.errors.html = "Measuring errors…" if view.rivals else ""
        try:
            picture, local = await await_or_say(
                partial(self._compute, view), lambda: captions.notice.say(layout.WAITING)
            )
        except ValueError as error:
            self._screen.project(self._data(view) | self._beliefs.blank())
            captions.notice.say(warning=str(error))
            captions.rate.html = captions.errors.html = self._verdict.html = ""
            return
        self._screen.project(picture)
        self._describe(view, local)
        if await self._refresher.stays_fresh(REST):  # what follows would slow a slider down
            captions.errors.html = await asyncio.to_thread(_errors, view)
            await self._load_player(view, local)

    def _compute(self, view: View) -> tuple[Picture, Explanation]:
        regressor = regressor_for(view.points, view.priors)
        local, expected = regressor.explain(view.query), float(regressor.prior_width_[0])
        pilot = expected / view.priors.width
        widths = (
            min(0.3 * pilot, 0.8 * expected, 0.8 * local.width[0]),
            1.5 * max(regressor.max_width_[0], expected, self._lab.param.width.softbounds[1] * pilot, local.width[0]),
        )
        picture = self._data(view) | self._overall(view, widths) | self._beliefs.picture(local, widths)
        return picture | self._frame(view, slice(None), local), local

    def _frame(self, view: View, rows: slice, local: LocalModel) -> Picture:
        numbers = readings(
            a0=f"{float(f'{view.priors.a0:.2g}'):g}", power=str(2 * local.r), width=f"{local.width[0]:.3g}",
            prior_width=f"{regressor_for(view.points, view.priors).prior_width_[0]:.3g}",
            support=f"{local.weights.sum():.0f}", level=f"{local.level:.2f}", slope=f"{local.slope[0]:.2f}",
            last_weight=f"{local.weights[-1]:.3f}",
        )  # fmt: skip
        return self._step(view, local, rows) | self._beliefs.step(local) | numbers

    def _describe(self, view: View, local: Explanation) -> None:
        regressor = regressor_for(view.points, view.priors)
        expected, along = regressor.prior_width_[0], " along x₁" * (self.n_inputs == 2)
        self._captions.notice.say(self.hint)
        self._captions.rate.html = f"So <b>b0 = {regressor.b0_[0]:.3g}</b>: a width near {expected:.3g}{along}"
        self._verdict.html = _verdict(expected, local.width[0], along, local.weights.sum())

    async def _load_player(self, view: View, local: Explanation) -> None:
        frame = partial(self._frame, view, slice(None, None, -(-len(view.points.y) // MOST_PLAYED_POINTS)))
        frames = await asyncio.to_thread(lambda: list(map(frame, local.steps)))
        if not self._refresher.stale:
            self._has_frames = True
            self._player.load(Status(len(frames) - 1, wait=True), {}, frames)


def extent(original: Floats, edited: Floats, room: float) -> Extent:
    """An axis that holds still under edits."""
    margin = room * np.ptp(original) or 1.0
    low, high = original.min() - margin, original.max() + margin
    return float(edited.min(initial=low)), float(edited.max(initial=high))


def _errors(view: View) -> str:
    if not view.rivals:
        return ""
    ours = rivals.error(view.points, view.priors)
    if np.isnan(ours):
        return f"Errors need at least {rivals.FEWEST_POINTS} points."
    lines = [
        "RMS error " + ("from the truth" if view.points.truth else "on held-out points"),
        f"{key('BKS', BLUE)} {ours:.3g}",
    ]
    for name in view.rivals:
        theirs = rivals.error(view.points, name)
        lines.append(f"{key(name, RIVAL_PENS[name][0])} {theirs:.3g} ({theirs / (ours or np.nan):.2f}× BKS's)")
    return "<br>".join(lines)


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

"""The Arm lab's controls, and its two arms in motion."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import panel as pn
from bokeh.events import Pan, Tap

from dashboard.bks.arm.plots import TITLES, ArmPlots, jacobian_readings
from dashboard.bks.arm.state import EIGHT, XS, YS, ArmState, Skill, Training, figure_of_eight, learned
from dashboard.runtime.jobs import computed
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.player import Player, Status
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import Picture, readings
from dashboard.ui.layout import box, heading, row, titled
from dashboard.ui.palette import GREEN, key
from model.arrays import Floats
from model.bks import arm

HINT = "Give the arm fewer movements to learn from, and watch. Drag on a plot to lead it yourself."
READING = (
    "The arm made random movements, and a noisy sensor saw where its hand can go (grey dots). BKS's local slopes there "
    f"are its Jacobian: the {key('green lines', GREEN)} show which way it believes each joint moves the hand. Both "
    "arms plan each step with their Jacobian, and take back a tenth of the error that they see."
)
TICK = 1 / 30  # seconds
TRAIL = 60  # steps
LONGEST_CHASE = 80  # steps
STILL = 1e-3  # radians a step
EAGERNESS = 0.25  # the share of the way to a dragged target that a step tries to cover


class ArmView:
    """Builds `layout`, and moves the arms. Each list holds the learned controller, and then the analytic one."""

    def __init__(self, lab: ArmState) -> None:
        self._lab = lab
        self._plots = ArmPlots()
        self._trails: list[deque[Floats]] = [deque([arm.REST], TRAIL) for _ in self._plots.arms]
        self._captions = [Caption(), Caption()]
        self._notice = layout.Notice()
        self._refresher = Refresher(self._refresh)
        figures = self._plots.figures
        self._screen = Screen(figures, self._refresher.start)
        self._player = Player(figures, sizing_mode="stretch_width", **self._plots.PLAYER)
        bind = Bindings(lab)
        self.layout = self._arrange(bind)
        for figure in figures:
            for event in (Pan, Tap):
                figure.on_event(event, self._move_target)
        bind.watch(self._refresher.request, *lab.settings)
        self._notice.say(HINT)

    def _arrange(self, bind: Bindings) -> pn.Column:
        shape = {"aspect_ratio": str(self._plots.aspect)}
        arms = (
            titled(heading(title), box(layout.plot(plot.figure, **shape), caption, width="100%"), flex="1 1 240px")
            for title, plot, caption in zip(TITLES, self._plots.arms, self._captions, strict=True)
        )
        sliders = [controls.log_slider(bind, name) for name in ("movements", "sensor_noise", "a0", "width", "noise")]
        side = box(
            layout.group("settings", heading("<b>What it learns from</b>"), *sliders[:2]),
            heading("<b>How it learns</b>"),
            layout.hideable("method", controls.select(bind, "method", 160)),
            layout.group("priors", *sliders[2:]),
            heading("<b>What it follows</b>"),
            controls.radio_buttons(bind, "task"),
            *(controls.slider(bind, name) for name in ("target_x", "target_y")),
            flex="1 1 210px",
            gap="5px",
        )
        stage = row(*arms, gap="8px 16px", align_items="start")
        main = box(
            stage,
            layout.on_phone(self._player, order="-1"),  # clear of the sheet
            layout.hideable("notes", heading(READING, size=14)),
            self._screen,
            flex="1000 1 520px",
            gap="8px",
        )
        header = row(box(self._notice, flex="1 1 300px"), layout.hideable("tools", controls.undo_buttons(bind)))
        return layout.lab_frame(bind, header, row(layout.sheet(side), main, gap="12px 24px", align_items="start"))

    def _move_target(self, event: Any) -> None:
        target = {"target_x": float(np.clip(event.x, *XS)), "target_y": float(np.clip(event.y, *YS))}
        self._lab.edit(target, gesture="target")

    async def _refresh(self) -> None:
        training = self._lab.training
        is_eight = self._lab.task == EIGHT
        skill = await self._computed(partial(learned, training), training)
        backdrop = self._plots.backdrop(training, with_route=is_eight)
        if is_eight:
            await self._play_eight(training, backdrop)
        else:
            await self._chase(training, skill, backdrop)

    async def _computed[T](self, work: Callable[[], T], training: Training) -> T:
        return await computed(work, partial(self._notice.say, layout.WAITING), lambda: self._lab.training != training)

    async def _play_eight(self, training: Training, backdrop: Picture) -> None:
        motions = await self._computed(lambda: [figure_of_eight(training), figure_of_eight(None)], training)
        frames = await self._computed(partial(self._plots.eight, training), training)
        for caption, motion in zip(self._captions, motions, strict=True):
            caption.html = _tracking(motion)
        learned_motion, _ = motions
        error = f"{100 * learned_motion.error / arm.FIGURE_WIDTH:.2f}"
        backdrop |= readings(error=error, movements=str(training.movements))
        self._notice.say(HINT)
        self._player.load(Status(len(frames) - 1, loop=True), backdrop, frames)

    async def _chase(self, training: Training, skill: Skill, backdrop: Picture) -> None:
        """Step towards the target, wherever it is by then, until both arms rest."""
        lab = self._lab
        jacobians = [skill.jacobian, arm.true_jacobian]
        self._player.load(Status(0), backdrop | readings(error="–", movements=str(training.movements)), [])
        self._notice.say(HINT)
        target = np.zeros(2)
        patience = LONGEST_CHASE
        while patience and lab.task != EIGHT and lab.training == training:
            previous = target
            target = np.array([lab.target_x, lab.target_y])
            picture: Picture = {}
            moved = 0.0
            for plot, caption, trail, jacobian in zip(
                self._plots.arms, self._captions, self._trails, jacobians, strict=True
            ):
                believed = jacobian(trail[-1])
                trail.append(arm.step(trail[-1], believed, EAGERNESS * (target - arm.hand(trail[-1]))))
                moved = max(moved, abs(trail[-1] - trail[-2]).max())
                picture |= plot.frame(np.array(trail), believed, target)
                caption.html = _reaching(trail[-1], target)
            learned_trail, _ = self._trails
            self._screen.project(picture | jacobian_readings(skill.jacobian(learned_trail[-1])))
            if (target != previous).any():
                patience = LONGEST_CHASE
            elif moved > STILL:
                patience -= 1
            else:
                patience = 0
            await asyncio.sleep(TICK)


def _tracking(motion: arm.Motion) -> str:
    """The caption of an arm that follows the figure of eight."""
    truths = np.array([arm.true_jacobian(angles) for angles in motion.angles])
    wrong = np.linalg.norm(motion.jacobians - truths) / np.linalg.norm(truths)
    return (
        f"Tracking error <b>{motion.error / arm.FIGURE_WIDTH:.2%}</b> of the figure's width. "
        f"The Jacobian is {wrong:.1%} off."
    )


def _reaching(angles: Floats, target: Floats) -> str:
    """The caption of an arm that chases a target."""
    gap = np.linalg.norm(target - arm.hand(angles))
    limit = " A joint is at its limit." if arm.at_limit(angles).any() else ""
    return f"The hand is <b>{gap:.2f}</b> from the target.{limit}"

"""The Reward lab: draw paths, and watch DGP-IRL recover the reward and warp its latent layer."""

import asyncio
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from dashboard.components.board import Board
from dashboard.components.player import Player, Status
from dashboard.components.screen import Screen
from dashboard.labs import layout
from dashboard.labs.background import Refresher
from dashboard.labs.layout import SLIDER, box, heading, row
from dashboard.labs.reward_state import RewardState
from dashboard.labs.run import Run
from dashboard.plots.reward import Overlays, Reel, RewardPlots
from model import irl
from model.irl.worlds.grid import Cell

HINTS = {
    "path": "Drag on the board to draw a path, and watch the reward that explains it appear.",
    "wall": "Drag to paint walls. Nothing can pass through them.",
    "erase": "Drag to erase what is on top: a wall, or else every path there, or else terrain.",
    "terrain": "Drag to paint {}. If the paths avoid it, or seek it, the reward learns that for every patch.",
    "rollout": "Click a cell to see where the learned policy goes from there. Dragging still draws a path.",
}
ABOUT = (
    "Deep-GP inverse RL (Warpglass's variant) climbs a bound: how well the reward explains the paths, less the "
    "cost of a large reward and of warping."
)
FIRST_BATCH, SLOWEST_BATCH = 0.2, 1.6  # seconds. Most fits end within the first; longer ones show as they go.
OPENING_FRAMES, HEAD_START = 6, 0.03  # seconds, for the browser to paint the first of them


class RewardLab(RewardState, layout.Lab):
    """Display it, draw on it, and read `paths`, `grid`, `demos`, `fit` and `reward`."""

    def __panel__(self) -> pn.Column:
        return RewardView(self).layout


class RewardView:
    """One display of a lab."""

    def __init__(self, lab: RewardState) -> None:
        self._lab, self._plots = lab, RewardPlots()
        self._opening_run = lab.run.number if lab.drawing is lab.param.drawing.default else None
        self._playing: Run | None = None  # in the player
        self._on_board: Run | None = None
        self._streamer = Refresher(self._stream)
        self._screen = Screen(self._plots.still_figures, self._streamer.start)
        self._player = Player(self._plots.figures, sizing_mode="stretch_width")
        self._board = Board(self._plots, self._on_stroke, tool=lab.param.tool)
        self._notice, self._title = layout.Notice(), heading()
        self._undo, self._redo = layout.button("Undo", lab.undo), layout.button("Redo", lab.redo)
        self.layout = self._arrange()
        lab.param.watch(self._streamer.request, ["run", "overlays", "rollout_start"])
        lab.param.watch(self._show_words, ["run", "complaint", "tool", "overlays"])
        self._show_scene()
        self._show_words()

    def _arrange(self) -> pn.Column:
        lab, plots = self._lab, self._plots
        tools = _buttons(pmui.RadioButtonGroup, lab.param.tool)
        toolbar = row(tools, self._undo, self._redo, layout.button("Clear", lab.clear), gap="4px 8px")
        shape = {"width": "min(100%, var(--stage) * var(--aspect, 1))", "aspect_ratio": "var(--aspect, 1)"}
        board = layout.plot(plots.board.figure, self._board, **shape)
        warp = layout.plot(plots.warp.figure, width="min(100%, var(--stage))", aspect_ratio="1")
        stage = row(
            _titled(self._title, plots.board.colours.bar, board),
            _titled(heading("<b>Latent layer D</b>: the grid, warped"), plots.warp.colours.bar, warp),
            gap="8px 20px",
            align_items="start",
        )
        side = box(
            heading("<b>The bound</b>: change since step 0"),
            layout.plot(plots.terms.figure, height="clamp(270px, 100vh - 500px, 400px)"),
            heading(ABOUT, size=12),
            heading("<b>Show on the board</b>"),
            _buttons(pmui.CheckButtonGroup, lab.param.overlays),
            heading("<b>World</b>"),
            row(self._side_input("rows"), self._side_input("columns"), gap="12px"),
            *(pmui.FloatSlider.from_param(lab.param[name], **SLIDER) for name in ("slip", "discount")),
            flex="1 1 270px",
            gap="6px",
        )
        main = box(toolbar, stage, self._player, flex="1000 1 640px", gap="6px")
        return layout.lab_frame(
            self._notice,
            row(main, side, gap="12px 24px", align_items="start"),
            self._screen,
            stage="max(280px, 100vh - 244px)",
        )

    def _side_input(self, name: str) -> pmui.IntInput:
        lab, (fewest, most) = self._lab, self._lab.param[name].bounds
        look = {"width": 120, "size": "small", "margin": (8, 0)}
        field = pmui.IntInput(label=name.capitalize(), value=getattr(lab, name), **look)

        def submit(typed: Any) -> None:
            if typed.new is not None and fewest <= typed.new <= most:
                setattr(lab, name, typed.new)
            else:
                field.value = getattr(lab, name)
                lab.complaint = f"A board has {fewest} to {most} {name}, so it keeps the {field.value} that it had."

        field.param.watch(submit, "value")
        lab.param.watch(lambda changed: field.param.update(value=changed.new), name)
        return field

    def _on_stroke(self, tool: str, cells: list[Cell], blocked: bool) -> None:
        if tool in ("undo", "redo"):
            getattr(self._lab, tool)()
        else:
            self._lab.stroke(tool, cells, blocked)
        if self._lab.run is self._on_board:  # the stroke changed nothing
            self._board.wipe_ink()

    def _show_scene(self) -> None:
        if self._on_board is self._lab.run:
            return
        run = self._on_board = self._lab.run
        self._screen.project(self._plots.board.scene(run.grid, run.paths, run.left_out))
        rows, columns = run.grid.shape
        self._board.param.update(rows=rows, columns=columns, walls=np.flatnonzero(run.grid.walls).tolist())
        self._board.wipe_ink()
        self._undo.disabled, self._redo.disabled = not self._lab.can_undo, not self._lab.can_redo

    def _show_words(self, *_events: object) -> None:
        lab = self._lab
        topic = "rollout" if lab.tool == "path" and "rollout" in lab.overlays else lab.tool
        self._notice.say(lab.problem or HINTS.get(topic, HINTS["terrain"].format(topic)), bool(lab.problem))
        self._title.object = "<b>Value</b> of each cell" if "value" in lab.overlays else "<b>Reward</b> of each cell"

    async def _stream(self) -> None:
        """Hand the present run's steps to the player, until it ends or something changes."""
        run, patience = self._lab.run, FIRST_BATCH
        finished = asyncio.wrap_future(run.future)
        while not self._streamer.stale:
            await asyncio.wait([finished], timeout=patience)
            patience = min(2 * patience, SLOWEST_BATCH)
            done, steps = finished.done(), list(run.steps)
            if run is self._lab.run and (done or len(steps) > 1):
                await self._load(run, steps, done)
                self._show_words()
            elif patience == SLOWEST_BATCH:
                self._notice.say(layout.WAITING)
            self._show_scene()
            if done:
                return

    async def _load(self, run: Run, steps: list[irl.Step], done: bool) -> None:
        lab, plots = self._lab, self._plots
        overlays = Overlays("policy" in lab.overlays, "value" in lab.overlays, lab.rollout_cell)
        status = Status(run.number, repr(overlays), max(len(steps) - 1, 0), done, run.number == self._opening_run)
        is_new, self._playing = run is not self._playing, run
        if not steps:
            self._show_scene()
            self._player.load(status, plots.blank(), {}, [])
            return
        reel = Reel(plots, run.grid, run.paths, steps, overlays, done)
        if is_new:  # start playing sooner, while the rest is prepared
            self._player.load(status, plots.blank(), reel.scales, reel.frames(OPENING_FRAMES))
            await asyncio.sleep(HEAD_START)
            self._show_scene()
        frames = await asyncio.to_thread(reel.frames, len(steps))
        if run is lab.run:
            self._player.load(status, plots.blank(), reel.scales, frames)


def _titled(title: pn.pane.HTML, colour_bar: Any, content: Any) -> pn.Column:
    bar = layout.plot(colour_bar, height="36px", flex="0 1 220px")
    header = row(title, bar, justify_content="space-between", flex_flow="row nowrap", max_width="var(--stage)")
    return box(header, content, flex="1 1 300px")


def _buttons(group: Any, parameter: Any) -> Any:
    options = {name.capitalize(): name for name in parameter.objects}
    return layout.prompt(group.from_param(parameter, options=options, label="", size="small", margin=0))

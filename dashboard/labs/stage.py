"""One world's part of the Reward lab: a board to draw on, and a player that is kept fed with the fit."""

import asyncio
from collections.abc import Sequence
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from dashboard.components.board import Board
from dashboard.components.player import Player, Status
from dashboard.components.screen import Screen
from dashboard.labs import layout
from dashboard.labs.background import Refresher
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
FIRST_BATCH, SLOWEST_BATCH = 0.2, 1.6  # seconds. Most fits end within the first; longer ones show as they go.
OPENING_FRAMES, HEAD_START = 6, 0.03  # seconds, for the browser to paint the first of them


class Stage:
    """A subclass arranges its `layout`, and says what belongs to its kind of world in `_describe`."""

    layout: pn.Column
    hints = HINTS

    def __init__(self, lab: RewardState, notice: layout.Notice, plots: RewardPlots) -> None:
        self._lab, self._notice, self._plots, self._world = lab, notice, plots, lab.world
        self._opening_run = lab.run.number if lab.drawing is lab.param.drawing.default else None
        self._playing: Run | None = None  # in the player
        self._on_board: Run | None = None
        self._streamer = Refresher(self._stream)
        self._screen = Screen(plots.still_figures, self._streamer.start)
        self._player = Player(plots.figures, sizing_mode="stretch_width")
        self._board = Board(plots, self._on_stroke, tool=lab.param.tool)
        self._undo, self._redo = layout.button("Undo", lab.undo), layout.button("Redo", lab.redo)
        look = {"options": _capitalised(lab.param.overlays.objects), **layout.BUTTONS}
        self._overlays = layout.prompt(pmui.CheckButtonGroup.from_param(lab.param.overlays, **look))

    def _open(self, arranged: pn.Column) -> None:
        self.layout = arranged
        self._lab.param.watch(self._streamer.request, ["run", "overlays", "rollout_start"])
        self._lab.param.watch(self._show_words, ["run", "complaint", "tool", "overlays"])
        self._show_scene()
        self._show_words()

    def _describe(self, run: Run) -> None:
        raise NotImplementedError

    def _tools(self, names: Sequence[str]) -> list[Any]:
        lab, options = self._lab, _capitalised(names)
        tools = layout.prompt(pmui.RadioButtonGroup(options=options, value=names[0], **layout.BUTTONS))

        def follow(*_events: object) -> None:
            if lab.tool in names:
                tools.value = lab.tool

        follow()
        tools.param.watch(lambda chosen: lab.param.update(tool=chosen.new), "value")
        lab.param.watch(follow, "tool")
        return [tools, self._undo, self._redo, layout.button("Clear", lab.clear)]

    def _on_stroke(self, tool: str, cells: list[Cell], blocked: bool) -> None:
        if tool in ("undo", "redo"):
            getattr(self._lab, tool)()
        elif self._is_shown:
            self._lab.stroke(tool, cells, blocked)
        if self._lab.run is self._on_board:  # the stroke changed nothing
            self._board.wipe_ink()

    @property
    def _is_shown(self) -> bool:
        return self._lab.world == self._world

    def _show_scene(self) -> None:
        if self._on_board is self._lab.run or not self._is_shown:
            return
        self._on_board, grid = self._lab.run, self._lab.grid
        self._screen.project(self._plots.scene(self._lab.run.scene))
        self._board.param.update(rows=grid.shape[0], columns=grid.shape[1], walls=np.flatnonzero(grid.walls).tolist())
        self._board.wipe_ink()
        self._undo.disabled, self._redo.disabled = not self._lab.can_undo, not self._lab.can_redo

    def _show_words(self, *_events: object) -> None:
        lab = self._lab
        if self._is_shown:
            topic = "rollout" if lab.tool == "path" and "rollout" in lab.overlays else lab.tool
            self._notice.say(lab.problem or self.hints.get(topic, HINTS["terrain"].format(topic)), bool(lab.problem))
            self._describe(lab.run)

    async def _stream(self) -> None:
        """Hand the present run's steps to the player, until it ends or something changes."""
        run, patience = self._lab.run, FIRST_BATCH
        finished = asyncio.wrap_future(run.future)
        while self._is_shown and not self._streamer.stale:
            await asyncio.wait([finished], timeout=patience)
            done, steps = finished.done(), run.steps
            patience = FIRST_BATCH if run.race else min(2 * patience, SLOWEST_BATCH)
            if run is self._lab.run and (done or run.race or len(steps) > 1):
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
        if not steps:
            self._show_scene()
            self._player.load(status, plots.blank(), {}, [])
            return
        reel = Reel(run.scene, steps, overlays, done)
        is_new, self._playing, scales = run is not self._playing, run, plots.scales(reel)
        if is_new:  # start playing sooner, while the rest is prepared
            self._player.load(status, plots.blank(), scales, plots.frames(reel, OPENING_FRAMES))
            await asyncio.sleep(HEAD_START)
            self._show_scene()
        frames = await asyncio.to_thread(plots.frames, reel)
        if run is lab.run:
            self._player.load(status, plots.blank(), scales, frames)


def _capitalised(names: Sequence[str]) -> dict[str, str]:
    return {name.capitalize(): name for name in names}

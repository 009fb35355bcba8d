"""The Planning lab's two boards, and the player that steps through the iterations."""

import asyncio

import panel as pn

from dashboard.irl.planning.plots import PLAYER, TITLES, PlanningPlots
from dashboard.irl.planning.state import COAT, SIDE, PlanningState
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.board import Board
from dashboard.ui.components.player import Player, Status
from dashboard.ui.components.screen import Screen
from dashboard.ui.layout import box, heading, row, titled
from model.irl.worlds.grid import Cell

HINT = f"Click or drag on the first board. Each stroke of Reward adds {COAT:g}, and of Penalty takes {COAT:g} away."


class PlanningView:
    """Builds `layout`, passes strokes to the lab, and plans again after each edit."""

    def __init__(self, lab: PlanningState) -> None:
        self._lab = lab
        self._plots = PlanningPlots()
        self._notice = layout.Notice()
        plots = self._plots
        refresher = Refresher(self._refresh)
        self._player = Player(plots.figures, sizing_mode="stretch_width", **PLAYER)
        self._board = Board(plots.painted.pixels, plots.states, plots.marker, self._on_stroke, rows=SIDE, columns=SIDE)
        bind = Bindings(lab)
        parts = self._notice, *self._arrange(bind), self._player, Screen([], refresher.start)
        self.layout = layout.lab_frame(bind, *parts)
        bind.watch(refresher.request, *lab.scene)
        bind.follow(lambda: self._board.param.update(tool=lab.tool), "tool")
        self._notice.say(HINT)

    def _arrange(self, bind: Bindings) -> list[pn.Column]:
        lab = self._lab
        painted = self._plots.painted
        planned = self._plots.planned
        tools = controls.radio_buttons(bind, "tool")
        buttons = controls.undo_buttons(bind), controls.button("Clear", lab.clear)
        sliders = (controls.slider(bind, name) for name in ("discount", "slip"))
        toolbar = row(
            layout.hideable("tools", row(tools, *buttons, gap="4px 8px", width="auto")),
            *(layout.hideable("settings", box(slider, flex="1 1 150px", max_width="260px")) for slider in sliders),
            gap="4px 24px",
        )
        square = {"width": "min(100%, var(--stage))", "aspect_ratio": "1"}
        left = layout.plot(painted.figure, self._board, **square)
        right = layout.plot(planned.figure, **square)
        pair = row(
            titled(heading(TITLES[0]), left, painted.colours.bar, flex="1 1 300px"),
            titled(heading(TITLES[1]), right, planned.colours.bar, flex="1 1 300px"),
            gap="8px 20px",
            __stage="max(280px, 100vh - 260px)",
        )
        return [toolbar, pair]

    def _on_stroke(self, tool: str, cells: list[Cell], _blocked: bool) -> None:
        try:
            self._notice.say(HINT)
            self._lab.stroke(tool, cells)
        except ValueError as error:
            self._notice.say(warning=str(error))
        self._board.wipe_ink()

    async def _refresh(self) -> None:
        lab = self._lab
        still, frames = await asyncio.to_thread(self._plots.run, lab.grid, lab.reward, lab.sweeps)
        self._player.load(Status(len(frames) - 1), still, frames)

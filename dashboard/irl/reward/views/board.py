"""A stage with a board to draw on."""

from collections.abc import Sequence

import numpy as np
import panel as pn

from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import RewardPlots
from dashboard.irl.reward.state import RewardState
from dashboard.irl.reward.views.ahead import AheadView
from dashboard.irl.reward.views.lens import LensView
from dashboard.irl.reward.views.stage import Stage
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.board import Board
from model.irl.worlds.grid import Cell

HINTS = {
    "path": "Drag on the board to draw a path, and watch the reward that explains it appear.",
    "trips": "Each path has its own goal, so the reward is what a cell costs to cross. As you draw another, pink shows "
    "where it is probably going.",
    "wall": "Drag to paint walls. Nothing can pass through them.",
    "erase": "Drag to erase what is on top: a wall, or else every path there, or else terrain.",
    "terrain": "Drag to paint {}. If the paths avoid it, or seek it, the reward learns that for every patch.",
    "rollout": "Click a cell to see where the learned policy goes from there. Dragging still draws a path.",
}


class BoardStage(Stage):
    """What the stages for a drawn map and a simulated world share: the board, its tools and its lenses."""

    hints = HINTS

    def __init__(self, lab: RewardState, bind: Bindings, notice: layout.Notice, plots: RewardPlots) -> None:
        super().__init__(lab, bind, notice, plots)
        self._board = Board(plots.board.pixels, plots.states, plots.marker, self._on_stroke)
        self._board.link_hovering(plots.latent.figure)
        self._ahead = AheadView(lab, self._board)
        self._lens = LensView(lab, bind, plots, self._player, self._show_words)
        self._overlays = controls.check_buttons(bind, "overlays")
        bind.follow(lambda: self._board.param.update(tool=lab.tool), "tool")

    def _loaded(self) -> None:
        self._lens.follow()

    @property
    def _quantity(self) -> str:
        """What the board's colours show."""
        return "Value" if self._lab.shown_overlays.heat == "value" else LENSES[self._lab.lens].title

    def _show_words(self) -> None:
        super()._show_words()
        self._board.quantity = "" if LENSES[self._lab.lens].heat == "reward" else self._quantity.lower()

    def _say(self, problem: str) -> None:
        """A lens's words are its result, so a warning stands above them, where it would replace a hint."""
        if self._lens.words and (problem or self._lab.tool == "path"):
            self._notice.say(self._lens.words, warning=problem)
        else:
            super()._say(problem)

    def _tools(self, names: Sequence[str]) -> pn.Column:
        tools = controls.radio_buttons(self._bind, "tool", names)
        edits = controls.undo_buttons(self._bind), controls.button("Clear", self._lab.clear)
        return layout.hideable("tools", layout.row(tools, *edits, gap="4px 8px", width="auto"))

    def _on_stroke(self, tool: str, cells: list[Cell], blocked: bool) -> None:
        if self._is_shown:
            self._lab.stroke(tool, cells, blocked)
        if self._lab.run is self._on_board:  # the stroke changed nothing
            self._board.wipe_ink()

    def _set_backdrop(self) -> None:
        super()._set_backdrop()
        grid = self._lab.grid
        rows, columns = grid.shape
        self._board.param.update(rows=rows, columns=columns, walls=np.flatnonzero(grid.walls).tolist())
        self._board.forecasts = self._lab.has_trips
        self._board.wipe_ink()

    def _hint(self) -> str:
        lab = self._lab
        if lab.tool != "path":
            topic = lab.tool
        elif "rollout" in lab.overlays:
            topic = "rollout"
        else:
            topic = "trips" if lab.has_trips else "path"
        hint = self.hints.get(topic, HINTS["terrain"].format(topic))
        if lab.has_trips and lab.overlays:
            hint += " Values and arrows lead to the last path’s end."
        return hint

"""A stage with a board to draw on."""

from collections.abc import Sequence

import numpy as np
import panel as pn
import panel_material_ui as pmui

from dashboard.irl.reward.lenses import LENSES, REWARD
from dashboard.irl.reward.plots.board import RewardPlots
from dashboard.irl.reward.state import RewardState
from dashboard.irl.reward.views.lens import LensView
from dashboard.irl.reward.views.stage import Stage
from dashboard.ui import layout
from dashboard.ui.components.board import Board
from model.irl.worlds.grid import Cell

HINTS = {
    "path": "Drag on the board to draw a path, and watch the reward that explains it appear.",
    "wall": "Drag to paint walls. Nothing can pass through them.",
    "erase": "Drag to erase what is on top: a wall, or else every path there, or else terrain.",
    "terrain": "Drag to paint {}. If the paths avoid it, or seek it, the reward learns that for every patch.",
    "rollout": "Click a cell to see where the learned policy goes from there. Dragging still draws a path.",
}


class BoardStage(Stage):
    hints = HINTS

    def __init__(self, lab: RewardState, notice: layout.Notice, plots: RewardPlots) -> None:
        super().__init__(lab, notice, plots)
        self._board = Board(plots.board, plots.states, plots.marker, self._on_stroke, tool=lab.param.tool)
        self._board.link_hovering(plots.latent.figure)
        self._lens = LensView(lab, plots, self._player, self._show_words)
        self._undo, self._redo = layout.button("Undo", lab.undo), layout.button("Redo", lab.redo)
        look = {"options": layout.capitalised(lab.param.overlays.objects), **layout.BUTTONS}
        self._overlays = layout.prompt(pmui.CheckButtonGroup.from_param(lab.param.overlays, **look))

    def _loaded(self) -> None:
        self._lens.follow()

    @property
    def _quantity(self) -> str:
        """What the board's colours show."""
        return "Value" if self._lab.shown_overlays.heat == "value" else LENSES[self._lab.lens].title

    def _show_words(self, *_events: object) -> None:
        super()._show_words()
        self._board.quantity = "" if self._lab.lens == REWARD else self._quantity.lower()

    def _tools(self, names: Sequence[str]) -> pn.Column:
        lab, options = self._lab, layout.capitalised(names)
        tools = layout.prompt(pmui.RadioButtonGroup(options=options, value=names[0], **layout.BUTTONS))

        def follow(*_events: object) -> None:
            if lab.tool in names:
                tools.value = lab.tool

        follow()
        tools.param.watch(lambda chosen: lab.param.update(tool=chosen.new), "value")
        lab.param.watch(follow, "tool")
        buttons = layout.row(
            tools, self._undo, self._redo, layout.button("Clear", lab.clear), gap="4px 8px", width="auto"
        )
        return layout.hideable("tools", buttons)

    def _on_stroke(self, tool: str, cells: list[Cell], blocked: bool) -> None:
        if tool in ("undo", "redo"):
            getattr(self._lab, tool)()
        elif self._is_shown:
            self._lab.stroke(tool, cells, blocked)
        if self._lab.run is self._on_board:  # the stroke changed nothing
            self._board.wipe_ink()

    def _set_scene(self) -> None:
        super()._set_scene()
        grid = self._lab.grid
        self._board.param.update(rows=grid.shape[0], columns=grid.shape[1], walls=np.flatnonzero(grid.walls).tolist())
        self._board.wipe_ink()
        self._undo.disabled, self._redo.disabled = not self._lab.can_undo, not self._lab.can_redo

    def _hint(self) -> str:
        lab = self._lab
        if self._lens.words and lab.tool == "path":
            return self._lens.words
        topic = "rollout" if lab.tool == "path" and "rollout" in lab.overlays else lab.tool
        return self.hints.get(topic, HINTS["terrain"].format(topic))

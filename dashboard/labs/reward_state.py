"""The Reward lab's state: the drawing, its history, the world's settings and the fit to them."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
import param

from dashboard.labs.drawing import TERRAINS, Drawing, Path, example
from dashboard.labs.run import Run
from model import irl
from model.arrays import Floats
from model.irl.worlds.grid import Cell

LARGEST_SIDE, UNDO_DEPTH = 64, 200


class RewardState(param.Parameterized):
    drawing: Drawing = param.ClassSelector(class_=Drawing, default=example(), instantiate=False, allow_None=False)
    rows = param.Integer(16, bounds=(2, LARGEST_SIDE))
    columns = param.Integer(16, bounds=(2, LARGEST_SIDE))
    slip = param.Number(0.0, bounds=(0, 0.6), step=0.05, doc="The chance that another move happens instead.")
    discount = param.Number(0.9, bounds=(0.5, 0.99), step=0.01, doc="How much the next step counts.")

    tool = param.Selector(objects=["path", "wall", *TERRAINS, "erase"])
    overlays = param.ListSelector([], objects=["policy", "value", "rollout"], instantiate=True)
    rollout_start = param.NumericTuple(None, length=2, doc="A cell. By default, where the first path starts.")

    run: Run = param.ClassSelector(class_=Run, doc="The fit to the present drawing and settings.")
    complaint = param.String(doc="Why the last stroke did not do all that was meant.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._past: deque[Drawing] = deque(maxlen=UNDO_DEPTH)
        self._future: list[Drawing] = []
        self._present = self.drawing
        self._refit()

    @property
    def grid(self) -> irl.Grid:
        return self.run.grid

    @property
    def paths(self) -> list[Path]:
        """The drawn paths that are being fitted: those on the board and under no wall."""
        return list(self.run.paths)

    @property
    def demos(self) -> irl.Demos:
        return self.grid.demos(self.paths)

    @property
    def fit(self) -> irl.Fit | None:
        """The fit to what is drawn now, once it has finished. None if there is no path."""
        while True:
            run = self.run
            result = run.future.result()
            if run is self.run:
                return result

    @property
    def reward(self) -> Floats | None:
        """The fitted reward as a (rows, columns) array, with NaN at the walls."""
        fit = self.fit
        return None if fit is None else np.where(self.grid.walls, np.nan, fit.reward.reshape(self.grid.shape))

    @property
    def rollout_cell(self) -> Cell | None:
        """Where the rollout on the board starts, if there is one."""
        if "rollout" not in self.overlays or not self.paths:
            return None
        chosen = self.rollout_start
        return chosen if chosen and self.grid.is_open(chosen) else self.paths[0][0]

    @property
    def problem(self) -> str:
        """What the person should be told about the board as it stands, if anything."""
        if self.complaint:
            return self.complaint
        if self.run.future.done() and (error := self.run.future.exception()):
            return f"The fit failed, and the drawing is kept. {error}"
        if self.grid.walls.all():
            return "Every cell is a wall. Erase some, or undo, to make room for a path."
        if count := len(self.run.left_out):
            paths, them = ("1 path is", "it") if count == 1 else (f"{count} paths are", "them")
            return f"{paths} under a wall (dotted) or off the board, and left out. Make room to bring {them} back."
        return "" if self.paths else "There are no paths yet. Choose Path and drag across the board to draw one."

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def clear(self) -> None:
        self.drawing = Drawing()

    def stroke(self, tool: str, cells: Sequence[Cell], blocked: bool = False) -> None:
        """Apply a stroke from the board. `blocked` says that a wall held it back from the pointer."""
        try:
            self.complaint = ""
            if tool == "path":
                self._draw_path(cells, blocked)
            elif tool == "wall":
                self.drawing = self.drawing.with_walls(cells)
            elif tool == "erase":
                self.drawing = self.drawing.erased(cells)
            else:
                self.drawing = self.drawing.with_terrain(tool, cells)
        except ValueError as error:
            self.complaint = str(error)

    def _draw_path(self, cells: Sequence[Cell], blocked: bool) -> None:
        if cells and not self.grid.is_open(cells[0]):
            raise ValueError("That cell is a wall. Start from an open cell, or erase the wall first.")
        if len(cells) == 1 and "rollout" in self.overlays and not blocked:
            self.rollout_start = tuple(cells[0])
            return
        self.drawing = self.drawing.with_path(cells)
        if blocked:
            self.complaint = "A wall stopped that path, so it ends there. Undo, and draw round the wall to go on."

    def _travel(self, origin: deque[Drawing] | list[Drawing], other: deque[Drawing] | list[Drawing]) -> None:
        if origin:
            other.append(self._present)
            self._present = origin.pop()
            self.drawing = self._present

    @param.depends("drawing", "rows", "columns", "slip", "discount", watch=True)
    def _refit(self) -> None:
        if self.drawing != self._present:
            self._past.append(self._present)
            self._future.clear()
            self._present = self.drawing
        grid = self.drawing.grid(self.rows, self.columns, self.slip, self.discount)
        if self.run:
            self.run.cancel()
        self.param.update(run=Run(grid, self.drawing.paths), complaint="")

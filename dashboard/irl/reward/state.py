"""The Reward lab's state: the drawing, its history, the world's settings and the fit to them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import param
from numpy.typing import ArrayLike

from dashboard.history import History
from dashboard.irl.case import Path, Scene
from dashboard.irl.catalogue import METHODS, WORLDS, Simulation
from dashboard.irl.drawing import TERRAINS, Drawing, example
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.lenses import EXPLANATION, LENSES, REWARD, VISITS, Subject
from dashboard.irl.reward.plots.board import Overlays
from dashboard.irl.run import Run
from model import irl
from model.arrays import Floats
from model.irl.worlds.grid import Cell

MAP, OWN = "Your map", "Your task"
MAP_SETTINGS, LARGEST_SIDE = ("rows", "columns", "slip", "discount"), 64
PATH_TOOLS = ("path", "erase")  # all that a simulated world allows


class RewardState(Simulation):
    """Each world keeps its own drawing, with its own history."""

    world = param.Selector(objects=[MAP, *WORLDS], default=MAP)
    method = param.Selector(objects=list(METHODS))
    drawing: Drawing = param.ClassSelector(class_=Drawing, default=example(), instantiate=False, allow_None=False)
    rows = param.Integer(16, bounds=(2, LARGEST_SIDE))
    columns = param.Integer(16, bounds=(2, LARGEST_SIDE))
    slip = param.Number(0.0, bounds=(0, 0.6), step=0.05, doc="The chance that another move happens instead.")
    discount = param.Number(0.9, bounds=(0.5, 0.99), step=0.01, doc="How much the next step counts.")

    tool = param.Selector(objects=["path", "wall", *TERRAINS, "erase"])
    overlays = param.ListSelector([], objects=["policy", "value", "rollout"], instantiate=True)
    rollout_start = param.NumericTuple(None, length=2, doc="A cell. By default, where the first path starts.")
    lens = param.Selector(objects=list(LENSES), label="Board shows")
    shaping = param.Number(0.0, bounds=(0, 1), step=0.02, label="Amount")
    focus = param.NumericTuple(None, length=2, doc="The cell to explain. By default, one halfway along the first path.")

    own: OwnTask | None = param.ClassSelector(class_=OwnTask, doc="A task that the user brought.")
    run: Run = param.ClassSelector(class_=Run, doc="The fit to the present drawing and settings.")
    complaint = param.String(doc="Why the last stroke did not do all that was meant.")

    def __init__(
        self, task: Any = None, demos: irl.Demos | None = None, coordinates: Any = None, **params: Any
    ) -> None:
        super().__init__(**{"drawing": Drawing()} | params if params.get("world", MAP) != MAP else params)
        first = {MAP: History(self.param.drawing.default), self.world: History(self.drawing)}
        self._histories, self._shown = defaultdict(lambda: History(Drawing()), first), self.world
        self._refit()
        if task is not None:
            self.set_task(task, demos, coordinates)

    def set_task(
        self,
        task: irl.Task | irl.Grid,
        demos: irl.Demos | None = None,
        coordinates: ArrayLike | None = None,
        feature_names: Sequence[str] | None = None,
    ) -> None:
        """Show a task of your own, with each state at its (x, y) `coordinates`."""
        self._show_own(OwnTask.of(task, demos, coordinates, feature_names))

    @property
    def grid(self) -> irl.Grid:
        if self.run.scene.grid is None:
            raise AttributeError("This task is no grid.")
        return self.run.scene.grid

    @property
    def task(self) -> irl.Task:
        return self.run.scene.task

    @property
    def paths(self) -> list[Path]:
        """The drawn paths that are being fitted: those on the board and under no wall."""
        return list(self._board.paths) if self._board else []

    @property
    def demos(self) -> irl.Demos:
        """The expert's, if any, and then the drawn paths."""
        return self.run.scene.demos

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
        """The fitted reward as a (rows, columns) array, with NaN at the walls. With no grid, as it is."""
        fit = self.fit
        if fit is None or self.run.scene.grid is None:
            return fit.reward if fit else None
        return np.where(self.grid.walls, np.nan, fit.reward.reshape(self.grid.shape))

    @property
    def true_reward(self) -> Floats | None:
        """A simulated world's, as a (rows, columns) array."""
        world = self._board and self._board.world
        return world.reward.reshape(self.grid.shape) if world else None

    @property
    def shown_overlays(self) -> Overlays:
        heat = {REWARD: "value" if "value" in self.overlays else "reward", VISITS: "visits"}.get(self.lens, self.lens)
        return Overlays("policy" in self.overlays, self.rollout_cell, heat) if self._board else Overlays()

    @property
    def subject(self) -> Subject:
        """What a lens looks at."""
        fit, scene = self.fit, self._board
        assert fit and scene
        states = list(dict.fromkeys(self.demos.paths[0][:, 0]))
        return Subject(fit, scene, self.shaping, self._open_cell(self.focus, states[len(states) // 2]))

    @property
    def rollout_cell(self) -> Cell | None:
        """Where the rollout on the board starts, if there is one."""
        if "rollout" not in self.overlays or self.run.scene.is_empty:
            return None
        return self._open_cell(self.rollout_start, self.demos.paths[0][0, 0])

    @property
    def problem(self) -> str:
        """What the person should be told about the board as it stands, if anything."""
        if self.complaint:
            return self.complaint
        if self.run.future.done() and (error := self.run.future.exception()):
            return f"The fit failed, and the drawing is kept. {error}"
        if not self._board:
            return "There are no demonstrations yet. Open a table of them." * self.run.scene.is_empty
        if self.grid.walls.all():
            return "Every cell is a wall. Erase some, or undo, to make room for a path."
        if count := len(self._board.left_out):
            paths, them = ("1 path is", "it") if count == 1 else (f"{count} paths are", "them")
            where = "under a wall (dotted) or off the board" if self.grid.walls.any() else "off the board"
            return f"{paths} {where}, and left out. Make room to bring {them} back."
        if self.run.scene.is_empty:
            more = "" if self.world == MAP else ", or ask for some Expert paths"
            return f"There are no paths yet. Choose Path and drag across the board to draw one{more}."
        return ""

    @property
    def can_undo(self) -> bool:
        return bool(self._history.past)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.future)

    def undo(self) -> None:
        self.drawing = self._history.undo()

    def redo(self) -> None:
        self.drawing = self._history.redo()

    def clear(self) -> None:
        self.drawing = Drawing()

    def stroke(self, tool: str, cells: Sequence[Cell], blocked: bool = False) -> None:
        """Apply a stroke from the board. `blocked` says that a wall held it back from the pointer."""
        try:
            self.complaint = ""
            if self.world != MAP and tool not in PATH_TOOLS:
                raise ValueError(f"A simulated world takes only paths. Choose {MAP} to paint {tool}.")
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
        if len(cells) == 1 and not blocked and (self.lens == EXPLANATION or "rollout" in self.overlays):
            setattr(self, "focus" if self.lens == EXPLANATION else "rollout_start", tuple(cells[0]))
            return
        drawing = self.drawing.with_path(cells)
        if world := self._board and self._board.world:
            world.trace(cells)  # refuses what cannot happen there
        self.drawing = drawing
        if blocked:
            self.complaint = "A wall stopped that path, so it ends there. Undo, and draw round the wall to go on."

    def _open_cell(self, chosen: Cell | None, usual_state: int) -> Cell:
        return chosen if chosen and self.grid.is_open(chosen) else divmod(int(usual_state), self.grid.shape[1])

    def _show_own(self, own: OwnTask) -> None:
        self.param.world.objects = [MAP, *WORLDS, OWN]
        self.param.update(own=own, world=OWN)

    @property
    def _board(self) -> Scene | None:
        return self.run.scene if isinstance(self.run.scene, Scene) else None

    @property
    def _history(self) -> History[Drawing]:
        return self._histories[self.world]

    @param.depends("world", "method", "drawing", "own", *MAP_SETTINGS, "size", "seed", "expert_paths", watch=True)
    def _refit(self) -> None:
        left, self._shown = self._histories[self._shown], self.world
        if left is not self._history and self.drawing is left.present:
            self.param.update(drawing=self._history.present, tool="path", rollout_start=None)  # and so comes back here
            return
        self._history.record(self.drawing)
        scene: Scene | OwnTask
        recipe: Hashable = self._recipe, self.drawing, *(getattr(self, name) for name in MAP_SETTINGS)
        if self.world == OWN and self.own:
            recipe = scene = replace(self.own, seed=self.seed)
        elif self.world == MAP:
            grid = self.drawing.grid(self.rows, self.columns, self.slip, self.discount)
            scene = Scene(grid, self.drawing.paths, seed=self.seed)
        else:
            scene = self._simulated(self.drawing.paths)
        run = Run(scene, self.method, recipe)
        if self.run:
            self.run.cancel()
        self.param.update(run=run, complaint="")

"""The Reward lab's state: a drawing for each world, the worlds' settings, and the fit to what is on screen."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import param
from numpy.typing import ArrayLike

from dashboard.irl import catalogue
from dashboard.irl.board_case import BoardCase, Path
from dashboard.irl.case import Case
from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.drawing import TERRAINS, Drawing, example
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.advice import advice
from dashboard.irl.reward.lenses import LENSES, REWARD, Subject
from dashboard.irl.reward.overlays import Overlays
from dashboard.irl.reward.place import Place
from dashboard.irl.run import Run, RunSlot
from dashboard.runtime.jobs import Interest
from dashboard.state import LabState, Scene, content_parameter
from model import irl
from model.arrays import Floats
from model.irl.trips.network import NetworkTask
from model.irl.worlds.grid import Cell, as_cells
lazy from model.tables import Table

MAP = "Your map"
OWN = "Your task"
EXAMPLE = example()
LARGEST_SIDE = 64
PATH_TOOLS = ("path", "erase")  # all that a simulated world allows

MAP_SETTINGS = ("rows", "columns", "slip", "discount")
GOAL_SETTINGS = ("trips", "own_trips")
WORLD_SETTINGS = ("size", "seed", "expert_paths")
VIEW_SETTINGS = ("overlays", "rollout_start", "lens", "shaping", "focus")
FIT_INPUTS = ("world", "method", "drawings", "own", *GOAL_SETTINGS, *MAP_SETTINGS, *WORLD_SETTINGS)


class RewardState(LabState):
    """Three kinds of world: a map that is drawn (`MAP`), the simulated `WORLDS`, and the user's own task (`OWN`)."""

    settings = ("world", "method", *GOAL_SETTINGS, *MAP_SETTINGS, *WORLD_SETTINGS, *VIEW_SETTINGS)
    content = ("drawings", "own", "fixes", "place")

    world: param.Selector[str] = param.Selector(objects=[MAP, *WORLDS, OWN])
    method: param.Selector[str] = param.Selector(objects=list(METHODS))
    trips = param.Boolean(False, doc="Whether each path on the map has its own goal. If not, they share one.")
    own_trips = param.Boolean(False, doc="Whether each path on the user's own grid has its own goal.")
    rows = param.Integer(16, bounds=(2, LARGEST_SIDE))
    columns = param.Integer(16, bounds=(2, LARGEST_SIDE))
    slip = param.Number(0.0, bounds=(0, 0.6), step=0.05, doc="The chance that another move happens instead.")
    discount = param.Number(0.9, bounds=(0.5, 0.99), step=0.01, doc="How much the next step counts.")
    size = catalogue.size_parameter()
    seed = catalogue.seed_parameter()
    expert_paths = catalogue.expert_paths_parameter(fewest=0)

    overlays = param.ListSelector([], objects=["policy", "value", "rollout"])
    rollout_start = param.NumericTuple(None, length=2, doc="A cell. By default, where the first path starts.")
    lens: param.Selector[str] = param.Selector(objects=list(LENSES), label="Board shows")
    shaping = param.Number(0.0, bounds=(0, 1), step=0.02, label="Amount")
    focus = param.NumericTuple(None, length=2, doc="The cell to explain. By default, one halfway along the first path.")

    drawings: Mapping[str, Drawing] = content_parameter({MAP: EXAMPLE}, "Each world's drawing, by the world's name.")
    own: OwnTask | OwnNetwork | None = content_parameter(None, "A task that the user brought.")
    fixes: Table | None = content_parameter(None, "The rows of the user's tracks, each with its state.")
    place: Place | None = content_parameter(None, "The user's picture, to show under their task.")

    # The tool and the complaint are no part of the scene, so they are neither saved nor undone.
    tool: param.Selector[str] = param.Selector(objects=["path", "wall", *TERRAINS, "erase"])
    complaint = param.String(doc="Why the last stroke did not do all that was meant.")

    def __init__(
        self,
        task: irl.Task | irl.Grid | irl.Network | None = None,
        demos: irl.Demos | irl.Trips | None = None,
        coordinates: ArrayLike | None = None,
        *,
        drawing: Drawing | None = None,
        **params: Any,
    ) -> None:
        self._slot = RunSlot()
        if drawing is not None:
            params["drawings"] = {MAP: EXAMPLE, params.get("world", MAP): drawing}
        if task is not None:
            params |= {"own": _own(task, demos, coordinates), "world": OWN}
        super().__init__(**params)

    # Edits

    @property
    def drawing(self) -> Drawing:
        """What is drawn in the world on screen. Assigning to it is an edit."""
        return drawing_in(self.scene)

    @drawing.setter
    def drawing(self, drawing: Drawing) -> None:
        self.edit({"drawings": {**self.drawings, self.world: drawing}})

    def set_task(
        self,
        task: irl.Task | irl.Grid | irl.Network,
        demos: irl.Demos | irl.Trips | None = None,
        coordinates: ArrayLike | None = None,
        feature_names: Sequence[str] | None = None,
    ) -> None:
        """Show and fit a task of your own. Drawings in the other worlds are kept.

        `coordinates` place its S states, as an (S, 2) array of x and y. Without them, a grid's states are at their
        cells, a network's are at its own coordinates or else laid out, and any others are placed by their features.
        `feature_names` has a name for each feature.
        """
        self.edit({"own": _own(task, demos, coordinates, feature_names), "world": OWN})

    def read_paths_as(self, trips: bool) -> None:
        """Say whether each of the paths on screen has its own goal, or they share one."""
        self.edit({"own_trips" if self.world == OWN else "trips": trips})

    def new_world(self) -> None:
        """Move on to the next seed, which gives a simulated world new objects and new expert paths."""
        self.seed += 1

    def clear(self) -> None:
        """Remove all that is drawn in the world on screen, as one edit."""
        self.drawing = Drawing()

    def stroke(self, tool: str, cells: Sequence[Cell], blocked: bool = False) -> None:
        """Apply "path", "wall", "erase" or a terrain to these (row, column) cells, as dragging on the board does.

        A stroke that is refused raises nothing: `complaint` says why. `blocked` means that a wall held the stroke back
        from the pointer.
        """
        try:
            self.complaint = ""
            if self.world == OWN:
                raise ValueError(f"{OWN} cannot be drawn on. Choose {MAP} to draw.")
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

    # What follows from the scene

    @property
    def run(self) -> Run:
        """The fit to what is on screen. It starts when it is first asked for."""
        scene = self.scene
        return self._slot.run(_recipe(scene), partial(_case, scene), scene["method"], scene["seed"])

    @property
    def interest(self) -> Interest:
        """This lab's wish for its run, which lapses when another `run` is asked for or the tab closes."""
        return self._slot.interest

    @property
    def case(self) -> Case:
        """What is being fitted."""
        return self.run.case

    @property
    def grid(self) -> irl.Grid:
        """The grid on screen. Raises an AttributeError if the user's own task has none."""
        if self.case.grid is None:
            raise AttributeError("This task is no grid.")
        return self.case.grid

    @property
    def task(self) -> irl.Task:
        """The MDP and the features on screen, as `irl.fit` takes them."""
        return self.case.task

    @property
    def has_trips(self) -> bool:
        """Whether each of the paths on screen has its own goal."""
        return self.own_trips if self.world == OWN and self.has_two_readings else self.case.has_trips

    @property
    def has_two_readings(self) -> bool:
        """Whether the user can choose between paths that share a goal and paths that each have their own."""
        return self.world == MAP or (self.world == OWN and self.own is not None and self.own.grid is not None)

    @property
    def paths(self) -> list[Path]:
        """The drawn paths that are being fitted: those on the board and under no wall."""
        return list(self._board.paths) if self._board else []

    @property
    def demos(self) -> irl.Demos | irl.Trips:
        """The demonstrations, as `irl.fit` takes them: the expert's, if any, and then the drawn paths."""
        return self.case.demos

    @property
    def fit(self) -> irl.Fit | None:
        """The fit to what is on screen, or None if there is no path. Reading this waits until it has finished."""
        while True:
            run = self.run
            result = run.future.result()
            if run is self.run:  # or else an edit has come in meanwhile
                return result

    @property
    def reward(self) -> Floats | None:
        """The fitted reward as a (rows, columns) array, with NaN at the walls. With no grid, it is `fit.reward`."""
        fit = self.fit
        if fit is None:
            return None
        if self.case.grid is None:
            return fit.reward
        return np.where(self.grid.walls, np.nan, fit.reward.reshape(self.grid.shape))

    @property
    def true_reward(self) -> Floats | None:
        """A simulated world's reward, as a (rows, columns) array. None in any other world."""
        world = self._board.world if self._board else None
        return world.reward.reshape(self.grid.shape) if world else None

    @property
    def offered_worlds(self) -> list[str]:
        return [MAP, *WORLDS, OWN] if self.own else [MAP, *WORLDS]

    @property
    def shown_overlays(self) -> Overlays:
        """What the frames are to draw on the board."""
        if not self._board:
            return Overlays()
        heat = LENSES[self.lens].heat or self.lens
        if heat == "reward" and "value" in self.overlays:
            heat = "value"
        return Overlays("policy" in self.overlays, self.rollout_cell, heat)

    @property
    def subject(self) -> Subject:
        """What a lens looks at."""
        fit = self.fit
        assert fit and self._board
        states = list(dict.fromkeys(self.case.routes[0]))
        return Subject(fit, self._board, self.shaping, self._open_cell(self.focus, states[len(states) // 2]))

    @property
    def rollout_cell(self) -> Cell | None:
        """Where the rollout on the board starts, if there is one."""
        if "rollout" not in self.overlays or self.case.is_empty:
            return None
        return self._open_cell(self.rollout_start, self.case.routes[0][0])

    @property
    def problem(self) -> str:
        """What the person should be told about the board as it stands, if anything."""
        if self.complaint:
            return self.complaint
        if self.run.future.done() and (error := self.run.future.exception()):
            return f"The fit failed, and the drawing is kept. {error}"
        return advice(self.case)

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        if scene["world"] == OWN and scene["own"] is None:
            raise ValueError(f"There is no {OWN} yet. Open a file, or call set_task.")
        if not all(isinstance(drawing, Drawing) for drawing in scene["drawings"].values()):
            raise ValueError("drawing must be a Drawing.")
        scene["drawings"] = {world: each for world, each in scene["drawings"].items() if each != Drawing()}
        if OWN in scene["drawings"]:
            raise ValueError(f"{OWN} cannot be drawn on.")

        if "own" in named:
            fresh = {"fixes": None, "place": None, "own_trips": bool(scene["own"] and scene["own"].has_trips)}
            scene |= {name: value for name, value in fresh.items() if name not in named}
        for name in ("rollout_start", "focus"):
            if "world" in named and name not in named:
                scene[name] = None  # it was a cell of the last world
            elif scene[name] is not None:
                (scene[name],) = as_cells([scene[name]])

        # Value and a lens both colour the board, so the later choice switches the other off.
        if "value" in scene["overlays"] and scene["lens"] != REWARD:
            if "lens" in named:
                scene["overlays"] = [overlay for overlay in scene["overlays"] if overlay != "value"]
            else:
                scene["lens"] = REWARD
        return scene

    def _follow_scene(self) -> None:
        self.complaint = ""
        if self.world != MAP and self.tool not in PATH_TOOLS:
            self.tool = "path"

    def _draw_path(self, cells: Sequence[Cell], blocked: bool) -> None:
        if cells and not self.grid.is_open(cells[0]):
            raise ValueError("That cell is a wall. Start from an open cell, or erase the wall first.")
        is_click = len(cells) == 1 and not blocked
        if is_click and LENSES[self.lens].takes_cell:
            self.edit({"focus": tuple(cells[0])})
            return
        if is_click and "rollout" in self.overlays:
            self.edit({"rollout_start": tuple(cells[0])})
            return
        drawing = self.drawing.with_path(cells)
        if self._board and self._board.world:
            self._board.world.trace(cells)  # refuses what cannot happen there
        self.drawing = drawing
        if blocked:
            self.complaint = "A wall stopped that path, so it ends there. Undo, and draw round the wall to go on."

    def _open_cell(self, chosen: Any, usual_state: int) -> Cell:
        """The chosen cell, if there is one and it is open, or else the usual state's."""
        if chosen and self.grid.is_open(chosen):
            return chosen
        _, n_columns = self.grid.shape
        return divmod(int(usual_state), n_columns)

    @property
    def _board(self) -> BoardCase | None:
        case = self.case
        return case if isinstance(case, BoardCase) else None


def drawing_in(scene: Scene) -> Drawing:
    """What is drawn in the scene's chosen world."""
    return scene["drawings"].get(scene["world"]) or Drawing()


def _own(
    task: irl.Task | irl.Grid | irl.Network,
    demos: Any,
    coordinates: ArrayLike | None,
    feature_names: Sequence[str] | None = None,
) -> OwnTask | OwnNetwork:
    if isinstance(task, NetworkTask):
        task = irl.Network(task.graph.edges, task.features, task.graph.coordinates, task.graph.labels)
    if not isinstance(task, irl.Network):
        return OwnTask.of(task, demos, coordinates, feature_names)
    places = task.coordinates if coordinates is None else coordinates
    names = task.feature_names if feature_names is None else feature_names
    return OwnNetwork(irl.Network(task.edges, task.features, places, task.labels, names), demos)


def _recipe(scene: Scene) -> Any:
    """All that `_case` depends on, as a key."""
    if scene["world"] == OWN:
        return scene["own"], scene["own_trips"]
    settings = (*MAP_SETTINGS, "trips") if scene["world"] == MAP else WORLD_SETTINGS
    return scene["world"], drawing_in(scene), *(scene[name] for name in settings)


def _case(scene: Scene) -> Case:
    if scene["world"] == OWN:
        return scene["own"].read_as(scene["own_trips"])
    drawing = drawing_in(scene)
    if scene["world"] == MAP:
        grid = drawing.grid(*(scene[name] for name in MAP_SETTINGS))
        return BoardCase(grid, drawing.paths, as_trips=scene["trips"])
    return catalogue.simulated(scene["world"], scene["size"], scene["seed"], scene["expert_paths"], drawing.paths)

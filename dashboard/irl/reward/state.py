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
from dashboard.irl.reward.lenses import EXPLANATION, LENSES, REWARD, VISITS, Subject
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
    settings = ("world", "method", *GOAL_SETTINGS, *MAP_SETTINGS, *WORLD_SETTINGS, *VIEW_SETTINGS)
    content = ("drawings", "own", "fixes", "place")

    world: param.Selector[str] = param.Selector(objects=[MAP, *WORLDS, OWN])
    method: param.Selector[str] = param.Selector(objects=list(METHODS))
    trips = param.Boolean(False, doc="Whether each path on the map has its own goal. If not, they share one.")
    own_trips = param.Boolean(False, doc="The same, for the paths on a grid that the user brought.")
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

    drawings: Mapping[str, Drawing] = content_parameter({MAP: EXAMPLE}, "By world.")
    own: OwnTask | OwnNetwork | None = content_parameter(None, "A task that the user brought.")
    fixes: Table | None = content_parameter(None, "If that came from tracks, their rows, each with its state.")
    place: Place | None = content_parameter(None, "The user's picture, to show under that task.")

    # These are no part of the scene.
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
        """The present world's."""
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
        """Show a task of your own, with its S states at (S, 2) `coordinates`, given as x and y."""
        self.edit({"own": _own(task, demos, coordinates, feature_names), "world": OWN})

    def read_paths_as(self, trips: bool) -> None:
        """Say whether each of the paths on screen has its own goal, or they share one."""
        self.edit({"own_trips" if self.world == OWN else "trips": trips})

    def new_world(self) -> None:
        self.seed += 1

    def clear(self) -> None:
        self.drawing = Drawing()

    def stroke(self, tool: str, cells: Sequence[Cell], blocked: bool = False) -> None:
        """Apply a stroke from the board. `blocked` says that a wall held it back from the pointer."""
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
        """It lapses when the last `run` that was asked for is outdated, or the tab closes."""
        return self._slot.interest

    @property
    def case(self) -> Case:
        return self.run.case

    @property
    def grid(self) -> irl.Grid:
        if self.case.grid is None:
            raise AttributeError("This task is no grid.")
        return self.case.grid

    @property
    def task(self) -> irl.Task:
        return self.case.task

    @property
    def has_trips(self) -> bool:
        """Whether each of the paths on screen has its own goal."""
        return self.own_trips if self.world == OWN and self.has_two_readings else self.case.has_trips

    @property
    def has_two_readings(self) -> bool:
        """Whether that is for the user to say."""
        return self.world == MAP or (self.world == OWN and self.own is not None and self.own.grid is not None)

    @property
    def paths(self) -> list[Path]:
        """The drawn paths that are being fitted: those on the board and under no wall."""
        return list(self._board.paths) if self._board else []

    @property
    def demos(self) -> irl.Demos | irl.Trips:
        """The expert's, if any, and then the drawn paths."""
        return self.case.demos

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
        if fit is None or self.case.grid is None:
            return fit.reward if fit else None
        return np.where(self.grid.walls, np.nan, fit.reward.reshape(self.grid.shape))

    @property
    def true_reward(self) -> Floats | None:
        """A simulated world's, as a (rows, columns) array."""
        world = self._board.world if self._board else None
        return world.reward.reshape(self.grid.shape) if world else None

    @property
    def offered_worlds(self) -> list[str]:
        return [MAP, *WORLDS, OWN] if self.own else [MAP, *WORLDS]

    @property
    def shown_overlays(self) -> Overlays:
        heat = {REWARD: "value" if "value" in self.overlays else "reward", VISITS: "visits"}.get(self.lens, self.lens)
        return Overlays("policy" in self.overlays, self.rollout_cell, heat) if self._board else Overlays()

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
        if not self._board:
            return "There are no demonstrations yet. Open a table of them." if self.case.is_empty else advice(self.case)
        if self.grid.walls.all():
            return "Every cell is a wall. Erase some, or undo, to make room for a path."
        if count := len(self._board.left_out):
            paths, them = ("1 path is", "it") if count == 1 else (f"{count} paths are", "them")
            where = "under a wall (dotted) or off the board" if self.grid.walls.any() else "off the board"
            return f"{paths} {where}, and left out. Make room to bring {them} back."
        if self.case.is_empty:
            more = "" if self.world == MAP else ", or ask for some Expert paths"
            return f"There are no paths yet. Choose Path and drag across the board to draw one{more}."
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
        if len(cells) == 1 and not blocked and (self.lens == EXPLANATION or "rollout" in self.overlays):
            self.edit({"focus" if self.lens == EXPLANATION else "rollout_start": tuple(cells[0])})
            return
        drawing = self.drawing.with_path(cells)
        if self._board and self._board.world:
            self._board.world.trace(cells)  # refuses what cannot happen there
        self.drawing = drawing
        if blocked:
            self.complaint = "A wall stopped that path, so it ends there. Undo, and draw round the wall to go on."

    def _open_cell(self, chosen: Any, usual_state: int) -> Cell:
        return chosen if chosen and self.grid.is_open(chosen) else divmod(int(usual_state), self.grid.shape[1])

    @property
    def _board(self) -> BoardCase | None:
        case = self.case
        return case if isinstance(case, BoardCase) else None


def drawing_in(scene: Scene) -> Drawing:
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

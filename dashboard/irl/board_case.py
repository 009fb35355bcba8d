"""A drawn map or a simulated world, and the demonstrations in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dashboard.irl.case import feature_plane
from dashboard.irl.geometry import centres
from model import irl
from model.arrays import Bools, Floats, Ints
from model.irl.trips.forecast import Forecaster
from model.irl.worlds.grid import MOVE_NAMES, Cell

Path = tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class BoardCase:
    """A `Case` on the board. Without a `world` it is a drawn map, which has no true reward and no expert."""

    grid: irl.Grid
    drawn: Sequence[Path] = ()
    world: irl.World | None = None
    expert_paths: int = 0
    seed: int = 0  # of the expert's paths
    as_trips: bool = False  # on a map, whether each path has its own goal

    shown = slice(None)  # every state is drawn

    @property
    def task(self) -> irl.Task:
        return (self.world or self.grid).task

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.world.feature_names if self.world else ("x", "y", *self.grid.terrain)

    @property
    def action_names(self) -> Sequence[str]:
        return self.world.action_names if self.world else MOVE_NAMES

    @cached_property
    def paths(self) -> list[Path]:
        """The drawn paths that are fitted: those wholly on open cells."""
        return [path for path in self.drawn if all(map(self.grid.is_open, path))]

    @cached_property
    def path_states(self) -> list[list[int]]:
        """Each of `paths`, as states."""
        return [[self.grid.state(cell) for cell in path] for path in self.paths]

    @property
    def left_out(self) -> list[Path]:
        """The drawn paths that are under a wall, or off the board."""
        return [path for path in self.drawn if path not in self.paths]

    @property
    def is_empty(self) -> bool:
        return not self.paths and not self.expert_paths

    @property
    def has_trips(self) -> bool:
        return self.world.has_trips if self.world else self.as_trips

    @cached_property
    def demos(self) -> irl.Demos | irl.Trips:
        """The expert's paths and the drawn ones. Drawn trips pay nothing for turns: a hand zigzags unawares."""
        if self.world:
            return self.world.with_drawn(self.paths, self.expert_paths, self.seed)
        return self.grid.trips(self.paths, turns=False) if self.as_trips else self.grid.demos(self.paths)

    @cached_property
    def routes(self) -> list[Ints]:
        if self.is_empty:
            return []
        return [path if self.has_trips else path[:, 0] for path in self.demos.paths]

    def policy(self, reward: Floats, guess: Floats | None = None) -> Floats:
        """The (S, A) policy for an (S,) reward. For trips it leads to the last one's end, and stays there.

        `guess` is an (S,) soft value for the solver to start from.
        """
        trips = None if self.is_empty else self.demos
        if not isinstance(trips, irl.Trips):
            return irl.soft_value_iteration(self.task.mdp, reward, guess).policy
        graph = trips.graph
        chances = Forecaster(trips, reward[graph.heads]).first_moves(trips.lasts[-1])
        policy = np.zeros(self.task.mdp.available.shape)
        policy[graph.edges[:, 0], graph.actions] = chances[graph.move_of_edge]
        policy[:, 0] = np.maximum(1 - policy.sum(1), 0)  # action 0 is to stay
        return policy

    @property
    def aspect(self) -> float:
        """The board's width over its height."""
        rows, columns = self.grid.shape
        return columns / rows

    @property
    def walls(self) -> Bools:
        return self.grid.walls.ravel()

    @property
    def coordinates(self) -> Floats:
        return centres(self.grid, self.grid.cells)

    @cached_property
    def plane(self) -> Floats:
        return feature_plane(self.task)

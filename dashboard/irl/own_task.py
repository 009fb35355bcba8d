"""A task that the user brought, with places to draw its states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dashboard.irl.case import feature_plane
from dashboard.irl.geometry import cell_size
from model import irl
from model.arrays import Bools, Floats, Ints, finite
from model.irl.trips.pricing import Pricing
from model.irl.worlds.grid import MOVE_NAMES

MOST_STATES = 256**2
MOST_SHOWN = 64**2


@dataclass(frozen=True, eq=False)
class OwnTask:
    """A `Case` with S states and the demonstrations that were `given`, if any. Build one with `of`."""

    task: irl.Task
    given: irl.Demos | irl.Trips | None
    coordinates: Floats  # (S, 2)
    feature_names: tuple[str, ...]
    grid: irl.Grid | None = None

    @classmethod
    def of(
        cls,
        task: irl.Task | irl.Grid,
        demos: irl.Demos | irl.Trips | None = None,
        coordinates: ArrayLike | None = None,
        feature_names: Sequence[str] | None = None,
    ) -> Self:
        """Check what a user brought, and fill in the rest.

        `coordinates` are (S, 2) or (S,). By default a grid's states are at their cells, and others at their features.
        """
        if not isinstance(task, irl.Task | irl.Grid) or not isinstance(demos, irl.Demos | irl.Trips | None):
            raise TypeError("task must be a Task, a Grid or a Network, and demos must be Demos or Trips.")
        count = task.walls.size if isinstance(task, irl.Grid) else task.mdp.n_states
        if count > MOST_STATES:
            raise ValueError(f"The lab takes up to {MOST_STATES:,} states, not {count:,}. The library takes more.")
        grid = None
        if isinstance(task, irl.Grid):
            grid = task
            task = grid.task
        places = _checked_coordinates(coordinates, task)
        names = _checked_names(feature_names, task, grid)
        if isinstance(demos, irl.Trips):
            Pricing(task, demos.positions)  # made only so that it refuses trips from another grid
        elif demos:
            demos.check(task.mdp)
        return cls(task, demos, places, names, grid)

    def with_demos(self, demos: irl.Demos) -> Self:
        """The same task, with these demonstrations in place of any that it had."""
        return replace(self, given=demos)

    def read_as(self, trips: bool) -> Self:
        """On a grid, the same paths as `trips`, each bound for its own end, or else as bound for a shared goal."""
        if self.grid is None or self.is_empty or trips == self.has_trips:
            return self
        return self._other_reading

    @cached_property
    def _other_reading(self) -> Self:
        assert self.grid
        paths = [self.grid.cells[route].tolist() for route in self.routes if np.ptp(route)]
        if self.has_trips:
            return replace(self, given=self.grid.demos(paths))
        return replace(self, given=self.grid.trips(paths) if paths else None)

    @property
    def has_trips(self) -> bool:
        return isinstance(self.given, irl.Trips)

    @property
    def action_names(self) -> Sequence[str]:
        return MOVE_NAMES if self.grid else [str(action) for action in range(self.task.mdp.n_actions)]

    @property
    def is_empty(self) -> bool:
        return self.given is None

    @property
    def demos(self) -> irl.Demos | irl.Trips:
        return self.given or irl.Demos([])

    @cached_property
    def routes(self) -> list[Ints]:
        return routes_of(self.given, self.task) if self.given else []

    @cached_property
    def walls(self) -> Bools:
        return self.grid.walls.ravel() if self.grid else np.zeros(len(self.coordinates), bool)

    @cached_property
    def plane(self) -> Floats:
        return feature_plane(self.task)

    @property
    def cell_size(self) -> Floats:
        """(2,): a cell's width and height, on a grid. In degrees, the two differ."""
        assert self.grid
        return cell_size(self.grid, self.coordinates)

    @property
    def stride(self) -> int:
        """On a grid, only every so many rows and columns are drawn."""
        return int(np.ceil(np.sqrt(len(self.walls) / MOST_SHOWN)))

    @cached_property
    def shown(self) -> Ints:
        """An even selection of the states, if there are too many to draw."""
        if self.grid:
            return np.flatnonzero(~(self.grid.cells % self.stride).any(1))
        return np.arange(0, len(self.walls), ceil(len(self.walls) / MOST_SHOWN))


def routes_of(demos: irl.Demos | irl.Trips, task: irl.Task) -> list[Ints]:
    """Each demonstration's states, up to the one that its last action leads to, where that is fairly sure."""
    if isinstance(demos, irl.Trips):
        return list(demos.states)
    mdp = task.mdp
    last_states, last_actions = np.array([path[-1] for path in demos.paths]).T
    outcomes = mdp.transitions[last_states * mdp.n_actions + last_actions]
    is_sure = outcomes.max(axis=1).toarray().ravel() > 0.5
    ends = np.where(is_sure, outcomes.argmax(axis=1).ravel(), last_states)
    return [np.append(path[:, 0], end) for path, end in zip(demos.paths, ends, strict=True)]


def _checked_coordinates(given: ArrayLike | None, task: irl.Task) -> Floats:
    count = task.mdp.n_states
    if given is None:
        given = task.features[:, :2] if task.spatial else feature_plane(task)
    places = finite(given, "coordinates")
    if places.shape == (count,):
        places = np.column_stack([places, np.zeros(count)])
    if places.shape != (count, 2):
        raise ValueError(f"coordinates must have shape ({count}, 2) or ({count},), not {places.shape}.")
    return places


def _checked_names(given: Sequence[str] | None, task: irl.Task, grid: irl.Grid | None) -> tuple[str, ...]:
    n_features = task.features.shape[-1]
    if given is None:
        given = ["x", "y", *grid.terrain] if grid else [f"feature {n}" for n in range(n_features)]
    names = tuple(map(str, given))
    if len(names) != n_features:
        raise ValueError(f"There are {n_features} features but {len(names)} names.")
    return names

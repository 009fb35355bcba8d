"""What a chart's states are drawn on: a grid, a network, or points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.irl.case import feature_plane
from dashboard.irl.geometry import cell_size, centres, laid_out
from model import irl
from model.arrays import Bools, Floats, Ints, finite
from model.irl.trips.network import NetworkTask
lazy from model.irl.readers import Tracks


@dataclass(frozen=True, eq=False)
class Ground:
    """Where a chart's S states are, and what joins them."""

    coordinates: Floats  # (S, 2)
    grid: irl.Grid | None = None
    edges: Ints | None = None  # (E, 2), on a network
    axes: tuple[str, str] = ("x", "y")

    @property
    def size(self) -> int:
        """How many values it takes: one for each state or, on a network, for each edge."""
        return len(self.coordinates if self.edges is None else self.edges)

    @property
    def cell_size(self) -> Floats:
        """(2,): a cell's width and height, on a grid."""
        assert self.grid
        return cell_size(self.grid, self.coordinates)

    @property
    def aspect(self) -> float:
        """The ground's width over its height."""
        width, height = self.grid.shape[::-1] if self.grid else np.ptp(self.coordinates, axis=0)
        return float(width / height) if width and height else 1.0


def ground_of(on: Any, task: irl.Task | None = None) -> Ground:
    """The ground for `on`: a grid, a world, a network, tracks or (S, 2) coordinates. If None, it is the task's."""
    if on is None:
        return _from_task(task)
    if isinstance(on, irl.Grid | irl.World):
        grid = on if isinstance(on, irl.Grid) else on.grid
        return Ground(centres(grid, grid.cells), grid)
    if isinstance(on, irl.Network):
        return Ground(laid_out(on.graph), edges=on.edges)
    if isinstance(on, Tracks):
        if not on.frame.in_degrees:
            return Ground(on.centres, on.grid)
        unbroken = np.unwrap(on.centres, period=360, axis=0)  # at the date line
        return Ground(unbroken, on.grid, axes=("longitude", "latitude"))
    coordinates = finite(on, "on")
    if coordinates.ndim != 2 or coordinates.shape[1] != 2:
        raise ValueError(f"Coordinates must have shape (S, 2), not {coordinates.shape}.")
    return Ground(coordinates, edges=task.graph.edges if isinstance(task, NetworkTask) else None)


def _from_task(task: irl.Task | None) -> Ground:
    if task is None:
        raise ValueError("Say what the values are on: a grid, a world, tracks, a network or coordinates.")
    if isinstance(task, NetworkTask):
        return Ground(laid_out(task.graph), edges=task.graph.edges)
    if not task.spatial:
        return Ground(feature_plane(task), axes=("first principal component", "second"))
    places = task.features.reshape(task.mdp.n_states, -1)[:, :2]
    columns, rows = (len(np.unique(axis)) for axis in places.T)
    if rows * columns != len(places) or not np.array_equal(ground_of(irl.Grid(rows, columns)).coordinates, places):
        return Ground(places)
    return Ground(places, irl.Grid(rows, columns, _walls(task.mdp).reshape(rows, columns)))


def _walls(mdp: irl.MDP) -> Bools:
    """(S,): the states that no action can leave."""
    stays = np.array([mdp.transitions[action :: mdp.n_actions].diagonal() for action in range(mdp.n_actions)])
    return np.isclose(stays, 1).all(0)

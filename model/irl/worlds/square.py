"""A town square, which walkers cross between places of their own. They seek the trees' shade and shun the spray."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.ndimage import distance_transform_edt

from model.arrays import whole
from model.irl.mdp import Task
from model.irl.trips.forecast import Forecaster
from model.irl.trips.referee import RouteReferee
from model.irl.trips.trips import Trips
from model.irl.worlds.grid import Cell, Grid
from model.irl.worlds.world import World

CELLS_PER_OBJECT = {"fountain": 85, "tree": 28, "bench": 42}  # benches make no difference
SPRAY = 2.3  # how far a fountain's spray reaches, in cells
SHADE = 1.5  # how far a tree's shade reaches

# The reward for entering a cell:
IN_SPRAY = -7.0
IN_SUN = -3.2
IN_SHADE = -1.8


@dataclass(frozen=True, eq=False, repr=False)
class Square(World):
    """The world that `square` builds. Its demonstrations are trips, and it scores a reward by the routes chosen."""

    has_trips: ClassVar[bool] = True

    @cached_property
    def referee(self) -> RouteReferee:
        return RouteReferee(self.grid.graph, self.reward)

    def demos(self, count: int, length: int | None = None, seed: int = 0) -> Trips:
        """Walkers between places at least half the square apart. A trip has no set `length`."""
        return self.with_drawn([], whole(count, "count"), seed)

    def with_drawn(self, paths: Iterable[Sequence[Cell]], count: int, seed: int = 0) -> Trips:
        return self.grid.trips([*self._walks(count, seed), *paths], turns=False)

    def _walks(self, count: int, seed: int) -> list[list[Cell]]:
        cells = self.grid.cells
        anywhere = self.grid.trips([[(0, 0), (0, 1)]], turns=False)  # any trip will do: each walker is told its end
        forecast = Forecaster(anywhere, self.reward[self.grid.graph.heads])
        rng = np.random.default_rng([seed, 5])
        walks: list[list[Cell]] = []
        while len(walks) < count:
            origin, destination = rng.choice(len(cells), 2)
            if np.linalg.norm(cells[origin] - cells[destination]) >= self.grid.shape[0] / 2:
                route = forecast([origin], destination).routes(seed=int(rng.integers(2**32)))[0]
                walks.append(cells[np.array(route)].tolist())
        return walks


def square(size: int = 16, seed: int = 0) -> Square:
    """A town square for trips. A step costs 3.2 in the sun, 1.8 in a tree's shade, and 7 near a fountain.

    The features are the distances to the nearest fountain, tree and bench.

    Parameters
    ----------
    size : Cells along each side, 4 or more.
    seed : For where those stand.
    """
    grid = Grid(whole(size, "size", 4), size)
    rng = np.random.default_rng([whole(seed, "seed", 0), 4])
    spots = iter(rng.permutation(size**2))
    objects = {}
    for name, spacing in CELLS_PER_OBJECT.items():
        chosen = [next(spots) for _ in range(max(size**2 // spacing, 1))]
        objects[name] = np.isin(np.arange(size**2), chosen).reshape(grid.shape)
    distances = {name: distance_transform_edt(~where).ravel() for name, where in objects.items()}
    reward = np.select([distances["fountain"] < SPRAY, distances["tree"] < SHADE], [IN_SPRAY, IN_SHADE], IN_SUN)
    task = Task(grid.task.mdp, np.column_stack(list(distances.values())))
    return Square(task, reward, tuple(f"to a {name}" for name in objects), grid, objects)

"""Object world (Levine, Popović and Koltun, 2011): the reward depends on distances to coloured objects."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from model.arrays import whole
from model.irl.mdp import Task
from model.irl.worlds.grid import Grid
from model.irl.worlds.world import World

DENSITY = 0.05  # the chance that a cell has an object
COLOURS = ("outer red", "outer blue", "inner red", "inner blue")


def object_world(size: int = 32, seed: int = 0, discrete: bool = False, slip: float = 0.3) -> World:
    """Within 3 cells of an outer red object, the reward is +5 if an outer blue one is within 2, and -5 if not.

    Parameters
    ----------
    size : Cells along each side, 4 or more.
    seed : For the objects.
    discrete : The features are the distances to each colour or, with this, whether each is at most 0, 1, ... size - 2.
    slip : The chance that another move happens instead of the chosen one.
    """
    grid = Grid(whole(size, "size", 4), size, slip=slip)
    rng = np.random.default_rng([whole(seed, "seed", 0), 1])
    while True:  # until every colour exists, and there is somewhere worth going
        present = rng.random(grid.shape) < DENSITY
        outer, inner = rng.random((2, *grid.shape)) < 0.5
        objects = present & np.array([outer, ~outer, inner, ~inner])
        distances = np.column_stack([distance_transform_edt(~colour).ravel() for colour in objects])
        near_red = distances[:, COLOURS.index("outer red")] <= 3
        near_blue = distances[:, COLOURS.index("outer blue")] <= 2
        reward = np.select([near_red & near_blue, near_red], [5.0, -5.0], 0.0)
        if objects.any((1, 2)).all() and reward.max() > 0 and np.ptp(reward):
            break
    features = distances
    names = COLOURS
    if discrete:
        features = (distances[:, :, None] <= np.arange(size - 1)).reshape(size**2, -1).astype(float)
        names = tuple(f"{colour} ≤ {limit}" for colour in COLOURS for limit in range(size - 1))  # type: ignore
    return World(Task(grid.task.mdp, features), reward, names, grid, dict(zip(COLOURS, objects, strict=True)))

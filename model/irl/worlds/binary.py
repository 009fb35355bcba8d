"""Binary world (Wulfmeier, Ondruska and Posner, 2015): no feature says anything about the reward by itself."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model.arrays import whole
from model.irl.mdp import Task
from model.irl.worlds.grid import Grid
from model.irl.worlds.world import World

NEIGHBOURS = ("up left", "up", "up right", "left", "here", "right", "down left", "down", "down right")


def binary_world(size: int = 12, seed: int = 0, slip: float = 0.0) -> World:
    """Half the cells are blue. The reward is +5 if four of the 3 × 3 around a cell are, and -5 if five are.

    The features are those nine colours. Beyond the edge, nothing is blue.

    Parameters
    ----------
    size : Cells along each side, 4 or more.
    seed : For the colours.
    slip : The chance that another move happens instead of the chosen one.
    """
    grid = Grid(whole(size, "size", 4), size, slip=slip)
    rng = np.random.default_rng([whole(seed, "seed", 0), 2])
    while True:  # until there is somewhere worth going
        blue = rng.random(grid.shape) < 0.5
        features = sliding_window_view(np.pad(blue, 1), (3, 3)).reshape(size**2, -1)
        n_blue = features.sum(1)
        reward = np.select([n_blue == 4, n_blue == 5], [5.0, -5.0], 0.0)
        if reward.max() > 0 and np.ptp(reward):
            return World(Task(grid.task.mdp, features), reward, NEIGHBOURS, grid, objects={"blue": blue})

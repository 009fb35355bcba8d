"""Random drawn scenes, shared by the recovery benchmark and the tests."""

import numpy as np
from scipy.ndimage import binary_dilation, label

from model import irl
from model.irl.rewards import Problem


def wobbly_paths(grid, rng):
    """Three to five curved paths from random starts to one or two random goals."""
    regions, _ = label(~grid.walls)
    reachable = np.argwhere(regions == np.bincount(regions[regions > 0]).argmax())
    goals, size = rng.choice(reachable, rng.integers(1, 3), replace=False), max(grid.shape)
    paths = []
    for _ in range(rng.integers(3, 6)):
        goal = rng.choice(goals)
        start = rng.choice(reachable[abs(reachable - goal).sum(1) >= size / 3])
        bends = np.linspace(start, goal, 4)[1:3] + rng.normal(0, size / 12, (2, 2))
        bends = [reachable[((reachable - bend) ** 2).sum(1).argmin()] for bend in bends]
        paths.append(grid.route(start, *bends, goal))
    return paths


def random_walls(rows, columns, rng):
    """Three straight walls, each a third of the grid long."""
    walls = np.zeros((rows, columns), bool)
    for _ in range(3):
        view = walls if rng.random() < 0.5 else walls.T
        first = rng.integers(view.shape[1] * 2 // 3)
        view[rng.integers(view.shape[0]), first : first + view.shape[1] // 3] = True
    return walls


def peak_is_at_an_end(grid, paths, reward):
    peak = grid.cells[np.where(grid.walls.ravel(), -np.inf, reward).argmax()]
    return any(abs(peak - path[-1]).max() <= 1 for path in paths)


def avoided_mud(rng, size=16):
    """Paths that go round one patch of mud, and a second patch that is three or more cells from any path.

    Returns the grid, the paths and the mask of that second patch.
    """
    while True:
        near, far = np.zeros((2, size, size), bool)
        (top, left), (far_top, far_left) = rng.integers(4, size - 8, 2), rng.integers(size - 2, size=2)
        near[top : top + 4, left : left + 4] = far[far_top : far_top + 3, far_left : far_left + 3] = True
        detours, goal = irl.Grid(size, size, walls=near), (top + rng.integers(4), size - 2)
        paths = [detours.route((top + row, rng.integers(3)), goal) for row in rng.choice(4, 3, replace=False)]
        trodden = np.zeros_like(near)
        trodden[tuple(np.concatenate(paths).T)] = True
        if not (far & binary_dilation(trodden | near, np.ones((3, 3)), iterations=2)).any():
            return irl.Grid(size, size, terrain={"mud": near | far}), paths, far


def drawn_from_the_prior(model, grid, seed):
    """A world whose true reward is one draw from the model's own prior."""
    rng = np.random.default_rng([seed, 9])
    (start,) = model.entrants(Problem(grid.task, np.zeros(grid.walls.size), None, rng))
    weights = {name: rng.normal(size=np.shape(start.origin[name])) for name in start.weights}
    return irl.World(grid.task, start.evaluate(start.origin | weights).reward, ("x", "y"), grid, {})

"""How well and how fast the library fits, on seeds that nothing was tuned on: python -m benchmarks.library."""

import time
from functools import partial

import numpy as np

from benchmarks.timing import SEEDS, milliseconds
from dashboard.irl.catalogue import WORLDS
from model import bks, irl
from tests import scenes


def drawn_scenes(rows, columns, walled, slip):
    hits, times = 0, []
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        grid = irl.Grid(rows, columns, scenes.random_walls(rows, columns, rng) if walled else None, slip=slip)
        paths, began = scenes.wobbly_paths(grid, rng), time.perf_counter()
        fit = irl.fit(irl.DGPIRL(), grid.task, grid.demos(paths))
        times.append(1000 * (time.perf_counter() - began))
        hits += scenes.peak_is_at_an_end(grid, paths, fit.reward)
    print(
        f"{rows} x {columns}, {walled=}, {slip=}: peak at an end in {hits} of 20; median fit {np.median(times):.0f} ms"
    )


def avoided_terrain():
    shares = []
    for seed in SEEDS:
        grid, paths, far = scenes.avoided_mud(np.random.default_rng(seed))
        reward = irl.fit(irl.DGPIRL(), grid.task, grid.demos(paths)).reward.reshape(grid.shape)
        shares.append(np.mean(reward[grid.terrain["mud"] == 0] > reward[far].max()))
    shares = np.array(shares)
    print(f"The far patch is below all bare cells in {sum(shares == 1)} of 20; at worst, below {shares.min():.0%}")


def arm_tracking(method, movements):
    errors = []
    for seed in range(SEEDS[0], SEEDS[0] + 30):
        learned = bks.arm.learn_jacobian(*bks.arm.random_movements(movements, seed=seed), method=method)
        errors.append(bks.arm.follow(learned, bks.arm.figure_of_eight()).error / bks.arm.FIGURE_WIDTH)
    print(f"Arm, {method}, {movements} movements: tracking error {np.mean(errors):.2%}, at worst {max(errors):.2%}")


def simulated_world(name, size):
    """The median of three worlds, with 64 demonstrations."""

    def measure(seed):
        world, fits = WORLDS[name].build(size, seed), []
        fit = partial(irl.fit, task=world.task, demos=world.demos(64, seed=seed))
        ours = lambda: fits.append(fit(irl.DGPIRL())), lambda: fits[0].reward_std, lambda: next_use(fits[0])
        return milliseconds(*ours, partial(fit, irl.GPIRL()), partial(fit, irl.MaxEnt()), repeats=1)

    def next_use(fit):
        return fit.forecast([0]).visits if isinstance(fit.demos, irl.Trips) else fit.suggest_start()

    times = list(map(measure, SEEDS[:3]))
    print(
        f"{name} {size}, ms for DGP-IRL, its SD, its suggestion or forecast, GPIRL and MaxEnt:",
        np.median(times, 0).round(),
    )


if __name__ == "__main__":
    for scene in ((16, 16, False, 0), (16, 16, True, 0), (12, 28, True, 0.2), (32, 32, False, 0), (64, 64, False, 0)):
        drawn_scenes(*scene)
    avoided_terrain()
    for name in WORLDS:
        for size in (16, 32):
            simulated_world(name, size)
    for setting in (("local", 100), ("local", 1000), ("gp", 100)):
        arm_tracking(*setting)

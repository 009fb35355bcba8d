"""How well and how fast the library fits, on seeds that nothing was tuned on: python -m benchmarks.library."""

import resource
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from benchmarks import problems
from model import bks, irl
from model.irl.worlds.grid import MOVES
from tests import scenes

SEEDS = range(2000, 2020)


def milliseconds(*jobs, repeats=7):
    """Each job's best time. They take turns, so that a slow spell of the machine hits them all."""
    times = np.empty((repeats, len(jobs)))
    for repeat, number in np.ndindex(times.shape):
        began = time.perf_counter()
        jobs[number]()
        times[repeat, number] = 1000 * (time.perf_counter() - began)
    return times.min(0)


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


def scipy_solve(mdp, reward, newton):
    """The same equations to 1e-8 in plain SciPy, by value iteration or by Newton steps with a sparse LU."""
    (states, actions), value = mdp.available.shape, np.zeros(mdp.n_states)
    by_action = mdp.transitions[np.arange(states * actions).reshape(states, actions).T.ravel()]
    while True:
        q = reward + mdp.discount * (by_action @ value).reshape(actions, states)
        best = q.max(0)
        odds = np.exp(q - best)
        step = best + np.log(odds.sum(0)) - value
        if abs(step).max() < 1e-8:
            return value + step
        if newton:
            choices = sparse.hstack([sparse.diags_array(row) for row in odds / odds.sum(0)], format="csr")
            system = sparse.eye_array(states) - mdp.discount * (choices @ by_action)
            step = splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(step)
        value += step


def planning(side, discount):
    mdp = irl.Grid(side, side, slip=0.3, discount=discount).task.mdp
    reward = np.random.default_rng(SEEDS[0]).normal(size=mdp.n_states)
    np.testing.assert_allclose(irl.soft_value_iteration(mdp, reward).value, scipy_solve(mdp, reward, True), atol=1e-5)
    ours, *theirs = milliseconds(
        lambda: irl.soft_value_iteration(mdp, reward),
        lambda: scipy_solve(mdp, reward, newton=False),
        lambda: scipy_solve(mdp, reward, newton=True),
    )
    print(f"Solve {side} x {side}, discount {discount}: {ours:.1f} ms, SciPy {min(theirs):.1f} ms")


def kernel_shaping(name, count):
    problem = problems.CLEAN[name]._replace(rows=count)
    (X, y), queries = problem.draw(SEEDS[0]), problem.queries()[0][:200]
    models = {"gp": bks.BKSRegressor(), "local": bks.BKSRegressor(method="local")}
    if count <= 1000:
        models["scikit-learn"] = GaussianProcessRegressor(1.0 * RBF([0.3] * X.shape[1]) + WhiteKernel(0.1))
    repeats = 3 if count <= 10_000 else 1
    fits = milliseconds(*(partial(model.fit, X, y) for model in models.values()), repeats=repeats)
    predictions = milliseconds(*(partial(model.predict, queries, True) for model in models.values()), repeats=repeats)
    times = (
        f"{label} {fit:.0f} + {predict:.1f}" for label, fit, predict in zip(models, fits, predictions, strict=True)
    )
    print(f"{name}, {count} rows, ms to fit + to predict 200:", ", ".join(times))


def large_inputs():
    """First, so that the process's peak memory is theirs."""
    grid, rng, rows = irl.Grid(256, 256), np.random.default_rng(SEEDS[0]), np.arange(10**6)
    demos = grid.demos(grid.route(start, (200, 180)) for start in ((10, 10), (250, 20), (20, 240)))
    (fit,) = milliseconds(lambda: irl.fit(irl.DGPIRL(), grid.task, demos), repeats=1)
    print(f"Fit 256 x 256: {fit:.0f} ms, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")
    x, y = 128 + rng.permutation(np.tile(MOVES, (200_000, 1))).reshape(-1, 20, 2).cumsum(1).reshape(-1, 2).T
    table = pd.DataFrame({"episode": rows // 20, "time": rows % 20, "x": x, "y": y}).to_csv(index=False).encode()
    times = milliseconds(lambda: irl.read_demos(table, grid), lambda: irl.read_tracks(table), repeats=3)
    print("Read a million rows as demonstrations, and as tracks:", *times.round(), "ms")


def arm_tracking(method, movements):
    errors = []
    for seed in range(SEEDS[0], SEEDS[0] + 30):
        learned = bks.arm.learn_jacobian(*bks.arm.random_movements(movements, seed=seed), method=method)
        errors.append(bks.arm.follow(learned, bks.arm.figure_of_eight()).error / bks.arm.FIGURE_WIDTH)
    print(f"Arm, {method}, {movements} movements: tracking error {np.mean(errors):.2%}, at worst {max(errors):.2%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    large_inputs()
    for scene in ((16, 16, False, 0), (16, 16, True, 0), (12, 28, True, 0.2), (32, 32, False, 0), (64, 64, False, 0)):
        drawn_scenes(*scene)
    avoided_terrain()
    for side in (16, 32, 64, 128):
        for discount in (0.9, 0.99):
            planning(side, discount)
    for name in ("peak", "line", "Doppler", "cross"):
        for count in (1000, 10_000, 100_000):
            kernel_shaping(name, count)
    for setting in (("local", 100), ("local", 1000), ("gp", 100)):
        arm_tracking(*setting)

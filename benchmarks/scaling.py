"""Large inputs, and how time and memory grow when an input grows tenfold: python -m benchmarks.scaling."""

import resource
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks import problems
from benchmarks.timing import SEEDS, milliseconds
from model import bks, irl, read_table
from model.irl.worlds.grid import MOVES


def square(states, **options):
    return irl.Grid(*[round(states**0.5)] * 2, **options)


def solving(states):
    mdp = square(states, slip=0.3).task.mdp
    return partial(irl.soft_value_iteration, mdp, np.random.default_rng(SEEDS[0]).normal(size=mdp.n_states))


def fitting_a_map(states):
    grid = square(states)
    goal, *starts = (np.array([[0.8, 0.7], [0.05, 0.05], [0.95, 0.1], [0.1, 0.9]]) * grid.shape).astype(int)
    return partial(irl.fit, irl.DGPIRL(), grid.task, grid.demos(grid.route(start, goal) for start in starts))


def fitting_demonstrations(count):
    world = irl.binary_world(12, SEEDS[0])
    return partial(irl.fit, irl.DGPIRL(), world.task, world.demos(count))


def fitting_features(states):
    """Ten graded features, in no two states alike. Three of them make the reward."""
    mdp = square(states, slip=0.1).task.mdp
    features = np.random.default_rng(SEEDS[0]).normal(size=(mdp.n_states, 10))
    reward = 2 * np.tanh(features[:, 0] * features[:, 1]) + features[:, 2]
    demos = irl.sample_demos(mdp, irl.soft_value_iteration(mdp, reward).policy, count=64, length=16)
    return partial(irl.fit, irl.DGPIRL(), irl.Task(mdp, features), demos)


def regressing(name, method, rows):
    problem = problems.CLEAN[name]._replace(rows=rows)
    (X, y), queries = problem.draw(SEEDS[0]), problem.queries()[0][:200]
    return lambda: bks.BKSRegressor(method=method).fit(X, y).predict(queries, return_std=True)


def reading(read, rows):
    moves = np.random.default_rng(SEEDS[0]).permutation(np.tile(MOVES, (rows // 5, 1)))
    (x, y), (episode, time) = 128 + moves.reshape(-1, 20, 2).cumsum(1).reshape(-1, 2).T, divmod(np.arange(rows), 20)
    return partial(read, pd.DataFrame({"episode": episode, "time": time, "x": x, "y": y}).to_csv(index=False).encode())


JOBS = {  # each with the smallest of three sizes
    "Solve, states": (solving, 2500),
    "DGP-IRL on a map, states": (fitting_a_map, 650),
    "DGP-IRL on binary 12, demonstrations": (fitting_demonstrations, 64),
    **{
        f"BKS {method} on {name}, rows": (partial(regressing, name, method), 1000)
        for name in ("peak", "line", "Doppler", "cross")
        for method in ("gp", "local")
    },
    "read_table, rows": (partial(reading, read_table), 10_000),
    "read_demos, rows": (partial(reading, lambda table: irl.read_demos(table, irl.Grid(256, 256))), 10_000),
    "read_tracks, rows": (partial(reading, irl.read_tracks), 10_000),
}


def megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def time_and_peak(prepare, size):
    """Seconds to prepare and run a job, and megabytes at the process's peak."""
    prepare(100)()
    (elapsed,) = milliseconds(lambda: prepare(size)(), repeats=1)
    return elapsed / 1000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def report_alone(name, prepare, size):
    """In a new process, so that the peak is the job's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        seconds, peak = process.submit(time_and_peak, prepare, size).result()
    print(f"{name}: {seconds:.1f} s, and {peak:.0f} MB at the process's peak", flush=True)


if __name__ == "__main__":
    report_alone("A million states, built and solved", solving, 10**6)
    report_alone("DGP-IRL on 1,000 states × 10 features", fitting_features, 1000)
    report_alone("DGP-IRL on 100,000 states × 10 features", fitting_features, 100_000)
    (elapsed,) = milliseconds(partial(subprocess.run, [sys.executable, "-c", "from model import irl"]), repeats=3)
    print(f"Start Python and import irl: {elapsed / 1000:.2f} s")
    for name, (prepare, smallest) in JOBS.items():
        sizes = smallest * np.array([1, 10, 100])
        jobs = [prepare(int(size)) for size in sizes]
        times = np.r_[milliseconds(*jobs[:2], repeats=3), milliseconds(jobs[2], repeats=1)]
        memory = np.array(list(map(megabytes, jobs)))
        growth = (f"{(each[1:] / each[:-1]).max():.1f}x" for each in (times, memory))
        print(f"{name} {sizes}: {times.round()} ms, {memory.round(1)} MB; at worst", *growth, flush=True)

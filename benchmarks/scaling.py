"""Large inputs, and how time and memory grow when an input grows tenfold: python -m benchmarks.scaling."""

import resource
import subprocess
import sys
import tracemalloc
from functools import partial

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


def a_million_states():
    """First, so that the process's peak memory is its own."""
    solving(100)()
    (elapsed,) = milliseconds(lambda: solving(10**6)(), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"A million states, built and solved: {elapsed / 1000:.1f} s, and {peak:.0f} MB at the process's peak")


if __name__ == "__main__":
    a_million_states()
    (elapsed,) = milliseconds(partial(subprocess.run, [sys.executable, "-c", "from model import irl"]), repeats=3)
    print(f"Start Python and import irl: {elapsed / 1000:.2f} s")
    for name, (prepare, smallest) in JOBS.items():
        sizes = smallest * np.array([1, 10, 100])
        jobs = [prepare(int(size)) for size in sizes]
        times = np.r_[milliseconds(*jobs[:2], repeats=3), milliseconds(jobs[2], repeats=1)]
        memory = np.array(list(map(megabytes, jobs)))
        growth = (f"{(each[1:] / each[:-1]).max():.1f}x" for each in (times, memory))
        print(f"{name} {sizes}: {times.round()} ms, {memory.round(1)} MB; at worst", *growth, flush=True)

"""How well each method recovers rewards: `python -m benchmarks.recovery [table | ablations | controls]`."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from model import irl
from model.irl.rewards import RewardModel
from model.kernels import rbf

FIRST_SEED = 3000  # the defaults were tuned on seeds 0-39


def with_rule(rule: Callable, build: Callable[..., irl.World], seed: int) -> irl.World:
    """Another reward on the same features. The rule is the same in every seed's world."""
    world = build(seed=seed)
    return replace(world, reward=rule(world.task.features))


def smooth(distances: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(7)
    return 4 * rbf(distances / 3, rng.uniform(0, 2.5, (12, 4))) @ rng.normal(size=12)


def linear(distances: np.ndarray) -> np.ndarray:
    return distances @ [-1.0, 0.5, 0.0, -0.5]


def conjunctions(bits: np.ndarray) -> np.ndarray:
    return 5 * bits[:, [0, 4, 7]].prod(1) - 5 * bits[:, [2, 3]].prod(1)


small_objects, small_discrete = partial(irl.object_world, 16), partial(irl.object_world, 16, discrete=True)
CASES = {  # a world, and the number and length of its demonstrations
    "binary 12": (partial(irl.binary_world, 12), 8, 144),
    "binary 32, slip": (partial(irl.binary_world, 32, slip=0.3), 64, 8),
    "object 32": (partial(irl.object_world, 32), 16, 8),
    "discrete 32": (partial(irl.object_world, 32, discrete=True), 16, 8),
    "discrete 16": (small_discrete, 16, 8),
    "highway": (irl.highway, 16, 32),
    "binary 16, few": (partial(irl.binary_world, 16), 4, 8),
    "object 16, few": (small_objects, 4, 8),
    "discrete 16, few": (small_discrete, 4, 8),
    "highway, few": (irl.highway, 4, 32),
    "smooth": (partial(with_rule, smooth, small_objects), 16, 8),
    "linear": (partial(with_rule, linear, small_objects), 16, 8),
    "conjunctions": (partial(with_rule, conjunctions, partial(irl.binary_world, 12)), 8, 144),
}
METHODS: dict[str, RewardModel] = {
    "DGP-IRL": irl.DGPIRL(),
    "GPIRL": irl.GPIRL(),
    "MaxEnt": irl.MaxEnt(),
    "deep alone": irl.DGPIRL(companions=()),
    "as published": irl.DGPIRL.published(),
    "published, kernels fixed": irl.DGPIRL.published(free=("f", "E", "Z")),
}
ABLATIONS: dict[str, RewardModel] = {
    "default": irl.DGPIRL(),
    "no linear part": irl.DGPIRL(linear=False),
    "no lattice": irl.DGPIRL(lattice=False),
    "no squash": irl.DGPIRL(squash=False),
    "no sparsity": irl.DGPIRL(sparsity=0),
    "uninformed starts": irl.DGPIRL(informed_starts=False),
    "one start": irl.DGPIRL(starts=1),
    "no ridge": irl.DGPIRL(companions=("one layer", "linear")),
    "no one layer": irl.DGPIRL(companions=("ridge", "linear")),
    "no linear model": irl.DGPIRL(companions=("ridge", "one layer")),
    "bound (26)": irl.DGPIRL(bound=26),
}
SUITES = {
    "table": (list(CASES)[:10], METHODS),
    "controls": (list(CASES)[10:], METHODS),
    "ablations": (["binary 12", "object 32", "discrete 16", "binary 16, few", "linear"], ABLATIONS),
}


def measure(case: str, methods: dict[str, RewardModel], seeds: range, n_jobs: int = -1) -> pd.DataFrame:
    build, count, length = CASES[case]
    table = irl.sweep({case: build}, methods, [count], seeds, length, n_jobs)
    if table.error.any():
        raise RuntimeError(table.error.dropna().iloc[0])
    columns = {
        "transfer regret": ("transfer_regret", "mean"),
        "± SE": ("transfer_regret", "sem"),
        "worst": ("transfer_regret", "max"),
        "training regret": ("regret", "mean"),
        "held-out likelihood": ("held_out_likelihood", "mean"),
        "seconds": ("seconds", "median"),
    }
    if "speeding" in table:
        columns["speeding"] = "transfer_speeding", "mean"
    return table.groupby("method", sort=False).agg(**columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, default="table")
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    cases, methods = SUITES[arguments.suite]
    for case in cases:
        summary = measure(case, methods, range(FIRST_SEED, FIRST_SEED + arguments.seeds))
        print(f"\n{case}: {CASES[case][1]} × {CASES[case][2]} steps\n{summary.round(3).to_string()}", flush=True)

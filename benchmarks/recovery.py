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

FIRST_SEED = 4000  # no choice was made on these seeds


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
ABLATIONS: dict[str, tuple[RewardModel, list[str]]] = {  # each with the cases that it can affect most
    "no linear part": (irl.DGPIRL(linear=False), ["binary 12", "object 32"]),
    "no lattice": (irl.DGPIRL(lattice=False), ["binary 12", "object 32"]),
    "no squash": (irl.DGPIRL(squash=False), ["object 32"]),
    "no sparsity": (irl.DGPIRL(sparsity=0), ["object 32", "discrete 16"]),
    "uninformed starts": (irl.DGPIRL(informed_starts=False), ["binary 12"]),
    "one start": (irl.DGPIRL(starts=1), ["binary 12", "object 32"]),
    "no ridge": (irl.DGPIRL(companions=("one layer", "linear")), ["binary 12"]),
    "no one layer": (irl.DGPIRL(companions=("ridge", "linear")), ["discrete 16", "binary 16, few"]),
    "no linear model": (irl.DGPIRL(companions=("ridge", "one layer")), ["linear"]),
    "bound (26)": (irl.DGPIRL(bound=26), ["binary 12"]),
}
SUITES: dict[str, dict[str, dict[str, RewardModel]]] = {
    "table": dict.fromkeys(list(CASES)[:10], METHODS),
    "controls": dict.fromkeys(list(CASES)[10:], METHODS),
    "ablations": {},
}
for name, (model, cases) in ABLATIONS.items():
    for case in cases:
        SUITES["ablations"].setdefault(case, {"default": irl.DGPIRL()})[name] = model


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
    for case, methods in SUITES[arguments.suite].items():
        summary = measure(case, methods, range(FIRST_SEED, FIRST_SEED + arguments.seeds))
        print(f"\n{case}: {CASES[case][1]} × {CASES[case][2]} steps\n{summary.round(4).to_string()}", flush=True)

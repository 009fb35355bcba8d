"""Whether `reward_std` is calibrated, and `suggest_start` saves demonstrations.

python -m benchmarks.uncertainty [calibration | starts] [--only WORDS] [--seeds N]
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from model import irl
from model.irl.metrics import optimal_policy, policy_value
from model.irl.rewards import Scaler
from tests.scenes import drawn_from_the_prior

FIRST_SEED = 6000  # nothing was tuned on these seeds
PATH_COUNTS = (2, 8, 32, 128)


def linear_world(seed):
    """The object world, with a reward drawn from MaxEnt's prior."""
    world = irl.object_world(16, seed)
    scaled = Scaler(world.task)(world.task.features)
    return replace(world, reward=scaled @ np.random.default_rng([seed, 9]).normal(size=scaled.shape[1]))


MAP = partial(drawn_from_the_prior, irl.DGPIRL(), irl.Grid(16, 16))
OBJECTS = partial(irl.object_world, 16)
BINARY = partial(irl.binary_world, 16)
SQUARE = partial(irl.square, 16)
CALIBRATION = {
    "DGP-IRL, its own prior on a map": (irl.DGPIRL(), MAP),
    "DGP-IRL, object world": (irl.DGPIRL(), OBJECTS),
    "DGP-IRL, binary world": (irl.DGPIRL(), BINARY),
    "DGP-IRL, highway": (irl.DGPIRL(), partial(irl.highway, 32)),
    "DGP-IRL, trips in the square": (irl.DGPIRL(), SQUARE),
    "GPIRL, DGP-IRL's prior on a map": (irl.GPIRL(), MAP),
    "GPIRL, object world": (irl.GPIRL(), OBJECTS),
    "GPIRL, binary world": (irl.GPIRL(), BINARY),
    "MaxEnt, its own prior on a map": (irl.MaxEnt(), partial(drawn_from_the_prior, irl.MaxEnt(), irl.Grid(16, 16))),
    "MaxEnt, its own prior off a map": (irl.MaxEnt(), linear_world),
    "MaxEnt, DGP-IRL's prior on a map": (irl.MaxEnt(), MAP),
    "MaxEnt, object world": (irl.MaxEnt(), OBJECTS),
    "MaxEnt, binary world": (irl.MaxEnt(), BINARY),
    "MaxEnt, trips in the square": (irl.MaxEnt(), SQUARE),
}
WORLDS = {"Map": MAP, "Object world": OBJECTS, "Binary world": BINARY}


def over_seeds(seeds, measure, *arguments):
    return pd.DataFrame(Parallel(-1)(delayed(measure)(*arguments, seed) for seed in seeds))


def errors(model, build, count, seed):
    """Means over one fit's states. The log density leaves out its constant."""
    world = build(seed=seed)
    fit = irl.fit(model, world.task, world.demos(count, seed=seed), seed, threads=1)
    error = fit.reward - world.reward
    if not world.has_trips:  # the reward's level changes nothing
        error -= error.mean()
    misses = abs(error) / fit.reward_std
    return {
        "sd": fit.reward_std.mean(),
        "covered": np.mean(misses < 1.96),
        "log_density": np.mean(-np.log(fit.reward_std) - misses**2 / 2),
        "squared_error": np.mean(error**2),
    }


def calibration(table):
    """The best constant SD is the errors' root mean square: of all the fits together, or of each by itself."""
    mean = table.mean()
    over_shared = mean.log_density + (np.log(mean.squared_error) + 1) / 2
    over_each = mean.log_density + (np.log(table.squared_error).mean() + 1) / 2
    return (
        f"SD {mean.sd:.2f}, {mean.covered:.0%} within 1.96, log density {over_shared:+.2f} beside the best constant SD "
        f"and {over_each:+.2f} beside each fit's best"
    )


def regrets(build, seed):
    world = build(seed=seed)
    mdp = world.task.mdp
    random = world.demos(16, seed=seed).paths

    def fitted(paths):
        return irl.fit(irl.DGPIRL(), world.task, irl.Demos(paths), seed, threads=1)

    def worst_start(fit):
        truth = mdp.reward_table(world.reward)
        best, actual = (policy_value(mdp, optimal_policy(mdp, reward), truth) for reward in (truth, fit.reward))
        return (best - actual).argmax()

    def chosen(choose):
        paths = [random[0]]
        for number in range(1, 8):
            start = choose(fitted(paths))
            paths += irl.sample_demos(mdp, world.expert, 1, world.demo_length, 100 * seed + number, start).paths
        return paths

    rivals = {
        "8 random": random[:8],
        "12 random": random[:12],
        "16 random": random,
        "8 suggested": chosen(irl.Fit.suggest_start),
        "8 by the oracle": chosen(worst_start),
    }
    return {name: world.scores(fitted(paths).reward)["regret"] for name, paths in rivals.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=("calibration", "starts"))
    parser.add_argument("--only", default="", help="run the cases whose names hold these words")
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.seeds)
    for name, case in CALIBRATION.items():
        if arguments.suite != "starts" and arguments.only in name:
            for count in PATH_COUNTS:
                print(f"{name}, {count} paths: {calibration(over_seeds(seeds, errors, *case, count))}", flush=True)
    for name, build in WORLDS.items():
        if arguments.suite != "calibration" and arguments.only in name:
            table = over_seeds(seeds, regrets, build)
            print(name, *(f"{rival} {each.mean():.3f} ± {each.sem():.3f}" for rival, each in table.items()), sep=" | ")

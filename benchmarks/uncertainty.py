"""Whether `reward_std` is calibrated, and `suggest_start` saves demonstrations: python -m benchmarks.uncertainty."""

import sys
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from model import irl
from model.irl.metrics import optimal_policy, policy_value
from tests.scenes import drawn_from_the_prior

SEEDS = range(6000, 6020)  # no choice was made on these
MAP = partial(drawn_from_the_prior, irl.DGPIRL(), irl.Grid(16, 16))
CALIBRATION = {
    "DGP-IRL, its own prior on a map": (irl.DGPIRL(), MAP),
    "MaxEnt, its own prior on a map": (irl.MaxEnt(), partial(drawn_from_the_prior, irl.MaxEnt(), irl.Grid(16, 16))),
    "DGP-IRL, object world": (irl.DGPIRL(), partial(irl.object_world, 16)),
    "GPIRL, object world": (irl.GPIRL(), partial(irl.object_world, 16)),
}
WORLDS = {"Map": MAP, "Object 16": partial(irl.object_world, 16)}


def over_seeds(measure, *arguments):
    return np.array(Parallel(-1)(delayed(measure)(*arguments, seed) for seed in SEEDS))


def coverage(model, build, count, seed):
    world = build(seed=seed)
    fit = irl.fit(model, world.task, world.demos(count, seed=seed), seed, threads=1)
    error = fit.reward - world.reward
    misses = abs(error - error.mean()) / fit.reward_std
    return fit.reward_std.mean(), np.mean(misses < 1), np.mean(misses < 1.96)


def regrets(build, seed):
    """From 8, 12 and 16 random starts, from 8 suggested ones, and from 8 where the true loss is greatest."""
    world = build(seed=seed)
    mdp, random = world.task.mdp, world.demos(16, seed=seed).paths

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

    rivals = random[:8], random[:12], random, chosen(irl.Fit.suggest_start), chosen(worst_start)
    return [world.scores(fitted(paths).reward)["regret"] for paths in rivals]


if __name__ == "__main__":
    if "starts" not in sys.argv:
        for name, case in CALIBRATION.items():
            for count in (2, 8, 32):
                sd, within_one, within_two = over_seeds(coverage, *case, count).mean(0)
                print(f"{name}, {count} paths: SD {sd:.2f}, {within_one:.0%} within 1, {within_two:.0%} within 1.96")
    if "calibration" not in sys.argv:
        print("Regret ± SE from 8, 12 and 16 random starts, 8 suggested, and 8 by an oracle:")
        for name, build in WORLDS.items():
            table = over_seeds(regrets, build)
            print(
                name, *(f"{each.mean():.3f} ± {each.std(ddof=1) / len(each) ** 0.5:.3f}" for each in table.T), sep=" | "
            )

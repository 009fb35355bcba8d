"""tanh(k (x - c)) / tanh k for each graded feature: a line at small k, and a step at c when k is large."""

from collections.abc import Callable

import numpy as np

from model.arrays import Bools, Floats
from model.irl.rewards import Blocks, log_normal

FIRST_SLOPE = 8.0  # gentle enough for c to feel a gradient
LOG_SLOPE_MEAN, LOG_SLOPE_SD = 4.5, 2.0  # the prior on log k expects a step. That on c is standard normal.


def squash_origin(graded: Bools) -> Blocks:
    return {"centre": np.zeros(graded.sum()), "slope": np.full(graded.sum(), np.log(FIRST_SLOPE))}


def squash_prior(parameters: Blocks) -> float:
    return log_normal(parameters["centre"]) + log_normal(parameters["slope"] - LOG_SLOPE_MEAN, LOG_SLOPE_SD)


def squash(parameters: Blocks, features: Floats, graded: Bools) -> tuple[Floats, Callable[[Floats], Blocks]]:
    """The squashed features, and a pullback through them and the prior, to c and log k."""
    centre, log_slope = parameters["centre"], parameters["slope"]
    slope = np.exp(log_slope)
    distance, top = slope * (features[:, graded] - centre), np.tanh(slope)
    step, squashed = np.tanh(distance), features.copy()
    squashed[:, graded] = step / top

    def pullback(for_squashed: Floats) -> Blocks:
        for_step = for_squashed[:, graded] / top
        for_distance = for_step * (1 - step**2)
        for_slope = (for_distance * distance).sum(0) - slope * (1 / top - top) * (for_step * step).sum(0)
        return {
            "centre": -slope * for_distance.sum(0) - centre,
            "slope": for_slope - (log_slope - LOG_SLOPE_MEAN) / LOG_SLOPE_SD**2,
        }

    return squashed, pullback

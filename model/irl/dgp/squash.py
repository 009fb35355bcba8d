"""tanh(k (x - c)) / tanh k for each graded feature x: a line at a small slope k, and a step at c when k is large.

A feature is *graded* if it has more than two values. The block "centre" holds c, and "slope" holds log k.
"""

import numpy as np

from model.arrays import Bools, Floats
from model.irl.rewards import Blocks, log_normal

FIRST_SLOPE = 8.0  # gentle enough for c to feel a gradient
LOG_SLOPE_MEAN = 4.5  # of the normal prior on log k, which expects a sharp step
LOG_SLOPE_SD = 2.0  # of the same prior


def squash_origin(graded: Bools) -> Blocks:
    """The first c and log k of each feature that the (F,) mask marks as graded."""
    return {"centre": np.zeros(graded.sum()), "slope": np.full(graded.sum(), np.log(FIRST_SLOPE))}


def squash_prior(parameters: Blocks) -> float:
    """The log prior density of every c, which is standard normal, and of every log k."""
    return log_normal(parameters["centre"]) + log_normal(parameters["slope"] - LOG_SLOPE_MEAN, LOG_SLOPE_SD)


class Squashed:
    """`values` is the (n, F) `features`, with the `graded` columns squashed."""

    def __init__(self, parameters: Blocks, features: Floats, graded: Bools) -> None:
        self._centre = parameters["centre"]
        self._log_slope = parameters["slope"]
        self._graded = graded
        self.values = features
        if graded.any():
            self._slope = np.exp(self._log_slope)
            self._top = np.tanh(self._slope)
            self._distance = self._slope * (features[:, graded] - self._centre)
            self._step = np.tanh(self._distance)
            self.values = features.copy()
            self.values[:, graded] = self._step / self._top

    def pullback(self, for_scaled: Floats, scales: Floats) -> Blocks:
        """The gradients for c and log k: from their prior, and from the (n, F) gradient for `values * scales`."""
        if not self._graded.any():
            return {}
        for_graded = for_scaled[:, self._graded]
        gain = scales[self._graded] / self._top
        for_distance = for_graded * (1 - self._step**2)
        through_distance = np.einsum("ij,ij->j", for_distance, self._distance)
        through_top = self._slope * (1 / self._top - self._top) * np.einsum("ij,ij->j", for_graded, self._step)
        return {
            "centre": -gain * self._slope * for_distance.sum(0) - self._centre,
            "slope": gain * (through_distance - through_top) - (self._log_slope - LOG_SLOPE_MEAN) / LOG_SLOPE_SD**2,
        }

"""tanh(k (x - c)) / tanh k for each graded feature: a line at small k, and a step at c when k is large."""

import numpy as np

from model.arrays import Bools, Floats
from model.irl.rewards import Blocks, log_normal

FIRST_SLOPE = 8.0  # gentle enough for c to feel a gradient
# the prior on log k expects a step. That on c is standard normal.
LOG_SLOPE_MEAN = 4.5
LOG_SLOPE_SD = 2.0


def squash_origin(graded: Bools) -> Blocks:
    return {"centre": np.zeros(graded.sum()), "slope": np.full(graded.sum(), np.log(FIRST_SLOPE))}


def squash_prior(parameters: Blocks) -> float:
    return log_normal(parameters["centre"]) + log_normal(parameters["slope"] - LOG_SLOPE_MEAN, LOG_SLOPE_SD)


class Squashed:
    """`features` are (n, F), and the result is `values`."""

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
        """To c and log k, from their prior and from the gradient for `values * scales`."""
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

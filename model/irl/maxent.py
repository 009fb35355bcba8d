"""Maximum-entropy IRL: a reward that is linear in the features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Blocks, Evaluation, Problem, Scaler, Start, log_normal


@dataclass(frozen=True)
class MaxEnt:
    """A linear reward, with a standard normal prior on the weights of the standardised features."""

    def entrants(self, problem: Problem) -> list[Start]:
        return [LinearReward(problem.task.features, Scaler(problem.task))]


class LinearReward(Start):
    kind = "linear"
    free = weights = ("weights",)

    def __init__(self, features: Floats, scale: Callable[[Floats], Floats] = np.asarray) -> None:
        self._scale, self._basis, self.origin = scale, scale(features), {"weights": np.zeros(features.shape[1])}

    def evaluate(self, parameters: Blocks) -> Evaluation:
        basis, weights = self._basis, parameters["weights"]
        terms = {"reward prior": log_normal(weights)}
        return Evaluation(
            basis @ weights, terms, lambda slope: {"weights": slope @ basis - weights}, lambda: basis, abs(weights)
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return self._scale(features) @ parameters["weights"]

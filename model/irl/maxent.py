"""Maximum-entropy IRL: a reward that is linear in the features."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Task
from model.irl.rewards import Blocks, Evaluation, Problem, Scaler, Start, log_normal

EXACTLY = 1e-15  # without a prior, the weights are the estimates that a user reports


@dataclass(frozen=True)
class MaxEnt:
    """With a standard normal `prior` on the weights of the standardised features, or else by maximum likelihood."""

    prior: bool = True

    def entrants(self, problem: Problem) -> list[Start]:
        return [self.start(problem.task)]

    def start(self, task: Task) -> LinearReward:
        scale = Scaler(task)
        if self.prior:
            return LinearReward(task.features, scale.centre, scale.gain)
        size = np.sqrt((task.features**2).mean(0))
        return LinearReward(task.features, 0.0, 1 / np.where(size > 0, size, 1), has_prior=False)


class LinearReward(Start):
    """`features` are (S, F)."""

    kind = "linear"
    free = weights = ("weights",)

    def __init__(
        self, features: Floats, centre: Floats | float = 0.0, gain: Floats | float = 1.0, has_prior: bool = True
    ) -> None:
        self.gain = np.broadcast_to(gain, features.shape[-1:])
        self.has_prior = has_prior
        self.origin = {"weights": np.zeros(features.shape[-1])}
        self._centre = centre
        self._basis = (features - centre) * gain
        self.tolerance = self.tolerance if has_prior else EXACTLY

    def evaluate(self, parameters: Blocks) -> Evaluation:
        basis = self._basis
        weights = parameters["weights"]

        def pullback(slope: Floats) -> Blocks:
            return {"weights": slope @ basis - self.has_prior * weights}

        terms = {"reward prior": log_normal(weights)} if self.has_prior else {}
        return Evaluation(basis @ weights, terms, pullback, lambda: basis, abs(weights))

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return (features - self._centre) @ (self.gain * parameters["weights"])

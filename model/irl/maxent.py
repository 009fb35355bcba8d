"""Maximum-entropy IRL: a reward that is linear in the features."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Task
from model.irl.rewards import Evaluation, LinearFit, Scaler, log_normal


@dataclass(frozen=True)
class MaxEnt:
    """A linear reward, with a standard normal prior on the weights of the standardised features."""

    def bind(self, task: Task, rng: np.random.Generator) -> "LinearReward":
        return LinearReward(task)


class LinearReward:
    def __init__(self, task: Task) -> None:
        self._scale = Scaler(task)
        self._basis = self._scale(task.features)

    def starts(self, fit_linear: LinearFit) -> list[Floats]:
        return [np.zeros(self._basis.shape[1])]

    def evaluate(self, parameters: Floats) -> Evaluation:
        return evaluate_linear(self._basis, parameters)

    def reward_for(self, parameters: Floats, features: Floats) -> Floats:
        return self._scale(features) @ parameters


def evaluate_linear(basis: Floats, weights: Floats) -> Evaluation:
    return Evaluation(basis @ weights, {"reward prior": log_normal(weights)}, lambda slope: basis.T @ slope - weights)

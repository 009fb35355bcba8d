"""Maximum-entropy IRL: a reward that is linear in the (S, F) features X, r = ((X - centre) * gain) w.

The (F,) weights w are learned. The centre and the gain are fixed, and put the features on one scale.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Task
from model.irl.rewards import Blocks, Evaluation, Problem, Scaler, Start, log_normal

EXACTLY = 1e-15  # the tolerance of a fit without a prior, whose weights are estimates that a user reports


@dataclass(frozen=True)
class MaxEnt:
    """A reward model for `fit`: a weighted sum of the features. Its fit has `coefficients` and `standard_errors`.

    Parameters
    ----------
    prior : Whether the weights of the standardised features have a standard normal prior. Without one, the fit is by
        maximum likelihood.
    """

    prior: bool = True

    def entrants(self, problem: Problem) -> list[Start]:
        return [self.start(problem.task)]

    def start(self, task: Task) -> LinearReward:
        """The only start that it needs, with every weight at 0."""
        scale = Scaler(task)
        if self.prior:
            return LinearReward(task.features, scale.centre, scale.gain)
        size = np.sqrt((task.features**2).mean(0))
        return LinearReward(task.features, gain=1 / np.where(size > 0, size, 1), has_prior=False)


class LinearReward(Start):
    """r = ((features - centre) * gain) @ weights, for (S, F) features. `centre` and `gain` are (F,), or numbers."""

    kind = "linear"
    free = ("weights",)
    weights = ("weights",)

    def __init__(
        self, features: Floats, centre: Floats | float = 0.0, gain: Floats | float = 1.0, has_prior: bool = True
    ) -> None:
        self.gain = np.broadcast_to(gain, features.shape[-1:])
        self.has_prior = has_prior
        self.origin = {"weights": np.zeros(features.shape[-1])}
        self._centre = centre
        self._basis = (features - centre) * gain
        if not has_prior:
            self.tolerance = EXACTLY

    def evaluate(self, parameters: Blocks) -> Evaluation:
        basis = self._basis
        weights = parameters["weights"]

        def pullback(slope: Floats) -> Blocks:
            gradient = slope @ basis
            return {"weights": gradient - weights if self.has_prior else gradient}

        terms = {"reward prior": log_normal(weights)} if self.has_prior else {}
        return Evaluation(basis @ weights, terms, pullback, jacobian=lambda: basis, relevance=abs(weights))

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return (features - self._centre) @ (self.gain * parameters["weights"])


class ExpandedReward(LinearReward):
    """A weighted sum of K functions of the features. `expand` takes (n, F) standardised features to (n, K) values."""

    def __init__(self, task: Task, expand: Callable[[Floats], Floats]) -> None:
        self._scale = Scaler(task)
        self._expand = expand
        super().__init__(expand(self._scale(task.features)))

    def evaluate(self, parameters: Blocks) -> Evaluation:
        return super().evaluate(parameters)._replace(relevance=None)  # a weight belongs to no one feature

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return super().reward_for(parameters, self._expand(self._scale(features)))

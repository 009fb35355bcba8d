"""What a reward model provides to the fit loop, and the pieces that reward models share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Task
from model.kernels import rbf


@dataclass(frozen=True, eq=False)
class Surface:
    """Reward as a function of the latent point: a sum of unit-width Gaussian bumps."""

    centres: Floats
    heights: Floats

    def __call__(self, points: Floats) -> Floats:
        return rbf(np.asarray(points, float), self.centres) @ self.heights

    def on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """The reward at every (y, x), as an image. The bumps factorise, so this is cheap."""
        along_x, along_y = rbf(xs[:, None], self.centres[:, :1]), rbf(ys[:, None], self.centres[:, 1:])
        return (along_y * self.heights) @ along_x.T


class Evaluation(NamedTuple):
    """A reward model at one setting of its parameters."""

    reward: Floats
    terms: dict[str, float]  # the model's own terms of the objective
    pullback: Callable[[Floats], Floats]  # d(likelihood)/d(reward) -> d(likelihood + terms)/d(parameters)
    latent: Floats | None = None
    surface: Surface | None = None


# Given an (S, K) basis, the reward in its span that best explains the demonstrations.
LinearFit = Callable[[Floats], Floats]


class RewardFunction(Protocol):
    """A reward model bound to one task's features."""

    def starts(self, fit_linear: LinearFit) -> list[Floats]: ...

    def evaluate(self, parameters: Floats) -> Evaluation: ...

    def reward_for(self, parameters: Floats, features: Floats) -> Floats: ...


class RewardModel(Protocol):
    def bind(self, task: Task, rng: np.random.Generator) -> RewardFunction: ...


class Scaler:
    """Centres features and divides them by their SD, or by 0.5 for 0/1 columns. Constant columns become 0."""

    def __init__(self, task: Task) -> None:
        features = task.features
        spread = np.where(np.isin(features, (0, 1)).all(0), 0.5, features.std(0))
        varies = np.ptp(features, axis=0) > 0
        if task.spatial:
            spread[:2] = spread[:2].max()  # one unit for both axes, so that the map keeps its shape
        self._centre = features.mean(0)
        self._gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)

    def __call__(self, features: Floats) -> Floats:
        return (features - self._centre) * self._gain


def log_normal(values: Floats, sd: float = 1.0) -> float:
    """The log density of independent N(0, sd²) values."""
    return float(-0.5 * (values @ values / sd**2 + len(values) * np.log(2 * np.pi * sd**2)))

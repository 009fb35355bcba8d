"""The level of a reward, which matters when episodes can end: the more a step costs, the sooner the agent leaves.

A reward model says how states differ, and may have no way to move them all together. On a task with terminal states,
each start therefore gets one more weight, for the mean reward of a demonstrated step. Measuring from those steps keeps
the other weights out of it: the feature of a state that nobody can enter does not get to stand in for a step cost.
"""

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Blocks, Evaluation, Start, log_normal

LEVEL_SD = 10.0  # of its prior, which is centred on 0


class Levelled(Start):
    """The reward of `shape`, moved to a learned level. `counts` is (S, A), and `level` is where the climb begins."""

    def __init__(self, shape: Start, counts: Floats, level: float = 0.0) -> None:
        self.shape = shape
        self.kind = shape.kind
        self.origin = {**shape.origin, "level": np.array(level / LEVEL_SD)}
        self.free = (*shape.free, "level")
        self.weights = (*shape.weights, "level")
        self.hyperparameters = shape.hyperparameters
        self.logarithms = shape.logarithms
        self.tolerance = shape.tolerance
        self._step_shares = counts / counts.sum()

    def evaluate(self, parameters: Blocks) -> Evaluation:
        model = self.shape.evaluate(parameters)
        shares = self._shares(model.reward)
        shift = self._shift(parameters, model.reward)

        def pullback(slope: Floats) -> Blocks:
            for_shift = slope.sum()
            for_level = LEVEL_SD * for_shift - parameters["level"]
            return {**model.pullback(slope - for_shift * shares), "level": for_level}

        def jacobian() -> Floats:
            columns = model.jacobian()
            centred = columns - np.tensordot(shares, columns, shares.ndim)
            return np.concatenate([centred, np.full((*shares.shape, 1), LEVEL_SD)], axis=-1)

        prior = model.terms.get("reward prior", 0.0) + log_normal(parameters["level"])
        return model._replace(
            reward=model.reward + shift,
            terms=model.terms | {"reward prior": prior},
            pullback=pullback,
            jacobian=jacobian,
            surface=model.surface and model.surface.raised(shift),
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        shift = self._shift(parameters, self.shape.evaluate(parameters).reward)
        return self.shape.reward_for(parameters, features) + shift

    def _shift(self, parameters: Blocks, reward: Floats) -> float:
        return float(LEVEL_SD * parameters["level"] - np.vdot(self._shares(reward), reward))

    def _shares(self, reward: Floats) -> Floats:
        """How the demonstrated steps are spread over the reward's entries."""
        return self._step_shares if reward.ndim == 2 else self._step_shares.sum(1)


def shape_of(start: Start) -> Start:
    """The start that a reward model made, without the level that a fit may have added."""
    return start.shape if isinstance(start, Levelled) else start

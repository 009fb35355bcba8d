"""The level of a reward, which matters when episodes can end: the more a step costs, the sooner the agent leaves.

A reward model says how states differ, and may have no way to move them all together. On a task with terminal states,
each start therefore gets one more weight, for the mean reward of a demonstrated step. Measuring from those steps keeps
the other weights out of it: the feature of a state that nobody can enter does not get to stand in for a step cost.
"""

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Blocks, Evaluation, Start, Wrapped, log_normal

LEVEL_SD = 10.0  # of its prior, which is centred on 0


class Levelled(Wrapped):
    """The reward of `shape`, moved to a learned level.

    `counts` says how often each entry of the reward was earned. The climb begins at `level`, whose prior has SD `sd`.
    """

    def __init__(self, shape: Start, counts: Floats, level: float = 0.0, sd: float = LEVEL_SD) -> None:
        super().__init__(shape, level=np.array(level / sd))
        self._sd = sd
        self._shares = counts / counts.sum()

    def evaluate(self, parameters: Blocks) -> Evaluation:
        model = self.shape.evaluate(parameters)
        shares = self._shares
        shift = self._shift(parameters, model.reward)

        def pullback(slope: Floats) -> Blocks:
            for_shift = slope.sum()
            for_level = self._sd * for_shift - parameters["level"]
            return {**model.pullback(slope - for_shift * shares), "level": for_level}

        def jacobian() -> Floats:
            columns = model.jacobian()
            centred = columns - np.tensordot(shares, columns, shares.ndim)
            return np.concatenate([centred, np.full((*shares.shape, 1), self._sd)], axis=-1)

        return model._replace(
            reward=model.reward + shift,
            terms=model.with_prior(log_normal(parameters["level"])),
            pullback=pullback,
            jacobian=jacobian,
            surface=model.surface and model.surface.raised(shift),
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        shift = self._shift(parameters, self.shape.evaluate(parameters).reward)
        return self.shape.reward_for(parameters, features) + shift

    def _shift(self, parameters: Blocks, reward: Floats) -> float:
        return float(self._sd * parameters["level"] - np.vdot(self._shares, reward))

"""What the demonstrations leave open about the reward, and where one more would tell most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.irl.mdp import MDP
from model.irl.metrics import optimal_policy, policy_value

SAMPLES = 48


class Mode(NamedTuple):
    weight: float
    reward: Floats
    deviations: Floats  # each is added to the reward, times an independent standard normal


class Posterior:
    """A mixture of Gaussians over rewards."""

    def __init__(self, mdp: MDP, modes: Sequence[Mode]) -> None:
        total = sum(mode.weight for mode in modes)
        self._mdp, self._modes = mdp, [mode._replace(weight=mode.weight / total) for mode in modes]

    def std(self) -> Floats:
        """Of the reward less its mean: a constant changes no behaviour, unless episodes can end."""
        axes = tuple(range(-self._modes[0].reward.ndim, 0))

        def centred(rewards: Floats) -> Floats:
            return rewards if self._mdp.terminal.any() else rewards - rewards.mean(axes, keepdims=True)

        mean = sum(mode.weight * mode.reward for mode in self._modes)
        variances = [
            weight * (centred(reward - mean) ** 2 + (centred(deviations) ** 2).sum(0))
            for weight, reward, deviations in self._modes
        ]
        return np.sqrt(np.sum(variances, axis=0))

    def expected_loss(self, reward: Floats) -> Floats:
        """The value that acting on `reward` can expect to lose from each state, over rewards that still fit."""
        mdp, policy = self._mdp, optimal_policy(self._mdp, reward)
        system, losses = mdp.solver.system(policy, exact=True), []
        for truth in map(mdp.reward_table, self.sample(SAMPLES)):
            best = policy_value(mdp, optimal_policy(mdp, truth, policy), truth)
            losses.append(best - system.solve((policy * truth).sum(1)))
        return np.mean(losses, axis=0)

    def sample(self, count: int, seed: int = 0) -> Floats:
        rng = np.random.default_rng(seed)
        chosen = rng.choice(len(self._modes), count, p=[mode.weight for mode in self._modes])
        modes = [self._modes[number] for number in chosen]
        return np.array([reward + np.tensordot(rng.normal(size=len(each)), each, 1) for _, reward, each in modes])

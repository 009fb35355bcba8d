"""What the demonstrations leave open about the reward, and where one more would tell most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.irl.fitting.rival import Spread
from model.irl.mdp import MDP
from model.irl.metrics import optimal_policy, policy_value

SAMPLES = 48  # plausible rewards, over which an expected loss is averaged


class Mode(NamedTuple):
    """A Gaussian around `reward`, as a sum of independent parts."""

    weight: float
    reward: Floats
    deviations: Floats  # (K, *reward.shape): each is added to the reward, times a standard normal
    scatter: float = 0.0  # the SD of a part that is independent from state to state
    spread: Spread | None = None  # a part that is as uncertain as the rival

    def variance(self, centred: bool) -> Floats:
        """The variance of each entry of the reward or, if `centred`, of the entry less the entries' mean."""
        deviations = less_mean(self.deviations, self.reward.ndim) if centred else self.deviations
        scatter_share = 1 - 1 / self.reward.size if centred else 1
        total = (deviations**2).sum(0) + self.scatter**2 * scatter_share
        if self.spread:
            total = total + self.spread.variance(centred).reshape(total.shape)
        return total

    def draw(self, rng: np.random.Generator) -> Floats:
        """One random reward from this Gaussian."""
        reward = self.reward + np.tensordot(rng.normal(size=len(self.deviations)), self.deviations, 1)
        if self.scatter:
            reward += self.scatter * rng.normal(size=reward.shape)
        if self.spread:
            reward += self.spread.draw(rng).reshape(reward.shape)
        return reward


def less_mean(rewards: Floats, ndim: int) -> Floats:
    """Each reward, which has the last `ndim` axes, less its mean."""
    return rewards - rewards.mean(tuple(range(-ndim, 0)), keepdims=True)


class Posterior:
    """A mixture of Gaussians over rewards. Their level matters if episodes can end, and on trips."""

    def __init__(self, modes: Sequence[Mode], level_matters: bool) -> None:
        total = sum(mode.weight for mode in modes)
        self._level_matters = level_matters
        self._modes = [mode._replace(weight=mode.weight / total) for mode in modes]

    def std(self) -> Floats:
        """The SD of each entry of the reward or, if its level changes no behaviour, of the entry less their mean."""
        centred = not self._level_matters
        mean = sum(mode.weight * mode.reward for mode in self._modes)
        variances = []
        for mode in self._modes:
            offset = less_mean(mode.reward - mean, mode.reward.ndim) if centred else mode.reward - mean
            variances.append(mode.weight * (offset**2 + mode.variance(centred)))
        return np.sqrt(np.sum(variances, axis=0))

    def expected_loss(self, mdp: MDP, reward: Floats) -> Floats:
        """(S,): the value that acting on `reward` can expect to lose from each state, over rewards that still fit."""
        policy = optimal_policy(mdp, reward)
        system = mdp.solver.system(policy, exact=True)
        losses = []
        for truth in map(mdp.reward_table, self.sample(SAMPLES)):
            best = policy_value(mdp, optimal_policy(mdp, truth, policy), truth)
            losses.append(best - system.solve((policy * truth).sum(1)))
        return np.mean(losses, axis=0)

    def sample(self, count: int, seed: int = 0) -> Floats:
        """(count, *reward.shape): rewards drawn at random from the mixture."""
        rng = np.random.default_rng(seed)
        chosen = rng.choice(len(self._modes), count, p=[mode.weight for mode in self._modes])
        return np.array([self._modes[number].draw(rng) for number in chosen])

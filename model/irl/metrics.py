"""Scores for a learned reward: what acting on it costs, and how well it predicts other demonstrations."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats
from model.irl.likelihood import log_likelihood
from model.irl.mdp import MDP, Demos
from model.irl.trips.trips import Trips

TIE = 1e-9  # actions count as equally good within this share of the largest value


def value_difference(mdp: MDP, true_reward: ArrayLike, reward: ArrayLike) -> float:
    """The true discounted value lost, averaged over start states, by acting optimally for `reward`."""
    return Referee(mdp, true_reward).value_difference(reward)


def regret(mdp: MDP, true_reward: ArrayLike, reward: ArrayLike) -> float:
    """The value difference as a share of a uniformly random policy's: 0 is optimal, and 1 is no better than chance."""
    referee = Referee(mdp, true_reward)
    return referee.as_regret(referee.value_difference(reward))


def held_out_likelihood(mdp: MDP, demos: Demos | Trips, reward: ArrayLike) -> float:
    """The mean log probability of a demonstrated action, where a trip's stop is one. A uniform policy scores -log A."""
    return log_likelihood(mdp, demos, reward)[0] / sum(map(len, demos.paths))


class Referee:
    """Scores many rewards against one true reward."""

    def __init__(self, mdp: MDP, true_reward: ArrayLike) -> None:
        self._mdp = mdp
        self._truth = mdp.reward_table(true_reward)
        self._best = policy_value(mdp, optimal_policy(mdp, self._truth), self._truth).mean()
        self._chance = policy_value(mdp, _even(mdp.available), self._truth).mean()

    def value_difference(self, reward: ArrayLike) -> float:
        return self._lost(optimal_policy(self._mdp, reward))

    def regrets(self, rewards: Iterable[ArrayLike]) -> Iterator[float]:
        """Along a fit, where each reward's policy is a good guess at the next one's."""
        policy = None
        for reward in rewards:
            policy = optimal_policy(self._mdp, reward, policy)
            yield self.as_regret(self._lost(policy))

    def as_regret(self, value_difference: float) -> float:
        at_stake = self._best - self._chance
        if at_stake <= TIE * abs(self._best):
            raise ValueError("Under this true reward every policy is as good as another, so regret has no scale.")
        return float(value_difference / at_stake)

    def _lost(self, policy: Floats) -> float:
        return max(float(self._best - policy_value(self._mdp, policy, self._truth).mean()), 0.0)


def optimal_policy(mdp: MDP, reward: ArrayLike, guess: Floats | None = None) -> Floats:
    """The policy with the highest discounted reward, by policy iteration. It splits ties evenly."""
    rewards = mdp.reward_table(reward)
    policy = _even(mdp.available) if guess is None else guess
    while True:
        q = rewards + mdp.discount * (mdp.transitions @ policy_value(mdp, policy, rewards)).reshape(policy.shape)
        slack = TIE * abs(q).max()
        best = np.where(mdp.available, q, -np.inf).max(1, keepdims=True)
        improved = _even(mdp.available & (q >= best - slack))
        if (best - (policy * q).sum(1, keepdims=True)).max() <= 2 * slack:
            return improved
        policy = improved


def occupancy(mdp: MDP, policy: Floats, start: Floats) -> Floats:
    """The discounted share of time that `policy` spends in each state, from the distribution `start`."""
    system = mdp.solver.system(policy, exact=True)
    return (1 - mdp.discount) * system.solve(start, transpose=True)


def policy_value(mdp: MDP, policy: Floats, rewards: Floats) -> Floats:
    return mdp.solver.system(policy, exact=True).solve((policy * rewards).sum(1))


def _even(chosen: np.ndarray) -> Floats:
    return chosen / chosen.sum(1, keepdims=True)

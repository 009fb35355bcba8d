"""Scores for a learned reward: what acting on it costs, and how well it predicts other demonstrations.

A policy's *value* in a state is the discounted reward that it can expect from there, with no bonus for entropy.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats
from model.irl.likelihood import log_likelihood
from model.irl.mdp import MDP, Demos
from model.irl.trips.trips import Trips

TIE = 1e-9  # actions count as equally good within this share of the largest value


def value_difference(mdp: MDP, true_reward: ArrayLike, reward: ArrayLike) -> float:
    """The true discounted value that is lost by acting optimally for `reward`, averaged over start states.

    Each reward is (S,) or (S, A). The result is 0 or more, in the units of `true_reward`.
    """
    return Referee(mdp, true_reward).value_difference(reward)


def regret(mdp: MDP, true_reward: ArrayLike, reward: ArrayLike) -> float:
    """`value_difference` as a share of a uniformly random policy's: 0 is optimal, and 1 is no better than chance.

    Each reward is (S,) or (S, A). It raises a ValueError if `true_reward` makes all policies equally good.
    """
    referee = Referee(mdp, true_reward)
    return referee.as_regret(referee.value_difference(reward))


def held_out_likelihood(mdp: MDP, demos: Demos | Trips, reward: ArrayLike) -> float:
    """The mean log probability of an action in `demos`, under an (S,) or (S, A) reward that was fitted to others.

    Higher is better: 0 is certainty, and a uniform policy scores -log A. A trip's stop counts as an action.
    """
    log_probability, _ = log_likelihood(mdp, demos, reward)
    n_steps = sum(len(path) for path in demos.paths)
    return log_probability / n_steps


class Referee:
    """Scores many rewards against one true reward. Each is (S,) or (S, A)."""

    def __init__(self, mdp: MDP, true_reward: ArrayLike) -> None:
        self._mdp = mdp
        self._truth = mdp.reward_table(true_reward)
        self._best = policy_value(mdp, optimal_policy(mdp, self._truth), self._truth).mean()
        self._chance = policy_value(mdp, _even(mdp.available), self._truth).mean()

    def value_difference(self, reward: ArrayLike) -> float:
        """The true value that is lost by acting optimally for `reward`, averaged over start states."""
        return self._lost(optimal_policy(self._mdp, reward))

    def regrets(self, rewards: Iterable[ArrayLike]) -> Iterator[float]:
        """The regret of each reward in turn. It is quickest if each is like the one before, as along a fit."""
        policy = None
        for reward in rewards:
            policy = optimal_policy(self._mdp, reward, policy)
            yield self.as_regret(self._lost(policy))

    def as_regret(self, value_difference: float) -> float:
        """As a share of what a uniformly random policy loses."""
        at_stake = self._best - self._chance
        if at_stake <= TIE * abs(self._best):
            raise ValueError("Under this true reward every policy is as good as another, so regret has no scale.")
        return float(value_difference / at_stake)

    def _lost(self, policy: Floats) -> float:
        return max(float(self._best - policy_value(self._mdp, policy, self._truth).mean()), 0.0)


def optimal_policy(mdp: MDP, reward: ArrayLike, guess: Floats | None = None) -> Floats:
    """The policy with the highest discounted reward, by policy iteration. Unlike the soft one, it never explores.

    Parameters
    ----------
    mdp : Where it acts.
    reward : (S,) or (S, A).
    guess : An (S, A) policy to start from, which saves time if it is close.

    Returns
    -------
    (S, A): the chance of each action in each state. Equally good actions share it evenly.
    """
    rewards = mdp.reward_table(reward)
    policy = _even(mdp.available) if guess is None else guess
    while True:
        ahead = mdp.transitions @ policy_value(mdp, policy, rewards)
        q = rewards + mdp.discount * ahead.reshape(policy.shape)
        slack = TIE * abs(q).max()
        best = np.where(mdp.available, q, -np.inf).max(1, keepdims=True)
        improved = _even(mdp.available & (q >= best - slack))
        gains = best - (policy * q).sum(1, keepdims=True)
        if gains.max() <= 2 * slack:
            return improved
        policy = improved


def occupancy(mdp: MDP, policy: Floats, start: Floats) -> Floats:
    """(S,): the discounted share of time that an (S, A) policy spends in each state, from (S,) chances of `start`."""
    system = mdp.solver.system(policy, exact=True)
    return (1 - mdp.discount) * system.solve(start, transpose=True)


def policy_value(mdp: MDP, policy: Floats, rewards: Floats) -> Floats:
    """(S,): the discounted total of (S, A) rewards that an (S, A) policy can expect from each state."""
    return mdp.solver.system(policy, exact=True).solve((policy * rewards).sum(1))


def _even(chosen: np.ndarray) -> Floats:
    """The policy that picks evenly among the `chosen` (S, A) actions."""
    return chosen / chosen.sum(1, keepdims=True)

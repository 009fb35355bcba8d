"""Soft value iteration: from a reward to the behaviour that it explains."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, Ints, finite
from model.irl.mdp import MDP
from model.irl.solvers import PolicySystem, policy_system

TOLERANCE = 1e-13  # on the Bellman residual, relative to the largest value


class SoftSolution(NamedTuple):
    value: Floats  # (S,)
    q: Floats  # (S, A); -inf where the action is unavailable
    policy: Floats  # (S, A); exp(q - value)


def soft_value_iteration(mdp: MDP, reward: ArrayLike, guess: ArrayLike | None = None) -> SoftSolution:
    """Solve V(s) = log Σ_a exp(r(s, a) + discount * E V(s')), for a reward of shape (S,) or (S, A).

    Each sweep is followed by a Newton step, so a few sweeps suffice even at discount 0.9999. A `guess` at
    the value saves most of those.
    """
    value = np.zeros(mdp.n_states) if guess is None else finite(guess, "guess")
    if value.shape != (mdp.n_states,):
        raise ValueError(f"guess must have shape ({mdp.n_states},), not {value.shape}.")
    return solve(mdp, reward, value)


def solve(
    mdp: MDP, reward: ArrayLike, value: Floats, tolerance: float = TOLERANCE, system: PolicySystem | None = None
) -> SoftSolution:
    """Newton's method from `value`. The `system` of that value's policy, if at hand, serves the first step."""
    rewards, matrix = mdp.reward_table(reward), mdp.transitions
    soft = SoftSolution(np.empty_like(value), np.empty_like(rewards), np.empty_like(rewards))
    for _ in range(100 + mdp.n_states):
        _sweep(
            matrix.indptr, matrix.indices, matrix.data, mdp.available, mdp.terminal, mdp.discount,
            rewards, value, *soft,
        )  # fmt: skip
        residual, size = soft.value - value, abs(soft.value).max()
        if not np.isfinite(size):
            raise ValueError("The reward is so large that its values overflow.")
        error = abs(residual).max() / (1 + size)
        if error <= tolerance:
            return soft
        system = system or policy_system(matrix, soft.policy, mdp.discount, mdp.band)
        enough = min(max(error, 0.1 * tolerance / error), 0.01 * (1 - mdp.discount))  # an inexact step will do
        value, system = value + system.solve(residual, tolerance=enough), None
    raise RuntimeError(f"Soft value iteration stalled at a residual of {abs(residual).max():.3g}.")


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    starts: Ints, successors: Ints, chances: Floats, available: Bools, terminal: Bools, discount: float,
    reward: Floats, previous: Floats, value: Floats, q: Floats, policy: Floats,
) -> None:  # fmt: skip
    """One soft Bellman backup of `previous`, written to `value`, `q` and `policy`."""
    n_states, n_actions = reward.shape
    for state in range(n_states):
        best, choices = -np.inf, 0
        for action in range(n_actions):
            row, future = state * n_actions + action, 0.0
            for entry in range(starts[row], starts[row + 1]):
                future += chances[entry] * previous[successors[entry]]
            q[state, action] = reward[state, action] + discount * future if available[state, action] else -np.inf
            best = max(best, q[state, action])
            choices += available[state, action]
        total = 0.0
        for action in range(n_actions):
            policy[state, action] = np.exp(q[state, action] - best)
            total += policy[state, action]
        unearned = np.log(choices) if terminal[state] else 0.0  # an ended episode gains no entropy
        value[state] = best + np.log(total) - unearned
        for action in range(n_actions):
            policy[state, action] /= total
            q[state, action] -= unearned

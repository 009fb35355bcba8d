"""Soft value iteration: from a reward to the behaviour that it explains.

For a reward r and a discount γ, the action values Q, the state values V and the policy π satisfy

    Q(s, a) = r(s, a) + γ E V(s'),    V(s) = log Σ_a exp Q(s, a),    π(a | s) = exp(Q(s, a) - V(s)),

where s' is the next state. A *sweep* applies the first two once, at every state.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, finite, whole
from model.elementary import exp, log
from model.irl.mdp import MDP
from model.irl.solvers import PolicySystem
from model.irl.solvers.graph import Indices

TOLERANCE = 1e-13  # on the Bellman residual, relative to the largest value
ROUGHEST_STEP = 0.05  # the largest relative error in solving for a Newton step
ROUGH_STEPS = 15  # after so many Newton steps, the rest are solved more exactly


class SoftSolution(NamedTuple):
    """How an agent behaves that prefers better actions, but does not always take the best."""

    value: Floats  # (S,)
    q: Floats  # (S, A); -inf where the action is unavailable
    policy: Floats  # (S, A); exp(q - value)


def soft_value_iteration(
    mdp: MDP, reward: ArrayLike, guess: ArrayLike | None = None, tolerance: float = TOLERANCE
) -> SoftSolution:
    """Solve V(s) = log Σ_a exp(r(s, a) + discount * E V(s')).

    Each sweep is followed by a Newton step, so a few sweeps suffice even at discount 0.9999.

    Parameters
    ----------
    mdp : Where the agent acts.
    reward : (S,) or (S, A).
    guess : (S,) values to start from. Good ones save most of the sweeps.
    tolerance : It ends when a sweep changes no value by more than this times the largest.

    Returns
    -------
    The `value` (S,), `q` (S, A) and `policy` (S, A).
    """
    if not 0 < tolerance < 1:
        raise ValueError(f"tolerance must be between 0 and 1, not {tolerance}.")
    value = np.zeros(mdp.n_states) if guess is None else _per_state(mdp, guess, "guess")
    return solve(mdp, reward, value, max(tolerance, TOLERANCE))


def soft_sweeps(mdp: MDP, reward: ArrayLike, count: int) -> list[SoftSolution]:
    """The solution after each of the first `count` sweeps of plain soft value iteration, from V = 0.

    Each looks one step further ahead, which shows how value spreads. `reward` is (S,) or (S, A).
    """
    rewards = mdp.reward_table(reward)
    value = np.zeros(mdp.n_states)
    sweeps = []
    for _ in range(whole(count, "count")):
        soft, _ = _sweep(mdp, rewards, value)
        sweeps.append(soft)
        value = soft.value
    return sweeps


def shaped(mdp: MDP, reward: ArrayLike, potential: ArrayLike) -> Floats:
    """(S, A): another reward with the same policy, r(s, a) + discount * E Φ(s') - Φ(s) (Ng, Harada and Russell, 1999).

    `reward` is (S,) or (S, A), and the `potential` Φ is any (S,) values.
    """
    heights = _per_state(mdp, potential, "potential")
    ahead = (mdp.transitions @ heights).reshape(mdp.available.shape)
    return mdp.reward_table(reward) + mdp.discount * ahead - heights[:, None]


def solve(
    mdp: MDP, reward: ArrayLike, value: Floats, tolerance: float = TOLERANCE, system: PolicySystem | None = None
) -> SoftSolution:
    """Newton's method from an (S,) `value`. The `system` of that value's policy, if at hand, serves the first step."""
    rewards = mdp.reward_table(reward)
    for count in range(100 + mdp.n_states):
        soft, error = _sweep(mdp, rewards, value)
        if error <= tolerance:
            return soft
        system = system or mdp.solver.system(soft.policy)
        # A rough step will do while the policy is still changing, unless that goes on for long.
        roughest = ROUGHEST_STEP if count < ROUGH_STEPS else 0.01 * (1 - mdp.discount)
        enough = min(max(10 * error, 0.1 * tolerance / error), roughest)
        value = value + system.solve(soft.value - value, tolerance=enough)
        system = None
    raise RuntimeError(f"Soft value iteration stalled at a relative residual of {error:.3g}.")


def _per_state(mdp: MDP, values: ArrayLike, name: str) -> Floats:
    checked = finite(values, name)
    if checked.shape != (mdp.n_states,):
        raise ValueError(f"{name} must have shape ({mdp.n_states},), not {checked.shape}.")
    return checked


def _sweep(mdp: MDP, rewards: Floats, value: Floats) -> tuple[SoftSolution, float]:
    """One soft Bellman backup, and its largest change relative to the largest value."""
    soft = SoftSolution(value=np.empty_like(value), q=np.empty_like(rewards), policy=np.empty_like(rewards))
    rows = mdp.solver.rows
    error = _backup(
        rows.starts, rows.columns, rows.values, mdp.available, mdp.terminal, mdp.discount,
        rewards, value, soft.value, soft.q, soft.policy,
    )  # fmt: skip
    if not error < np.inf:
        raise ValueError("The reward is so large that its values overflow.")
    return soft, error


@njit(cache=True, nogil=True, error_model="numpy")
def _backup(
    starts: Indices, successors: Indices, chances: Floats, available: Bools, terminal: Bools, discount: float,
    reward: Floats, previous: Floats, value: Floats, q: Floats, policy: Floats,
) -> float:  # fmt: skip
    """One sweep from the `previous` values, written to `value`, `q` and `policy`. It returns the relative change.

    exp and log have loops of their own, which vectorise.
    """
    n_states, n_actions = reward.shape
    odds = policy.reshape(-1)
    totals = np.empty(len(value))
    for state in range(n_states):
        best = -np.inf
        for action in range(n_actions):
            row = state * n_actions + action
            future = 0.0
            for entry in range(starts[row], starts[row + 1]):
                future += chances[entry] * previous[successors[entry]]
            q[state, action] = reward[state, action] + discount * future if available[state, action] else -np.inf
            best = q[state, action] if q[state, action] > best else best
        value[state] = best
        for action in range(n_actions):
            policy[state, action] = q[state, action] - best
    for row in range(len(odds)):
        odds[row] = exp(odds[row])
    for state in range(n_states):
        total = 0.0
        for action in range(n_actions):
            total += policy[state, action]
        totals[state] = total
        share = 1 / total
        for action in range(n_actions):
            policy[state, action] *= share
    for state in range(n_states):
        value[state] += log(totals[state])
    change = 0.0
    size = 0.0
    overflow = 0.0
    for state in range(n_states):
        if terminal[state]:  # an ended episode gains no entropy
            choices = 0
            for action in range(n_actions):
                choices += available[state, action]
            value[state] -= np.log(choices)
            for action in range(n_actions):
                q[state, action] -= np.log(choices)
        change = max(change, abs(value[state] - previous[state]))
        size = max(size, abs(value[state]))
        overflow += 0 * value[state]  # NaN, after any value that is not finite
    return change / (1 + size) + overflow

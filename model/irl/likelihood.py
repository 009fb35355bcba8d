"""log p(demonstrations | reward) and its exact gradient.

With N(s, a) the number of times that action a was taken in state s, and π the reward's soft-optimal policy, it is
Σ N(s, a) log π(a | s). Equation numbers are those of the DGP-IRL paper's appendix.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, finite
from model.irl.mdp import MDP, Demos, Task, checked_demos
from model.irl.planning import TOLERANCE, solve
from model.irl.solvers import PolicySystem
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.trips import Trips

NEGLIGIBLE_COUNT = 1e-7  # an action that is expected less often than this reveals nothing


class Likelihood:
    """The likelihood as a function of the reward. Each call starts planning from the last call's `value`."""

    def __init__(self, mdp: MDP, demos: Demos, tolerance: float = TOLERANCE) -> None:
        self.mdp = mdp
        self.counts = checked_demos(demos).counts(mdp)
        self._tolerance = max(tolerance, TOLERANCE)
        self._system: PolicySystem | None = None
        self.value = np.zeros(mdp.n_states)
        self._taken = np.nonzero(self.counts)
        # ν of (31): each state's visits less its discounted arrivals. Clipping it at 0 would bias the gradient.
        self._net_starts = self.counts.sum(1) - mdp.discount * (mdp.transitions.T @ self.counts.ravel())

    def __call__(self, reward: ArrayLike) -> tuple[float, Floats]:
        """The log likelihood of an (S,) or (S, A) reward, and its gradient, which has the same shape."""
        mdp = self.mdp
        self.value, q, policy = solve(mdp, reward, self.value, self._tolerance, self._system)
        states, actions = self._taken
        log_probability = self.counts[states, actions] @ (q[states, actions] - self.value[states])  # (6)
        self._system = mdp.solver.system(policy)
        expected_visits = self._system.solve(self._net_starts, transpose=True, tolerance=self._tolerance)
        gradient = self.counts - expected_visits[:, None] * policy
        return float(log_probability), gradient if np.ndim(reward) == 2 else gradient.sum(1)

    def unpack(self, reward: Floats) -> tuple[Floats, dict[str, float]]:
        """The reward, and no costs of turns: only trips have those."""
        return reward, {}

    def information(self, reward: Floats, directions: Iterable[Floats], observed: bool = False) -> Floats:
        """(K, K): Fisher's information about the reward's movement in K `directions`, each of the reward's shape.

        At each demonstrated state, it averages over the policy's actions or, if `observed`, over those that were taken.
        """
        mdp = self.mdp
        visits = self.counts.sum(1)
        policy = solve(mdp, reward, self.value, self._tolerance).policy
        visited = np.flatnonzero(visits)
        system = mdp.solver.system(policy, exact=True)
        choices = policy[visited, :, None]
        rows = visited[:, None] * mdp.n_actions + np.arange(mdp.n_actions)
        outcomes = mdp.transitions[rows.ravel()]

        def q_change(direction: Floats) -> Floats:
            """(visited states, A): how Q moves, leaving out any part that all of a state's actions share."""
            is_by_action = direction.ndim == 2
            mean = (policy * direction).sum(1) if is_by_action else direction
            ahead = (outcomes @ system.solve(mdp.discount * mean)).reshape(len(visited), -1)
            return direction[visited] + ahead if is_by_action else ahead

        changes = np.stack([q_change(direction) for direction in directions], -1)
        log_policy_changes = changes - (choices * changes).sum(1, keepdims=True)
        counts = self.counts[visited, :, None] if observed else visits[visited, None, None] * choices
        scores = (log_policy_changes * np.sqrt(counts)).reshape(-1, changes.shape[2])
        return scores.T @ scores

    def information_root(self, reward: Floats) -> Floats:
        """R (choices, reward.size), such that RᵀR is Fisher's information about every entry of the flattened reward.

        Each row is the gradient of log π(a | s) for one action in a demonstrated state, and costs one linear solve.
        """
        mdp = self.mdp
        policy = solve(mdp, reward, self.value, self._tolerance).policy
        system = mdp.solver.system(policy, exact=True)
        expected_counts = self.counts.sum(1, keepdims=True) * policy
        choices = np.argwhere(expected_counts > NEGLIGIBLE_COUNT)
        root = np.empty((len(choices), reward.size))
        starts, successors, chances = mdp.solver.rows
        for number, (state, action) in enumerate(choices):
            row = state * mdp.n_actions + action
            outcomes = slice(starts[row], starts[row + 1])
            net_starts = np.zeros(mdp.n_states)
            net_starts[successors[outcomes]] = -mdp.discount * chances[outcomes]
            net_starts[state] += 1
            gradient = -system.solve(net_starts, transpose=True)
            if reward.ndim == 2:
                gradient = (gradient[:, None] * policy).ravel()
            gradient[row if reward.ndim == 2 else state] += 1
            root[number] = np.sqrt(expected_counts[state, action]) * gradient
        return root


AnyLikelihood = Likelihood | TripLikelihood


def likelihood_of(task: Task, demos: Demos | Trips, tolerance: float = TOLERANCE) -> AnyLikelihood:
    """The likelihood that suits this kind of demonstration. `tolerance` is on the planner's values. Trips need none."""
    if isinstance(demos, Trips):
        return TripLikelihood(task, demos)
    return Likelihood(task.mdp, demos, tolerance * (1 - task.mdp.discount))


def log_likelihood(
    mdp: MDP | Task, demos: Demos | Trips, reward: ArrayLike, turn_costs: Mapping[str, float] | None = None
) -> tuple[float, Floats]:
    """Σ log π(a | s) over the demonstrated steps or, for trips, Σ log p(trip | its ends).

    Parameters
    ----------
    mdp : An MDP or a task. A network has no MDP, so give its task.
    demos : Demonstrations or trips.
    reward : (S,) or (S, A), or (E,) on a network.
    turn_costs : For trips, the cost of each kind of turn, by name. One that is not named is free.

    Returns
    -------
    The log likelihood, and its gradient, which has the reward's shape.
    """
    if not isinstance(demos, Trips):
        return Likelihood(mdp.mdp if isinstance(mdp, Task) else mdp, demos)(reward)
    values = finite(reward, "reward")
    task = mdp if isinstance(mdp, Task) else Task(mdp, values[..., None])  # only the features' shape matters
    likelihood = TripLikelihood(task, demos)
    log_probability, gradient = likelihood(likelihood.pricing.pack(values, turn_costs or {}))
    for_reward, _ = likelihood.unpack(gradient)
    return log_probability, for_reward

"""log p(demonstrations | reward) and its exact gradient."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, finite
from model.irl.mdp import MDP, Demos, Task, checked_demos
from model.irl.planning import TOLERANCE, solve
from model.irl.solvers import PolicySystem
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.trips import Trips

NEGLIGIBLE_COUNT = 1e-7


class Likelihood:
    """The likelihood as a function of the reward. Each call starts planning from the last call's `value`."""

    def __init__(self, mdp: MDP, demos: Demos, tolerance: float = TOLERANCE) -> None:
        self.mdp = mdp
        self.counts = checked_demos(demos).counts(mdp)
        self._tolerance = max(tolerance, TOLERANCE)
        self._system: PolicySystem | None = None
        self.value = np.zeros(mdp.n_states)
        self._taken = np.nonzero(self.counts)
        # ν of (31), repaired: visits minus discounted arrivals. Its negative entries must stay.
        self._net_starts = self.counts.sum(1) - mdp.discount * (mdp.transitions.T @ self.counts.ravel())

    def __call__(self, reward: ArrayLike) -> tuple[float, Floats]:
        mdp = self.mdp
        self.value, q, policy = solve(mdp, reward, self.value, self._tolerance, self._system)
        log_probability = self.counts[self._taken] @ (q[self._taken] - self.value[self._taken[0]])  # (6)
        self._system = mdp.solver.system(policy)
        expected_visits = self._system.solve(self._net_starts, transpose=True, tolerance=self._tolerance)
        gradient = self.counts - expected_visits[:, None] * policy
        return float(log_probability), gradient if np.ndim(reward) == 2 else gradient.sum(1)

    def unpack(self, reward: Floats) -> tuple[Floats, dict[str, float]]:
        """The reward, and no costs of turns: only trips have those."""
        return reward, {}

    def information(self, reward: Floats, directions: Iterable[Floats], observed: bool = False) -> Floats:
        """Fisher's information, at the demonstrated states, about the reward's movement in each direction.

        It averages over the policy's actions or, if `observed`, over those that were taken.
        """
        mdp = self.mdp
        visits = self.counts.sum(1)
        policy = solve(mdp, reward, self.value, self._tolerance).policy
        visited = np.flatnonzero(visits)
        system = mdp.solver.system(policy, exact=True)
        choices = policy[visited, :, None]
        outcomes = mdp.transitions[(visited[:, None] * mdp.n_actions + np.arange(mdp.n_actions)).ravel()]

        def q_change(direction: Floats) -> Floats:
            """But for what all of a state's actions share."""
            own, mean = (direction[visited], (policy * direction).sum(1)) if direction.ndim == 2 else (0, direction)
            return own + (outcomes @ system.solve(mdp.discount * mean)).reshape(len(visited), -1)

        changes = np.stack(list(map(q_change, directions)), -1)
        counts = self.counts[visited, :, None] if observed else visits[visited, None, None] * choices
        scores = ((changes - (choices * changes).sum(1, keepdims=True)) * np.sqrt(counts)).reshape(-1, changes.shape[2])
        return scores.T @ scores

    def information_root(self, reward: Floats) -> Floats:
        """R, such that RᵀR is Fisher's information about every entry of the flattened reward.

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
    """`tolerance` is the planner's, on the values. Trips need none."""
    if isinstance(demos, Trips):
        return TripLikelihood(task, demos)
    return Likelihood(task.mdp, demos, tolerance * (1 - task.mdp.discount))


def log_likelihood(
    mdp: MDP | Task, demos: Demos | Trips, reward: ArrayLike, turn_costs: Mapping[str, float] | None = None
) -> tuple[float, Floats]:
    """Σ log π(a | s) over the demonstrated steps, and its gradient, which has the reward's shape.

    For trips it is Σ log p(trip | its ends), in which turns are free unless `turn_costs` names them. A network has no
    MDP, so give its task.
    """
    if not isinstance(demos, Trips):
        return Likelihood(mdp.mdp if isinstance(mdp, Task) else mdp, demos)(reward)
    values = finite(reward, "reward")
    likelihood = TripLikelihood(mdp if isinstance(mdp, Task) else Task(mdp, values[..., None]), demos)
    log_probability, gradient = likelihood(likelihood.pricing.pack(values, turn_costs or {}))
    return log_probability, likelihood.unpack(gradient)[0]

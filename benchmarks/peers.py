"""Ours beside tuned SciPy, econirl and scikit-learn, on the same problems: python -m benchmarks.peers."""

import warnings
from functools import partial

import gymnasium
import jax
import numpy as np
from econirl.core import DDCProblem, Panel, SoftBellmanOperator, Trajectory
from econirl.core.solvers import hybrid_iteration
from econirl.estimation import NFXPEstimator
from econirl.preferences import LinearUtility
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import splu

from benchmarks.shaping import time_beside_gp
from benchmarks.timing import SEEDS, milliseconds
from model import irl
from model.irl.worlds.grid import slippery

TOLERANCE = 1e-8  # on the Bellman residual
MOST_DENSE, MOST_FACTORED = 64**2, 20_000  # states, for econirl's dense arrays and for SciPy's LU


class ScipyPlanner:
    """The same equations in plain SciPy, by value iteration or by Newton steps with a sparse LU."""

    def __init__(self, mdp):
        self._mdp, (states, actions) = mdp, mdp.available.shape
        self._by_action = mdp.transitions[np.arange(states * actions).reshape(states, actions).T.ravel()]
        self._entropy = np.log(actions) * mdp.terminal

    def solve(self, reward, newton, value=0.0):
        """The value, and the log policy as (A, S)."""
        value = value + np.zeros(len(reward))
        while True:
            q = reward + self._mdp.discount * (self._by_action @ value).reshape(-1, len(value))
            best = q.max(0)
            odds = np.exp(q - best)
            total = odds.sum(0)
            backed_up = best + np.log(total)
            step = backed_up - self._entropy - value
            if abs(step).max() < TOLERANCE:
                return value + step, q - backed_up
            value += self.factorised(odds / total).solve(step) if newton else step

    def factorised(self, policy):
        choices = sparse.hstack([sparse.diags_array(row) for row in policy], format="csr")
        system = sparse.eye_array(policy.shape[1]) - self._mdp.discount * (choices @ self._by_action)
        return splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)

    def fit(self, features, counts, newton):
        """Maximum likelihood by L-BFGS. Each solve starts from the last."""
        visits, value = counts.sum(1), 0.0
        net_starts = visits - self._mdp.discount * (self._mdp.transitions.T @ counts.ravel())

        def loss(weights):
            nonlocal value
            value, log_policy = self.solve(features @ weights, newton, value)
            expected = self.factorised(np.exp(log_policy)).solve(net_starts, "T")
            return -np.vdot(counts.T, log_policy), (expected - visits) @ features

        return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def for_econirl(mdp):
    dense = mdp.transitions.toarray().reshape(mdp.n_states, mdp.n_actions, -1).swapaxes(0, 1)
    return DDCProblem(mdp.n_states, mdp.n_actions, mdp.discount), jax.numpy.asarray(dense)


def planning(name, mdp, with_econirl=False):
    """Returns how many times faster ours is than SciPy's better way."""
    reward, scipy = np.random.default_rng(SEEDS[0]).normal(size=mdp.n_states), ScipyPlanner(mdp)
    exact = irl.soft_value_iteration(mdp, reward).value
    ours = partial(irl.soft_value_iteration, mdp, reward, tolerance=TOLERANCE / (1 + abs(exact).max()))
    ways = [partial(scipy.solve, reward, newton) for newton in (False, True)[: 1 + (mdp.n_states <= MOST_FACTORED)]]
    np.testing.assert_allclose([ours().value, ways[-1]()[0]], [exact, exact], atol=1e-5)
    mine, *theirs = milliseconds(ours, *ways, repeats=5)
    line = f"{name}, discount {mdp.discount}: {mine:.2f} ms, SciPy {min(theirs):.1f} ({min(theirs) / mine:.1f}x)"
    if with_econirl and mdp.n_states <= MOST_DENSE:
        operator, table = SoftBellmanOperator(*for_econirl(mdp)), jax.numpy.asarray(mdp.reward_table(reward))
        (other,) = milliseconds(
            lambda: np.testing.assert_allclose(hybrid_iteration(operator, table, tol=TOLERANCE).V, exact, atol=1e-5),
            repeats=2,
        )
        line += f", econirl {other:.0f} ({other / mine:.0f}x)"
    print(line, flush=True)
    return min(theirs) / mine


def graphs(discount):
    rng, states = np.random.default_rng(SEEDS[0]), np.arange(4095)[:, None]
    family = np.hstack([states, (states - 1).clip(0) // 2, 2 * states + [1, 2]])
    return {
        "Ring of 4,095": slippery((states + np.array([0, 1, -1])) % len(states), 0.3, discount),
        "Tree of 4,095": slippery(np.where(family < len(states), family, states), 0.3, discount),
        "Taxi": irl.MDP.from_gymnasium(gymnasium.make(max(id for id in gymnasium.registry if "Taxi" in id)), discount),
        "Random graph of 1,000": slippery(rng.integers(1000, size=(1000, 4)), 0.3, discount),
        "Random graph of 30,000": slippery(rng.integers(30_000, size=(30_000, 4)), 0.3, discount),
    }


def linear_fit(discount):
    """16 features, and 64 demonstrations of 32 steps."""
    mdp, rng = irl.Grid(32, 32, slip=0.3, discount=discount).task.mdp, np.random.default_rng(SEEDS[0])
    features = rng.normal(size=(mdp.n_states, 16))
    demos = irl.sample_demos(mdp, irl.soft_value_iteration(mdp, features @ rng.normal(0, 0.25, 16)).policy, 64, 32)
    panel = Panel([Trajectory(*path.T, np.roll(path[:, 0], -1)) for path in demos.paths])  # it ignores the last
    utility, results = LinearUtility(jax.numpy.asarray(features[:, None].repeat(mdp.n_actions, 1))), {}
    estimator, dense, scipy = (
        NFXPEstimator(inner_tol=TOLERANCE, compute_hessian=False),
        for_econirl(mdp),
        ScipyPlanner(mdp),
    )
    fits = {
        "ours": lambda: irl.fit(irl.MaxEnt(prior=False), irl.Task(mdp, features), demos).coefficients,
        "sweeps": lambda: scipy.fit(features, demos.counts(mdp), newton=False),
        "newton": lambda: scipy.fit(features, demos.counts(mdp), newton=True),
        "econirl": lambda: estimator.estimate(panel, utility, *dense).parameters,
    }
    *quick, slow = (lambda name=name: results.update({name: fits[name]()}) for name in fits)
    (mine, *theirs), (other,) = milliseconds(*quick, repeats=5), milliseconds(slow, repeats=2)
    np.testing.assert_allclose(list(results.values()), [results["ours"]] * len(results), atol=5e-3)
    print(
        f"Linear fit, discount {discount}: {mine:.1f} ms, SciPy {min(theirs):.0f} ({min(theirs) / mine:.1f}x), "
        f"econirl {other:.0f} ({other / mine:.0f}x)"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    jax.config.update("jax_enable_x64", True)
    gains = [
        planning(f"{side} x {side}", irl.Grid(side, side, slip=0.3, discount=discount).task.mdp, with_econirl=True)
        for side in (16, 32, 64, 128)
        for discount in (0.9, 0.99)
    ]
    print(f"On grids: {np.exp(np.log(gains).mean()):.1f}x SciPy as a geometric mean, and {min(gains):.1f}x at worst")
    for discount in (0.9, 0.99):
        for name, mdp in graphs(discount).items():
            planning(name, mdp)
        linear_fit(discount)
    for name in ("peak", "line", "Doppler", "cross"):
        time_beside_gp(name)

import numpy as np
import pytest

from model import irl
from model.irl.likelihood import Likelihood
from tests.model.irl.references import directional_derivative, from_successors, graph, random_mdp


def any_demos(mdp, rng):
    """Paths of 1, 3 and 50 steps."""
    pairs = np.argwhere(mdp.available)
    return irl.Demos(rng.choice(pairs, length) for length in (1, 3, 50))


def test_is_the_log_probability_of_the_demonstrated_actions():
    rng = np.random.default_rng(0)
    mdp, reward = random_mdp(rng, 0.9), rng.normal(size=7)
    demos, policy = any_demos(mdp, rng), irl.soft_value_iteration(mdp, reward).policy
    expected = sum(np.log(policy[state, action]) for path in demos.paths for state, action in path)
    assert irl.log_likelihood(mdp, demos, reward)[0] == pytest.approx(expected)


@pytest.mark.parametrize("discount", [0, 0.5, 0.99, 0.9999])
@pytest.mark.parametrize("per_action", [False, True])
@pytest.mark.parametrize("kind", ["masked", "ring", "tree", "random"])
def test_gradient_matches_finite_differences(kind, per_action, discount):
    rng = np.random.default_rng(1)
    mdp = random_mdp(rng, discount) if kind == "masked" else irl.MDP(graph(kind, 500, rng), discount)
    demos = any_demos(mdp, rng)
    reward, direction = 0.3 * rng.normal(size=(2, *mdp.available.shape[: 1 + per_action]))
    numeric = directional_derivative(lambda r: irl.log_likelihood(mdp, demos, r)[0], reward, direction, 1e-4)
    gradient = irl.log_likelihood(mdp, demos, reward)[1]
    assert gradient.shape == reward.shape
    assert np.vdot(gradient, direction) == pytest.approx(numeric, rel=2e-4, abs=1e-6)


@pytest.mark.parametrize("reward", [[0, 0, 0, 0], [1000, -1000, 1000, -1000], [-1000, -1000, -1000, 1000]])
def test_lopsided_visits_and_huge_rewards_stay_finite(reward):
    chain = irl.MDP(from_successors(np.array([[[0], [1]], [[0], [2]], [[1], [3]], [[2], [3]]])))
    value, gradient = irl.log_likelihood(chain, irl.Demos([[(0, 1), (1, 1), (2, 1)] + [(3, 1)] * 47]), reward)
    assert -np.inf < value <= 0
    assert gradient.sum() == pytest.approx(0, abs=1e-8)  # a constant changes nothing


@pytest.mark.parametrize("shape", [(7,), (7, 3)])
def test_a_warm_start_gives_the_cold_answer(shape):
    rng = np.random.default_rng(2)
    mdp = random_mdp(rng, 0.95)
    demos = any_demos(mdp, rng)
    warm = Likelihood(mdp, demos)
    for reward in 5 * rng.normal(size=(5, *shape)):
        (value, gradient), (cold_value, cold_gradient) = warm(reward), irl.log_likelihood(mdp, demos, reward)
        assert value == pytest.approx(cold_value)
        np.testing.assert_allclose(gradient, cold_gradient, atol=1e-7)

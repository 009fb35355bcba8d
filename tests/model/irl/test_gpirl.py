import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import gamma, multivariate_normal

from model import irl
from tests.model.irl.references import first_start


def kernel(left, right, at, same):
    """The paper's regularised ARD kernel on sigmoid-warped inputs, one pair at a time."""
    weights, centre, width, floor, variance = (
        np.exp(at[name]) for name in ("relevance", "centre", "width", "floor", "variance")
    )
    matrix = np.empty((len(left), len(right)))
    for i, j in np.ndindex(matrix.shape):
        a, b = expit((left[i] - centre) / width), expit((right[j] - centre) / width)
        noise = 0 if same and i == j else 0.005 * ((a * (1 - a) + b * (1 - b)) / width + 2 * floor)
        matrix[i, j] = variance * np.exp(-0.5 * weights @ ((a - b) ** 2 + noise))
    return matrix


def test_reward_and_priors_against_a_dense_transcription():
    world = irl.object_world(7, seed=100)
    X = world.task.features
    (start, at), (_, elsewhere) = (
        first_start(irl.GPIRL(inducing=8), world.task, np.random.default_rng(1), nudge) for nudge in (0.3, 0.6)
    )
    U = start.inputs[len(X) :]

    def dense(at):
        K = kernel(U, U, at, same=True)
        u = np.linalg.cholesky(K) @ at["f"]
        prior = -0.5 * np.trace(np.linalg.inv(K @ K)) - np.log1p(np.exp(at["relevance"])).sum()
        prior += (
            gamma.logpdf(np.exp(at["centre"]), 2, scale=2).sum()
            - 0.5 * (np.exp(2 * at["width"]) + np.exp(2 * at["floor"])).sum()
        )
        return kernel(X, U, at, same=False) @ np.linalg.solve(K, u), multivariate_normal(cov=K).logpdf(u), prior

    ours, (reward, reward_prior, prior) = start.evaluate(at), dense(at)
    np.testing.assert_allclose(ours.reward, reward, atol=1e-4)
    assert ours.terms["reward prior"] == pytest.approx(reward_prior, rel=1e-4)
    change = start.evaluate(elsewhere).terms["relevance prior"] - ours.terms["relevance prior"]
    assert change == pytest.approx(dense(elsewhere)[2] - prior, rel=1e-3)  # which leaves out the constants


def test_it_finds_the_features_that_matter_and_the_warp_helps():
    regrets = []
    for seed in range(100, 103):
        world, other = irl.object_world(16, seed), irl.object_world(16, seed + 50)
        warped, plain = (irl.fit(irl.GPIRL(warp, starts=3), world.task, world.demos(32)) for warp in (True, False))
        assert warped.relevance[:2].sum() > 0.7
        regrets.append([irl.transfer(fit, [other])["regret"] for fit in (warped, plain)])
    assert np.less(*np.mean(regrets, axis=0))


def test_units_do_not_matter():
    world = irl.object_world(8, seed=100)
    rescaled, demos = irl.Task(world.task.mdp, 1024 * world.task.features - 4096), world.demos(8)
    first, second = (irl.fit(irl.GPIRL(starts=1), task, demos).history[5].reward for task in (world.task, rescaled))
    np.testing.assert_allclose(first, second, atol=1e-5)

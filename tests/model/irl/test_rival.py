import numpy as np
import pytest

from model import irl
from model.irl.fitting.rival import MOST_CHOICES, Prior, Rival, Spread, first_choices
from model.irl.likelihood import Likelihood
from tests.model.irl.references import random_mdp


@pytest.mark.parametrize("shape", [(7,), (7, 3)])
def test_the_root_squares_to_the_information(shape):
    rng = np.random.default_rng(0)
    mdp = random_mdp(rng, 0.9)
    reward = rng.normal(size=shape)
    likelihood = Likelihood(mdp, irl.sample_demos(mdp, irl.soft_value_iteration(mdp, reward).policy, 5, 4))
    root = likelihood.information_root(reward)
    each_entry = np.eye(reward.size).reshape(-1, *shape)
    np.testing.assert_allclose(root.T @ root, likelihood.information(reward, each_entry), atol=1e-9)


def test_the_spread_is_the_dense_gaussian_posterior():
    rng = np.random.default_rng(1)
    root = rng.normal(size=(3, 6))
    spread = Spread(Prior(scale=2, level_sd=3), root)
    prior = 4 * np.eye(6) + 9
    posterior = np.linalg.inv(np.linalg.inv(prior) + root.T @ root)
    centring = np.eye(6) - 1 / 6
    np.testing.assert_allclose(spread.variance(centred=False), np.diag(posterior))
    np.testing.assert_allclose(spread.variance(centred=True), np.diag(centring @ posterior @ centring))
    assert spread.occam() == pytest.approx(np.log(np.linalg.det(prior) / np.linalg.det(posterior)) / 2)
    np.testing.assert_allclose(np.cov([spread.draw(rng) for _ in range(5000)], rowvar=False), posterior, atol=0.4)


@pytest.mark.parametrize("scale", [0.5, 8])
def test_it_finds_the_scale_of_independent_rewards(scale):
    mdp = irl.Grid(8, 8, slip=0.3).task.mdp
    policy = irl.soft_value_iteration(mdp, np.random.default_rng(2).normal(0, scale, 64)).policy
    rival = Rival(Likelihood(mdp, irl.sample_demos(mdp, policy, 200, 8)), np.zeros(64))
    assert rival.scale == pytest.approx(scale, rel=0.35)


def test_its_sample_is_capped_and_keeps_whole_states():
    mdp = irl.Grid(30, 30).task.mdp
    demos = irl.sample_demos(mdp, np.full((900, 5), 0.2), 50, 20)
    sample = first_choices(mdp, demos).counts(mdp)
    kept = sample.any(1)
    assert sample[kept].size == MOST_CHOICES
    np.testing.assert_array_equal(sample[kept], demos.counts(mdp)[kept])

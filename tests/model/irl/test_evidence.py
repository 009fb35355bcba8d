import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from model import irl
from model.irl.fitting.evidence import log_evidence
from model.irl.likelihood import Likelihood
from model.irl.maxent import LinearReward
from tests.model.irl.references import directional_derivative, random_mdp


@pytest.mark.parametrize("shape", [(7,), (7, 3)])
def test_information_is_the_expected_square_of_the_score(shape):
    rng = np.random.default_rng(0)
    mdp, reward, directions = random_mdp(rng, 0.9), rng.normal(size=shape), rng.normal(size=(3, *shape))
    policy = irl.soft_value_iteration(mdp, reward).policy
    likelihood = Likelihood(mdp, irl.sample_demos(mdp, policy, 5, 4))

    def log_policy(reward):
        return np.log(irl.soft_value_iteration(mdp, reward).policy + 1e-300)

    scores = np.array([directional_derivative(log_policy, reward, each) for each in directions])
    expected = np.einsum("s,sa,isa,jsa->ij", likelihood.counts.sum(1), policy, scores, scores)
    np.testing.assert_allclose(likelihood.information(reward, directions), expected, rtol=1e-5)


def test_laplace_is_close_to_the_integral():
    mdp, feature = irl.Grid(4, 4, slip=0.2).task.mdp, np.random.default_rng(1).normal(size=(16, 1))
    demos = irl.sample_demos(mdp, irl.soft_value_iteration(mdp, 0.7 * feature[:, 0]).policy, 40, 8)
    likelihood, weights = Likelihood(mdp, demos), np.linspace(-1, 3, 801)
    joint = np.array([likelihood(weight * feature[:, 0])[0] for weight in weights]) + norm.logpdf(weights)
    laplace = log_evidence(LinearReward(feature), {"weights": weights[[joint.argmax()]]}, likelihood)
    assert laplace == pytest.approx(logsumexp(joint) + np.log(0.005), abs=0.1)

"""Every reward model's derivatives against finite differences."""

import numpy as np
import pytest

from model import irl
from model.irl.dgp.settings import LEARNABLE
from tests.model.irl.references import directional_derivative, first_start

MODELS = {
    "default": irl.DGPIRL(),
    "all free": irl.DGPIRL(free=LEARNABLE, inducing=7),
    "collapsed": irl.DGPIRL(bound=26, free=set(LEARNABLE) - {"G"}, latent_dimensions=1),
    "published": irl.DGPIRL.published(inducing=7, latent_dimensions=3),
    "published, collapsed": irl.DGPIRL.published(26, inducing=7),
    "GPIRL": irl.GPIRL(inducing=7),
    "GPIRL, no warp": irl.GPIRL(warp=False, inducing=7),
    "MaxEnt": irl.MaxEnt(),
}


@pytest.fixture(params=[(1, False), (2, False), (4, True), (5, False)], ids=str)
def task(request):
    n_features, spatial = request.param
    features = np.random.default_rng(2).normal(size=(42, n_features))
    features[:, 3:] = features[:, 3:] > 0
    return irl.Task(irl.Grid(6, 7).task.mdp, features, spatial)


@pytest.mark.parametrize("name", MODELS)
def test_the_gradient_of_every_free_block(name, task):
    rng = np.random.default_rng(3)
    (start, point), slope = first_start(MODELS[name], task, rng), rng.normal(size=42)
    gradients = start.evaluate(point).pullback(slope)
    for block in start.free * 3:

        def objective(values, block=block):
            evaluation = start.evaluate(point | {block: values})
            return slope @ evaluation.reward + sum(evaluation.terms.values())

        direction = rng.normal(size=np.shape(point[block]))
        numeric = directional_derivative(objective, point[block], direction)
        assert np.sum(gradients[block] * direction) == pytest.approx(numeric, rel=1e-4, abs=1e-5), block


@pytest.mark.parametrize("name", MODELS)
def test_the_jacobian_for_the_weights(name, task):
    rng = np.random.default_rng(4)
    start, point = first_start(MODELS[name], task, rng)
    directions = {block: rng.normal(size=point[block].shape) for block in start.weights}

    def reward(distance):
        return start.evaluate(
            point | {block: point[block] + distance * way for block, way in directions.items()}
        ).reward

    joined = np.concatenate([way.ravel() for way in directions.values()])
    numeric = directional_derivative(reward, 0, 1)
    np.testing.assert_allclose(start.evaluate(point).jacobian() @ joined, numeric, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(start.reward_for(point, task.features[3:9]), reward(0)[3:9], atol=1e-9)

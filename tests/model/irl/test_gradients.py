"""Every reward model's derivatives against finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from model import irl, kernels
from model.irl.dgp.settings import LEARNABLE
from model.irl.distinct import Distinct
from model.irl.rewards import principal_axes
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


@pytest.fixture(params=[(1, False, 42), (2, False, 42), (4, True, 30), (5, False, 42), (5, False, 17)], ids=str)
def task(request):
    n_features, spatial, n_distinct = request.param
    features = np.random.default_rng(2).normal(size=(n_distinct, n_features))[np.arange(42) % n_distinct]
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


def assert_alike(evaluation, reference, slope):
    np.testing.assert_allclose(evaluation.reward, reference.reward, atol=1e-7)
    np.testing.assert_allclose(evaluation.jacobian(), reference.jacobian(), atol=1e-7)
    np.testing.assert_allclose(evaluation.relevance, reference.relevance, atol=1e-7)
    assert evaluation.terms == pytest.approx(reference.terms)
    gradients = evaluation.pullback(slope)
    for block, gradient in reference.pullback(slope).items():
        np.testing.assert_allclose(gradients[block], gradient, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", ["default", "all free", "published, collapsed", "GPIRL"])
def test_neither_merging_equal_rows_nor_working_in_blocks_changes_anything(name, monkeypatch):
    rng = np.random.default_rng(5)
    task = irl.Task(irl.Grid(6, 7).task.mdp, rng.normal(size=(20, 3))[rng.integers(20, size=42)])
    start, point = first_start(MODELS[name], task, rng)
    merged = start.evaluate(point)

    monkeypatch.setattr(kernels, "LARGEST_BLOCK", 30)
    monkeypatch.setattr(Distinct, "of", lambda table: Distinct(table, np.arange(42), np.ones(42, int)))
    unmerged = replace(start) if name == "GPIRL" else replace(start, inputs=start.encoder(task.features))
    assert_alike(merged, unmerged.evaluate(point), rng.normal(size=42))


def test_a_wide_tables_first_axes_are_those_of_a_full_svd():
    rng = np.random.default_rng(6)
    table = rng.normal(size=(600, 3)) @ rng.normal(size=(3, 520)) + 0.01 * rng.normal(size=(600, 520))
    exact_axes, exact_spreads, _ = np.linalg.svd(table, full_matrices=False)
    axes, spreads = principal_axes(table, 3)
    np.testing.assert_allclose(spreads, exact_spreads[:3])
    np.testing.assert_allclose(abs(axes), abs(exact_axes[:, :3]), atol=1e-8)

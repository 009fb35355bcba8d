"""Tasks whose episodes end, where the reward's level matters."""

import numpy as np
import pytest
from gymnasium.envs.toy_text import CliffWalkingEnv

from model import irl
from model.irl.level import Levelled
from tests.model.irl.references import directional_derivative, first_start, random_mdp

MODELS = {
    "MaxEnt": irl.MaxEnt(),
    "GPIRL": irl.GPIRL(starts=1),
    "DGP-IRL": irl.DGPIRL(starts=1),
    "published": irl.DGPIRL.published(),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)

PLACES = np.arange(8)
MOVES = np.column_stack([np.maximum(PLACES - 1, 0), np.minimum(PLACES + 1, 7)])
CORRIDOR = irl.MDP(np.eye(8)[MOVES], 0.99, terminal=PLACES == 7)


def expert_demos(mdp, reward, count, start):
    return irl.sample_demos(mdp, irl.soft_value_iteration(mdp, reward).policy, count, 60, start=start)


@each_model
@pytest.mark.parametrize("features", [PLACES[:, None], np.ones((8, 1)), np.zeros((8, 1))], ids=["place", "1", "0"])
def test_a_hurried_walk_is_explained_by_a_step_cost(model, features):
    demos = irl.Demos([[(state, 1) for state in range(7)]] * 20)
    fit = irl.fit(model, irl.Task(CORRIDOR, features), demos)
    assert irl.held_out_likelihood(CORRIDOR, demos, fit.reward) > -0.01
    np.testing.assert_allclose(fit.reward_for(features[2:4]), fit.reward[2:4], atol=1e-8)


@each_model
def test_the_step_cost_is_recovered_within_its_uncertainty(model):
    fit = irl.fit(model, irl.Task(CORRIDOR, np.ones((8, 1))), expert_demos(CORRIDOR, np.full(8, -1.0), 100, 0))
    np.testing.assert_allclose(fit.reward, -1, atol=0.1)
    assert (abs(fit.reward + 1) < 3 * fit.reward_std).all()
    assert fit.reward_std.max() < 1


@pytest.mark.parametrize("shape", [(8, 3), (8, 2, 3)])
def test_a_constant_feature_has_the_step_cost_as_its_coefficient(shape):
    features = np.random.default_rng(0).normal(size=shape) * [1, 0, 0] + [0, 0, 2]
    task = irl.Task(CORRIDOR, features)
    demos = expert_demos(CORRIDOR, features @ [0.3, 0, -0.6], 300, 0)
    fit = irl.fit(irl.MaxEnt(), task, demos)
    unpenalised = irl.fit(irl.MaxEnt(prior=False), task, demos)
    np.testing.assert_allclose(features @ fit.coefficients, fit.reward)
    np.testing.assert_allclose(fit.coefficients, unpenalised.coefficients, atol=0.02)
    np.testing.assert_allclose(fit.standard_errors[[0, 2]], unpenalised.standard_errors[[0, 2]], rtol=0.1)


def test_a_cliff_that_nobody_can_stand_on_does_not_stand_in_for_the_step_cost():
    mdp = irl.MDP.from_gymnasium(CliffWalkingEnv())
    is_cliff = (np.arange(48) > 36) & ~mdp.terminal
    task = irl.Task(mdp, np.column_stack([is_cliff, mdp.terminal]))
    fit = irl.fit(irl.MaxEnt(), task, expert_demos(mdp, np.where(mdp.terminal, 10, -2.0), 20, 36))
    np.testing.assert_allclose(fit.reward[is_cliff], fit.reward[0], atol=1e-6)
    assert fit.reward_std[is_cliff].min() > 2 * fit.reward_std[0]
    assert irl.likeliest_path(mdp, fit.policy, 36)[-1] == 47


def test_the_surface_shows_the_reward_at_its_level():
    fit = irl.fit(MODELS["DGP-IRL"], irl.Task(CORRIDOR, PLACES[:, None]), expert_demos(CORRIDOR, -PLACES / 3, 9, 0))
    last = fit.history[-1]
    np.testing.assert_allclose(last.surface(last.latent), last.reward, atol=1e-9)
    np.testing.assert_allclose(last.surface.on_grid(*last.latent[:1].T), last.reward[0], atol=1e-9)


@each_model
def test_the_derivatives_with_a_level(model):
    rng = np.random.default_rng(0)
    shape, point = first_start(model, irl.Task(random_mdp(rng, 0.9), rng.normal(size=(7, 3))), rng)
    start = Levelled(shape, rng.integers(4, size=7))
    point = point | {"level": np.array(0.3)}
    slope = rng.normal(size=7)
    directions = {name: rng.normal(size=np.shape(point[name])) for name in start.weights}

    def moved(distance):
        return start.evaluate(point | {name: point[name] + distance * way for name, way in directions.items()})

    def objective(distance):
        return slope @ moved(distance).reward + sum(moved(distance).terms.values())

    gradients = moved(0).pullback(slope)
    analytic = sum(np.sum(gradients[name] * way) for name, way in directions.items())
    assert analytic == pytest.approx(directional_derivative(objective, 0, 1), rel=1e-4)
    joined = np.concatenate([way.ravel() for way in directions.values()])
    numeric = directional_derivative(lambda distance: moved(distance).reward, 0, 1)
    np.testing.assert_allclose(moved(0).jacobian() @ joined, numeric, rtol=1e-4, atol=1e-5)

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from model import irl
from model.irl.dgp_layers import JITTER, TOTAL_PRECISION, LatentLayer, RewardLayer
from tests import scenes
from tests.model.irl.references import directional_derivative


def covariance(left, right, sd, length):
    return sd**2 * np.exp(-0.5 * cdist(left, right, "sqeuclidean") / length**2)


def test_latent_terms_are_equations_22_and_24_as_printed():
    rng, sd, length = np.random.default_rng(0), 0.7, 0.9
    X, W, means = rng.normal(size=(30, 3)), rng.normal(size=(6, 3)), rng.normal(size=(6, 2))
    precision, k_xw = TOTAL_PRECISION / 30, covariance(X, W, sd, length)
    k_ww = covariance(W, W, sd, length) + JITTER * sd**2 * np.eye(6)
    inverse, v = np.linalg.inv(k_ww), np.linalg.cholesky(k_ww) @ means
    G = np.linalg.inv(inverse + precision * inverse @ k_xw.T @ k_xw @ inverse)
    log_ratio = np.linalg.slogdet(k_ww)[1] - np.linalg.slogdet(G)[1]
    divergence = sum(0.5 * (np.trace(inverse @ (G + np.outer(each, each))) - 6 + log_ratio) for each in v.T)
    sigma_b = covariance(X, X, sd, length) - k_xw @ inverse @ k_xw.T
    noise = -precision * np.trace(sigma_b + k_xw @ inverse @ G @ inverse @ k_xw.T) - 30 * np.log(2 * np.pi / precision)

    layer = LatentLayer(X, W, sd, length, linear=False)
    assert layer.terms(means) == pytest.approx({"latent KL": -divergence, "latent noise": noise})
    np.testing.assert_allclose(layer.basis @ means, k_xw @ inverse @ v, atol=1e-10)


def test_reward_layer_is_equations_9_and_20():
    rng, layer = np.random.default_rng(1), RewardLayer(sd=2.5)
    outputs, latent, Z = rng.normal(size=81), rng.normal(size=(10, 2)), layer.lattice
    k_zz = covariance(Z, Z, 2.5, 1) + JITTER * 2.5**2 * np.eye(81)
    f, surface = np.linalg.cholesky(k_zz) @ outputs, layer.surface(outputs)
    assert layer.log_prior(outputs) == pytest.approx(multivariate_normal(cov=k_zz).logpdf(f))
    np.testing.assert_allclose(surface(latent), covariance(latent, Z, 2.5, 1) @ np.linalg.solve(k_zz, f), atol=1e-8)
    assert surface.on_grid(*latent.T)[3, 5] == pytest.approx(surface([[latent[5, 0], latent[3, 1]]])[0])


@pytest.mark.parametrize("model", [irl.DGPIRL(), irl.MaxEnt()])
@pytest.mark.parametrize(("n_features", "spatial"), [(1, False), (2, False), (4, True), (5, False)])
def test_gradient_matches_finite_differences(model, n_features, spatial):
    rng = np.random.default_rng(2)
    task = irl.Task(irl.Grid(6, 7).task.mdp, rng.normal(size=(42, n_features)), spatial)
    function, slope = model.bind(task, rng), rng.normal(size=42)
    start = function.starts(lambda basis: basis[:, 0])[0]
    point = start + 0.3 * rng.normal(size=len(start))

    def objective(parameters):
        evaluation = function.evaluate(parameters)
        return slope @ evaluation.reward + sum(evaluation.terms.values())

    numeric = [directional_derivative(objective, point, direction) for direction in np.eye(len(point))]
    np.testing.assert_allclose(function.evaluate(point).pullback(slope), numeric, rtol=1e-4, atol=1e-5)


def fit_to(grid, paths):
    return irl.fit(irl.DGPIRL(), grid.task, grid.demos(paths))


@pytest.mark.parametrize("walled", [False, True])
def test_the_reward_peaks_at_a_drawn_end(walled):
    hits = 0
    for seed in range(100, 120):
        rng = np.random.default_rng(seed)
        grid = irl.Grid(16, 16, scenes.random_walls(16, 16, rng) if walled else None)
        paths = scenes.wobbly_paths(grid, rng)
        hits += scenes.peak_is_at_an_end(grid, paths, fit_to(grid, paths).reward)
    assert hits >= 19


@pytest.mark.parametrize("seed", range(100, 105))
def test_avoided_terrain_is_low_where_no_path_went(seed):
    grid, paths, far = scenes.avoided_mud(np.random.default_rng(seed))
    reward = fit_to(grid, paths).reward.reshape(grid.shape)
    assert reward[far].max() < np.percentile(reward[grid.terrain["mud"] == 0], 25)


def test_the_mesh_starts_as_the_grid_whatever_its_shape_walls_and_terrain():
    rng = np.random.default_rng(3)
    grid = irl.Grid(6, 20, scenes.random_walls(6, 20, rng), {"mud": rng.random((6, 20)) < 0.2})
    first = fit_to(grid, scenes.wobbly_paths(grid, rng)).history[0]
    position = grid.task.features[:, :2]
    np.testing.assert_allclose(first.latent, (position - position.mean(0)) / np.arange(20).std(), atol=1e-12)
    assert not first.reward.any()


def test_recovers_and_transfers_a_reward_that_no_linear_model_can():
    rng, mdp = np.random.default_rng(4), irl.Grid(12, 12).task.mdp
    features, fresh = rng.random((2, 144, 4)) < 0.5

    def truth(bits):
        return 4.0 * (bits[:, 0] ^ bits[:, 1])

    demos = irl.sample_demos(mdp, irl.soft_value_iteration(mdp, truth(features)).policy, count=64, length=8)
    deep, linear = (irl.fit(model, irl.Task(mdp, features), demos) for model in (irl.DGPIRL(), irl.MaxEnt()))
    assert np.corrcoef(deep.reward_for(fresh), truth(fresh))[0, 1] > 0.9
    assert abs(np.corrcoef(linear.reward_for(fresh), truth(fresh))[0, 1]) < 0.4


@pytest.mark.parametrize("setting", [{"warp_sd": 0}, {"reward_sd": np.nan}, {"starts": 2.5}])
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        irl.DGPIRL(**setting)

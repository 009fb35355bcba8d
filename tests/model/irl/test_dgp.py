import numpy as np
import pytest

from model import irl
from tests import scenes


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


@pytest.mark.parametrize("dimensions", [1, 2, 4])
def test_only_what_is_free_moves(dimensions):
    world = irl.binary_world(6, seed=100)
    model = irl.DGPIRL(latent_dimensions=dimensions, free=["f", "Z", "reward_length"], starts=1, companions=())
    fit = irl.fit(model, world.task, world.demos(8))
    first, last = fit.history[0].parameters, fit.history[-1].parameters
    assert {name for name in first if np.any(first[name] != last[name])} == set(model.free)
    assert fit.latent.shape == (36, dimensions)


@pytest.mark.parametrize("seed", range(100, 103))
def test_transfers_in_the_binary_world(seed):
    world = irl.binary_world(12, seed)
    fit = irl.fit(irl.DGPIRL(), world.task, world.demos(8, 144, seed))
    assert irl.transfer(fit, [irl.binary_world(12, seed + 50)])["regret"] < 0.1


def test_the_surface_on_a_grid_is_the_surface():
    grid = irl.Grid(6, 6)
    surface, (xs, ys) = fit_to(grid, [grid.route((0, 0), (4, 5))]).history[-1].surface, np.arange(8).reshape(2, 4) / 4
    assert surface.on_grid(xs, ys)[3, 1] == pytest.approx(surface([[xs[1], ys[3]]])[0])


@pytest.mark.parametrize(
    "setting",
    [
        {"warp_sd": 0},
        {"reward_sd": np.nan},
        {"starts": 2.5},
        {"bound": 30},
        {"free": ["f", "W"]},
        {"free": ["E"]},
        {"free": ["f", "G"], "bound": 26},
        {"companions": "ridge"},
    ],
)
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        irl.DGPIRL(**setting)

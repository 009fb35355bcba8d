import numpy as np
import pytest
from scipy.special import softmax

from model import irl
from model.irl.fitting import bending
from model.irl.fitting.evidence import deviations
from model.irl.likelihood import Likelihood
from model.irl.rewards import Scaler
from tests.scenes import drawn_from_the_prior

GRID = irl.Grid(8, 8)


def test_a_linear_model_has_the_spread_that_quadrature_gives():
    world = drawn_from_the_prior(irl.MaxEnt(), irl.Grid(5, 5), 100)
    mdp, demos, basis = world.task.mdp, world.demos(30), (world.task.features - 2) / np.sqrt(2)
    fit = irl.fit(irl.MaxEnt(), world.task, demos)
    weights = fit.history[-1].parameters["weights"] + np.mgrid[-1:1:31j, -1:1:31j].reshape(2, -1).T
    rewards = weights @ basis.T
    chances = softmax([irl.log_likelihood(mdp, demos, each)[0] for each in rewards] - 0.5 * (weights**2).sum(1))
    np.testing.assert_allclose(fit.reward_std, np.sqrt(chances @ (rewards - chances @ rewards) ** 2), 0.1, 1e-9)


def test_on_the_prior_it_is_calibrated_and_shrinks():
    spreads, misses = np.zeros((12, 3)), []
    for seed in range(12):
        world = drawn_from_the_prior(irl.DGPIRL(), GRID, 100 + seed)
        for column, count in enumerate((2, 8, 32)):
            fit = irl.fit(irl.DGPIRL(), world.task, world.demos(count, seed=seed))
            error, spreads[seed, column] = fit.reward - world.reward, fit.reward_std.mean()
            misses.append(abs(error - error.mean()) / fit.reward_std)
    assert (np.diff(spreads) < 0).mean() > 0.9
    assert 0.58 < np.mean(np.array(misses) < 1) < 0.78 and np.mean(np.array(misses) < 1.96) > 0.88


@pytest.mark.parametrize("model", [irl.DGPIRL(starts=1), irl.GPIRL(starts=1), irl.MaxEnt()], ids=str)
def test_samples_have_that_spread_once_their_constant_is_removed(model):
    world = irl.object_world(6, 100)
    fit = irl.fit(model, world.task, world.demos(6))
    samples = fit.posterior.sample(4000)
    np.testing.assert_allclose((samples - samples.mean(1, keepdims=True)).std(0), fit.reward_std, rtol=0.1)


def test_the_suggested_start_is_in_the_room_that_no_path_has_seen():
    walls = np.zeros((6, 13), bool)
    walls[:, 6] = True
    grid = irl.Grid(6, 13, walls)
    paths = [grid.route(start, (3, 2)) for start in ((0, 0), (0, 5), (5, 5), (5, 0))]
    fit = irl.fit(irl.DGPIRL(), grid.task, grid.demos(paths))
    assert grid.cells[fit.suggest_start(), 1] > 6
    assert grid.cells[fit.suggest_start(among=grid.cells[:, 1] < 6), 1] < 6
    with pytest.raises(ValueError, match="No state is left"):
        fit.suggest_start(among=np.zeros(78, bool))
    with pytest.raises(ValueError, match=r"among must be booleans of shape \(78,\)"):
        fit.suggest_start(among=[3, 4])


def test_a_rollout_can_be_given_its_start():
    world = irl.object_world(6, 100)
    assert [path[0, 0] for path in irl.sample_demos(world.task.mdp, world.expert, 2, 4, start=7).paths] == [7, 7]
    with pytest.raises(ValueError, match="0 to 35"):
        irl.sample_demos(world.task.mdp, world.expert, 1, 4, start=36)


def misses(model, world, count):
    """Each state's error, in SDs."""
    fit = irl.fit(model, world.task, world.demos(count))
    error = fit.reward - world.reward
    return abs(error - error.mean()) / fit.reward_std


@pytest.mark.parametrize("build", [irl.object_world, irl.binary_world])
@pytest.mark.parametrize("count", [2, 32])
def test_off_the_prior_it_is_neither_overconfident_nor_vague(build, count):
    each = np.array([misses(irl.DGPIRL(starts=1), build(10, seed), count) for seed in range(100, 104)])
    assert np.mean(each < 1.96) > 0.85
    assert np.sqrt(np.mean(each**2)) > 0.4


def test_a_linear_model_of_a_reward_that_is_not_linear_admits_it():
    each = np.array([misses(irl.MaxEnt(), irl.binary_world(12, seed), 32) for seed in range(100, 106)])
    assert np.mean(each < 1.96) > 0.8


@pytest.mark.parametrize("count", [2, 8])
def test_it_admits_that_from_few_paths_too(count):
    each = np.array([misses(irl.MaxEnt(), irl.object_world(16, seed), count) for seed in range(100, 108)])
    assert np.mean(each < 1.96) > 0.75


def test_a_linear_model_is_not_sure_of_a_curved_reward_on_a_map():
    worlds = [drawn_from_the_prior(irl.DGPIRL(), GRID, seed) for seed in range(100, 106)]
    each = np.array([misses(irl.MaxEnt(), world, 32) for world in worlds])
    assert np.mean(each < 1.96) > 0.75


def test_the_curved_alternative_has_the_evidence_of_one_dense_gaussian():
    world = irl.object_world(6, 100)
    demos = world.demos(8)
    member = irl.fit(irl.MaxEnt(), world.task, demos).winner
    last = member.history[-1]
    likelihood = Likelihood(world.task.mdp, demos)
    basis = Scaler(world.task)(world.task.features).T
    _, slope = likelihood(last.reward)

    def log_evidence(directions):
        precision = np.eye(len(directions)) + likelihood.information(last.reward, directions)
        pulls = directions @ slope
        pulls[: len(basis)] = 0  # the linear weights are at their optimum
        return 0.5 * (pulls @ np.linalg.solve(precision, pulls) - np.linalg.slogdet(precision).logabsdet)

    bends = bending._bends(world.task, last.reward.shape)
    each = [log_evidence(np.vstack([basis, scale * bends])) - log_evidence(basis) for scale in bending.SCALES]
    found = bending.bent(world.task, likelihood, last.reward, deviations(member.start, last.parameters, likelihood))
    assert found.log_bayes_factor == pytest.approx(np.log(np.mean(np.exp(each))))


def test_a_linear_model_of_a_linear_reward_is_as_sure_off_a_map_as_on_it():
    world = drawn_from_the_prior(irl.MaxEnt(), GRID, 100)
    abstract = irl.Task(world.task.mdp, world.task.features)
    on_map, off_map = (irl.fit(irl.MaxEnt(), task, world.demos(8)) for task in (world.task, abstract))
    np.testing.assert_allclose(off_map.reward_std, on_map.reward_std)


def test_a_fit_that_collapses_to_a_flat_reward_is_not_sure_of_it():
    world = irl.object_world(8, 100)
    fit = irl.fit(irl.DGPIRL.published(), world.task, world.demos(2))
    assert np.ptp(fit.reward) < 0.01
    assert fit.reward_std.min() > 1


def test_off_a_map_it_explores_first_and_then_follows_the_loss():
    line = irl.Grid(1, 30)
    task = irl.Task(line.task.mdp, np.random.default_rng(0).normal(size=(30, 3)))
    left_end = irl.fit(irl.MaxEnt(), task, line.demos([line.route((0, 0), (0, 4))]))
    assert 17 <= left_end.suggest_start() <= 25
    assert left_end.suggest_start(among=np.arange(30) < 10) == 9
    everywhere = irl.fit(irl.MaxEnt(), task, line.demos([line.route((0, 2), (0, 27))]))
    assert everywhere.suggest_start() == everywhere.expected_loss.argmax()

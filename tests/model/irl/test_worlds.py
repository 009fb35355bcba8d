from functools import partial

import numpy as np
import pytest

from model import irl

BUILDERS = [partial(irl.object_world, 10), partial(irl.object_world, 10, discrete=True), irl.binary_world, irl.highway]


@pytest.mark.parametrize("build", BUILDERS)
def test_a_seed_fixes_the_world_and_its_demonstrations(build):
    world, twin, other = (build(seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(world.task.features, twin.task.features)
    assert (world.task.features != other.task.features).any()
    assert world.task.features.shape == (world.grid.walls.size, len(world.feature_names))
    np.testing.assert_array_equal(world.demos(3).paths, twin.demos(5).paths[:3])
    assert world.scores(world.reward)["regret"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_object_world_cell_by_cell(seed):
    world, discrete = irl.object_world(10, seed), irl.object_world(10, seed, discrete=True)
    for state, cell in enumerate(world.grid.cells):
        distances = [np.hypot(*(np.argwhere(world.objects[name]) - cell).T).min() for name in world.feature_names]
        np.testing.assert_allclose(world.task.features[state], distances)
        assert list(discrete.task.features[state]) == [each <= limit for each in distances for limit in range(9)]
        assert world.reward[state] == discrete.reward[state] == (distances[0] <= 3) * (5 if distances[1] <= 2 else -5)


def test_binary_world_cell_by_cell():
    world = irl.binary_world(7, seed=3)
    for state, (row, column) in enumerate(world.grid.cells):
        blue = world.objects["blue"][max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].sum()
        assert (world.task.features[state].sum(), world.reward[state]) == (blue, {4: 5, 5: -5}.get(blue, 0))


def test_highway_fines_speeding_near_police_and_nothing_drives_through_traffic():
    road = irl.highway(seed=4)
    police, occupied = road.objects["police"][:3], (road.objects["police"] | road.objects["civilian"])[:3]
    assert (police.sum(), occupied.sum()) == (6, 40)
    for state, (row, place) in enumerate(road.grid.cells):
        speed, watched = 3 - row // 3, police[:, (place + np.arange(-2, 3)) % 64].any()
        assert road.reward[state] == (-50 if watched and speed >= 2 else [-10, 0, 10, 30][speed])
        for new_row, new_place in road.grid.cells[road.destinations[state]]:
            new_speed = 3 - new_row // 3
            assert new_place == (place + new_speed) % 64
            assert not occupied[new_row % 3, (place + 1 + np.arange(new_speed)) % 64].any()


def test_speeding_matches_a_simulation_and_is_rare_for_the_expert():
    road = irl.highway(32, seed=5)
    mdp, reckless = road.task.mdp, road.task.features[:, 0]
    paths = irl.sample_demos(mdp, irl.optimal_policy(mdp, reckless), 1200, 40).paths
    states = np.array([path[:, 0] for path in paths if reckless[path[0, 0]] == 0])
    simulated = (0.1 * (road.reward[states] == -50) @ 0.9 ** np.arange(40)).mean()
    assert road.speeding(reckless) == pytest.approx(simulated, abs=0.025)
    assert road.speeding(road.reward) < road.speeding(reckless) / 2


@pytest.mark.parametrize("seed", range(5))
def test_a_line_on_the_highway_becomes_a_drive_that_can_happen(seed):
    road = irl.highway(32, seed)
    steps = np.array(road.trace(road.grid.route((10, 0), (4, 12), (4, 28))))
    assert steps[0, 0] == road.grid.state((10, 0))
    np.testing.assert_array_equal(road.destinations[tuple(steps[:-1].T)], steps[1:, 0])
    assert abs(road.grid.cells[steps[-1, 0], 1] - 28) <= 3
    with pytest.raises(ValueError, match="left to right"):
        road.trace([(4, 5), (4, 4)])


@pytest.mark.parametrize(
    ("build", "name"), [(irl.object_world, "size"), (irl.binary_world, "seed"), (irl.highway, "length")]
)
def test_bad_settings_are_refused_by_name(build, name):
    with pytest.raises(ValueError, match=name):
        build(**{name: -1})

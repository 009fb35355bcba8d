from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from model import irl
from model.irl.trips.ends import Ends
from tests.model.irl.trips.test_likelihood import enumerated, problems, small_network, winding

MODELS = [irl.MaxEnt(), irl.GPIRL(starts=1), irl.DGPIRL(starts=1)]


def streets(seed, count):
    """A grid of streets, and drivers who pay 2 for a unit of length and 0.5 for a toll."""
    rng = np.random.default_rng(seed)
    edges = irl.Grid(6, 6).graph.edges
    features = np.column_stack([rng.uniform(0.6, 1.4, len(edges)), rng.random(len(edges)) < 0.3])
    weights = np.zeros((36, 36))
    weights[*edges.T] = np.exp(features @ [-2, -0.5])
    z = np.linalg.inv(np.eye(36) - weights)
    paths = []
    for origin, end in (rng.choice(36, 2, replace=False) for _ in range(count)):
        paths.append([origin])
        while (
            choice := rng.choice(
                37, p=np.append(weights[paths[-1][-1]] * z[:, end], paths[-1][-1] == end) / z[paths[-1][-1], end]
            )
        ) < 36:
            paths[-1].append(choice)
    network = irl.Network(edges, features)
    return network, network.trips(paths)


def test_linear_coefficients_are_recovered_within_their_standard_errors():
    errors = []
    for seed in range(12):
        network, trips = streets(seed, 150)
        fit = irl.fit(irl.MaxEnt(prior=False), network.task, trips)
        assert fit.reward == pytest.approx(network.features @ fit.coefficients)
        errors.append((fit.coefficients - [-2, -0.5]) / fit.standard_errors)
    assert 0.6 < np.sqrt(np.mean(np.square(errors))) < 1.4


@pytest.mark.parametrize("model", [*MODELS, irl.MaxEnt(prior=False)])
def test_no_step_diverges_though_the_trips_wander(model):
    grid = irl.Grid(4, 4)
    rng = np.random.default_rng(0)
    trips = grid.trips([grid.route(*rng.integers(4, size=(150, 2))) for _ in range(2)], turns=False)
    steps = []
    fit = irl.fit(model, grid.task, trips, on_step=steps.append)
    for step in steps:
        weights = grid.graph.adjacency.toarray() * np.exp(step.reward)
        assert abs(np.linalg.eigvals(weights)).max() < 1
    assert fit.history[-1].terms["likelihood"] / len(trips.decisions.link) > -1.2  # a random walk scores about -1.15


def test_features_that_cannot_make_loops_costly_are_refused():
    network = irl.Network([(0, 1), (1, 0)], [1, -1])
    with pytest.raises(ValueError, match="such as its length or a constant"):
        irl.fit(irl.MaxEnt(prior=False), network.task, network.trips([(0, 1)]))


def test_paths_round_a_pond_keep_new_trips_out_of_it():
    grid = irl.Grid(16, 16)
    pond = np.linalg.norm(grid.cells - 7.5, axis=1) < 3
    route = irl.Grid(16, 16, pond.reshape(16, 16)).route
    ends = [
        ((0, 7), (15, 8)),
        ((8, 0), (7, 15)),
        ((2, 2), (13, 13)),
        ((13, 2), (2, 13)),
        ((15, 6), (0, 6)),
        ((6, 15), (6, 0)),
    ]
    fit = irl.fit(irl.DGPIRL(), grid.task, grid.trips([route(*pair) for pair in ends]))
    assert fit.forecast([grid.state((2, 5))], grid.state((13, 10))).visits[pond].sum() < 2  # straight across is 8
    assert fit.reward_std[pond].mean() > fit.reward_std[~pond].min()
    assert fit.history[-1].surface(fit.latent) == pytest.approx(fit.reward)


def test_turn_costs_tell_straight_walkers_from_zigzagging_ones():
    grid = irl.Grid(8, 8)
    straight = [grid.route((0, start), (0, 7), (7, 7)) for start in range(4)]
    zigzag = [grid.route((0, start), (7 - start, 7)) for start in range(4)]
    costs = [
        irl.fit(irl.MaxEnt(), irl.Task(grid.task.mdp, np.zeros((64, 1))), grid.trips(paths)).turn_costs
        for paths in (straight, zigzag)
    ]
    assert costs[0]["left"] + costs[0]["right"] > 2
    assert costs[1]["left"] + costs[1]["right"] < -2
    assert costs[0]["left"] > costs[0]["right"]  # these walkers turn right


@pytest.mark.parametrize("turns", [False, True])
def test_a_forecast_agrees_with_enumerating_the_paths(turns):
    network = small_network(1)[0]
    fit = irl.fit(irl.MaxEnt(), network.task, network.trips([(0, 1, 2), (0, 1, 2, 3), (3, 2), (4, 0, 1)] * 5, turns))
    weights = enumerated(network, fit.reward, 2, fit.turn_costs.get("U-turn", 0))
    paths = list(weights)
    ends = np.array([path[-1] for path in paths])
    chances = np.exp(list(weights.values()))
    chances *= (softmax(Ends(fit.demos).log_prior(2)) / np.bincount(ends, chances))[ends]
    chances *= [path[:2] == (2, 3) for path in paths]
    chances /= chances.sum()
    following = np.bincount([(*path, 5, 5)[2] for path in paths], chances)[:5]

    ahead = fit.forecast([2, 3])
    assert ahead.destination == pytest.approx(np.bincount(ends, chances), abs=1e-4)
    assert ahead.next_state == pytest.approx(following / following.sum(), abs=1e-4)
    assert ahead.visits == pytest.approx(chances @ [np.bincount(path[1:], minlength=5) for path in paths], abs=1e-3)
    routes = ahead.routes(4000)
    assert np.bincount(np.concatenate(routes)) / 4000 == pytest.approx(ahead.visits, abs=0.04)


def test_forecasts_and_routes_hold_over_2000_moves():
    grid = irl.Grid(2, 2001)
    path = [(0, column) for column in range(2001)]
    fit = irl.fit(irl.MaxEnt(), grid.task, grid.trips([path, path[::-1]], turns=False))
    ahead = fit.forecast(range(1000))
    assert ahead.next_state[1000] > 0.99
    assert ahead.destination.sum() == pytest.approx(1)
    assert ahead.destination[1997:2001].sum() > 0.4
    assert fit.forecast([0], 2000).visits.reshape(2, -1).sum(0) == pytest.approx(1, abs=0.01)
    assert fit.forecast([2000], 0).routes()[0][-1] == 0


def test_what_cannot_be_forecast_is_named():
    network = irl.Network([(0, 1), (1, 2)], [1, 1], labels="abc")
    fit = irl.fit(irl.MaxEnt(), network.task, network.trips([["a", "b", "c"]]))
    assert fit.forecast(["a"], "c").routes() == [["a", "b", "c"]]
    assert not fit.forecast(["c"]).next_state.any()
    with pytest.raises(ValueError, match="'a' cannot be reached from 'b'"):
        fit.forecast(["b"], "a")
    with pytest.raises(ValueError, match="step 0: no link leads from 'a' to 'c'"):
        fit.forecast(["a", "c"])
    with pytest.raises(ValueError, match=r"use fit\.forecast"):
        _ = fit.policy
    grid = irl.Grid(3, 3)
    with pytest.raises(ValueError, match="Only a fit to trips"):
        irl.fit(irl.MaxEnt(), grid.task, grid.demos([[(0, 0), (0, 1)]])).forecast([0])


def test_trips_from_another_grid_are_refused():
    trips = winding()[1]
    with pytest.raises(ValueError, match="another grid or network"):
        irl.fit(irl.MaxEnt(), irl.Grid(4, 5).task, trips)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("task", "trips"), problems())
def test_a_saved_fit_forecasts_the_same(task, trips, model, tmp_path):
    fit = irl.fit(model, task, trips)
    irl.save_fit(fit, tmp_path / "fit.json")
    loaded = irl.load_fit(tmp_path / "fit.json")
    assert loaded.reward_for(task.features) == pytest.approx(fit.reward)
    assert loaded.forecast([0, 1]).visits == pytest.approx(fit.forecast([0, 1]).visits)
    assert loaded.reward_std == pytest.approx(fit.reward_std, rel=1e-3)


def test_the_check_scores_moves_beside_the_rules():
    network, trips = streets(0, 200)
    fit = irl.fit(irl.MaxEnt(), network.task, trips[:150])
    check = irl.check_fit(fit, trips[150:])
    moves = [(path[:step], path[step], path[-1]) for path in trips[150:].paths for step in range(1, len(path))]
    known = [fit.forecast(before, end).next_state[state] for before, state, end in moves]
    unknown = [fit.forecast(before).next_state[state] for before, state, _ in moves]
    options = np.bincount(network.edges[:, 0])[[before[-1] for before, _, _ in moves]]
    assert check.reward == pytest.approx(np.log(known).mean())
    assert check.end_unknown == pytest.approx(np.log(unknown).mean())
    assert check.uniform == pytest.approx(-np.log(options).mean())
    assert check.reward > check.flat > check.end_unknown > check.uniform
    assert irl.check_fit(fit).n_steps == sum(map(len, fit.demos.moves))
    assert (
        "at least two trips"
        in irl.check_fit(
            irl.fit(irl.MaxEnt(), irl.Grid(1, 20).task, irl.Grid(1, 20).trips([[(0, c) for c in range(20)]]))
        ).obstacle
    )


def test_in_the_square_a_gp_finds_the_routes_that_a_line_cannot():
    world = irl.square(12, seed=3)
    fits = [irl.fit(model, world.task, world.demos(24, seed=3)) for model in (irl.MaxEnt(), irl.GPIRL(starts=2))]
    linear, curved = (world.scores(fit.reward)["regret"] for fit in fits)
    assert curved < min(0.15, linear)
    assert world.scores(world.reward)["regret"] == 0
    assert world.scores(np.full(144, -1))["regret"] == 1


@pytest.mark.parametrize("model", [irl.GPIRL(starts=1), irl.DGPIRL(starts=2)])
def test_the_gps_take_features_of_actions(model):
    grid = irl.Grid(4, 4)
    features = np.random.default_rng(0).integers(3, size=(16, 5, 1))
    reward = np.array([-1.0, -1.0, 1.5])[features[..., 0]]
    demos = irl.sample_demos(grid.task.mdp, irl.soft_value_iteration(grid.task.mdp, reward).policy, 60, 8)
    fit = irl.fit(model, irl.Task(grid.task.mdp, features), demos)
    assert fit.reward - fit.reward.mean() == pytest.approx(reward - reward.mean(), abs=0.5)
    assert fit.reward_std.shape == (16, 5)


def test_a_fit_that_was_saved_in_version_2_still_forecasts_what_it_did():
    fit = irl.load_fit(Path(__file__).parents[3] / "fixtures" / "trips-fit-2.json")
    assert fit.reward[:4] == pytest.approx([-3.273263, -1.722211, -1.722211, -2.193377], abs=1e-5)
    assert fit.forecast(["Mill"], "Hill").next_state == pytest.approx([0.0, 0.539898, 0.460102, 0.0], abs=1e-5)


@pytest.mark.parametrize("model", [irl.MaxEnt(), irl.GPIRL(starts=1), irl.DGPIRL()])
def test_one_very_long_link_does_not_blunt_the_others(model):
    network, trips = streets(0, 150)
    with_ferry = irl.Network([*network.edges, (0, 35)], [*network.features, (2000, 0)])
    reward = irl.fit(model, with_ferry.task, with_ferry.trips(trips.paths)).reward
    assert np.corrcoef(reward[:-1], network.features @ [-2, -0.5])[0, 1] > 0.85


def test_held_out_tracks_from_another_place_are_refused():
    here, there = (irl.read_tracks(f"id,x,y\n1,{x},0\n1,{x + 20},9".encode(), cell_size=1) for x in (0, 1000))
    with pytest.raises(ValueError, match="like=tracks"):
        irl.check_fit(irl.fit(irl.MaxEnt(), here.grid.task, here.trips), there.trips)

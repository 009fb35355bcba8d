from itertools import pairwise

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

from model import irl
from model.irl.fitting.entering import entrants
from model.irl.trips import sums
from model.irl.trips.likelihood import TripLikelihood


def small_network(seed):
    """A ring of five with three more edges: one parallel, one a loop, and one at random."""
    rng = np.random.default_rng(seed)
    edges = [*((s, (s + 1) % 5) for s in range(5)), (0, 1), (2, 2), (3, 2), (4, rng.integers(1, 3))]
    return irl.Network(edges, rng.normal(size=(len(edges), 2))), rng.uniform(-4, -2.5, len(edges))


def enumerated(network, reward, origin, u_turn=0.0, longest=13):
    """The log weight of every sequence of states from the origin, summed over the edges that make it."""
    found = layer = {(origin,): 0.0}
    for _ in range(longest):
        longer = {}
        for path, total in layer.items():
            for (tail, head), earned in zip(network.edges.tolist(), reward, strict=True):
                if tail == path[-1]:
                    weight = total + earned - u_turn * (path[-2:-1] == (head,))
                    longer[*path, head] = np.logaddexp(longer.get((*path, head), -np.inf), weight)
        layer = longer
        found = found | longer
    return found


@pytest.mark.parametrize("u_turn", [None, 0.7])
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_enumerating_the_paths(seed, u_turn):
    network, reward = small_network(seed)
    paths = [(0, 1, 2, 2, 3), (2, 3, 2, 3, 4), (3, 4, 0, 1, 2, 3)]
    expected = 0
    for path in paths:
        weights = enumerated(network, reward, path[0], u_turn or 0)
        expected += weights[path] - logsumexp([weight for each, weight in weights.items() if each[-1] == path[-1]])
    trips = network.trips(paths, turns=bool(u_turn))
    assert irl.log_likelihood(network.task, trips, reward, u_turn and {"U-turn": u_turn})[0] == pytest.approx(expected)


def winding():
    grid = irl.Grid(4, 5, walls=np.arange(20).reshape(4, 5) == 7)
    paths = [grid.route((0, 0), (3, 4)), grid.route((3, 0), (0, 1), (2, 1)), grid.route((0, 4), (3, 4), (3, 1))]
    return grid, grid.trips(paths)


def problems():
    grid, trips = winding()
    by_action = irl.Task(grid.task.mdp, np.random.default_rng(0).normal(size=(20, 5, 3)))
    network = small_network(0)[0]
    return [(grid.task, trips), (by_action, trips), (network.task, network.trips([(0, 1, 2), (3, 2, 2, 3)], True))]


@pytest.mark.parametrize("model", [irl.MaxEnt(), irl.GPIRL(starts=1), irl.DGPIRL(starts=1, companions=())])
@pytest.mark.parametrize(("task", "trips"), problems())
def test_every_models_gradient_and_jacobian_match_finite_differences(task, trips, model):
    likelihood = TripLikelihood(task, trips)
    (start,) = entrants(model, task, likelihood, seed=0)
    rng = np.random.default_rng(1)
    shift = {name: rng.normal(size=np.shape(start.origin[name])) for name in (*start.free, *start.weights)}

    def at(amount, names=start.free):
        return {**start.origin, **{name: start.origin[name] + 0.02 * shift[name] for name in start.free}} | {
            name: start.origin[name] + (0.02 + amount) * shift[name] for name in names
        }

    gradients = irl.Step.at(start, at(0), likelihood)[1]
    above, below = (irl.Step.at(start, at(amount), likelihood)[0].objective for amount in (1e-6, -1e-6))
    slope = sum(np.vdot(gradients[name], shift[name]) for name in start.free)
    assert (above - below) / 2e-6 == pytest.approx(slope, rel=1e-4)

    above, below = (start.evaluate(at(amount, start.weights)).reward for amount in (1e-6, -1e-6))
    direction = np.concatenate([shift[name].ravel() for name in start.weights])
    assert (above - below) / 2e-6 == pytest.approx(start.evaluate(at(0)).jacobian() @ direction, abs=1e-5)


def test_information_is_the_curvature_when_the_trips_follow_the_model():
    grid, trips = winding()
    fit = irl.fit(irl.MaxEnt(), grid.task, trips)
    routes = fit.forecast([0], destination=18).routes(3000)
    likelihood = TripLikelihood(grid.task, grid.trips(grid.cells[route] for route in routes))
    prices = likelihood.pricing.pack(fit.reward, fit.turn_costs)
    directions = np.random.default_rng(0).normal(size=(3, len(prices)))
    bends = [(likelihood(prices - 1e-6 * each)[1] - likelihood(prices + 1e-6 * each)[1]) / 2e-6 for each in directions]
    curvature = directions @ np.transpose(bends)
    assert likelihood.information(prices, directions) == pytest.approx(curvature, abs=0.03 * curvature.max())
    assert likelihood.information(prices, directions, True) == pytest.approx(curvature, abs=0.15 * curvature.max())


def test_a_trip_of_2000_moves_has_its_closed_form():
    """Along an endless corridor, z falls by the root λ of λ = w (1 + λ²) with each cell."""
    grid = irl.Grid(1, 2200)
    there, back, short = [(0, c) for c in range(100, 2101)], [(0, c) for c in range(2050, 49, -1)], [(0, 99), (0, 100)]
    weight = np.exp(-2.0)
    root = np.sqrt(1 - 4 * weight**2)
    fall = (1 - root) / (2 * weight)
    value, gradient = irl.log_likelihood(grid.task, grid.trips([there, short, back], False), np.full(2200, -2.0))
    assert value == pytest.approx(4001 * np.log(weight / fall) + 3 * np.log(root))
    assert gradient.sum() == pytest.approx(4001 * (1 - 1 / root) - 3 * 4 * weight**2 / root**2)


def test_across_a_costly_grid_all_shortest_routes_are_equally_likely():
    grid = irl.Grid(60, 60)
    corners = [(0, 0), (0, 59), (59, 59), (59, 0), (0, 0)]
    paths = [grid.route(corners[number], corners[(number + 2) % 4]) for number in range(4)]
    value = irl.log_likelihood(grid.task, grid.trips(paths, turns=False), np.full(3600, -30.0))[0]
    assert value == pytest.approx(-4 * (gammaln(119) - 2 * gammaln(60)))


def test_sums_too_large_for_a_float_are_handled_too():
    """There are two free ways between each state and the next."""
    network = irl.Network(2 * list(pairwise(range(1501))), np.ones(3000))
    assert irl.log_likelihood(network.task, network.trips([range(1501)]), np.zeros(3000))[0] == pytest.approx(
        0, abs=1e-9
    )


def test_measuring_from_a_potential_changes_nothing(monkeypatch):
    grid, trips = winding()
    likelihood = TripLikelihood(grid.task, trips)
    prices = np.random.default_rng(0).uniform(-3, -1, 23)

    def results():
        return np.hstack(
            [*likelihood(prices), likelihood.log_chances(prices), *likelihood.information(prices, np.eye(23))]
        )

    plain = results()
    monkeypatch.setattr("model.irl.trips.likelihood.SMALLEST", 0.5)
    assert results() == pytest.approx(plain)


def test_a_reward_that_diverges_is_refused():
    grid, trips = winding()
    with pytest.raises(sums.Diverges, match="wander for ever"):
        irl.log_likelihood(grid.task, trips, np.full(20, -0.5))

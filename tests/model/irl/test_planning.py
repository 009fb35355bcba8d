import tracemalloc

import numpy as np
import pytest

from model import irl
from model.irl.solvers import BandedSystem
from tests.model.irl.references import backup, from_successors, graph, random_transitions


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shape", [(7,), (7, 3)])
def test_agrees_with_plain_value_iteration(seed, shape):
    rng = np.random.default_rng(seed)
    available = (rng.random((7, 3)) < 0.6) | np.eye(3, dtype=bool)[rng.integers(3, size=7)]
    mdp, reward, value = irl.MDP(random_transitions(rng), 0.8, available), rng.normal(size=shape), np.zeros(7)
    for _ in range(150):
        value = backup(mdp, reward, value)
    soft = irl.soft_value_iteration(mdp, reward)
    np.testing.assert_allclose(soft.value, value, atol=1e-10)
    np.testing.assert_allclose(soft.policy, np.exp(soft.q - value[:, None]), atol=1e-10)
    assert not soft.policy[~available].any()


@pytest.mark.parametrize("discount", [0, 0.5, 0.99, 0.9999])
def test_zero_reward_is_worth_its_entropy(discount):
    soft = irl.soft_value_iteration(irl.Grid(4, 6, slip=0.3, discount=discount).task.mdp, np.zeros(24))
    np.testing.assert_allclose(soft.value, np.log(5) / (1 - discount), rtol=1e-9)


def test_reward_is_earned_in_the_state_that_is_left():
    value = irl.soft_value_iteration(irl.MDP([[[0, 1]], [[0, 1]]], 0.9), [3, 1]).value
    np.testing.assert_allclose(value, [3 + 0.9 * 10, 10])


@pytest.mark.parametrize(
    ("terminal", "expected"),
    [([0, 1, 1], [1 + np.log(np.exp(0.5 * 2) + np.exp(0.5 * -4)), 2, -4]), ([1, 1, 1], [1, 2, -4])],
)
def test_a_terminal_state_is_worth_its_reward(terminal, expected):
    fork = from_successors(np.array([[[1], [2]]] * 3))
    np.testing.assert_allclose(
        irl.soft_value_iteration(irl.MDP(fork, 0.5, terminal=terminal), [1, 2, -4]).value, expected
    )


def test_a_terminal_state_needs_no_action_and_no_transitions():
    mdp = irl.MDP([[[0, 1]], [[0, 0]]], 0.5, available=[[True], [False]], terminal=[False, True])
    np.testing.assert_allclose(irl.soft_value_iteration(mdp, [1, 4]).value, [3, 4])


@pytest.mark.parametrize("discount", [0.9, 0.9999])
@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(("kind", "banded"), [("ring", True), ("tree", False), ("random", False)])
def test_solves_graphs_of_any_shape(kind, banded, scale, discount):
    rng = np.random.default_rng(1)
    mdp, reward = irl.MDP(graph(kind, 600, rng), discount), scale * rng.normal(size=600)
    soft = irl.soft_value_iteration(mdp, reward)
    assert isinstance(mdp.solver.system(soft.policy, exact=True), BandedSystem) == banded
    np.testing.assert_allclose(backup(mdp, reward, soft.value), soft.value, atol=1e-12 * abs(soft.value).max())
    np.testing.assert_allclose(soft.policy.sum(1), 1)


def test_renumbering_states_renumbers_the_result():
    rng = np.random.default_rng(2)
    mdp, reward, old = irl.Grid(13, 11, slip=0.2).task.mdp, rng.normal(size=143), rng.permutation(143)
    shuffled = irl.MDP(mdp.transitions.toarray().reshape(143, 5, 143)[old][:, :, old])
    expected = irl.soft_value_iteration(mdp, reward).policy[old]
    np.testing.assert_allclose(irl.soft_value_iteration(shuffled, reward[old]).policy, expected, atol=1e-10)


def test_memory_is_linear_in_the_states():
    rng, size = np.random.default_rng(3), 20_000
    transitions = graph("random", size, rng)
    irl.log_likelihood(irl.MDP(graph("random", 600, rng)), irl.Demos([[(0, 0)]]), np.zeros(600))  # compiles
    tracemalloc.start()
    irl.log_likelihood(irl.MDP(transitions), irl.Demos([[(0, 0)]]), rng.normal(size=size))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * size


@pytest.mark.parametrize(
    ("reward", "message"),
    [([0, np.nan, 0, 0], r"reward\[1\] is NaN"), (np.zeros(5), r"shape \(4,\) or \(4, 5\)"), ([1e308] * 4, "overflow")],
)
def test_a_bad_reward_is_refused_by_cause(reward, message):
    with pytest.raises(ValueError, match=message):
        irl.soft_value_iteration(irl.Grid(2, 2).task.mdp, reward)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("discount", [0.9, 0.9999])
def test_solves_a_maze_and_agrees_with_the_banded_factors(seed, discount):
    rng = np.random.default_rng(seed)
    mdp = irl.Grid(30, 30, rng.random((30, 30)) < 0.3, slip=0.1 * (seed % 2), discount=discount).task.mdp
    reward, right = 10.0**seed * rng.normal(size=900), rng.normal(size=900)
    soft = irl.soft_value_iteration(mdp, reward)
    np.testing.assert_allclose(backup(mdp, reward, soft.value), soft.value, atol=1e-12 * abs(soft.value).max())
    for transpose in (False, True):
        rough, exact = (mdp.solver.system(soft.policy, exact).solve(right, transpose) for exact in (False, True))
        np.testing.assert_allclose(rough, exact, atol=1e-8 * abs(exact).max())


def test_sweeps_are_plain_backups():
    rng = np.random.default_rng(4)
    mdp, reward, value = irl.MDP(random_transitions(rng), 0.8), rng.normal(size=7), np.zeros(7)
    for sweep in irl.soft_sweeps(mdp, reward, 5):
        np.testing.assert_allclose(sweep.value, value := backup(mdp, reward, value))


@pytest.mark.parametrize("terminal", [None, np.arange(7) < 2])
def test_shaping_moves_the_value_and_not_the_policy(terminal):
    rng = np.random.default_rng(5)
    mdp, (reward, potential) = irl.MDP(random_transitions(rng), terminal=terminal), rng.normal(0, 5, (2, 7))
    plain, shaped = (irl.soft_value_iteration(mdp, each) for each in (reward, irl.shaped(mdp, reward, potential)))
    np.testing.assert_allclose(shaped.policy, plain.policy, atol=1e-10)
    np.testing.assert_allclose(shaped.value, plain.value - potential, atol=1e-9)

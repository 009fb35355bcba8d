from itertools import product

import numpy as np
import pytest

from model import irl
from tests.model.irl.references import random_transitions


@pytest.mark.parametrize("seed", range(5))
def test_value_difference_and_regret_against_every_deterministic_policy(seed):
    rng = np.random.default_rng(seed)
    transitions, (truth, learned) = random_transitions(rng, states=5), rng.normal(size=(2, 5))
    mdp, moves = irl.MDP(transitions), [transitions[range(5), actions] for actions in product(range(3), repeat=5)]

    def value(move, reward):
        return np.linalg.solve(np.eye(5) - 0.9 * move, reward).mean()

    best, chosen = (value(max(moves, key=lambda move: value(move, reward)), truth) for reward in (truth, learned))
    assert irl.value_difference(mdp, truth, learned) == pytest.approx(best - chosen, abs=1e-9)
    assert irl.regret(mdp, truth, learned) == pytest.approx(
        (best - chosen) / (best - value(transitions.mean(1), truth))
    )


def test_regret_is_0_for_the_truth_in_any_units_and_1_for_a_flat_reward():
    world = irl.binary_world(8, slip=0.3)
    for reward, expected in (
        (1e-6 * world.reward, 0),
        (3 * world.reward + 100, 0),
        (np.zeros(64), 1),
        (np.ones(64), 1),
    ):
        assert irl.regret(world.task.mdp, world.reward, reward) == pytest.approx(expected, abs=1e-8)
    with pytest.raises(ValueError, match="no scale"):
        irl.regret(world.task.mdp, np.ones(64), world.reward)


def test_held_out_likelihood_is_per_step():
    world = irl.binary_world(8)
    demos = world.demos(6, 5)
    assert irl.held_out_likelihood(world.task.mdp, demos, np.zeros(64)) == pytest.approx(-np.log(5))
    expected = np.log(world.expert[tuple(np.concatenate(demos.paths).T)]).mean()
    assert irl.held_out_likelihood(world.task.mdp, demos, world.reward) == pytest.approx(expected)
